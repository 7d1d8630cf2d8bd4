"""Prepares a saved team for a run (task, parameter values, attachments), and starts runs requested over HTTP.

Nothing in an HTTP request is ever treated as a path on this machine.
"""

import json
from base64 import b64decode
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from ...design import material, parameters
from ...design.model import MAX_ATTACHMENTS, Attachment, Design
from ...design.settings import Effort, with_effort
from ...documents.attachments import Upload, ingest
from ...errors import BadInput
from ...store.job_kinds import RunSpec
from ...store.job_store import Caps
from ...text.strings import fold, is_valid_unicode
from ...values import fingerprint
from ...warnings import StudioWarning
from ..action_context import ActionContext
from ..control import Control
from ..headless import Headless
from ..library.library import Library
from ..settings.configuration import Configuration
from .runs import RunOptions, Runs


class SavedTeamRuns:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._library = Library(context)

    def saved_team(self, name: str) -> Design:
        """Finds a saved team by its id or its unique name."""
        return parameters.without_values(self._library.content(self._library.find_team(name)))

    def places(self, team: Design) -> list[Attachment]:
        """The attachments that the team knows by name, each of which a file can replace."""
        named = material.named_in_plan(team)
        return [item for item in team.attachments if item.is_reference or item in named]

    def warnings(self, team: Design, design: Design, uploads: Iterable[Upload]) -> list[StudioWarning]:
        """Warns where the `prepared` design has material that was saved with the team."""
        return material.carried_over(design, team, [upload.name for upload in uploads])

    def prepared(
        self,
        team: Design,
        task: str | None = None,
        values: Mapping[str, object] | None = None,
        uploads: Sequence[Upload] = (),
        in_place_of: Mapping[str, Upload] | None = None,
    ) -> Design:
        """`in_place_of` maps an attachment that the team expects to the upload that replaces it, whatever its name."""
        placed = []
        for name, upload in (in_place_of or {}).items():
            (file,) = ingest([upload], self._context.store.blobs)
            if file.name != name and any(fold(item.name) == fold(file.name) != fold(name) for item in team.attachments):
                raise BadInput(f"Two of the files are called '{file.name}'. Rename one of them.")
            team = material.replace_attachment(team, name, file)
            placed.append(file)
        design = parameters.with_values(team.but(task=task or team.task), values or {})
        return material.with_material(design, [*placed, *ingest(uploads, self._context.store.blobs)])


def _decode(given: object) -> object:
    return b64decode("".join(given.split()), validate=True) if isinstance(given, str) else given


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SentFile(_Body):
    name: str
    base64: Annotated[bytes, BeforeValidator(_decode), WithJsonSchema({"type": "string", "contentEncoding": "base64"})]


class Capped(_Body):
    max_calls: int | None = Field(None, description="Pause at this many requests in all.")
    max_tokens: int | None = Field(None, description="Pause before going past this many tokens in all.")
    max_cost: float | None = Field(None, description="Pause before going past this cost, in US dollars.")
    settings: dict[str, Any] = Field({}, description="As in a team file.")

    def caps(self) -> Caps:
        return Caps.given(calls=self.max_calls, tokens=self.max_tokens, cost=self.max_cost)


class RunOrder(Capped):
    team: dict[str, Any] | str | None = Field(
        None, description="A team file's JSON, or a saved team's id or unique name. Without one, a team is drafted."
    )
    task: str | None = Field(None, description="In place of the team's own.")
    parameters: dict[str, Any] = Field({}, description="A text or a number for each of the team's parameters.")
    attachments: list[SentFile] = Field([], max_length=MAX_ATTACHMENTS)
    effort: Effort | None = None


class ResumeOrder(Capped):
    answer: str | None = Field(None, description="To the question that the run waits on; yes or no for an approval.")


class RemoteRuns:
    def __init__(self, context: ActionContext) -> None:
        self._context = context

    def start(self, order: RunOrder, idempotency_key: str = "") -> str:
        """Starts the run. Repeating a request with the same idempotency key returns the earlier run."""
        if not is_valid_unicode(order.model_dump(exclude={"attachments"})):
            raise BadInput("The body holds half of a \\u pair, which is no character. Remove it.")
        control, key = Control(self._context), f"http {fingerprint(idempotency_key)}"
        files = [(file.name, sha256(file.base64).hexdigest()) for file in order.attachments]
        body = fingerprint(json.dumps(order.model_dump(exclude={"attachments"}), sort_keys=True), files)
        if idempotency_key and (earlier := control.job_for_key(key, body=body)):  # even if its team has gone since
            return earlier
        caps = Configuration(self._context).with_default_caps(order.caps())
        design, warnings = self._design(order)
        options = RunOptions(spec=RunSpec(draft_first=order.team is None, warnings=warnings), caps=caps)
        start = partial(Runs(self._context).start, design, options)
        return control.once(key, start, body=body) if idempotency_key else start()

    def _design(self, order: RunOrder) -> tuple[Design, list[StudioWarning]]:
        using = SavedTeamRuns(self._context)
        if isinstance(order.team, str):
            team = using.saved_team(order.team)
        elif order.team is not None:
            team = Headless(self._context).checked(order.team)
        elif order.task is None:
            raise BadInput("There is nothing to run. Give a 'task', a 'team', or both.")
        else:
            team = Design(settings=self._context.store.preferences.defaults().settings)
        settings = team.settings.overridden(with_effort(order.settings, order.effort))
        uploads = [Upload(file.name, file.base64) for file in order.attachments]
        design = using.prepared(team.but(settings=settings), order.task, order.parameters, uploads)
        return design, using.warnings(team, design, uploads)
