"""The Streamlit entry point: `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

from autoagents_studio.ui.server.app_state import app_options

SCRIPT = Path(__file__).resolve().parent / "ui" / "app_shell.py"

# Otherwise Streamlit adds this folder for each run of the script and takes it out again. An import that is going
# through the list in a job's thread at that moment skips an entry, and does not find an installed package.
sys.path.append(str(SCRIPT.parent))

app = st.App(SCRIPT, **app_options())
