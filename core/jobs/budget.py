"""One budget for all the parts of an evaluation, in whichever processes they run."""

from collections.abc import Callable

from ..llm.journal import Charge
from ..store import Store
from ..store.jobs import Job
from ..store.journal import SqlJournal


class PartJournal(SqlJournal):
    """Each call has to fit the evaluation's caps as well as the part's own, and is charged to both."""

    def __init__(
        self, store: Store, part: Job, attempt_id: int, lane: str, gate: Callable[[], None], is_new: bool
    ) -> None:
        super().__init__(store.database, part.id, attempt_id, lane, gate, is_new)
        self._jobs, self._eval_id = store.jobs, part.eval_id
        self._whole = SqlJournal(store.database, part.eval_id, attempt_id, lane, gate, is_new=True)

    def _reserve(self, charge: Charge) -> bool:
        self._jobs.sum_holds(self._eval_id)
        if not self._whole._reserve(charge):
            return False
        self._whole._add(calls=-1)  # the call is counted once the part has room for it too
        return super()._reserve(charge)

    def _add(self, **amounts: float) -> None:
        self._whole._add(**amounts)
        super()._add(**amounts)
