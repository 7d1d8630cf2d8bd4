"""Alembic migrations. Each file in `versions` starts with its revision, a number of four digits."""

from pathlib import Path

from sqlalchemy import inspect, text

from ...errors import StudioError
from ..database import Database

FOLDER = Path(__file__).parent


def upgrade(database: Database) -> None:
    """Make the tables at the first start, and bring those of an earlier release up to date, all or nothing."""
    known = sorted(file.name[:4] for file in (FOLDER / "versions").glob("[0-9]*.py"))
    with database.transaction() as connection:
        made = inspect(connection).has_table("alembic_version")
        current = connection.scalar(text("SELECT version_num FROM alembic_version")) if made else None
        if current == known[-1]:
            return
        if current and current not in known:
            raise StudioError(
                f"The database {database.location} was made by a newer AutoAgents Studio. "
                "Upgrade this one, or set AUTOAGENTS_HOME to another folder."
            )
        from alembic import command, config  # slow to import, and rarely needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(settings, "head")
