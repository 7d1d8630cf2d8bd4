"""A stored run as a build."""

from collections.abc import Mapping

from ..design.model import Design
from ..execution.build import Build
from ..execution.controls import Controls
from ..execution.records import Finished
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
