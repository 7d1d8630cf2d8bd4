"""Starts the built-in server, or joins the one that another process with this home folder started."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import httpx2
from filelock import FileLock

from ...disk import is_held
from ...errors import StudioError
from ...processes import DETACHED
from ...values import Value, fingerprint

POST_SECONDS = 600


class State(Value):
    activity: str = ""
    error: str = ""
    model: str = ""
    url: str = ""
    key: str = ""

    @property
    def opening_file(self) -> str:
        """Holds the model's state after the Planner's fixed opening, which takes it most of a minute to read."""
        return f"opening-{fingerprint(self.model, version('xllamacpp'))[:8]}.bin"

    def post(self, path: str, body: object) -> bool:
        """Sends one of llama.cpp's own requests. Returns whether it succeeded."""
        url, headers = self.url.removesuffix("/v1") + path, {"Authorization": f"Bearer {self.key}"}
        try:
            return httpx2.post(url, json=body, headers=headers, timeout=POST_SECONDS, trust_env=False).is_success
        except httpx2.HTTPError:
            return False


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
        self._warming_up: threading.Thread | None = None

    def name(self, choice: str) -> str:
        """The name of the model that this choice resolved to, once the server has run."""
        return self._folder(choice).read().model

    async def locate(self, choice: str, report: Callable[[str], None]) -> tuple[str, str]:
        """The server's address and key, once it is ready. No prompt of a user's may be saved with the opening."""
        address = await self._started(choice, report)
        while self._is_warming_up():  # noqa: ASYNC110 - it is another thread
            await asyncio.sleep(0.2)
        return address

    def _is_warming_up(self) -> bool:
        return bool(self._warming_up and self._warming_up.is_alive())

    async def _started(self, choice: str, report: Callable[[str], None]) -> tuple[str, str]:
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
        """Starts the server, which reads this system prompt and saves it as read. One that runs may be at work."""

        def read() -> None:
            with suppress(StudioError, RuntimeError):  # the first job meets the same, and reports it
                asyncio.run(self._started(choice, lambda _: None))
                messages = [{"role": "system", "content": opening}, {"role": "user", "content": "."}]
                if (state := folder.read()).post("/v1/chat/completions", {"messages": messages, "max_tokens": 1}):
                    state.post("/slots/0?action=save", {"filename": state.opening_file})

        folder = self._folder(choice)
        if not (self._is_warming_up() or (folder.running.exists() and is_held(folder.running))):
            self._warming_up = threading.Thread(target=read, daemon=True)
            self._warming_up.start()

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
