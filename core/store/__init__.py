"""Persistent storage: one database, and one file of secrets in the home folder."""

from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from ..disk import expanded
from ..errors import BadInput
from .account_store import AccountStore
from .attempt_store import AttemptStore
from .blobs import BlobStore
from .call_store import CallStore
from .coordination import WorkerStore
from .database import Database, postgres_url, sqlite_url
from .design_store import DesignStore
from .idempotency import IdempotencyStore
from .job_store import JobStore
from .migrations import upgrade
from .migrations.secrets import migrate_secrets
from .preferences import Environment, Preferences


class Store:
    def __init__(self, home: Path | None = None) -> None:
        environment = Environment()
        self.home = expanded(home or environment.home or user_data_path("autoagents-studio")).absolute()
        url = environment.database_url
        self.database = Database(postgres_url(url) if url else sqlite_url(self.home / "studio.db"))
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.home / "upgrade.lock"):
                upgrade(self.database, self.home)
                self.preferences = Preferences(self.database, self.home, environment)
                migrate_secrets(self.preferences)
        except OSError as error:
            raise BadInput(
                f"The folder {self.home} cannot be used: {error.strerror}. "
                "Set AUTOAGENTS_HOME to one that you may write to."
            ) from None
        self.transaction = self.database.transaction
        self.attempts = AttemptStore(self.database)
        self.blobs = BlobStore(self.database)
        self.calls = CallStore(self.database)
        self.designs = DesignStore(self.database)
        self.idempotency = IdempotencyStore(self.database)
        self.jobs = JobStore(self.database)
        self.accounts = AccountStore(self.database)
        self.workers = WorkerStore(self.database)

    def close(self) -> None:
        self.database.engine.dispose()
