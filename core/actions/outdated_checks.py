"""Checks that passed on a file which a later step then changed."""

from ..execution.build import Build


def changed_since_checked(build: Build, step_id: str) -> dict[str, str]:
    """Each such file of a finished step, with the step that last wrote it. That step has no such check itself."""
    step = build.graph.steps[step_id]
    if not (step.checks.files or step.checks.tests) or step.for_each:
        return {}
    checked, changed = build.folder(step_id).files | build.done[step_id].result.written, {}
    later = sorted(build.done.keys() & set(build.graph.descendants(step_id)), key=build.order.__getitem__)
    for writer in (build.graph.steps[id_] for id_ in later):
        for path in build.done[writer.id].result.written.keys() & checked.keys():
            was_named, is_named = (path in one.checks.files_among(checked).values() for one in (step, writer))
            is_untested = path.endswith(".py") and not set(step.checks.tests) <= set(writer.checks.tests)
            changed[path] = writer.label if is_untested or (was_named and not is_named) else ""
    final = build.folder().files
    return {path: label for path, label in sorted(changed.items()) if label and final.get(path) != checked[path]}
