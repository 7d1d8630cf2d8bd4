"""Giving a saved team what it needs for one run: a task, values for its parameters, and attachments."""

from collections.abc import Mapping, Sequence

from ..design import edits, parameters
from ..design.model import Design
from ..design.step_fields import SOURCES
from ..errors import BadInput
from ..text import fold
from ..tools.attachments import Upload, ingest
from .context import ActionContext
from .designs import Designs
from .library import Library


class Using:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._library = Library(context)

    def saved_team(self, name: str) -> Design:
        """By its id, or by a name that no other has."""
        return parameters.without_values(self._library.content(self._library.team_called(name)))

    def samples(self, team: Design) -> list[str]:
        """The attachments that a step goes through one by one. New documents take the place of them all."""
        named = {name for step in team.steps for name in step.attachments}
        takes_any = self.takes_any_documents(team)
        return [item.name for item in team.attachments if takes_any and item.name not in named]

    def takes_any_documents(self, team: Design) -> bool:
        return any(step.for_each in SOURCES and not step.attachments for step in team.steps)

    def prepared(
        self,
        team: Design,
        task: str | None = None,
        values: Mapping[str, object] | None = None,
        uploads: Sequence[Upload] = (),
        in_place_of: Mapping[str, Upload] | None = None,
    ) -> Design:
        """`in_place_of` gives a file for an attachment that the team expects, whatever the file is called."""
        for name, upload in (in_place_of or {}).items():
            (file,) = ingest([upload], self._context.store.blobs)
            if file.name != name and any(fold(item.name) == fold(file.name) != fold(name) for item in team.attachments):
                raise BadInput(f"Two of the files are called '{file.name}'. Rename one of them.")
            team = edits.in_place_of(team, name, file)
        if uploads and (samples := set(self.samples(team))):
            team = team.but(attachments=[item for item in team.attachments if item.name not in samples])
        design = parameters.with_values(team.but(task=task or team.task), values or {})
        return Designs(self._context).with_uploads(design, uploads)
