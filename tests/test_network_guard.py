"""Outside hosts appear only in audit events that the tests raise themselves, so a broken guard would send nothing."""

import os
import re
import subprocess
import sys
from pathlib import Path

TESTS = """
import contextlib, socket, subprocess, sys
import pytest
from support.guarded import sitecustomize

CHILD = [sys.executable, "-c", "import sys; sys.audit('socket.getaddrinfo', sys.argv[1], 443, 0, 0, 0)"]

@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()

def test_loopback(address):
    socket.create_connection(address).close()
    socket.getaddrinfo("localhost", address[1])

def test_real_connection(address, monkeypatch):
    monkeypatch.setattr(sitecustomize, "is_local", lambda host: False)
    with socket.socket() as client:
        client.connect(address)

def test_real_lookup(monkeypatch):
    monkeypatch.setattr(sitecustomize, "is_local", lambda host: False)
    socket.getaddrinfo("localhost", 80)

@pytest.mark.real_model
def test_download():
    sys.audit("socket.getaddrinfo", "models.invalid", 443, 0, 0, 0)
    subprocess.run([*CHILD, "models.invalid"], check=True)

def test_child_on_loopback():
    subprocess.run([*CHILD, "localhost"], check=True)

def test_child_whose_failure_is_ignored():
    subprocess.run([*CHILD, "child.invalid"])

def test_lookup():
    sys.audit("socket.getaddrinfo", b"site.invalid", 443, 0, 0, 0)

def test_caught_connection():
    with contextlib.suppress(OSError):
        sys.audit("socket.connect", None, ("192.0.2.1", 443))
"""


def test_only_loopback_and_the_real_model_get_past_the_guard(tmp_path):
    (tmp_path / "test_guarded.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-v", "-p", "support.network"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert dict(re.findall(r"::test_(\w+) (PASSED|FAILED|ERROR)", output)) == {
        "loopback": "PASSED",
        "real_connection": "FAILED",
        "real_lookup": "FAILED",
        "download": "PASSED",
        "child_on_loopback": "PASSED",
        "child_whose_failure_is_ignored": "FAILED",
        "lookup": "FAILED",
        "caught_connection": "FAILED",
    }
    assert "The test tried to reach the network: socket.connect '192.0.2.1'." in output
    assert "OSError: Tests may not reach 'child.invalid'." in output


def test_the_guard_is_on_in_this_suite(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("support.network")
