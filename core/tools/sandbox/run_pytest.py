"""The program behind a `tests` check. It runs pytest on the files named, and exits with 0 only if its report is clean.

It runs in the sandbox with Python's isolated mode, so that no file of an agent's can stand in for a library.
Nothing of this package is there, so it imports only the standard library.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

# The step's folder becomes importable only once pytest and its own plugins are loaded.
PYTEST = """
import os, sys, pytest

class StepFolder:
    def pytest_sessionstart(self, session):
        session.config.pluginmanager.consider_module = lambda module: None  # no `pytest_plugins`
        sys.path.insert(0, os.getcwd())

sys.exit(pytest.main(sys.argv[1:], [StepFolder()]))
"""
OPTIONS = (
    "-q",
    "-rfEs",
    "--tb=short",
    "-pno:cacheprovider",
    "--import-mode=importlib",
    "--rootdir=.",
    "--confcutdir=.",
)


def main(files: list[str]) -> int:
    os.environ.pop("PYTEST_ADDOPTS", None)
    with tempfile.TemporaryDirectory() as scratch:
        report, settings = Path(scratch, "report.xml"), Path(scratch, "pytest.ini")
        settings.touch()
        arguments = [*OPTIONS, f"-c{settings}", f"--junitxml={report}", *(f"./{file}" for file in files)]
        status = subprocess.call([sys.executable, "-I", "-B", "-Xutf8", "-c", PYTEST, *arguments])
        if not report.exists():
            print("pytest ended without a report, so no test counts as passed.")
            return 1
        outcomes = [{part.tag for part in case} for case in ElementTree.parse(report).iter("testcase")]
    if any("skipped" in outcome for outcome in outcomes):
        print("A test that is skipped, or is expected to fail, does not count as passed.")
    return int(bool(status) or not outcomes or any(outcome & {"failure", "error", "skipped"} for outcome in outcomes))
