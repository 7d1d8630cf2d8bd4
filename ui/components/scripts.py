"""Mounts and serves the JavaScript modules. A module that Streamlit inlines could not import another."""

from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autoagents_studio.core.views import fingerprint

UI = Path(__file__).parent.parent
MODULES = {path.relative_to(UI).as_posix(): path.read_text(encoding="utf-8") for path in sorted(UI.glob("*/*.js"))}
PREFIX = f"/scripts/{fingerprint(MODULES)[:12]}"
"""Changes with the modules, so that a browser may keep them for good."""


def component(module: str, entry: str = "default", **options: Any) -> Any:
    """A v2 component that calls the export `entry` of a module, such as "canvas/canvas.js"."""
    # Streamlit would take a single line for a file's path.
    js = f'const module = await import(location.origin + "{PREFIX}/{module}");\nexport default module.{entry};'
    return st.components.v2.component(f"{Path(module).stem}_{entry}", js=js, **options)


def _serve(request: Request) -> Response:
    if (text := MODULES.get(request.path_params["module"])) is None:
        return Response(status_code=404)
    return Response(text, media_type="text/javascript", headers={"Cache-Control": "max-age=31536000, immutable"})


ROUTE = Route(f"{PREFIX}/{{module:path}}", _serve)
