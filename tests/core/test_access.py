import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.access import Access, Refused, Visitor, typed_addresses

SIGN_IN = {
    "PUBLIC_URL": "https://agents.example.org",
    "OIDC_ISSUER": "https://id.example.org",
    "OIDC_CLIENT_ID": "studio",
    "OIDC_CLIENT_SECRET": "secret",
    "ADMINS": "Root@Example.org",
    "MEMBERS": " @example.org;guest@other.org,\n",
}


@pytest.fixture
def access(monkeypatch):
    def access(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AUTOAGENTS_{name}", value)
        return Access.checked()

    return access


def test_addresses_and_domains_on_the_list_are_let_in_whatever_their_case(access):
    visitor = access(**SIGN_IN).visitor
    assert visitor({"email": "ROOT@example.org", "email_verified": True}) == Visitor("root@example.org", True)
    assert visitor({"email": "ann@example.org"}) == Visitor("ann@example.org", False)
    assert visitor({"email": "guest@other.org"}) == Visitor("guest@other.org", False)


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"email": "eve@other.org"}, "not on this server's list"),
        ({"email": "eve@notexample.org"}, "not on this server's list"),
        ({"email": "eve@example.org.other.org"}, "not on this server's list"),
        ({"email": "eve@other.org@example.org"}, "no email address"),
        ({"sub": "root@example.org"}, "no email address"),
        ({"email": "root@example.org", "email_verified": False}, "not verified"),
        ({"email": "root@example.org", "email_verified": "false"}, "not verified"),
    ],
)
def test_everyone_else_is_told_why_not(access, claims, reason):
    with pytest.raises(Refused, match=reason):
        access(**SIGN_IN).visitor(claims)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"MEMBERS": "@example.org"}, "only half set up"),
        (SIGN_IN | {"OIDC_ISSUER": ""}, "Set AUTOAGENTS_OIDC_ISSUER too"),
        (SIGN_IN | {"PUBLIC_URL": "agents.example.org"}, "AUTOAGENTS_PUBLIC_URL should be a URL"),
        (SIGN_IN | {"MEMBERS": "*@example.org"}, r"AUTOAGENTS_MEMBERS holds '\*@example\.org'"),
    ],
)
def test_a_faulty_sign_in_stops_the_server(access, variables, message):
    with pytest.raises(BadInput, match=message):
        access(**variables)


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.1", "localhost.example.org"])
def test_listening_beyond_loopback_takes_sign_in_or_the_flag(access, address):
    for loopback in ("127.0.0.1", "::1", "localhost"):
        access().refuse_exposure(loopback)
    with pytest.raises(BadInput, match="--let-anyone-in"):
        access(LET_ANYONE_IN="no").refuse_exposure(address)
    access(LET_ANYONE_IN="yes").refuse_exposure(address)
    access(LET_ANYONE_IN="", **SIGN_IN).refuse_exposure(address)


@pytest.mark.parametrize(
    "typed",
    [
        "ann@example.org bob@example.org",
        " Ann@Example.org;\nbob@example.org, ",
        "ann@example.org Bob Roe <bob@example.org>",
        '"Lee, Ann" <ann@example.org>; mailto:bob@example.org',
        "ann@example.org <ann@example.org>, <bob@example.org>",
    ],
)
def test_addresses_are_read_as_people_type_and_paste_them(typed):
    assert set(typed_addresses(typed)) == {"ann@example.org", "bob@example.org"}
