"""What a step did not get to read or to do, in words for the person."""

from ..execution.records import PartlyRead, Result

NOUNS = {"attachment": "the attachment", "input": "the output of", "draft": "the draft by"}
PLURALS = {"attachment": "these attachments:", "input": "the outputs of", "draft": "the drafts by"}


def not_read(result: Result) -> list[str]:
    """Each is a sentence without its subject, which is the step."""
    groups: dict[tuple[str, bool], list[PartlyRead]] = {}
    for material in result.partly_read:
        groups.setdefault((material.kind, material.excused), []).append(material)
    sentences = [_sentence(materials) for materials in groups.values()]
    for label in result.condensed:
        sentences.append(f"got the outputs of '{label}' condensed, since they did not fit, so details may be lost.")
    if result.out_of_tool_turns:
        sentences.append("used all of its tool turns, so its work may be unfinished. Raise 'tool_turns' for more.")
    return sentences


def _sentence(materials: list[PartlyRead]) -> str:
    first, is_one = materials[0], len(materials) == 1
    listed = ", ".join(f"'{material.name}' ({_share(material)})" for material in materials)
    match first.kind:
        case "memory":
            return f"read only part of its dynamic memory ({_share(first)})."
        case "note":
            return f"read only part of your note ({_share(first)})."
        case "file" if first.excused:
            return (
                f"made {', '.join(repr(one.name) for one in materials)}, which the Action Observer could not look at."
            )
        case "file":
            return f"wrote more than the Action Observer could read: it read only part of {listed}."
        case "tool_result":
            return f"read only the start and the end of a result of the {'tool' if is_one else 'tools'} {listed}."
    what = f"{(NOUNS if is_one else PLURALS)[first.kind]} {listed}"
    if first.excused:
        return f"read only part of {what}, but searched or computed on {'it' if is_one else 'them'}."
    return f"read only part of {what}."


def _share(material: PartlyRead) -> str:
    if material.unit == "picture":
        return "a picture without text, which its model was not shown"
    if material.unit != "character":
        return f"{material.read:,} of {material.whole:,} {material.unit}s"
    percent = 100 * material.read // material.whole
    return f"{percent}%" if percent else "under 1%" if material.read else "none"
