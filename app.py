"""The Streamlit entry point: `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

from autoagents_studio.ui.server.app_state import app_options

SCRIPT = Path(__file__).resolve().parent / "ui" / "app_shell.py"

# Otherwise Streamlit adds and removes this folder on every script run. An import that is iterating over sys.path
# in a job's thread at that moment would skip an entry, and fail to find an installed package.
sys.path.append(str(SCRIPT.parent))

app = st.App(SCRIPT, **app_options())
