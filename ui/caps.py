"""The fields for the most that a job may use."""

from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.views import Caps

from . import routes
from .form import Form
from .session import actions


@dataclass(frozen=True)
class TypedCaps:
    calls: str
    tokens: str
    cost: str

    def read(self) -> Caps:
        """Raises `BadInput`, so call it where a button uses the caps."""
        return Caps(
            calls=amounts.whole(self.calls, "The cap on calls", unit="call"),
            tokens=amounts.whole(self.tokens, "The cap on tokens", unit="token"),
            cost=amounts.dollars(self.cost, "The cap on cost"),
        )


def caps_fields(form: Form, caps: Caps) -> TypedCaps:
    """An empty field means no cap."""
    with st.container(horizontal=True):
        return TypedCaps(
            form.amount("Cap on calls", caps.calls, placeholder="No cap"),
            form.amount("Cap on tokens", caps.tokens, placeholder="No cap"),
            form.amount("Cap on cost, $", caps.cost, placeholder="No cap"),
        )


class NewJobCaps:
    """The caps of a job that is about to start. They are always in sight, and hold for that one job."""

    def __init__(self, name: str) -> None:
        self._form = Form(f"{name} caps")
        self._typed = caps_fields(self._form, actions().configuration.defaults().caps)

    def read(self) -> Caps:
        return self._typed.read()

    def go_to_job(self, page: routes.Name, **query: str) -> NoReturn:
        routes.head_for(page, **query)  # first, or a second click could start another job under the default caps
        self._form.reset()
        routes.go(page, **query)
