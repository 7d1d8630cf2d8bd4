"""The real app in a process of its own, and Chromium to drive it."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import sync_playwright

from .teams import until

NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the lightest first
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
NO_CHROMIUM = "The browser tests need Chromium on PATH. Get it with `apt install chromium` or `brew install chromium`."
# Only loopback resolves, so neither the browser nor a page can reach anything else.
QUIET = [
    "--disable-gpu",  # without one, Chromium imitates a GPU, which takes most of a core
    "--force-prefers-reduced-motion",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
COMMAND = [sys.executable, "-m", "autoagents_studio.cli.main"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def served(variables, command=COMMAND, port=None, cwd=None):
    """Yields the app's address. Of the product's variables, it sees only these."""
    port = port or free_port()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "AUTOAGENTS_"))}
    environment = inherited | {"STREAMLIT_SERVER_HEADLESS": "true"} | {name: str(v) for name, v in variables.items()}
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None, "The app ended as it started."
        try:
            return build_opener(ProxyHandler({})).open(f"{url}/_stcore/health", timeout=5).status == 200
        except OSError:
            return False

    serve = [*command, "serve", "--port", str(port)]
    with subprocess.Popen(serve, env=environment, cwd=cwd, stdout=2) as process:
        try:
            until(is_up)
            yield url
        finally:
            process.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()
