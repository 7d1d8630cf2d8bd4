"""The cases that people save from their runs."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "saved_cases",
        *(sa.Column(name, sa.UnicodeText, primary_key=True) for name in ("owner", "collection", "run_id")),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Column("saved", sa.Double, nullable=False),
    )
