"""The repairs that code made to the Planner's plan are pointed out until the person changes or runs the design."""

from ..store import Store


def acknowledge_repairs(store: Store, design_id: str) -> None:
    for finding in store.designs.findings(design_id):
        if finding.is_repair and not finding.acknowledged:
            store.designs.save_finding(design_id, finding.but(acknowledged=True))
