"""A call says what kind of reply it asked for, and an attempt keeps its context and what it carried over."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

calls = sa.table("calls", *map(sa.column, ("job_id", "purpose", "reply_kind")))
jobs = sa.table("jobs", sa.column("id"), sa.column("endpoint"))

# Until now, a call's purpose was stored only in words.
KINDS = {
    "Drafts the team": "team",
    "Drafts the plan": "plan",
    "Reviews the team": "team_review",
    "Reviews the plan": "plan_review",
    "Applies the findings": "revision",
    "Follows your request": "request",
    "": "draft",  # the entry which marks that a draft's model takes no tools
    "Writes a draft": "draft",
    "Criticises its own draft": "critique",
    "Chooses its next action": "next_action",
    "Draws the dynamic memory": "extract",
    "Gives a verdict": "verdict",
    "Writes a digest": "digest",
    "Adapts the plan": "adaptation",
    "Answers": "answer",
    "Recruits experts": "recruit",
    "Discusses": "discuss",
    "Evaluates the answer": "evaluate",
    "Scores both answers": "judge",
    "Grades the answer": "grade",
}
NO_LONGER_ASKED = "former"


def upgrade() -> None:
    op.add_column("calls", sa.Column("reply_kind", sa.UnicodeText, nullable=False, server_default=""))
    op.alter_column("attempts", "engine", new_column_name="setup")
    for name in ("context", "carried_over"):
        op.add_column("attempts", sa.Column(name, sa.JSON(none_as_null=True)))

    purpose = calls.c.purpose
    # The built-in model gave its plans and verdicts in forms of its own.
    on_built_in = calls.c.job_id.in_(sa.select(jobs.c.id).where(jobs.c.endpoint == "built-in"))
    kind = sa.case(
        (on_built_in & purpose.in_(("Drafts the plan", "Gives a verdict")), NO_LONGER_ASKED),
        (purpose.like("Uses %"), sa.literal("tool ").concat(sa.func.substr(purpose, len("Uses ") + 1))),
        (purpose.like("Prepares %"), "arguments"),
        *((purpose == words, kind) for words, kind in KINDS.items()),
        else_=NO_LONGER_ASKED,
    )
    op.execute(calls.update().values(reply_kind=kind))
