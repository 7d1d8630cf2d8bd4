"""Safe display of text from users and models. Streamlit reads nearly every string as Markdown, labels included."""

import re
import time
from html import escape

import streamlit as st

from autoagents_studio.core.reports.notices import describe_usage
from autoagents_studio.core.text.markdown import NO_MARKS, Marks, rendered
from autoagents_studio.core.text.strings import count, duration
from autoagents_studio.core.views import Spent

ABOUT_EXPORTS = "Only the names of attachments are exported. The two CSV tables omit the task and the settings."

# Screen readers speak a label's backslashes, so only the marks that mean something to Markdown are escaped.
SYMBOLS = re.compile(r"[!#$&(-+\-./:<->\[-`{-~]")
# Even when escaped, Streamlit draws `->` as an arrow and `:smile:` as an emoji, and links URLs. Empty spans stop that.
SPLIT_POINTS = re.compile(r"(?<=[-<>~])(?=[->=])|(?<=:)(?=[\w+/-])|(?<=www)(?=\.)|(?=@)", re.I)
MATHML = re.compile("<math.*?</math>", re.S)


def literal(text: str) -> str:
    """Markdown that shows this text as it was typed."""
    return ":gray[]".join(SYMBOLS.sub(r"\\\g<0>", piece) for piece in SPLIT_POINTS.split(text)).replace("\n", "  \n")


def prose(text: str, marks: Marks = NO_MARKS) -> None:
    """Renders a model's Markdown, without anything that fetches or executes. equations.js unpacks the equations."""
    html = MATHML.sub(lambda found: f'<span data-mathml="{escape(found[0])}"></span>', str(rendered(text, marks)))
    st.html(f'<div class="prose">{html}</div>')


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower())[:6])[:60] or "untitled"


def describe_spent(spent: Spent) -> str:
    return f"{describe_usage(spent)} · {duration(spent.seconds)}"


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")):
        if minutes >= size:
            return f"{count(minutes // size, unit)} ago"
    return "just now"
