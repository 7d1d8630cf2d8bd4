"""Re-exports the types, constants and pure functions that pages and commands use.

None of these reaches the store or a model. Whatever checks, merges, parses or saves is an action, and a type that only
one group of actions returns is defined beside that group.
"""

from .batches.batch_table import BatchTable
from .batches.parent_plan import TRIAL_ROWS, Case
from .design.checks import PAGED, Checks
from .design.diff import Change
from .design.fields import field_name, field_specs
from .design.graph import Graph
from .design.model import Agent, Attachment, Design, Parameter, Step
from .design.references import describe as describe_references
from .design.repairs import Repair
from .design.rules import Problem
from .design.settings import NOMINAL_BUDGETS, Effort, Settings, with_effort
from .design.step_fields import format_field_value
from .documents.attachments import Upload
from .documents.file_types import WORKBOOKS
from .drafting.drafting_loop import is_too_small_to_review
from .drafting.findings import Evidence, Finding, TriedChange
from .evals.datasets.own_cases import EXAMPLE as CASES_EXAMPLE
from .evals.datasets.public_data import File
from .evals.experiments import EXPERIMENTS, Experiment
from .evals.experiments.generated_work import MAX_SIZE
from .evals.scoring.grades import Judgement
from .evals.scoring.judge import TIMES_IN_EACH_ORDER
from .evals.scoring.scores import Score
from .evals.study import AUTOAGENTS, ONE_AGENT, SINGLE_CALL, Study
from .execution.controls import Steering
from .execution.evidence.cells import Cell, Row
from .execution.memory.dynamic import MemoryPart
from .execution.memory.long_term import CheckResult, Result
from .execution.memory.short_term import Entry
from .execution.scheduling.build import RedoCause
from .execution.scheduling.scheduler import TRIAL_ITEMS
from .llm.halts import YES_OR_NO, Answer, CapHit, Question
from .llm.messages import Json, Message, Reply, Request, Role
from .llm.models.connections import Connections, Roles
from .llm.models.endpoint import MAIN, Connection, Endpoint, Price
from .llm.models.profile import ModelProfile
from .llm.models.providers import OPENAI_URL, PROVIDERS, ApiProtocol, Provider
from .reserved import Stage, is_reserved, step_of
from .sampling import Reasoning
from .spending.estimate import Estimate, Spend
from .spending.forecast import Forecast
from .store.account_store import Shareable
from .store.call_store import SpeakerSpending
from .store.caps import EVERYONE
from .store.exchanges import Call, Exchange, ToolExchange
from .store.job_kinds import DraftSpec, JobKind, RunSpec
from .store.job_store import Caps, Job, Spent, Status
from .store.preferences import Defaults, Limits
from .text.quotes import Span
from .tools.mcp.mcp_config import EXAMPLE as MCP_EXAMPLE
from .tools.mcp.mcp_sign_in import CALLBACK_PATH as MCP_CALLBACK_PATH
from .tools.tool_settings import SUMMARIES as TOOL_SUMMARIES
from .tools.tool_settings import McpServer, Permission, ToolSettings
from .values import fingerprint
