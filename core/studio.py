"""The entry point for pages, the command line and Python callers. docs/python.md lists what is public."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_urlsafe
from typing import Any, Self

from .actions.action_context import ActionContext
from .actions.actions import Actions
from .actions.batches.batches import Batches
from .actions.evaluations.improvements import Improvements
from .actions.headless import FilePath, Order, Team
from .actions.results.exports import Exports, summary
from .design.files import team_file
from .disk import refuse_unwritable
from .errors import BadInput, StudioError
from .jobs.runners.runner import runner_for
from .reports.notices import why_stopped
from .store import Store
from .store.job_kinds import JobKind
from .store.job_store import Caps
from .warnings import texts

Report = dict[str, Any]


class Studio:
    """Designs and runs in one home folder. `draft`, `run` and `resume` return when the work ends or pauses."""

    def __init__(self, home: FilePath | None = None) -> None:
        self._store = Store(Path(home) if home else None)
        self._runner = runner_for(self._store)
        self._actions = self.actions()

    def draft(
        self,
        task: str,
        *,
        attach: Iterable[FilePath] = (),
        effort: str | None = None,
        settings: Mapping[str, object] | None = None,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
    ) -> dict[str, Any]:
        """A team and a plan for the task, in the form of a team file."""
        order = Order(task, attach=attach, effort=effort, settings=settings or {})
        job_id = self._actions.headless.start_draft(
            order, Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost)
        )
        self._actions.headless.wait(job_id)
        return team_file.to_dict(self._actions.headless.drafted(job_id))

    def check(self, team: Team) -> dict[str, Any]:
        """A team, or a team file, in its normal form. Raises `BadInput` if it cannot run."""
        return team_file.to_dict(self._actions.headless.checked(team))

    def run(
        self,
        task: str | None = None,
        *,
        team: Team | None = None,
        from_run: str | None = None,
        attach: Iterable[FilePath] = (),
        effort: str | None = None,
        settings: Mapping[str, object] | None = None,
        parameters: Mapping[str, object] | None = None,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        out: FilePath | None = None,
    ) -> Report:
        refuse_unwritable(out)
        order = Order(task, team, from_run, attach, effort, settings or {}, parameters or {})
        return self._wait_and_report(
            self._actions.headless.start_run(order, Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost)), out
        )

    def batch(
        self,
        team: Team,
        table: FilePath,
        *,
        out: FilePath,
        attach: Iterable[FilePath] = (),
        effort: str | None = None,
        settings: Mapping[str, object] | None = None,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
    ) -> Report:
        """One run for each row of a table. `resume` continues the batch."""
        order = Order(team=team, attach=attach, effort=effort, settings=settings or {})
        return self._wait_and_report(
            self._actions.headless.start_batch(
                order, table, Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost), out
            ),
            out,
        )

    def ask(self, run_id: str, question: str) -> dict[str, Any]:
        self._actions.headless.wait(job_id := self._actions.questions.ask(run_id, question))
        if (asked := self._actions.questions.find(job_id)).answer is None:
            raise StudioError(why_stopped(asked.job) or "It was stopped before it had an answer.")
        return {"answer": asked.answer, "warnings": texts(asked.warnings)}

    def revise(self, run_id: str, request: str, *, permanent: bool = False, out: FilePath | None = None) -> Report:
        """A new run, in which the steps that the request touches revise their work."""
        refuse_unwritable(out)
        return self._wait_and_report(self._actions.headless.start_revision(run_id, request, permanent), out)

    def update(
        self,
        run_id: str,
        *,
        attach: Iterable[FilePath],
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        out: FilePath | None = None,
    ) -> Report:
        """A new run of the same job, with `attach` as all of its material."""
        refuse_unwritable(out)
        caps = Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost)
        return self._wait_and_report(self._actions.headless.start_update(run_id, attach, caps), out)

    def export(self, run_id: str, file: FilePath, *, template: FilePath | None = None) -> list[str]:
        """Write a run's result to a file. Returns any warnings."""
        return list(
            filter(None, [self._actions.documents.write(run_id, Path(file), Path(template) if template else None)])
        )

    def resume(
        self,
        run_id: str,
        *,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        answer: str | None = None,
        settings: Mapping[str, object] | None = None,
        out: FilePath | None = None,
    ) -> Report:
        self._actions.headless.refuse_bad_output_path(run_id, out)
        self._actions.headless.resume(
            run_id, Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost), answer, settings
        )
        return self._wait_and_report(run_id, out)

    def show(self, run_id: str) -> Report:
        return self._reports(run_id).report(run_id)

    def runs(self) -> list[Report]:
        """Summaries of all runs, newest first."""
        return [summary(job) for job in self._actions.library.runs(limit=None)[0]]

    def cancel(self, run_id: str) -> None:
        self._actions.control.stop(self._actions.headless.find(run_id).id)

    def close(self) -> None:
        self._runner.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def actions(self, user: str | None = None, is_admin: bool = True) -> Actions:
        """Not public: what the pages and commands use. Whoever can open the database may act as anyone."""
        user = self._store.preferences.environment.user.lower() if user is None else user
        return Actions(ActionContext(self._store, self._runner, user, is_admin))

    def recover_jobs(self) -> None:
        """Not public: resume the jobs that lost their process. On PostgreSQL, also become a worker."""
        with suppress(BadInput):  # the pages say what is wrong with the endpoint
            self._runner.recover_jobs()

    def cookie_secret(self) -> str:
        """Not public: the key that signs sign-in cookies. It is stored, so that a restart signs nobody out."""
        secrets = self._store.preferences.secrets
        if "cookie" not in secrets.read():
            secrets.change({"cookie": token_urlsafe()})
        return secrets.read()["cookie"]

    def _wait_and_report(self, run_id: str, out: FilePath | None) -> Report:
        self._actions.headless.wait(run_id)
        if out:
            self._reports(run_id).write(run_id, Path(out))
        return self.show(run_id)

    def _reports(self, id_: str) -> Exports | Batches | Improvements:
        kind = self._actions.headless.find(id_).kind
        others: dict[JobKind, Batches | Improvements] = {
            JobKind.BATCH: self._actions.batches,
            JobKind.IMPROVEMENT: self._actions.improvements,
        }
        return others.get(kind, self._actions.exports)
