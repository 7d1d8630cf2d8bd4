"""A real MCP server: over stdio, or with an argument over HTTP on a loopback port that it prints."""

import os
import socket
import sys
from typing import Annotated, Literal

import uvicorn
from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from pydantic import BaseModel, Field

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


class Wish(BaseModel):
    colour: Literal["red", "blue"]
    copies: int = Field(description="How many")


def wish(title: str) -> Elicit[Wish]:
    return Elicit(f"How shall I print {title}?", Wish)


@server.tool()
def publish(title: str, wished: Annotated[Wish, Resolve(wish)]) -> str:
    return f"Printed {wished.copies} {wished.colour} copies of {title}."


@server.tool()
def proxy() -> str:
    return f"{os.environ.get('HTTPS_PROXY')} {os.environ.get('SSL_CERT_FILE')}"


@server.tool()
def crash() -> str:
    os._exit(1)


if sys.argv[1:]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
