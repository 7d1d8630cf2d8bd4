"""What an undo or a restore does to a design's findings."""

from ..drafting.repeats import repeats
from ..store import Store
from ..store.designs import Version


def take_findings_back(store: Store, design_id: str, version: Version) -> None:
    """After an undo or a restore. A finding that the person has since overridden in a later round stays away."""
    found, raised_on = store.designs.findings(design_id), [0, *store.designs.reviewed(design_id)]
    overridden = [finding for finding in found if finding.state == "overridden"]
    for finding in found:
        if (back := finding.taken_back_to(version.number, raised_on[finding.round])) != finding:
            may_repeat = back.is_pending and back.observer != "You"
            is_repeat = may_repeat and any(repeats(back, other, found, version.design) for other in overridden)
            store.designs.save_finding(design_id, back.but(state="held_back") if is_repeat else back)
