"""The files through which the built-in server and the processes that use it find each other."""

from pathlib import Path

from ...values import Value


class State(Value):
    activity: str = ""
    error: str = ""
    model: str = ""
    url: str = ""
    key: str = ""


class ServerFolder:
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
