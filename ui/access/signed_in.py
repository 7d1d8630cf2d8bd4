"""What sign-in adds to every page."""

from autoagents_studio.core.views import Shareable

from .. import routes
from ..session import actions
from . import bar, reading

SHAREABLE: dict[str, Shareable] = {"design": "design", "run": "run"}


def show(page: str) -> bool:
    """True if the address names another person's work, which has then been shown in place of the page."""
    kind = SHAREABLE.get(page)
    id_ = routes.addressed(kind) if kind else None
    bar.show(kind, id_)
    shared = actions().sharing.with_me(kind, id_) if kind and id_ else []
    for item in shared:
        reading.show(item)
    return bool(shared)
