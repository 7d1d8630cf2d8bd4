"""Reads the journal: what was sent, what came back, and what it cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Executable, bindparam, case, exists, func, select

from .. import reserved
from ..execution.carry_over import PastToolCall, with_answer
from ..llm.halts import Answer, Question
from .attempt_store import AttemptRow
from .database import Database
from .exchanges import Call, Exchange, ToolExchange, exchanges_of
from .job_store import Spent
from .sql_tables import attempts, calls


@dataclass(frozen=True)
class SpeakerSpending:
    """What one speaker spent in one step."""

    step: str
    speaker: str
    calls: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


def _columns(*more: str) -> list[ColumnElement[Any]]:
    return [attempts.c.step if name == "step" else calls.c[name] for name in (*Call.__dataclass_fields__, *more)]


def _query(*where: ColumnElement[bool]) -> Executable:
    return select(*_columns()).join_from(calls, attempts).where(*where, calls.c.purpose != "").order_by(calls.c.id)


def _sum(column: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.coalesce(func.sum(column), 0)


_PRICED = func.count(calls.c.cost) == func.count(calls.c.prompt_tokens)
FULL_CALL_ROWS = (
    select(*_columns("attempt_id", "lane", "number", "reply_kind", "request", "reply"))
    .join_from(calls, attempts)
    .order_by(calls.c.id)
)

# These are polled, and building one costs more than running it.
_later = calls.alias()
_HAS_LATER_CALL = exists().where(
    _later.c.attempt_id == calls.c.attempt_id,
    _later.c.lane == calls.c.lane,
    _later.c.id > calls.c.id,
    _later.c.state != "open",
)
_OF_JOB = calls.c.job_id == bindparam("job")
# A reused step may own the calls of a deleted run. They do not count as its own run's spending.
_NOT_REUSED = ~attempts.c.reused
_IN_FLIGHT = _query(_OF_JOB, calls.c.state == "open")
_BEING_RETRIED = _query(_OF_JOB, calls.c.state == "failed", attempts.c.status == "running", ~_HAS_LATER_CALL)


class CallStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of_job(self, job_id: str, after: int = 0) -> list[Call]:
        return [Call(*row) for row in self._db.rows(_query(calls.c.job_id == job_id, calls.c.id > after, _NOT_REUSED))]

    def in_flight(self, job_id: str) -> list[Call]:
        return [Call(*row) for row in self._db.rows(_IN_FLIGHT, {"job": job_id})]

    def being_retried(self, job_id: str) -> list[Call]:
        """The failed requests of running attempts, where no later request has ended yet."""
        return [Call(*row) for row in self._db.rows(_BEING_RETRIED, {"job": job_id})]

    def exchanges(self, attempt_id: int) -> list[Exchange]:
        return self._exchanges(calls.c.attempt_id == attempt_id)

    def of_retired_attempts(self, job_id: str, step: str) -> list[Exchange]:
        return self._exchanges(
            attempts.c.job_id == job_id, attempts.c.step == step, attempts.c.status == "retired", _NOT_REUSED
        )

    def tool_calls(self, attempt: AttemptRow, answers: Mapping[str, Answer]) -> tuple[PastToolCall, ...]:
        """The tool results and user answers that an attempt has received."""
        used = [PastToolCall.model_validate(call) for call in attempt.carried_over or ()] + [
            PastToolCall(speaker=call.speaker, **vars(call.request), record=call.reply)
            for call in self.exchanges(attempt.journal_id)
            if isinstance(call, ToolExchange)
        ]
        is_open = attempt.question and attempt.status != "done"
        return with_answer(used, Question.model_validate(attempt.question) if is_open else None, answers)

    def transcript(self, job_id: str, drafting_only: bool = False) -> list[Exchange]:
        only = [attempts.c.step.startswith(reserved.PREFIX)] if drafting_only else []
        return self._exchanges(calls.c.job_id == job_id, _NOT_REUSED, *only)

    def shares(self, job_id: str) -> list[SpeakerSpending]:
        query = (
            select(
                attempts.c.step,
                calls.c.speaker,
                func.count(),
                _sum(calls.c.prompt_tokens),
                _sum(calls.c.completion_tokens),
                case((_PRICED, func.sum(calls.c.cost))),
            )
            .join_from(calls, attempts)
            .where(calls.c.job_id == job_id, _NOT_REUSED, calls.c.to_model)
            .group_by(attempts.c.step, calls.c.speaker)
            .order_by(func.min(calls.c.id))
        )
        rows = self._db.rows(query)
        return [
            SpeakerSpending(step, who, made, int(read), int(wrote), cost) for step, who, made, read, wrote, cost in rows
        ]

    def inherited(self, job_id: str, built_on: Sequence[str] = ()) -> Spent:
        """The original spending on a run's reused steps, plus all that the `built_on` runs spent or reused."""
        # A revision retires the steps that it reused and then revised.
        is_reused = (attempts.c.job_id == job_id) & attempts.c.reused & ((attempts.c.status == "done") | bool(built_on))
        origins = select(func.coalesce(attempts.c.origin_id, attempts.c.id)).where(
            is_reused | attempts.c.job_id.in_(built_on)
        )
        sums = map(_sum, (calls.c.prompt_tokens, calls.c.completion_tokens, calls.c.cached_tokens))
        query = select(func.count(), *sums, case((_PRICED, _sum(calls.c.cost))))
        (row,) = self._db.rows(query.where(calls.c.attempt_id.in_(origins), calls.c.to_model))
        made, read, wrote, cached, cost = row
        return Spent(made, int(read), int(wrote), int(cached), cost, guessed=False, seconds=0)

    def _exchanges(self, *where: ColumnElement[bool]) -> list[Exchange]:
        return [exchange for exchange in exchanges_of(self._db.rows(FULL_CALL_ROWS.where(*where))) if exchange.purpose]
