"""What the app's process holds for all its visitors: the studio, and the headers that guard every page."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.studio import Studio

# A Markdown image would make the browser fetch any address that a model writes, and a frame would let another site
# lay the app under its own buttons.
POLICY = "img-src 'self' data: blob:; media-src 'self' data: blob:; frame-ancestors 'self'"


@cache
def studio() -> Studio:
    return Studio()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    with suppress(StudioError):  # every page then says what is wrong
        studio().take_up_work()
    yield
    with suppress(StudioError):
        await asyncio.to_thread(studio().close)


class ContentPolicy:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", POLICY)
            await send(message)

        await self._app(scope, receive, with_policy)


MIDDLEWARE = [Middleware(ContentPolicy)]
