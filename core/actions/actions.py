"""The groups of actions, bound to one user."""

from .action_context import ActionContext
from .batches.batch_orders import BatchOrders
from .batches.batches import Batches
from .control import Control
from .designs.designs import Attachments, Designs
from .designs.finding_decisions import Findings
from .designs.imports import Imports
from .designs.proposals import Proposals
from .designs.reviews import Reviews
from .evaluations.eval_orders import EvalOrders
from .evaluations.evaluations import Evaluations
from .evaluations.improvements import Improvements
from .evaluations.saved_cases import SavedCases
from .headless import Headless
from .library.library import Library
from .library.sharing import Sharing
from .results.comparisons import Comparisons
from .results.exports import Exports
from .results.previews import Previews
from .results.questions import Questions
from .results.result_documents import Documents
from .results.tables import Tables
from .runs.inspection import Inspection
from .runs.runs import Runs
from .runs.saved_team_runs import RemoteRuns, SavedTeamRuns
from .runs.steering import SteeringActions
from .runs.updates import Updates
from .settings.accounts import Accounts, ApiTokens
from .settings.configuration import Configuration
from .settings.model_options import ConnectionTests, Prices, Profiles
from .settings.toolset import Toolset


class Actions:
    def __init__(self, context: ActionContext) -> None:
        self.headless = Headless(context)
        self.api_tokens = ApiTokens(context)
        self.batch_orders = BatchOrders(context)
        self.batches = Batches(context)
        self.comparisons = Comparisons(context)
        self.configuration = Configuration(context)
        self.control = Control(context)
        self.designs = Designs(context)
        self.attachments = Attachments(context)
        self.documents = Documents(context)
        self.eval_orders = EvalOrders(context)
        self.evaluations = Evaluations(context)
        self.exports = Exports(context)
        self.findings = Findings(context)
        self.imports = Imports(context)
        self.improvements = Improvements(context)
        self.inspection = Inspection(context)
        self.library = Library(context)
        self.accounts = Accounts(context)
        self.previews = Previews(context)
        self.prices = Prices(context)
        self.profiles = Profiles(context)
        self.proposals = Proposals(context)
        self.questions = Questions(context)
        self.remote = RemoteRuns(context)
        self.reviews = Reviews(context)
        self.runs = Runs(context)
        self.saved_cases = SavedCases(context)
        self.sharing = Sharing(context)
        self.steering = SteeringActions(context)
        self.tables = Tables(context)
        self.updates = Updates(context)
        self.toolset = Toolset(context)
        self.connection_tests = ConnectionTests(context)
        self.saved_team_runs = SavedTeamRuns(context)
