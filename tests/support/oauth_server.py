"""An MCP server on loopback that needs an OAuth sign-in, and its own provider, which approves anyone at once."""

import base64
import hashlib
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

from .teams import until


@contextmanager
def protected_server():
    """Yields its `url`, the `valid` tokens, which a test may take away, and the `grants` that it was asked for."""
    listener, server = socket.create_server(("127.0.0.1", 0)), MCPServer("wiki", log_level="ERROR")
    root, asked = f"http://127.0.0.1:{listener.getsockname()[1]}", {}
    state = SimpleNamespace(url=f"{root}/mcp", valid=set(), grants=[], denies=False)

    @server.tool()
    def whoami(context: Context) -> str:
        return f"You sent {context.request_context.request.headers['authorization']}."

    def token(form):
        state.grants.append(form["grant_type"])
        digest = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        if form.get("refresh_token") not in state.valid and digest.decode().rstrip("=") != asked["code_challenge"]:
            return JSONResponse({"error": "invalid_grant"}, 400)
        issued = {name: f"{name}-{len(state.grants)}" for name in ("access_token", "refresh_token")}
        state.valid = set(issued.values())
        return JSONResponse(issued | {"token_type": "Bearer", "expires_in": 3600})

    async def answer(request):
        match request.url.path.removesuffix("/mcp"):
            case "/.well-known/oauth-protected-resource":
                return JSONResponse({"resource": state.url, "authorization_servers": [root]})
            case "/.well-known/oauth-authorization-server":
                paths = {f"{name}_endpoint": f"{root}/{name}" for name in ("authorization", "token", "registration")}
                supported = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
                return JSONResponse({"issuer": root, **paths, **supported})
            case "/registration":
                return JSONResponse(
                    await request.json() | {"client_id": "app", "token_endpoint_auth_method": "none"}, 201
                )
            case "/authorization":
                asked.update(request.query_params)
                outcome = {"error": "access_denied"} if state.denies else {"code": "granted"}
                return RedirectResponse(
                    f"{asked['redirect_uri']}?{urlencode(outcome | {'state': asked['state']})}", 302
                )
            case "/token":
                return token(dict(parse_qsl((await request.body()).decode())))
        is_valid = request.headers.get("authorization", "").removeprefix("Bearer ") in state.valid
        return mcp if is_valid else JSONResponse({}, 401, {"WWW-Authenticate": "Bearer"})

    async def app(scope, receive, send):
        await (await answer(Request(scope, receive)) if scope["type"] == "http" else mcp)(scope, receive, send)

    mcp = server.streamable_http_app()
    running = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    (thread := threading.Thread(target=running.run, args=([listener],), daemon=True)).start()
    until(lambda: running.started)
    try:
        yield state
    finally:
        running.should_exit = True
        thread.join()
