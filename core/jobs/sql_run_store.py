"""A run's storage in the database (design, commands, step attempts), and `Build`s loaded from it."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext, suppress

from ..design.merge import merge
from ..design.model import Design
from ..documents.attachments import Blobs
from ..errors import StudioError
from ..execution.assignment import AttemptContext
from ..execution.carry_over import PastToolCall
from ..execution.controls import Controls
from ..execution.memory.long_term import Finished, Result
from ..execution.memory.short_term import Trace
from ..execution.run_store import Adaptation
from ..execution.scheduling.build import Build
from ..execution.scheduling.keys import InputHashes
from ..llm.halts import Halt
from ..llm.journal import Journal
from ..llm.sending import STREAM_SECONDS
from ..reserved import PREFIX
from ..store import Store
from ..store.attempt_store import AttemptRow
from ..store.job_store import Job, Superseded
from ..text.figures import unsupported_figures
from ..values import fingerprint
from .job_context import JobContext


class SqlRunStore:
    def __init__(self, job_context: JobContext) -> None:
        self.job_context = job_context
        self._store = job_context.store
        self._job = job_context.job
        self._tried = set(self._store.attempts.states(self._job.id))
        self._reload()

    def design(self) -> Design:
        if self._controls_at_load is not self.job_context.latest:  # every plan edit by the user comes with a command
            self._reload()
        return self._design

    def controls(self) -> Controls:
        return self.job_context.controls()

    def finished(self) -> dict[str, Finished]:
        return self._store.attempts.finished(self._job.id)

    def plan_changes(self) -> int:
        return self._store.designs.count_by(self._job.design_id, "Action Observer")

    def begin(self, step: str, hashes: InputHashes, context: AttemptContext) -> "SqlAttempt":
        earlier = self._store.attempts.current(self._job.id, step) if step in self._tried else None
        self._tried.add(step)
        attempt = SqlAttempt(self, step, hashes, context)
        if earlier and earlier.status != "done" and earlier.key == hashes.key:
            attempt.resume(earlier)
        else:
            self.retire([step] if earlier else [])
            attempt.start()
        return attempt

    def shared_journal(self, step: str, key: str) -> Journal:
        """Its attempt is named like an item's, so the calls count as the step's. Having no result, it is retired."""
        attempts, id_ = self._store.attempts, f"{step}{PREFIX}{key}"
        with self._store.transaction():
            earlier = attempts.of_step(self._job.id, id_)
            attempt_id = earlier[0].id if earlier else attempts.add(self._job.id, id_, {})
            self.retire([id_])
        return self.job_context.journal(attempt_id)

    def reuse(self, keys: Mapping[str, str], setup: str) -> dict[str, Finished]:
        attempts, sources = self._store.attempts, [self._job.id, self._job.origin_id]
        stored = attempts.keys_with_results(sources, keys, setup)
        with self._store.transaction():
            found = {
                id_: attempts.restore(self._job.id, sources, id_, key, setup)
                for id_, key in keys.items()
                if key in stored
            }
        self._tried.update(found)
        return {id_: finished for id_, finished in found.items() if finished}

    def earlier(self, step: str) -> list[Result]:
        return self._store.attempts.latest_results([self._job.id, self._job.origin_id], step)

    def retire(self, steps: Collection[str]) -> None:
        self._store.attempts.retire(self._job.id, steps)

    def adapt(self, adaptation: Adaptation) -> None:
        head = self._store.designs.head(self._job.design_id)
        merged = merge(adaptation.base, adaptation.design, head.design)
        self._store.designs.append(self._job.design_id, merged, "Action Observer", adaptation.reason, head.pins)
        self._reload()

    def _reload(self) -> None:
        self._controls_at_load = self.job_context.latest
        self._design = self._store.designs.head(self._job.design_id).design


class SqlAttempt:
    def __init__(self, run: SqlRunStore, step: str, hashes: InputHashes, context: AttemptContext) -> None:
        self.context = context
        self.carried_over: Sequence[PastToolCall] = ()
        self._run = run
        self._store = run.job_context.store
        self._job_id = run.job_context.job.id
        self._step = step
        self._hashes = hashes
        self._setup = context.setup
        self._unsaved: Trace | None = None

    def start(self) -> None:
        frozen = {"setup": self._setup, "context": self.context, "carried_over": self.carried_over or None}
        self._id = self._store.attempts.add(self._job_id, self._step, self._hashes, key=self._hashes.key, **frozen)
        self.journal = self._run.job_context.journal(self._id, is_new=True)

    def resume(self, earlier: AttemptRow) -> None:
        self._id = earlier.id
        self.journal = self._run.job_context.journal(earlier.id)
        self.carried_over = [PastToolCall.model_validate(call) for call in earlier.carried_over or ()]
        if earlier.context and (frozen := AttemptContext.model_validate(earlier.context)).setup == self.context.setup:
            self.context = frozen
        if earlier.setup != self._setup and self.journal.saved(0):
            # The attempt mixes two models or prompt sets. A combined hash keeps later runs from reusing it.
            self._setup = fingerprint(earlier.setup, self._setup)
        changes = {"status": "running", "error": "", "ended": None, "setup": self._setup, "context": self.context}
        self._store.attempts.change(earlier.id, **changes)

    def start_over(self) -> None:
        with self._store.transaction():
            if row := self._store.attempts.current(self._job_id, self._step):
                self.carried_over = self._store.calls.tool_calls(row, self._run.controls().answers)
            self._run.retire([self._step])
            self.start()

    def show(self, trace: Trace) -> None:
        """Saves the trace after a delay, so the request does not wait. Replay rebuilds a trace lost in a crash."""
        if self._unsaved is None:
            asyncio.get_running_loop().call_later(STREAM_SECONDS, self._save_trace)
        self._unsaved = trace

    def add_to_long_term_memory(self, result: Result, trace: Trace, adaptation: Adaptation | None) -> Finished:
        self._unsaved = None
        with self._store.transaction() if adaptation else nullcontext():
            self._store.attempts.finish(self._id, result, trace=trace, verdict=result.verdict)
            if adaptation:
                self._run.adapt(adaptation)
        return Finished(hashes=self._hashes, setup=self._setup, result=result)

    def stop(self, cause: Halt | StudioError) -> None:
        self._save_trace()
        self._store.attempts.stop(self._id, cause)

    def _save_trace(self) -> None:
        trace, self._unsaved = self._unsaved, None
        if trace is not None:
            with suppress(StudioError, Superseded):  # the attempt's next write will report it
                self._store.attempts.change(self._id, trace=trace)


def build_of(store: Store, run: Job) -> Build:
    build = Build(store.designs.head(run.design_id).design, store.blobs, store.jobs.controls(run.id))
    build.reuse_valid(store.attempts.finished(run.id))
    return build


def build_with(design: Design, blobs: Blobs, controls: Controls, results: Mapping[str, Finished]) -> Build:
    """A build with these results, whose cache keys are not checked."""
    build = Build(design, blobs, controls)
    for id_, finished in results.items():
        build.add(id_, finished)
    return build


def new_figures(store: Store, run: Job, typed: str, step: str = "") -> list[str]:
    """The figures that the user's text adds to a run. Figures already in the run's work do not count."""
    if not store.designs.head(run.design_id).design.attachments:
        return []
    stored = (store.attempts.finished(id_, retired=old) for id_ in (run.id, run.origin_id) for old in (False, True))
    results = [done.result for finished in stored for done in finished.values()]
    work = [text for result in results for text in (result.output, result.digest, *(result.figures_to_check or ()))]
    edits = store.jobs.controls(run.id).steering.values()
    work += [text for steering in edits for text in (steering.output, steering.memory, steering.draft) if text]
    if (attempt := store.attempts.current(run.id, step)) and attempt.trace:
        trace = Trace.model_validate(attempt.trace)
        work += [part.text for part in trace.memory] + [entry.text for entry in trace.entries if entry.kind == "draft"]
    return unsupported_figures(typed, work)
