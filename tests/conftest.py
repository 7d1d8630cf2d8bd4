import os
import shutil
from pathlib import Path

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.store import Store
from support.endpoint import ScriptedEndpoint
from support.model import ScriptedModel
from support.postgres import fresh_database

pytest_plugins = ["support.network", "support.tool_fixtures", "support.eval_fixtures"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that a test may need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("TEST_WITHOUT_SKIPS"):
        report.outcome = "failed"
    return report


def pytest_collection_modifyitems(items):
    """The slow files come first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("benchmarks", "browser", "cli", "jobs", "release"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own home folder, endpoint or key."""
    for name in os.environ:
        if name.startswith(("OPENAI_", "AUTOAGENTS_", "TAVILY_", "OTEL_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AUTOAGENTS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def postgres(home, monkeypatch):
    with fresh_database() as url:
        monkeypatch.setenv("AUTOAGENTS_DATABASE_URL", url)
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, home):
    if request.param == "postgres":
        request.getfixturevalue("postgres")


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("AUTOAGENTS_DATABASE_URL", raising=False)
        Store(home := tmp_path_factory.mktemp("empty")).close()
    return home / "studio.db"


def skip_migrations(empty_database):
    """Copies an empty SQLite database into a new home folder, since making one takes longer than most tests."""
    home = Path(os.environ["AUTOAGENTS_HOME"])
    if not home.exists() and "AUTOAGENTS_DATABASE_URL" not in os.environ:
        home.mkdir(mode=0o700)
        shutil.copy(empty_database, home)


@pytest.fixture
def store(empty_database):
    skip_migrations(empty_database)
    store = Store()
    yield store
    store.close()


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def endpoint(model, monkeypatch):
    with ScriptedEndpoint(model) as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        monkeypatch.setenv("AUTOAGENTS_MODEL", "scripted")
        yield endpoint


@pytest.fixture
def small(endpoint, monkeypatch):
    """The profile of a small model. Ask for it before `studio`."""
    monkeypatch.setenv("AUTOAGENTS_MODEL", "smollm3")


@pytest.fixture
def studio(endpoint, empty_database):
    skip_migrations(empty_database)
    with Studio() as studio:
        yield studio


@pytest.fixture
def actions(studio):
    return studio.actions()
