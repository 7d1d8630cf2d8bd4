import asyncio
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from autoagents_studio.core.documents.attachments import Upload, ingest
from autoagents_studio.core.tools.tool import ToolContext
from autoagents_studio.core.tools.tool_settings import ToolSettings
from autoagents_studio.core.tools.toolbox import Toolbox
from support.documents import MemoryBlobs


class Folder:
    """A step's folder, which takes over each call's changes as the engine does."""

    def __init__(self):
        self.blobs, self.files, self.attachments = MemoryBlobs(), {}, []
        self.settings, self.secrets = ToolSettings(), {}

    @property
    def workspace(self):
        return ToolContext(self.files, self.attachments, self.blobs)

    def attach(self, name, data):
        upload = Upload(name, data.encode() if isinstance(data, str) else data)
        self.attachments = ingest([upload], self.blobs, self.attachments)

    def call(self, tool, **arguments):
        tool = Toolbox(self.settings, self.secrets).tool(tool) if isinstance(tool, str) else tool
        outcome = asyncio.run(tool.run(arguments, self.workspace))
        self.files = {path: blob for path, blob in (self.files | outcome.changes).items() if blob}
        return outcome

    def contents(self):
        return {path: self.blobs.get(blob) for path, blob in self.files.items()}


@pytest.fixture
def folder():
    return Folder()


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, sent))
        replies = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        status, headers, body = replies.pop(0) if isinstance(replies, list) else replies
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """Starts web servers on loopback. A page is (status, headers, body), or a list of those to give in turn."""
    servers = []

    def start(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Page)
        server.pages, server.requests, server.host = pages, [], f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
