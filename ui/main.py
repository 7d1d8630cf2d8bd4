"""What every page has: navigation, sign-in and notices."""

from pathlib import Path

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.access import sign_in, signed_in
from autoagents_studio.ui.server import access
from autoagents_studio.ui.session import explained, show_notices

HERE = Path(__file__).parent

st.set_page_config(page_icon=str(HERE / "logo.svg"), layout="wide")
st.logo(str(HERE / "logo.svg"), size="large")
st.html(HERE / "style.css")
page = st.navigation([routes.page(name) for name in routes.PAGES], position="top")
st.set_page_config(page_title=f"{page.title} · AutoAgents Studio")
with explained():
    if sign_in.is_let_in():
        show_notices()
        if not (access().signs_in and signed_in.show(page.url_path)):
            page.run()
