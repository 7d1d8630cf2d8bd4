"""A run that another program orders over HTTP. Nothing in such an order is ever a path on this machine."""

import json
from base64 import b64decode
from functools import partial
from hashlib import sha256
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from ..design.model import MAX_ATTACHMENTS, Design
from ..design.settings import Effort, with_effort
from ..errors import BadInput
from ..store.jobs import Caps
from ..store.specs import RunSpec
from ..text import is_whole
from ..tools.attachments import Upload
from ..values import fingerprint
from .configuration import Configuration
from .context import ActionContext
from .control import Control
from .headless import Headless
from .runs import RunOptions, Runs
from .using import Using


def _decoded(given: object) -> object:
    return b64decode("".join(given.split()), validate=True) if isinstance(given, str) else given


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SentFile(_Body):
    name: str
    base64: Annotated[bytes, BeforeValidator(_decoded), WithJsonSchema({"type": "string", "contentEncoding": "base64"})]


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


class Remote:
    def __init__(self, context: ActionContext) -> None:
        self._context = context

    def start(self, order: RunOrder, idempotency_key: str = "") -> str:
        """With a key that the person has used for the same order, the run that it started then."""
        if not is_whole(order.model_dump(exclude={"attachments"})):
            raise BadInput("The body holds half of a \\u pair, which is no character. Remove it.")
        control, key = Control(self._context), f"http {fingerprint(idempotency_key)}"
        files = [(file.name, sha256(file.base64).hexdigest()) for file in order.attachments]
        body = fingerprint(json.dumps(order.model_dump(exclude={"attachments"}), sort_keys=True), files)
        if idempotency_key and (earlier := control.started_with(key, body=body)):  # even if its team has gone since
            return earlier
        caps = Configuration(self._context).with_default_caps(order.caps())
        options = RunOptions(spec=RunSpec(draft_first=order.team is None), caps=caps)
        start = partial(Runs(self._context).start, self._design(order), options)
        return control.once(key, start, body=body) if idempotency_key else start()

    def _design(self, order: RunOrder) -> Design:
        using = Using(self._context)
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
        return using.prepared(team.but(settings=settings), order.task, order.parameters, uploads)
