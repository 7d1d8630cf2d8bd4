"""A pytest plugin: a test fails if it, or a Python process that it starts, reaches for any host but loopback.

Out of reach are processes that do not inherit the environment, and libraries with sockets of their own, such as libpq.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from .guarded import sitecustomize


class NetworkGuard:
    def __init__(self, refusals):
        self._refusals = refusals

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        downloads = item.get_closest_marker("real_model")
        os.environ[sitecustomize.REFUSALS] = "" if downloads else str(self._refusals)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        if self._refusals.exists():
            refused = ", ".join(self._refusals.read_text(encoding="utf-8").splitlines())
            self._refusals.unlink()
            report.outcome = "failed"
            report.longrepr = f"The test tried to reach the network: {refused}.\n{report.longreprtext}"
        return report


def pytest_configure(config):
    folder = TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    refusals = Path(folder.name, "refusals")
    paths = [str(Path(sitecustomize.__file__).parent), os.environ.get("PYTHONPATH")]
    os.environ |= {"PYTHONPATH": os.pathsep.join(filter(None, paths)), sitecustomize.REFUSALS: str(refusals)}
    config.pluginmanager.register(NetworkGuard(refusals))
