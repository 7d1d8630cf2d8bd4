"""The state of a step while it runs."""

from collections.abc import Callable, Sequence

from ..documents.attachments import Blobs
from ..llm.caller import Caller
from ..llm.messages import Speaker
from ..llm.purposes import Purpose
from ..llm.schema import sizes_for
from .assignment import Assignment, AttemptContext
from .carry_over import PastToolCall
from .memory.short_term import ACTION_OBSERVER, ShortTermMemory, Trace
from .prompting.builder import PromptBuilder
from .tool_use import ToolAccess, ToolExecutor
from .workspace import Workspace


class ActiveStep:
    """One attempt at a step or an item: its short-term memory, its workspace, its prompts and its tools."""

    def __init__(
        self,
        assignment: Assignment,
        context: AttemptContext,
        caller: Caller,
        blobs: Blobs,
        access: ToolAccess,
        show: Callable[[Trace], None] = lambda _: None,
        carried_over: Sequence[PastToolCall] = (),
    ) -> None:
        self.assignment = assignment
        self.settings = assignment.design.settings
        self.context = context
        self.caller = caller
        self.short_term_memory = memory = ShortTermMemory()
        self.workspace = Workspace(assignment, blobs)
        can_compute = any("run_python" in agent.tools for agent in assignment.agents) and access.can_use("run_python")
        self.prompts = PromptBuilder(assignment, context, memory, self.workspace, access.enabled, show, can_compute)
        self.tools = ToolExecutor(access, assignment, caller, memory, self.workspace, self.prompts, carried_over)
        self.condensed: list[str] = []
        """The labels of the inputs whose items had to be merged to fit."""
        self.calls_for_new_plan = False
        self.checks = assignment.step.checks
        """The step's own, and any limit of the task that a verdict has found missing among them."""
        self.is_out_of_tries = False
        self.doubt = ""
        """What code found that leaves the work unverified, and that no other round would settle."""

    def is_led_by_grammar(self, speaker: Speaker) -> bool:
        """Whether the speaker's model is small, and its server holds each reply to the schema."""
        return bool(sizes_for(self.context.budgets)) and self.caller.profile(speaker).decisions == "grammar"


def observer(purpose: Purpose) -> Speaker:
    """The Action Observer as the speaker of a call."""
    return Speaker("observer", ACTION_OBSERVER, purpose)
