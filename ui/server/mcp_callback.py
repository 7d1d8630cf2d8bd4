"""The address to which a sign-in to an MCP server returns. Settings finishes it, since only a page knows the user."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route

from autoagents_studio.core.views import MCP_CALLBACK_PATH

CALLBACK_PARAMETER = "callback"


async def _to_settings(request: Request) -> RedirectResponse:
    callback = f"{MCP_CALLBACK_PATH.format(**request.path_params)}?{request.url.query}"
    return RedirectResponse(f"../../settings?{urlencode({'section': 'MCP', CALLBACK_PARAMETER: callback})}", 302)


ROUTE = Route(MCP_CALLBACK_PATH, _to_settings)
