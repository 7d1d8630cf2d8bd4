"""A call says what kind of reply it asked for, and an attempt keeps its context and what it carried over."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("calls", sa.Column("reply_kind", sa.UnicodeText, nullable=False, server_default=""))
    op.alter_column("attempts", "engine", new_column_name="setup")
    for name in ("context", "carried_over"):
        op.add_column("attempts", sa.Column(name, sa.JSON(none_as_null=True)))
