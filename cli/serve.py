"""Opening the app."""

import sys
from importlib.resources import files
from typing import Annotated

from typer import Option

from .options import opened

PORT = Option(min=1, max=65535, metavar="N", help="The port on 127.0.0.1. By default the first free one from 8501.")


def serve(port: Annotated[int | None, PORT] = None) -> None:
    """Open the app in the browser."""
    from streamlit.web import cli

    with opened():  # a home folder that cannot be used gets one clear message, before any server starts
        pass
    options = ["--server.port", str(port)] if port else []
    sys.exit(cli.main(["run", str(files("autoagents_studio") / "app.py"), *options], prog_name="autoagents"))
