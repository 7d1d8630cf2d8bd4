"""The files that commands have written."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "written_files",
        sa.Column("path_hash", sa.UnicodeText, primary_key=True),
        sa.Column("job_id", sa.UnicodeText, sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("hash", sa.UnicodeText, nullable=False),
        sa.Column("finished_rows", sa.JSON, nullable=False),
    )
