"""The Streamlit entry point: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from autoagents_studio.ui.server import app_options

app = st.App(Path(__file__).parent / "ui" / "main.py", **app_options())
