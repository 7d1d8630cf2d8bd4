"""Holds a Python process to loopback. Python imports this at its start wherever this folder is on PYTHONPATH.

An audit hook stops the call before it is made. The attempt is also written to a file, since the code under test may
catch the error, and may be in another process than the test.
"""

import os
import sys
from ipaddress import ip_address

REFUSALS = "TEST_NETWORK_REFUSALS"
"""The variable that names that file. Without it, nothing is refused."""
LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def is_local(host):
    """No host, or the unspecified address, is what a server that binds to every interface looks up."""
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host in (None, "", "localhost")


def audit(event, arguments):
    if event in LOOKUPS:
        host = arguments[0]
    elif event in SENDS and isinstance(arguments[1], tuple):  # a Unix socket's address is a path
        host = arguments[1][0]
    else:
        return
    if (path := os.environ.get(REFUSALS)) and not is_local(host):
        with open(path, "a", encoding="utf-8") as file:  # noqa: PTH123 - importing pathlib would slow every start
            print(f"{event} {host!r}", file=file)
        raise OSError(f"Tests may not reach {host!r}.")


sys.addaudithook(audit)
