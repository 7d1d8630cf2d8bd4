"""The values that pages and commands show or fill in, and the fixed lists that they offer.

None of these reaches the store or a model. Whatever checks, merges, parses or saves is an action, and a type that only
one group of actions returns is defined beside that group.
"""

from .batches.batch_table import BatchTable
from .batches.parent_plan import TRIAL_PARTS, Case
from .design.checks import Checks
from .design.diff import Change
from .design.fields import field_name, field_specs
from .design.graph import Graph
from .design.model import Agent, Attachment, Design, Parameter, Step
from .design.repairs import Repair
from .design.settings import NOMINAL_BUDGETS, Effort, Settings, with_effort
from .design.step_fields import in_words
from .drafting.evidence import Evidence
from .drafting.findings import Finding, TriedChange
from .evals.experiments import EXPERIMENTS, Experiment
from .evals.experiments.work import MOST_SIZE
from .evals.judge import TIMES_IN_EACH_ORDER
from .evals.methods import AUTOAGENTS, ONE_AGENT, SINGLE_CALL
from .evals.own_cases import EXAMPLE as CASES_EXAMPLE
from .evals.public_data import File
from .evals.scores import Score
from .evals.study import Study
from .execution.controls import Steering
from .execution.memory.dynamic import MemoryPart
from .execution.memory.long_term import CheckResult, Result
from .execution.memory.short_term import Entry
from .execution.redo import RedoCause
from .llm.connections import Connections, Roles
from .llm.endpoint import MAIN, Connection, Endpoint, Price
from .llm.halts import YES_OR_NO, Answer, CapHit, Question
from .llm.messages import Json, Message, Reply, Request, Role
from .llm.profile import ModelProfile
from .llm.providers import OPENAI_URL, PROVIDERS, ApiProtocol, Provider
from .reserved import Stage, is_reserved, step_of
from .sampling import Reasoning
from .scoring import Judgement
from .spending.estimate import Estimate, Spend
from .store.budget import EVERYONE
from .store.calls import Share
from .store.exchanges import Call, Exchange, ToolExchange
from .store.jobs import Caps, Job, Spent, Status
from .store.people import Shareable
from .store.preferences import Defaults, Limits
from .store.specs import DraftSpec, JobKind, RunSpec
from .tools.attachments import Upload
from .tools.mcp_config import EXAMPLE as MCP_EXAMPLE
from .tools.settings import SUMMARIES as TOOL_SUMMARIES
from .tools.settings import Permission, ToolSettings
from .values import fingerprint

__all__ = [
    "AUTOAGENTS",
    "CASES_EXAMPLE",
    "EVERYONE",
    "EXPERIMENTS",
    "MAIN",
    "MCP_EXAMPLE",
    "MOST_SIZE",
    "NOMINAL_BUDGETS",
    "ONE_AGENT",
    "OPENAI_URL",
    "PROVIDERS",
    "SINGLE_CALL",
    "TIMES_IN_EACH_ORDER",
    "TOOL_SUMMARIES",
    "TRIAL_PARTS",
    "YES_OR_NO",
    "Agent",
    "Answer",
    "ApiProtocol",
    "Attachment",
    "BatchTable",
    "Call",
    "CapHit",
    "Caps",
    "Case",
    "Change",
    "CheckResult",
    "Checks",
    "Connection",
    "Connections",
    "Defaults",
    "Design",
    "DraftSpec",
    "Effort",
    "Endpoint",
    "Entry",
    "Estimate",
    "Evidence",
    "Exchange",
    "Experiment",
    "File",
    "Finding",
    "Graph",
    "Job",
    "JobKind",
    "Json",
    "Judgement",
    "Limits",
    "MemoryPart",
    "Message",
    "ModelProfile",
    "Parameter",
    "Permission",
    "Price",
    "Provider",
    "Question",
    "Reasoning",
    "RedoCause",
    "Repair",
    "Reply",
    "Request",
    "Result",
    "Role",
    "Roles",
    "RunSpec",
    "Score",
    "Settings",
    "Share",
    "Shareable",
    "Spend",
    "Spent",
    "Stage",
    "Status",
    "Steering",
    "Step",
    "Study",
    "ToolExchange",
    "ToolSettings",
    "TriedChange",
    "Upload",
    "field_name",
    "field_specs",
    "fingerprint",
    "in_words",
    "is_reserved",
    "step_of",
    "with_effort",
]
