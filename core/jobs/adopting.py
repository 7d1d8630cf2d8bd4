"""Making the Planner's work part of a stored design."""

from ..design.merge import touched
from ..design.model import Design
from ..drafting.adoption import Adoption, adoption, answered
from ..drafting.stages import Redraft
from ..store import Store
from ..store.outcomes import ProposedRedraft


def preview(store: Store, design_id: str, work: ProposedRedraft) -> Adoption:
    head = store.designs.head(design_id)
    return adoption(work.base, work.redraft, work.findings, head.design, head.pins, store.designs.findings(design_id))


def adopt(store: Store, design_id: str, work: ProposedRedraft, over_edits: bool = False) -> ProposedRedraft | None:
    """Returns the part that was withheld, because it would replace what the person wrote."""
    with store.transaction():
        head, adopted = store.designs.head(design_id), preview(store, design_id, work)
        design = adopted.over_edits if over_edits else adopted.design
        if design != head.design:
            replaced = touched(head.design, design) & work.redraft.released | touched(adopted.design, design)
            store.designs.append(design_id, design, "Planner", work.redraft.note, head.pins - replaced)
        findings = answered(adopted, head.design, design)
        for finding in findings:
            store.designs.save_finding(design_id, finding)
        _record_repairs(store, design_id, work.redraft, design)
    if over_edits or not adopted.withheld:
        return None
    rest = Redraft(design=adopted.over_edits, note=work.redraft.note)
    return ProposedRedraft(base=design, redraft=rest, findings=tuple(findings))


def _record_repairs(store: Store, design_id: str, redraft: Redraft, design: Design) -> None:
    repaired, kept = redraft.design.steps_by_id(), design.steps_by_id()
    for repair in redraft.repairs:
        step = repaired.get(repair.target)
        if step and (step.id not in kept or kept[step.id].needs != step.needs):
            continue  # the person's own wiring won the merge, and the rules warn of what is left loose
        store.designs.add_repair(design_id, repair)
