"""Starts the built-in server, or joins the one that another process with this home folder started."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx2
from filelock import FileLock

from ...disk import is_held
from ...errors import StudioError
from ...processes import DETACHED
from ...values import Value, fingerprint


class State(Value):
    activity: str = ""
    error: str = ""
    model: str = ""
    url: str = ""
    key: str = ""


class ServerFolder:
    """The files through which the server and the processes that use it find each other."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.users = path / "users"
        """Each process that uses the server holds a lock in here. The server ends when none is held."""
        self.running = path / "running.lock"
        """Held by the server for as long as it lives."""
        self.handover = path / "door.lock"
        """Held while the server is started, joined or ended, so that no two of these overlap."""
        self.log = path / "server.log"
        self._state = path / "state.json"

    def read(self) -> State:
        return State.model_validate_json(self._state.read_bytes()) if self._state.exists() else State()

    def write(self, state: State) -> None:
        draft = self._state.with_suffix(".part")
        draft.write_text(state.model_dump_json(), encoding="utf-8")
        draft.replace(self._state)


class BuiltInModel:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._mutex = threading.Lock()
        self._in_use: FileLock | None = None

    def name(self, choice: str) -> str:
        """The name of the model that this choice resolved to, once the server has run."""
        return self._folder(choice).read().model

    async def locate(self, choice: str, report: Callable[[str], None]) -> tuple[str, str]:
        """The server's address and key, once it is ready."""
        folder = self._folder(choice)
        await asyncio.to_thread(self._join, folder, choice)
        reported = ""
        while True:
            alive, state = is_held(folder.running), folder.read()
            if state.activity != reported:
                report(reported := state.activity)
            if not alive:
                raise StudioError(
                    state.error
                    or f"The built-in model stopped as it started. It needs about 4 GB of free memory and a whole GGUF "
                    f"file; its log is {folder.log}. Try again, or connect another model in Settings."
                )
            if state.url:
                return state.url, state.key
            await asyncio.sleep(0.2)

    def warm_up(self, choice: str, opening: str) -> None:
        """Starts the server, and has it cache a system prompt. One that runs already may be at work, and is left."""

        async def read() -> None:
            url, key = await self.locate(choice, lambda _: None)
            body = {"messages": [{"role": "system", "content": opening}, {"role": "user", "content": "."}]}
            async with httpx2.AsyncClient(
                trust_env=False, timeout=None, headers={"Authorization": f"Bearer {key}"}
            ) as http:
                await http.post(f"{url}/chat/completions", json=body | {"max_tokens": 1})

        def try_to_read() -> None:
            with suppress(StudioError, httpx2.HTTPError, RuntimeError):  # the first job meets the same, and reports it
                asyncio.run(read())

        folder = self._folder(choice)
        if not (folder.running.exists() and is_held(folder.running)):
            threading.Thread(target=try_to_read, daemon=True).start()

    def release(self) -> None:
        """Let the server end, unless another process uses it."""
        if self._in_use:
            self._in_use.release()
            self._in_use = None

    def _folder(self, choice: str) -> ServerFolder:
        return ServerFolder(self._home / "built-in" / fingerprint(choice)[:8])

    def _join(self, folder: ServerFolder, choice: str) -> None:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.users.mkdir(exist_ok=True)
        with self._mutex, FileLock(folder.handover):
            user_lock = folder.users / f"{os.getpid()}-{id(self)}.lock"
            if not self._in_use or Path(self._in_use.lock_file) != user_lock:
                self.release()
                self._in_use = FileLock(user_lock, thread_local=False)
                self._in_use.acquire()
            if not is_held(folder.running):
                _start(folder, choice)


def _start(folder: ServerFolder, choice: str) -> None:
    folder.write(State(activity="Starting the built-in model"))
    with folder.log.open("wb") as log:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.model_server", str(folder.path), choice],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"},
            **DETACHED,  # Ctrl-C in one terminal must not take the model from the other users
        )
    threading.Thread(target=server.wait, daemon=True).start()
    while server.returncode is None and not is_held(folder.running):
        time.sleep(0.05)
