"""Imports a design from uploaded files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...design import rules
from ...design.files import importing, team_file
from ...design.model import Design
from ...documents.attachments import Upload
from ...reserved import is_reserved
from ...text.strings import fold
from ...warnings import StudioWarning
from ..action_context import ActionContext

MAX_FILE_BYTES = team_file.MAX_BYTES


@dataclass(frozen=True)
class ImportPreview:
    design: Design
    errors: list[rules.Problem]
    """Errors in agents and steps. They block a run but not the import, so an unfinished design can be re-imported."""
    warnings: Sequence[StudioWarning]


class Imports:
    def __init__(self, context: ActionContext) -> None:
        self._store = context.store

    def read(self, uploads: Sequence[Upload], base: Design | None = None) -> ImportPreview:
        """Reads a team file or tables. Anything that they omit comes from `base`."""
        imported = importing.read([(upload.name, upload.data) for upload in uploads], base)
        errors = imported.errors(self._store.preferences.tools().known())
        unusable = _unusable_ids(imported.design)
        rules.refuse(error for error in errors if error.target in unusable)
        return ImportPreview(imported.design, errors, imported.warnings)


def _unusable_ids(design: Design) -> set[str]:
    """Returns empty, reserved and duplicate step ids. Edits address steps by id, so the app could not fix these."""
    uses = Counter(fold(step.id) for step in design.steps)
    return {step.id for step in design.steps if not step.id or is_reserved(step.id) or uses[fold(step.id)] > 1}
