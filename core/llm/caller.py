"""Makes an attempt's model and tool calls. Each is journalled before use, and replayed instead of repeated."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Self, TypeVar

from autoagents_studio.prompts import render

from ..errors import StudioError
from ..text.fitting import clip
from .client import Clients
from .journal import Journal, ToolRequest
from .measure import prompt_tokens
from .messages import Json, Message, Reply, Request, Speaker, ToolDefinition, assistant, extended, user
from .models.profile import ModelProfile
from .schema import Form, Unusable, outline, parse
from .sending import send

Decision = TypeVar("Decision")

DECISION_TRIES = 3
CONTINUATIONS = 2
# A text has to fit into later prompts beside their other material, so it is continued up to this share of the context.
MAX_TEXT_SHARE = 0.4


class UnusableReplies(StudioError):
    """The saved replies from entry `since` on are unusable. If the attempt fails as a result, they are set aside."""

    def __init__(self, message: str, since: int) -> None:
        super().__init__(message)
        self.since = since


class Overflow(UnusableReplies):
    def __init__(self, prompt_tokens: int, available: int, since: int) -> None:
        super().__init__(
            f"The prompt, about {prompt_tokens:,} tokens, does not fit the model's context or its limit of tokens a "
            "minute. Shorten the task, or use a model with a longer context, and check its profile in Settings.",
            since,
        )
        self.excess = prompt_tokens - available
        """The tokens by which the prompt has to be shorter."""


class ReplayMismatch(Exception):
    """A request differs from the one in the journal, as it may after an upgrade."""


def longest_text(reply_tokens: int, profile: ModelProfile) -> int:
    """The maximum tokens of a reply and all its continuations."""
    fitting = int(profile.context_tokens * MAX_TEXT_SHARE) // reply_tokens if profile.context_tokens else inf
    return reply_tokens * int(max(1, min(1 + CONTINUATIONS, fitting)))


class Caller:
    def __init__(self, clients: Clients, journal: Journal, output_tokens: int, uses_tools: bool = False) -> None:
        """On a journal mismatch, raises `ReplayMismatch` if `uses_tools`, and otherwise calls the model again."""
        self.journal = journal
        self.position = 0
        """The number of the next entry."""
        self._clients = clients
        self._output_tokens = output_tokens
        self._uses_tools = uses_tools
        self._after_last_tool = 0
        """The entries before this one are never set aside, or a tool would be used twice."""

    async def write(
        self,
        speaker: Speaker,
        messages: Sequence[Message],
        tools: Sequence[ToolDefinition] = (),
        stop: str | None = None,
    ) -> Reply:
        """Asks for text, and continues a truncated reply. If it is still truncated, `finish` is "length"."""
        limit = self._reply_limit(speaker)
        reply = await self._call(speaker, messages, limit, tools=tools, stop=stop)
        for attempt in range(1, CONTINUATIONS + 1):
            if reply.finish != "length":
                break
            if reply.message.tool_calls or not reply.text.strip():  # nothing to continue: thinking used up the limit
                reply = await self._call(speaker, messages, limit * 2**attempt, tools=tools)
                continue
            if (attempt + 1) * limit > longest_text(limit, self.profile(speaker)):
                break
            try:
                rest = await self._call(
                    speaker, [*messages, assistant(reply.text), user(render("reply/continue"))], limit, stop=stop
                )
            except Overflow:
                break  # the reply has filled the context; keep what there is
            reply = reply.but(message=assistant(reply.text + rest.text, reply.message.thoughts), finish=rest.finish)
        return reply

    async def decide(
        self,
        speaker: Speaker,
        messages: Sequence[Message],
        form: type[Form],
        schema: Json,
        use: Callable[[Form], Decision],
    ) -> Decision:
        """Asks for JSON. A reply that does not parse, or that `use` finds `Unusable`, is retried with the reason."""
        first, limit = self.position, self._reply_limit(speaker)
        longest = self.profile(speaker).reply_tokens
        original = [*messages[:-1], extended(messages[-1], render("reply/json", outline=outline(schema)))]
        conversation = original
        for _ in range(DECISION_TRIES):
            reply = await self._call(speaker, conversation, limit, schema=schema)
            if reply.finish == "length":
                complaint = f"It was cut off at the limit of {limit:,} tokens."
                if longest and limit >= longest:
                    conversation = [*original[:-1], extended(original[-1], render("reply/shorter"))]
                limit = min(limit * 2, longest or limit * 2)
                continue
            try:
                return use(parse(reply.text, form))
            except Unusable as error:
                complaint = str(error)
                again = user(render("reply/fix", complaint=complaint))
                conversation = [*original, assistant(clip(reply.text, limit)), again]
        raise UnusableReplies(
            f"The {speaker.name} gave no usable reply in {DECISION_TRIES} tries. The last error: {complaint} "
            "Try again, or use a stronger model.",
            first,
        )

    async def use_tool(self, speaker: str, request: ToolRequest, perform: Callable[[], Awaitable[Json]]) -> Json:
        number, saved = self._replay(speaker, request)
        self._after_last_tool = self.position
        if isinstance(saved, dict):
            return saved
        row = await self.journal.open(number, speaker, request, None)
        outcome = await perform()
        self.journal.close(row, outcome)
        return outcome

    @contextmanager
    def attempt(self) -> Iterator[Self]:
        """Wraps an attempt. If it fails on unusable replies, they are set aside, so that a retry calls the model."""
        try:
            yield self
        except UnusableReplies as unusable:
            self.journal.set_aside(max(unusable.since, self._after_last_tool))
            raise

    def profile(self, speaker: Speaker) -> ModelProfile:
        model = self._clients.connections.model_for(speaker.role, speaker.own)
        return self._clients.of(model).profile(model.name)

    def _reply_limit(self, speaker: Speaker) -> int:
        model = self._clients.connections.model_for(speaker.role, speaker.own)
        return max(self._output_tokens, self._clients.of(model).room_to_think.get(model.name, 0))

    def _replay(self, speaker: str, request: Request | ToolRequest) -> tuple[int, Reply | Json | None]:
        """The next entry's number, and the reply that is saved for it."""
        number, saved = self.position, self.journal.saved(self.position)
        self.position += 1
        if saved is None or saved.answers(speaker, request):
            return number, saved.reply if saved else None
        if self._uses_tools:
            raise ReplayMismatch
        self.journal.set_aside(number)
        return number, None

    async def _call(
        self,
        speaker: Speaker,
        messages: Sequence[Message],
        max_tokens: int,
        schema: Json | None = None,
        tools: Sequence[ToolDefinition] = (),
        stop: str | None = None,
    ) -> Reply:
        model = self._clients.connections.model_for(speaker.role, speaker.own)
        request = Request(
            purpose=speaker.purpose,
            model=model.name,
            messages=tuple(messages),
            max_tokens=max_tokens,
            json_schema=schema,
            tools=tuple(tools),
            temperature=model.temperature,
            reasoning=model.reasoning,
            stop=stop,
        )
        number, reply = self._replay(speaker.name, request)
        if not isinstance(reply, Reply):
            reply = await send(self._clients.of(model), self.journal, number, speaker.name, request)
        if reply.finish == "overflow":
            raise Overflow(prompt_tokens(request), reply.prompt_room or 0, number)
        return reply
