"""A real MCP server: over stdio, or with an argument over HTTP on a loopback port that it prints."""

import os
import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, Image, MCPServer
from pydantic import BaseModel

server = MCPServer("notes", log_level="ERROR")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def about() -> str:
    return f"{os.getpid()} {os.environ.get('COLOUR')} {os.environ.get('TOKEN')} {os.environ.get('OPENAI_API_KEY')}"


@server.tool()
def header(context: Context) -> str:
    return context.request_context.request.headers["x-team"]


class Note(BaseModel):
    text: str
    replies: list["Note"] = []


@server.tool(structured_output=False)
def draw(note: Note) -> list[str | Image]:
    return [f"The first reply is: {note.replies[0].text}", Image(data=b"picture", format="png")]


@server.tool()
def crash() -> str:
    os._exit(1)


if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
