"""Calls and jobs count the tokens that were written to a cache, and those of thinking."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("cache_write_tokens", "thinking_tokens"):
        op.add_column("jobs", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
        op.add_column("calls", sa.Column(name, sa.BigInteger))
