"""Showing what users and models wrote. Streamlit reads nearly every string as Markdown, labels included."""

import re
import time

import streamlit as st

from autoagents_studio.core.markdown import rendered
from autoagents_studio.core.store.jobs import Spent
from autoagents_studio.core.text import count, duration, money

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """Markdown that shows this text as it was typed."""
    return PUNCTUATION.sub(r"\\\g<0>", text).replace("\n", "  \n")


def prose(text: str) -> None:
    """A model's output, with its headings, lists, tables and code, but nothing that fetches or runs."""
    st.html(f'<div class="prose">{rendered(text)}</div>')


def spending(spent: Spent) -> str:
    tokens = ("about " if spent.guessed else "") + count(spent.tokens, "token")
    return f"{count(spent.calls, 'call')} · {tokens} · cost {money(spent.cost)} · {duration(spent.seconds)}"


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")):
        if minutes >= size:
            return f"{count(minutes // size, unit)} ago"
    return "just now"
