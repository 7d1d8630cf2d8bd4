"""Labels runs that share a title with a number and with what changed since the previous run."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..design.diff import diff
from ..design.model import Design
from ..execution.controls import Steering
from ..reserved import step_of
from ..store import Store
from ..store.design_store import DesignStore
from ..store.job_store import Job
from ..text.strings import count, one_line

MAX_DIFFERENCES = 3
NAME_WIDTH = 30


def run_labels(store: Store, runs: Sequence[Job]) -> dict[str, str]:
    labels = {}
    namesakes = {name: store.jobs.runs_titled(*name) for name in {(run.owner, run.title) for run in runs}}
    for run in runs:
        ids = namesakes[run.owner, run.title]
        if run.id not in ids or len(ids) == 1:
            labels[run.id] = ""
            continue
        number = ids.index(run.id) + 1
        labels[run.id] = f"Run {number}"
        before = run.origin_id if run.origin_id in ids else ids[number - 2]
        if number > 1 and (earlier := store.jobs.find(before)):
            labels[run.id] += f": {_describe_differences(store, earlier, ids.index(before) + 1, run, number)}"
    for run in (run for run in runs if run.status != "done"):
        if step := store.jobs.controls(run.id).up_to:
            name = one_line(store.designs.head(run.design_id).design.label(step), NAME_WIDTH)
            labels[run.id] = " · ".join(filter(None, (f"A try of '{name}'", labels[run.id])))
    return labels


def _describe_differences(store: Store, earlier: Job, earlier_number: int, run: Job, number: int) -> str:
    designs = store.designs
    old, new = ((row.id, row.head) if (row := designs.find(job.design_id)) else None for job in (earlier, run))
    if not (old and new):  # it was deleted just now
        return "deleted"
    edits = (store.jobs.controls(job.id).steering for job in (earlier, run))
    differences = [
        *dict.fromkeys(_edits(designs.version(*new).design, *edits)),
        *([f"model {one_line(run.model, NAME_WIDTH)}"] if run.model != earlier.model else []),
        *_design_changes(designs, old, new),
    ]
    if not differences:
        return f"run {earlier_number} again"
    more = [f"and {len(differences) - MAX_DIFFERENCES} more"] if differences[MAX_DIFFERENCES:] else []
    base = [] if earlier_number == number - 1 else [f"from run {earlier_number}"]
    return ", ".join([*base, *differences[:MAX_DIFFERENCES], *more])


def _edits(design: Design, before: dict[str, Steering], after: dict[str, Steering]) -> Iterator[str]:
    changed = [id_ for id_ in before | after if before.get(id_) != after.get(id_)]
    for step, id_ in ((step, id_) for step in design.steps for id_ in changed if step_of(id_) == step.id):
        old, new = before.get(id_), after.get(id_)
        name = f"{'' if id_ == step.id else 'an item of '}'{one_line(step.label, NAME_WIDTH)}'"
        if new is None:
            yield f"without your edits of {name}"
        elif new.left_out:
            yield f"{name} left out"
        elif new.output is not None:
            yield f"your output for {name}"
        elif new.notes != (old.notes if old else ()):
            yield f"{name} sent back with “{one_line(' '.join(new.notes[-1:]), NAME_WIDTH)}”"
        elif new.memory != (old.memory if old else None):
            yield f"your memory for {name}"


@lru_cache(maxsize=1024)
def _design_changes(designs: DesignStore, older: tuple[str, int], newer: tuple[str, int]) -> tuple[str, ...]:
    """Describes the changes between two versions, each given as (design id, version number)."""
    old, new = designs.version(*older).design, designs.version(*newer).design
    chosen = old.settings.chosen() | new.settings.chosen()
    changes = [
        *(["task changed"] if old.task != new.task else []),
        *(["attachments changed"] if old.attachments != new.attachments else []),
        *(
            f"{name} {'unset' if value is None else value}"
            for name, value in new.settings
            if name in chosen and value != getattr(old.settings, name)
        ),
    ]
    targets = {change.target for change in diff(old, new)}
    for noun, were, are in (("agent", old.agents, new.agents), ("step", old.steps, new.steps)):
        changed = {row.id: row.label for row in (*were, *are) if row.id in targets}
        if len(changed) > 1:
            changes.append(f"{count(len(changed), noun)} changed")
        elif changed:
            ((id_, label),) = changed.items()
            was, is_ = (any(row.id == id_ for row in rows) for rows in (were, are))
            verb = "changed" if was and is_ else "removed" if was else "added"
            changes.append(f"{noun} '{one_line(label, NAME_WIDTH)}' {verb}")
    return tuple(changes or (["order changed"] if old != new and "" in targets else []))
