"""The groups of actions, bound to one user."""

from .batch import Batch
from .comparisons import Comparisons
from .configuration import Configuration
from .control import Control
from .designs import Designs
from .eval_orders import EvalOrders
from .evaluations import Evaluations
from .exports import Exports
from .inspection import Inspection
from .library import Library
from .people import People
from .reviews import Reviews
from .runs import Runs
from .sharing import Sharing
from .steering import Steerer
from .workbench import Workbench


class Actions:
    def __init__(self, bench: Workbench) -> None:
        self.batch = Batch(bench)
        self.comparisons = Comparisons(bench)
        self.configuration = Configuration(bench)
        self.control = Control(bench)
        self.designs = Designs(bench)
        self.eval_orders = EvalOrders(bench)
        self.evaluations = Evaluations(bench)
        self.exports = Exports(bench)
        self.inspection = Inspection(bench)
        self.library = Library(bench)
        self.people = People(bench)
        self.reviews = Reviews(bench)
        self.runs = Runs(bench)
        self.sharing = Sharing(bench)
        self.steering = Steerer(bench)
