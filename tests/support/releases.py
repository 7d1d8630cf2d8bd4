"""Putting a home folder that a release stored in the place of the test's own, on SQLite or on PostgreSQL."""

import shutil

from alembic import command, config
from sqlalchemy import Integer, MetaData, func, select, text

from autoagents_studio.core.store import migrations
from autoagents_studio.core.store.database import Database, postgres_url, sqlite_url
from autoagents_studio.core.store.preferences import Environment


def install_stored(folder, home):
    """Returns it, not yet migrated. For PostgreSQL, every row is copied into the tables of that release."""
    home.mkdir()
    for secrets in folder.glob("secrets.json"):
        shutil.copy(secrets, home)
    file = Database(sqlite_url(shutil.copy(folder / "studio.db", home)))
    if not (url := Environment().database_url):
        return file
    server, old = Database(postgres_url(url)), MetaData()
    with server.transaction() as connection, file.engine.connect() as source:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(settings, source.scalar(text("SELECT version_num FROM alembic_version")))
        old.reflect(connection, only=lambda name, _: name != "alembic_version")
        for table in old.sorted_tables:
            for row in source.execute(select(table)):
                connection.execute(
                    table.insert(), {name: one for name, one in row._asdict().items() if one is not None}
                )
            if "id" in table.c and isinstance(table.c.id.type, Integer):
                sequence = func.pg_get_serial_sequence(table.name, "id")
                connection.execute(select(func.setval(sequence, func.max(table.c.id))))
    file.engine.dispose()
    (home / "studio.db").unlink()
    return server
