"""A pytest plugin: a test fails if its process looks up or connects to any host but loopback.

An audit hook stops the call before it is made. The attempt is also recorded, since the code under test may catch the
error. Child processes and libraries with sockets of their own, such as libpq, are out of the hook's reach.
"""

import sys
from ipaddress import ip_address

import pytest

LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def is_local(host):
    """No host, or the unspecified address, is what a server that binds to every interface looks up."""
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host in (None, "", "localhost")


class NetworkGuard:
    def __init__(self):
        self.lifted, self.refused = False, []

    def audit(self, event, arguments):
        if event in LOOKUPS:
            host = arguments[0]
        elif event in SENDS and isinstance(arguments[1], tuple):  # a Unix socket's address is a path
            host = arguments[1][0]
        else:
            return
        if not (self.lifted or is_local(host)):
            self.refused.append(f"{event} {host!r}")
            raise OSError(f"Tests may not reach {host!r}.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self.lifted = item.get_closest_marker("real_model") is not None  # it downloads the model

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        refused, self.refused = self.refused, []
        if refused:
            report.outcome = "failed"
            report.longrepr = f"The test tried to reach the network: {', '.join(refused)}.\n{report.longreprtext}"
        return report


def pytest_configure(config):
    guard = NetworkGuard()
    sys.addaudithook(guard.audit)
    config.pluginmanager.register(guard)
