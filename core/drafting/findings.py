"""An observer's criticism, and the ones that code can tell are not worth a person's time."""

from collections.abc import Iterable
from typing import Literal, Self

from ..design.model import Design
from ..design.repairs import Repair
from ..reserved import is_reserved
from ..text import fold
from ..values import Value

ObserverName = Literal["Agent Observer", "Plan Observer", "You", "Rules"]
"""The rules' findings are repairs that code has made already."""
State = Literal["open", "accepted", "overridden", "applied", "lapsed"]
"""`lapsed` findings were still open when their observer reviewed the design again."""

KINDS = {
    "missing_role": "Missing role",
    "redundant": "Redundant role",
    "incomplete": "Not fully specified",
    "unfit": "Does not fit the task",
    "gap": "Part of the task is left undone",
    "unclear": "Unclear",
    "inconsistent": "Inconsistent",
    "wrong_agent": "Wrong agent",
    "own": "Your finding",
    "repair": "Repaired",
}


class Finding(Value):
    observer: ObserverName
    kind: str
    target: str = ""
    """The id of an agent or a step. Empty for the whole design, and for a role that is missing."""
    role: str = ""
    problem: str
    suggestion: str = ""
    state: State = "open"
    reason: str = ""
    """Why the person overrode it."""
    id: int = 0
    round: int = 0
    acknowledged: bool = False
    """Of a repair: the person has changed or run the design since, and so need not be told again."""

    @classmethod
    def of_repair(cls, repair: Repair, round_: int) -> Self:
        found = cls(observer="Rules", kind="repair", target=repair.target, problem=repair.problem, round=round_)
        return found.but(suggestion=repair.remedy, state="applied")

    @property
    def is_repair(self) -> bool:
        """Code has made it already, and `suggestion` says what was done."""
        return self.observer == "Rules"

    @property
    def kind_label(self) -> str:
        return KINDS[self.kind]

    @property
    def table(self) -> Literal["team", "plan"]:
        return "team" if is_reserved(self.target) or self.observer == "Agent Observer" else "plan"

    @property
    def subject(self) -> tuple[str, str, str]:
        """Two findings with the same subject are the same finding, however they are worded."""
        return self.kind, self.target, fold(self.role)


def worth_raising(found: Iterable[Finding], design: Design, earlier: Iterable[Finding]) -> list[Finding]:
    """Drop what the person overrode or has accepted already, what is said twice, and what the design refutes."""
    seen = {finding.subject for finding in earlier if finding.state in ("overridden", "accepted")}
    kept = []
    for finding in found:
        if finding.subject not in seen and finding.problem.strip() and not _refuted(finding, design):
            seen.add(finding.subject)
            kept.append(finding)
    return kept


def _refuted(finding: Finding, design: Design) -> bool:
    if finding.kind == "missing_role":
        wanted = set(fold(finding.role).split())
        return any(wanted <= set(fold(agent.name).split()) for agent in design.agents)
    if finding.kind == "redundant":
        return len(design.agents) == 1
    return False
