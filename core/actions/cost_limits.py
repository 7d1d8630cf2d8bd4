"""A limit in dollars stops every run on a model that has no price, so neither Settings nor a job lets the two meet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..design.model import Design
from ..errors import BadInput
from ..store import Store
from ..store.budget import EVERYONE, allowance_of, no_price_for
from ..store.jobs import Caps
from ..text import money, one_line
from .context import ActionContext


@dataclass(frozen=True)
class UnpricedLimit:
    limit: str
    model: str

    @property
    def notice(self) -> str:
        return (
            f"{self.limit} cannot be kept without a price for '{one_line(self.model)}'. "
            "Give it one under Settings › Prices (0 if it is free), or limit tokens in place of dollars."
        )


def unpriced_limits(store: Store) -> list[UnpricedLimit]:
    limits = [
        f"The allowance of {money(caps.cost)} for {'everyone' if name == EVERYONE else name}"
        for name, caps in store.people.allowances().items()
        if caps.cost is not None
    ]
    if (cap := store.preferences.defaults().caps.cost) is not None:
        limits.append(f"The default cap of {money(cap)}")
    return [UnpricedLimit(limit, model) for limit in limits for model in _unpriced_models(store)]


@contextmanager
def refusing_unpriced_limits(store: Store) -> Iterator[None]:
    """Takes back a change that leaves a limit without a price.

    Those that lacked one before, as a change of the environment can leave them, do not count. Otherwise they could not
    be mended one at a time.
    """
    with store.transaction():
        before = unpriced_limits(store)
        yield
        if added := [limit for limit in unpriced_limits(store) if limit not in before]:
            raise BadInput(f"Nothing was saved. {added[0].notice}")


def _unpriced_models(store: Store) -> list[str]:
    try:
        connections = store.preferences.connections()
    except BadInput:  # no model is chosen yet, and choosing one is checked
        return []
    return [model.label for model in connections.serving_roles() if not model.has_price]


def refuse_unpriced(context: ActionContext, design: Design, caps: Caps) -> None:
    """Where a cap or the person's allowance is in dollars, each model that the design uses needs a price."""
    store, user = context.store, context.user
    if caps.cost is None and not (user and allowance_of(store.database, user).cost is not None):
        return
    connections = store.preferences.connections()
    models = [connections.model_for("observer"), *(connections.model_for("agent", own) for own in design.agents)]
    if not design.agents:  # they are still to be drafted
        models += connections.serving_roles()
    if unpriced := [model.label for model in models if not model.has_price]:
        raise BadInput(no_price_for(repr(unpriced[0])))
