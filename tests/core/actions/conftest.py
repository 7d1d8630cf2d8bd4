import pytest

from autoagents_studio.ui import session
from support.editors import DESIGN, Tab


@pytest.fixture
def open_tab(studio, actions, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)
    return lambda id_=None: Tab(actions, id_ or actions.designs.create(DESIGN, "Created"))


@pytest.fixture
def tab(open_tab):
    return open_tab()
