"""The built-in server's process: `python -m …model_server FOLDER CHOICE`. It exits when nothing uses it."""

import os
import secrets
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from ...disk import is_held
from ...errors import StudioError
from ..models.catalogue import BUILT_IN_MODEL
from .launcher import ServerFolder, State


def serve(folder: ServerFolder, choice: str) -> object:
    import xllamacpp

    from .weights import find

    name, path = find(choice, lambda activity: folder.write(State(activity=activity)))
    folder.write(State(activity=f"Loading {name}"))
    key = secrets.token_urlsafe()
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys, params.ui = ["127.0.0.1"], 0, [key], False
    params.n_ctx, params.n_parallel, params.kv_unified = BUILT_IN_MODEL.context_tokens, 1, True
    params.cache_ram_mib, params.slot_save_path = 1024, f"{folder.path}{os.sep}"
    params.flash_attn_type = type(params.flash_attn_type)(0)  # off: on a CPU it writes a third slower
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.sampling.temp = 0.3
    params.sampling.dry_multiplier = 0.8  # small models fall into loops without a penalty on repeated runs of text
    params.sampling.dry_allowed_length = 32  # long enough to copy a sentence from a document without penalty
    params.sampling.dry_penalty_last_n = 256  # the default of 64 is too short for a long sentence and its repeat
    server = xllamacpp.Server(params)
    state = State(model=name, url=f"{server.listening_address}/v1", key=key)
    if (folder.path / state.opening_file).exists():
        state.post("/slots/0?action=restore", {"filename": state.opening_file})
    folder.write(state)
    return server


def end_when_unused(folder: ServerFolder) -> None:
    while True:
        time.sleep(1)
        with FileLock(folder.handover):
            users = list(folder.users.glob("*.lock"))
            if not any(map(is_held, users)):
                for user in users:
                    user.unlink(missing_ok=True)
                os._exit(0)  # a download or llama.cpp's own threads would hold up an orderly exit


def main(folder: ServerFolder, choice: str) -> None:
    with FileLock(folder.running):
        watcher = threading.Thread(target=end_when_unused, args=(folder,), daemon=True)
        watcher.start()
        try:
            _server = serve(folder, choice)
        except StudioError as error:
            folder.write(State(error=str(error)))
        else:
            watcher.join()


if __name__ == "__main__":
    main(ServerFolder(Path(sys.argv[1])), sys.argv[2])
