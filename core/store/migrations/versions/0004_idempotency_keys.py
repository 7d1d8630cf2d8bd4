"""The requests that have set a job to work, and the pairs of runs whose names a person has been shown."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "idempotency_keys",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.UnicodeText, nullable=False) for name in ("owner", "key", "body")),
        sa.Column("job_id", sa.UnicodeText, sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Index("idempotency_keys_by_owner", "owner", "key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "reveals",
        sa.Column("owner", sa.UnicodeText, primary_key=True),
        *(
            sa.Column(name, sa.UnicodeText, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
            for name in ("first_id", "second_id")
        ),
    )
