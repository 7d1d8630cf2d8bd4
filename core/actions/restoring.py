"""Getting back the results that an edit displaced, so that discarding the edit costs nothing."""

from collections.abc import Collection

from ..execution.build import Build
from ..store import Store
from ..store.jobs import Job


def restore_results(store: Store, run: Job, build: Build, steps: Collection[str]) -> None:
    """Each of these steps gets the latest result with its key, from this run or from one that it came from."""
    lineage = [run]
    while earlier := store.jobs.find(lineage[-1].origin_id):
        lineage.append(earlier)
    sources = [job.id for job in lineage]
    for step in (id_ for id_ in build.order if id_ in steps):
        for id_ in (*build.items(step), step):
            is_due = build.due(step) == [step] if id_ == step else id_ not in build.done
            if is_due and (finished := store.attempts.restore(run.id, sources, id_, build.hashes(id_).key)):
                build.add(id_, finished)
