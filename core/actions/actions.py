"""The groups of actions, bound to one user."""

from .api_tokens import ApiTokens
from .attachments import Attachments
from .batch_orders import BatchOrders
from .batches import Batches
from .comparisons import Comparisons
from .configuration import Configuration
from .context import ActionContext
from .control import Control
from .designs import Designs
from .documents import Documents
from .eval_orders import EvalOrders
from .evaluations import Evaluations
from .exports import Exports
from .findings import Findings
from .headless import Headless
from .imports import Imports
from .improvements import Improvements
from .inspection import Inspection
from .library import Library
from .people import People
from .previews import Previews
from .prices import Prices
from .profiles import Profiles
from .proposals import Proposals
from .questions import Questions
from .remote import Remote
from .reviews import Reviews
from .runs import Runs
from .saved_cases import SavedCases
from .sharing import Sharing
from .steering import SteeringActions
from .toolset import Toolset
from .trials import Trials
from .using import Using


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
        self.people = People(context)
        self.previews = Previews(context)
        self.prices = Prices(context)
        self.profiles = Profiles(context)
        self.proposals = Proposals(context)
        self.questions = Questions(context)
        self.remote = Remote(context)
        self.reviews = Reviews(context)
        self.runs = Runs(context)
        self.saved_cases = SavedCases(context)
        self.sharing = Sharing(context)
        self.steering = SteeringActions(context)
        self.toolset = Toolset(context)
        self.trials = Trials(context)
        self.using = Using(context)
