"""A stored run as a build."""

from collections.abc import Mapping

from ..design.model import Design
from ..execution.build import Build
from ..execution.controls import Controls
from ..execution.memory.long_term import Finished
from ..execution.memory.short_term import Trace
from ..figures import not_held
from ..store import Store
from ..store.jobs import Job
from ..tools.tool import Blobs


def build_of(store: Store, run: Job) -> Build:
    build = Build(store.designs.head(run.design_id).design, store.blobs, store.jobs.controls(run.id))
    build.take_over(store.attempts.finished(run.id))
    return build


def build_with(design: Design, blobs: Blobs, controls: Controls, results: Mapping[str, Finished]) -> Build:
    """The results are taken as they are, without a look at their keys."""
    build = Build(design, blobs, controls)
    for id_, finished in results.items():
        build.add(id_, finished)
    return build


def new_figures(store: Store, run: Job, typed: str, step: str = "") -> list[str]:
    """Those that the person brings into a run with this text. One that is kept or quoted from its work is not new."""
    if not store.designs.head(run.design_id).design.attachments:
        return []
    stored = (store.attempts.finished(id_, retired=old) for id_ in (run.id, run.origin_id) for old in (False, True))
    results = [done.result for finished in stored for done in finished.values()]
    work = [text for result in results for text in (result.output, result.digest, *(result.figures_to_check or ()))]
    edits = store.jobs.controls(run.id).steering.values()
    work += [text for steering in edits for text in (steering.output, steering.memory, steering.draft) if text]
    if (attempt := store.attempts.current(run.id, step)) and attempt.trace:
        work += [part.text for part in Trace.model_validate(attempt.trace).memory]
    return not_held(typed, work)
