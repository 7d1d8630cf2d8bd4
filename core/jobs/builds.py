"""A stored run as a build."""

from ..execution.build import Build
from ..store import Store
from ..store.jobs import Job


def build_of(store: Store, run: Job) -> Build:
    build = Build(store.designs.head(run.design_id).design, store.blobs, store.jobs.controls(run.id))
    build.take_over(store.attempts.finished(run.id))
    return build
