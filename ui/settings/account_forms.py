"""Settings for accounts: each user's monthly allowance and usage, and tokens for the HTTP API."""

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.actions.settings.accounts import Account
from autoagents_studio.core.views import EVERYONE, Caps

from ..components.form import Form
from ..components.literal_text import ago, literal
from ..server.app_state import access
from ..session import actions, notify, showing_errors

SOMEONE_ELSE = ""
NEW_TOKEN_KEY = "new api token"


def people_section() -> None:
    people = actions().accounts
    accounts = {account.name: account for account in people.accounts()}
    st.caption(
        "Allowances are for a calendar month, in UTC. A run that reaches one pauses, and loses nothing. "
        "The known cost leaves out calls to models that have no price."
    )
    st.dataframe(
        [_row(account) for account in accounts.values()],
        column_config={
            **dict.fromkeys(("Tokens used", "Tokens allowed"), st.column_config.NumberColumn(format="localized")),
            **dict.fromkeys(("Known cost", "Cost allowed"), st.column_config.NumberColumn(format="dollar")),
        },
        placeholder="–",
    )
    with st.container(border=True):
        options = [*accounts, SOMEONE_ELSE]
        name = st.selectbox(
            "Set the allowance of", options, 0, _label, "allowance of", filter_mode=None, persist_state="session"
        )
        _allowance(accounts.get(name))
    if people.has_unowned():
        with st.container(border=True):
            st.markdown("Some designs and runs have no owner, because they were made without sign-in.")
            if st.button("Make them mine"):
                people.adopt_unowned()
                notify("They are in your Library.")
                st.rerun()


def _allowance(account: Account | None) -> None:
    form, caps = Form(f"allowance {account and account.name}"), account.caps if account else Caps()
    name = account.name if account else form.line("Email address").strip()
    empty = "No cap" if name == EVERYONE else "The same as everyone"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tokens = form.amount("Tokens", caps.tokens, placeholder=empty)
        cost = form.amount("US dollars", caps.cost, placeholder=empty)
        save = st.button("Save", type="primary")
    if save:
        with showing_errors():
            if not account:
                access().refuse_non_members([name])
            actions().accounts.allow(
                name,
                amounts.parse_integer(tokens, "The allowance of tokens"),
                amounts.parse_dollars(cost, "The allowance"),
            )
            form.saved(f"The allowance for {'everyone' if name == EVERYONE else name} is saved.")


def _label(name: str) -> str:
    return {EVERYONE: "Everyone (per person)", SOMEONE_ELSE: "Someone who has not signed in yet"}.get(name, name)


def _row(account: Account) -> dict[str, object]:
    is_person = account.name != EVERYONE
    return {
        "Person": _label(account.name),
        "Tokens used": account.tokens if is_person else None,
        "Tokens allowed": account.caps.tokens,
        "Known cost": account.cost or None,
        "Cost allowed": account.caps.cost,
    }


def tokens_section() -> None:
    tokens, form = actions().api_tokens, Form("api tokens")
    st.caption(
        "With a token, your own programs start runs at `/api/runs` on this address. "
        "They act as you, within your allowance. `/api/openapi.json` describes it all."
    )
    if new := st.session_state.get(NEW_TOKEN_KEY):
        with st.container(border=True):
            st.markdown("**Copy the token now.** It cannot be shown again.")
            st.code(new, language=None)
            st.button("I have copied it", on_click=st.session_state.pop, args=(NEW_TOKEN_KEY, None))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = form.line("A new token's name", placeholder="Such as the program that will use it")
        make = st.button("Make a token", type="primary")
    if make:
        with showing_errors():
            st.session_state[NEW_TOKEN_KEY] = tokens.make(name)
            form.saved("The token is created.")
    for name, created in tokens.listed().items():
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"**{literal(name)}** :gray[· made {ago(created)}]", width="stretch")
            if st.button("Withdraw", key=f"withdraw {name}", icon=":material/delete:", type="tertiary"):
                tokens.withdraw(name)
                form.saved("The token is withdrawn.")
