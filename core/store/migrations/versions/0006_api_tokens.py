"""The tokens with which programs call the HTTP API."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "api_tokens",
        *(sa.Column(name, sa.UnicodeText, primary_key=True) for name in ("owner", "name")),
        sa.Column("hash", sa.UnicodeText, nullable=False, index=True),
        sa.Column("created", sa.Double, nullable=False),
    )
