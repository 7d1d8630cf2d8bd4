"""What a command does before it has work to lose, and what it leaves behind when it is killed."""

import os
import signal
import subprocess
import sys

from support.command import started, team_file
from support.endpoint import Say
from support.teams import team, until


def test_ctrl_c_among_the_imports_prints_no_traceback():
    with started("runs", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as command:
        next(line for line in command.stderr if "pydantic" in line)
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.stderr.read()
        assert command.wait() == -signal.SIGINT


def test_a_kill_leaves_no_folder_of_the_sandbox(endpoint, model, tmp_path):
    model.draft = Say(tool_calls=[("run_python", {"code": "import time; time.sleep(50)"})])
    (temporary := tmp_path / "tmp").mkdir()
    file = team_file(tmp_path, team({"a": ""}, tools=["run_python"]))
    with started("run", "--team", file, env=os.environ | {"TMPDIR": str(temporary)}):
        until(lambda: list(temporary.glob("*/given/job.json")))
    until(lambda: not list(temporary.iterdir()))


def test_a_run_of_the_pages_script_leaves_the_import_path_as_it_is():
    """Jobs import in their own thread, and a path that shrinks meanwhile makes an import miss its package."""
    code = """
import sys
from streamlit import config
from streamlit.runtime.scriptrunner.exec_code import modified_sys_path
config.set_option("server.address", "127.0.0.1")
from autoagents_studio.app import SCRIPT
before = list(sys.path)
with modified_sys_path(str(SCRIPT)):
    sys.exit(sys.path != before)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
