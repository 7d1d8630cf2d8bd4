"""The fields for the most that a job may use."""

from dataclasses import dataclass

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.views import Caps

from .form import Form


@dataclass(frozen=True)
class TypedCaps:
    calls: str
    tokens: str
    cost: str

    def read(self) -> Caps:
        """Raises `BadInput`, so call it where a button uses the caps."""
        return Caps(
            calls=amounts.whole(self.calls, "The cap on calls"),
            tokens=amounts.whole(self.tokens, "The cap on tokens"),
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
