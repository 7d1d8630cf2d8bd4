"""Middleware that stops other websites from using the app, and the app from loading content from them."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Without this, a Markdown image would make the browser fetch any URL that a model writes, and another site could
# frame the app for clickjacking.
POLICY = "img-src 'self' data: blob:; media-src 'self' data: blob:; frame-ancestors 'self'"


class ContentPolicy:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":  # API downloads set a stricter policy
                MutableHeaders(scope=message).setdefault("Content-Security-Policy", POLICY)
            await send(message)

        await self._app(scope, receive, with_policy)


class SameOrigin:
    """Refuses cross-origin requests. Streamlit's check trusts every local port, and looks up the public IP online."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        if "origin" not in headers or urlsplit(headers["origin"]).netloc == headers.get("host"):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(code=1008)(scope, receive, send)
        else:
            await PlainTextResponse("Only the app's own pages may send this request.", 403)(scope, receive, send)
