"""A fresh PostgreSQL database for a test, on the server that TEST_POSTGRES_URL names."""

import os
import secrets
from contextlib import contextmanager

import pytest
from sqlalchemy import create_engine

from autoagents_studio.core.store.database import postgres_url

SERVER = os.environ.get("TEST_POSTGRES_URL")
NO_SERVER = "These tests need PostgreSQL. Set TEST_POSTGRES_URL to a server where they may create databases."


@contextmanager
def fresh_database():
    if not SERVER:
        pytest.skip(NO_SERVER)
    name, server = f"autoagents_test_{secrets.token_hex(6)}", postgres_url(SERVER)
    engine = create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield server.set(drivername="postgresql", database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()
