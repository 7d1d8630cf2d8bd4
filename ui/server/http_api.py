"""The HTTP API's routes, with authentication, body parsing, and the mapping of errors to status codes."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from autoagents_studio.core.access import Access
from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.runs.saved_team_runs import ResumeOrder, RunOrder
from autoagents_studio.core.errors import BadInput, Conflict, NotFound, StudioError
from autoagents_studio.core.studio import Studio
from autoagents_studio.core.text.strings import one_line

from .openapi import MAX_BODY_BYTES, description

Body = TypeVar("Body", bound=BaseModel)
Handler = Callable[[Actions, Request, bytes], Response]

MAX_JSON_VALUES = 100_000
JSON_VALUE = re.compile(r""""(?:[^"\\]++|\\.)*+"?|[\[{]|[^\s"\[\]{},:]++""")
# A file that a model wrote must not run as a page of the app.
DOWNLOAD_HEADERS = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox"}


class Unauthorized(StudioError):
    pass


class TooLarge(StudioError):
    pass


STATUSES = {Unauthorized: 401, NotFound: 404, Conflict: 409, TooLarge: 413, BadInput: 400, StudioError: 503}


def api_routes(studio: Callable[[], Studio], access: Access) -> list[Route]:
    def guarded(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            try:
                actions = await asyncio.to_thread(lambda: _authenticate(studio(), access, request))
                return await asyncio.to_thread(handler, actions, request, await _body(request))
            except StudioError as error:
                status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
                return JSONResponse(
                    {"error": str(error)}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None
                )

        return endpoint

    return [
        Route("/api/runs", guarded(_start), methods=["POST"]),
        Route("/api/runs/{id}", guarded(_show)),
        Route("/api/runs/{id}/files/{path:path}", guarded(_file)),
        Route("/api/runs/{id}/resume", guarded(_resume), methods=["POST"]),
        Route("/api/runs/{id}/cancel", guarded(_cancel), methods=["POST"]),
        Route("/api/openapi.json", guarded(lambda *_: JSONResponse(description()))),
        Route("/api/{rest:path}", guarded(_unknown), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
    ]


def _start(actions: Actions, request: Request, body: bytes) -> Response:
    run_id = actions.remote.start(_read(RunOrder, body), request.headers.get("idempotency-key", ""))
    return JSONResponse(actions.exports.report(run_id), 202, {"Location": f"/api/runs/{run_id}"})


def _show(actions: Actions, request: Request, _: bytes) -> Response:
    return JSONResponse(actions.exports.report(request.path_params["id"]))


def _file(actions: Actions, request: Request, _: bytes) -> Response:
    run_id, path = request.path_params["id"], request.path_params["path"]
    if not (blob := actions.inspection.delivery(run_id).files.get(path)):
        raise NotFound(f"This run has no file '{one_line(path)}'. Its report lists them under 'files'.")
    headers = DOWNLOAD_HEADERS | {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(PurePosixPath(path).name)}"
    }
    return Response(actions.inspection.file(run_id, blob), headers=headers, media_type="application/octet-stream")


def _resume(actions: Actions, request: Request, body: bytes) -> Response:
    run_id, order = actions.runs.find(request.path_params["id"]).id, _read(ResumeOrder, body or b"{}")
    actions.headless.resume(run_id, order.caps(), order.answer, order.settings)
    return JSONResponse(actions.exports.report(run_id), 202)


def _cancel(actions: Actions, request: Request, body: bytes) -> Response:
    actions.control.stop(actions.runs.find(request.path_params["id"]).id)
    return _show(actions, request, body)


def _unknown(_: Actions, request: Request, __: bytes) -> Response:
    raise NotFound(f"There is no route {request.method} {one_line(request.url.path)}. /api/openapi.json lists them.")


def _authenticate(studio: Studio, access: Access, request: Request) -> Actions:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    owner = studio.actions().api_tokens.owner_of(token.strip()) if scheme.lower() == "bearer" else None
    if owner is None or (access.signs_in and not access.admits(owner)):
        raise Unauthorized(
            "Send a valid token as 'Authorization: Bearer TOKEN'. "
            "Make one in Settings, or with `autoagents token NAME`."
        )
    return studio.actions(owner, is_admin=False)


async def _body(request: Request) -> bytes:
    refusal = TooLarge(
        f"The body is larger than the limit of {MAX_BODY_BYTES // 2**20} MB. Send fewer or smaller attachments."
    )
    if int(request.headers.get("content-length") or 0) > MAX_BODY_BYTES:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise refusal
    return bytes(body)


def _read(form: type[Body], body: bytes) -> Body:
    try:
        return form.model_validate(_parsed(body))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, item['loc'])) or 'The body'}: {item['msg']}." for item in error.errors()[:5])
        raise BadInput(one_line(" ".join(problems), 1000).encode(errors="replace").decode()) from None
    except (ValueError, RecursionError):
        raise BadInput("The body is not JSON. Send one object, as /api/openapi.json describes it.") from None


def _parsed(body: bytes) -> object:
    """Parses JSON after counting its values, since a tiny value takes hundreds of times its size once validated."""
    text = body.decode(json.detect_encoding(body))
    if any(islice(JSON_VALUE.finditer(text), MAX_JSON_VALUES, None)):
        raise BadInput(
            f"The body has more than {MAX_JSON_VALUES:,} values, which is the limit. Send fewer attachments or steps."
        )
    return json.loads(text)
