"""A job's outcome gets a tag, and the cause of its pause becomes a value in place of a sentence.

Some columns and a table get plainer names.
"""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Document = sa.JSON(none_as_null=True)
jobs = sa.table(
    "jobs",
    *map(sa.column, ("id", "kind", "status", "error", "eval_id", "max_calls", "max_tokens", "max_cost")),
    *(sa.column(name, Document) for name in ("spec", "outcome", "pause_cause", "cached_score")),
)
attempts = sa.table("attempts", sa.column("job_id"), sa.column("status"))

RENAMED_COLUMNS = (
    ("jobs", "message", "error"),
    ("jobs", "place", "endpoint"),
    ("jobs", "slot", "part_key"),
    ("designs", "shelf", "kind"),
    ("request_slots", "place", "endpoint"),
    ("request_slots", "party", "job_id"),
)
_CAP = r"(?P<whose>its cap|your monthly allowance) of \$?(?P<limit>[\d,]+(?:\.\d+)?)"
CAP_SENTENCES = {
    "calls": rf"It has reached {_CAP}",
    "tokens": rf"The next call could take it to (?P<needed>[\d,]+) tokens, past {_CAP}",
    "cost": rf"The next call could take it to \$(?P<needed>[\d,.]+), past {_CAP}",
}


def upgrade() -> None:
    op.rename_table("turns", "request_slots")
    # Not in batch mode: on SQLite that drops the table, which deletes every row that refers to it.
    for table, old, new in RENAMED_COLUMNS:
        op.alter_column(table, old, new_column_name=new)
    op.add_column("jobs", sa.Column("pause_cause", Document))
    op.add_column("jobs", sa.Column("cached_score", Document))

    connection = op.get_bind()
    asking = set(connection.scalars(sa.select(attempts.c.job_id).where(attempts.c.status == "waiting")))
    for job in connection.execute(sa.select(jobs)).all():
        changes: dict[str, object] = {"outcome": _tagged(job.outcome)}
        if job.kind == "judge" and "rubric" in job.spec:
            changes["kind"] = "grade"
        if mark := job.outcome.get("mark"):
            changes["cached_score"] = {"updated": mark["of"], "score": mark["is"]}
        if job.status == "paused":
            cause = _cap_cause(job) or {"reason": "question" if job.id in asking else "person"}
            changes |= {"pause_cause": cause, "error": ""}
        connection.execute(jobs.update().where(jobs.c.id == job.id).values(changes))


def _tagged(outcome: dict[str, Any]) -> dict[str, Any]:
    if "proposal" in outcome:
        return {"kind": "proposal", "base": outcome["base"], "redraft": outcome["proposal"]}
    if "open" in outcome:
        return {"kind": "open_findings", "findings": outcome["open"]}
    if "opinions" in outcome:
        return {"kind": "judgement", **outcome}
    if "score" in outcome:
        return {"kind": "grade", **outcome}
    return {}


def _cap_cause(job: sa.Row[Any]) -> dict[str, object] | None:
    for unit, sentence in CAP_SENTENCES.items():
        if found := re.match(sentence, job.error):
            limit = float(found["limit"].replace(",", ""))
            needed = limit + 1 if unit == "calls" else float(found["needed"].replace(",", ""))
            if found["whose"] != "its cap":
                reason = "allowance"
            else:  # an evaluation's cap was also called "its cap" in the parts that it paused
                reason = "evaluation_cap" if job.eval_id and getattr(job, f"max_{unit}") is None else "own_cap"
            return {"reason": reason, "cap": {"unit": unit, "limit": limit, "needed": needed}}
    return None
