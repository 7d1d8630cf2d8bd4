"""A limit in dollars and a model without a price are never saved together, whichever comes second."""

import pytest

from autoagents_studio import BadInput, Studio
from autoagents_studio.core.views import Caps, Connection, Defaults

PRICED = Connection(url="http://localhost:11434/v1", model="small")
LIMITS = {
    "everyone's allowance": lambda admin, cost: admin.accounts.allow("*", None, cost),
    "a person's allowance": lambda admin, cost: admin.accounts.allow("ann@example.org", None, cost),
    "the default cap": lambda admin, cost: admin.configuration.set_defaults(Defaults(caps=Caps(cost=cost))),
}
CHANGES = {
    "the price goes": lambda admin, _: admin.prices.set_own([]),
    "another model": lambda _, settings: settings.connect(settings.connection().but(model="large"), "new-key"),
    "another for the Planner": lambda _, settings: settings.connect(settings.connection().but(planner_model="large")),
    "the built-in model": lambda _, settings: settings.connect(settings.connection().but(url="", model="")),
}


@pytest.fixture
def admin():
    with Studio() as studio:
        studio.actions().configuration.connect(PRICED)
        yield studio.actions("root@example.org")


@pytest.mark.parametrize("limit", LIMITS.values(), ids=LIMITS)
def test_a_limit_in_dollars_is_refused_until_the_model_has_a_price(admin, limit):
    with pytest.raises(BadInput, match=r"of \$5\.00 .*without a price for 'small'"):
        limit(admin, 5)
    assert (admin.accounts.has_allowances(), admin.configuration.defaults()) == (False, Defaults())
    admin.prices.set_own([("small", "0", "0")])
    limit(admin, 5)
    assert admin.accounts.has_allowances() or admin.configuration.defaults().caps.cost == 5


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("limit", LIMITS.values(), ids=LIMITS)
def test_a_change_that_leaves_a_limit_without_a_price_is_refused_until_the_limit_is_cleared(admin, limit, change):
    settings = admin.configuration
    admin.prices.set_own([("small", "1", "2")])
    limit(admin, 5)
    before = settings.endpoint()
    with pytest.raises(BadInput, match="without a price"):
        change(admin, settings)
    assert settings.endpoint() == before
    limit(admin, None)
    change(admin, settings)
    assert settings.endpoint() != before


def test_a_limit_that_the_environment_left_without_a_price_is_named_and_blocks_nothing_else(admin, monkeypatch):
    admin.prices.set_own([("small", "1", "2")])
    admin.accounts.allow("*", None, 5)
    monkeypatch.setenv("AUTOAGENTS_MODEL", "large")
    with Studio() as restarted:
        settings, prices = restarted.actions().configuration, restarted.actions().prices
        assert [limit.model for limit in prices.unpriced_limits()] == ["large"]
        settings.set_defaults(Defaults(caps=Caps(calls=5)))
        prices.set_own([("large", "1", "2")])
        assert prices.unpriced_limits() == []
