"""Starting a process that outlives its parent."""

import subprocess
import sys
from typing import Any

if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}
"""Arguments for `Popen`, with which neither Ctrl-C nor a closed terminal reaches the process."""
