"""What each person may spend in a month, and what they have."""

import streamlit as st

from autoagents_studio.core.actions.people import Account
from autoagents_studio.core.views import EVERYONE

from ..session import actions, explained, notify


def people_section() -> None:
    people = actions().people
    accounts = {account.name: account for account in people.accounts()}
    st.caption("Allowances are for a calendar month, in UTC. A run that reaches one pauses, and loses nothing.")
    st.dataframe(
        [_row(account) for account in accounts.values()],
        column_config={
            **dict.fromkeys(("Tokens used", "Tokens allowed"), st.column_config.NumberColumn(format="localized")),
            **dict.fromkeys(("Spent", "Cost allowed"), st.column_config.NumberColumn(format="dollar")),
        },
        placeholder="–",
    )
    with st.container(border=True):
        name = st.selectbox("Set the allowance of", list(accounts), format_func=_named, accept_new_options=True)
        if name:
            _allowance(name, accounts.get(name))
    if people.has_unowned():
        with st.container(border=True):
            st.markdown("Some designs and runs have no owner, because they were made without sign-in.")
            if st.button("Make them mine"):
                people.adopt_unowned()
                notify("They are in your Library.")
                st.rerun()


def _allowance(name: str, account: Account | None) -> None:
    tokens, cost = (account.caps.tokens, account.caps.cost) if account else (None, None)
    empty = "No cap" if name == EVERYONE else "The same as everyone"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tokens = st.number_input("Tokens", 0, None, tokens, 100_000, key=f"tokens of {name}", placeholder=empty)
        cost = st.number_input("US dollars", 0.0, None, cost, 1.0, key=f"cost of {name}", placeholder=empty)
        saved = st.button("Save", type="primary")
    if saved:
        with explained():
            actions().people.allow(name, tokens, cost)
            notify("The allowance is saved.")
            st.rerun()


def _named(name: str) -> str:
    return "Everyone, each" if name == EVERYONE else name


def _row(account: Account) -> dict[str, object]:
    is_person = account.name != EVERYONE
    return {
        "Person": _named(account.name),
        "Tokens used": account.tokens if is_person else None,
        "Tokens allowed": account.caps.tokens,
        "Spent": account.cost if is_person else None,
        "Cost allowed": account.caps.cost,
    }
