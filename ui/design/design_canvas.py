"""The canvas and the tables of the Design page. They share one queue of gestures, which the canvas carries."""

from collections import Counter, defaultdict
from pathlib import Path

from autoagents_studio.core.reports.notices import why_redone
from autoagents_studio.core.text.strings import as_sentence
from autoagents_studio.core.views import Design, Finding, Forecast, Json, RedoCause, TriedChange

from ..canvas.component import show_canvas
from ..canvas.picture import Badge, Marks, picture
from ..components.scripts import component
from ..session import actions
from .editor import Editor
from .reviews import STATE_HINTS

TABLE_STYLE = Path(__file__).with_name("tables.css").read_text(encoding="utf-8")
STEP_COLUMNS = {"id", "title", "instruction", "agents", "needs", "expected_output", "attachments"}
AGENT_COLUMNS = {"id", "name", "goal", "profile", "tools", "model"}


def show(editor: Editor, forecast: Forecast | None) -> None:
    design, proposal = editor.design, editor.proposal
    findings = [] if proposal else editor.pending
    marks = Marks(
        badges={} if proposal else _badges(editor, forecast),
        findings=Counter(finding.target for finding in findings),
        before=design if proposal else revised_from(editor),
    )
    errors: dict[str, list[str]] = defaultdict(list)
    for problem in editor.view.problems:
        errors[problem.target] += [sentence(problem.message)] * problem.blocks
    show_canvas(
        editor.key("canvas"),
        picture(proposal.design if proposal else design, marks, editor.selected),
        selected=editor.selected,
        steps=[step.model_dump(include=STEP_COLUMNS) | {"errors": errors[step.id]} for step in design.steps],
        agents=[agent.model_dump(include=AGENT_COLUMNS) | {"errors": errors[agent.id]} for agent in design.agents],
        isLive=editor.is_busy and not editor.has_plan,
        editing={
            "isLocked": bool(proposal) or (editor.is_busy and not editor.has_plan),
            "findings": [_finding(finding) for finding in findings],
            "shownFinding": editor.shown_finding,
            "tools": actions().toolset.tools().offered(),
            "attachments": [item.name for item in design.material],
            "savedAgents": [agent.name for agent in actions().library.saved_agents()],
            "canUndo": editor.can_undo,
            "canRedo": editor.can_redo,
        },
    )


def show_tables(editor: Editor) -> None:
    mount = component("design/tables.js", css=TABLE_STYLE, isolate_styles=False)
    mount(key=editor.key("tables"), data={"key": editor.key("canvas")})


def revised_from(editor: Editor) -> Design | None:
    """The design before the latest version, if that is the Planner's revision of a plan."""
    if editor.view.version.author != "Planner":
        return None
    before = actions().designs.version(editor.id, editor.seen - 1)
    return before if before.steps else None


def sentence(clause: str) -> str:
    return as_sentence(clause[:1].upper() + clause[1:])


def _badges(editor: Editor, forecast: Forecast | None) -> dict[str, list[Badge]]:
    badges = defaultdict(list)
    for problem in editor.view.problems:
        if problem.blocks and not editor.is_expected(problem):
            badges[problem.target].append(Badge("failed", sentence(problem.message)))
        elif problem.is_likely_fault:
            badges[problem.target].append(Badge("warning", sentence(problem.message)))
    if forecast and editor.view.has_run:
        for step in editor.design.steps:
            if not (redo := forecast.redo.get(step.id)):
                badges[step.id].append(Badge("kept", "Kept"))
            elif redo.cause is not RedoCause.NO_RESULT:
                badges[step.id].append(Badge("redo", f"Redo: {why_redone(redo)}"))
    return badges


def _finding(finding: Finding) -> Json:
    is_from_observer = finding.observer not in ("You", "Improvement")
    hint = STATE_HINTS.get(finding.state, "")
    return finding.model_dump(include={"id", "target", "role", "problem", "suggestion", "state"}) | {
        "table": finding.table,
        "source": f"{finding.kind_label} · {finding.observer}" if is_from_observer else finding.kind_label,
        "hint": f"{finding.evidence.summary}." if isinstance(finding, TriedChange) else hint,
        "canReword": not isinstance(finding, TriedChange),  # its scores apply only to the wording that was tested
    }
