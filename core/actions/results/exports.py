"""Exports a design as a team file or tables, and a run as a report, Markdown, files or a full record."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic_core import to_json

from ...design.files import team_file, team_tables
from ...design.model import Design
from ...design.parameters import values_of
from ...errors import BadInput
from ...execution.evidence.table import shaped
from ...execution.memory.long_term import Finished, Result
from ...execution.memory.short_term import Trace
from ...execution.verification.criteria import NOT_JUDGED
from ...jobs.sql_run_store import build_with
from ...llm.messages import Json, Reply
from ...llm.protocols.chat_wire import wire_request, wire_tool_call
from ...reports.delivery import Delivery, delivery_of
from ...reports.notices import VERDICTS, describe_usage, drafting_notices, pause_notice, verification_of
from ...reports.result_warnings import figure_warnings
from ...reports.run_view import RunView, StepState
from ...reserved import Stage, is_reserved
from ...store.exchanges import Exchange, ToolExchange
from ...store.job_store import Job
from ...text.markdown import Marks, close_open_blocks, rendered
from ...warnings import for_readers, texts
from ..action_context import ActionContext
from ..output_files import write_output
from ..runs.inspection import Inspection
from .previews import Previews
from .result_documents import embed_pictures, templates

Format = tuple[str, Callable[[], str | bytes]]
"""A file name's suffix, and the function that produces the content."""


class Exports:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._inspection = Inspection(context)
        self._previews = Previews(context)

    def team(self, design: Design) -> Json:
        return team_file.to_dict(design)

    def team_formats(self, design: Design) -> dict[str, Format]:
        return {
            "Team file (JSON)": (".json", partial(team_file.dumps, design, "json")),
            "Team file (YAML)": (".yaml", partial(team_file.dumps, design, "yaml")),
            "Workbook (Excel)": (".xlsx", partial(team_tables.to_xlsx, design)),
            "Team table (CSV)": ("-team.csv", partial(team_tables.to_csv, design, "team")),
            "Plan table (CSV)": ("-plan.csv", partial(team_tables.to_csv, design, "plan")),
        }

    def write_team(self, job_id: str, design: Design, file: Path) -> None:
        """Writes the job's team as YAML or a workbook if the file's extension says so, and otherwise as JSON."""
        form: Literal["yaml", "json"] = "yaml" if (ending := file.suffix.lower()) in (".yaml", ".yml") else "json"
        data = team_tables.to_xlsx(design) if ending == ".xlsx" else team_file.dumps(design, form).encode()
        write_output(self._context, job_id, {file: data})

    def report(self, run_id: str) -> Json:
        """Returns the JSON report documented in docs/command-line.md."""
        view = self._inspection.view(run_id)
        job, drafting = view.job, drafting_notices(view.job, self._store.designs.repairs(view.job.design_id))
        build = build_with(view.as_written, self._store.blobs, view.controls, self._store.attempts.finished(run_id))
        delivery, results = delivery_of(build, view.controls, self._store.blobs), build.done
        return summary(job) | {
            "result": delivery.result,
            "verified": delivery.is_verified(view),
            **({"changes": changes} if (changes := self._inspection.changed_attachments(run_id)) else {}),
            "warnings": [*drafting, *texts(delivery.other_warnings)],
            "figures_to_check": list(delivery.figures_to_check or ()),
            "error": job.error or None,
            "notice": pause_notice(job) or None,
            "waiting": [question.model_dump(exclude={"id"}) for question in view.progress.questions],
            "files": sorted(delivery.files),
            "design": team_file.to_dict(view.as_written),
            "parameters": values_of(view.as_written),
            "data": delivery.data,
            "steps": [_step(view, state, results, delivery) for state in view.steps.values()],
        }

    def full_record(self, run_id: str) -> Json:
        """The report, with each step's memories and every call."""
        report, calls = self.report(run_id), dict[str, list[Exchange]]()
        for exchange in self._store.calls.transcript(run_id):
            calls.setdefault(Stage.DRAFTING if is_reserved(exchange.step) else exchange.step, []).append(exchange)
        for step in [one for row in report["steps"] for one in (row, *row["items"])]:
            attempt = self._store.attempts.current(run_id, step["id"])
            trace = Trace.model_validate(attempt.trace) if attempt and attempt.trace else Trace()
            result = (attempt and attempt.result) or {}
            inherited = self._store.calls.exchanges(attempt.journal_id) if attempt and attempt.reused else []
            step |= {
                "digest": result.get("digest"),
                "files": sorted(result.get("written", ())),
                "dynamic_memory": [part.model_dump(mode="json") for part in trace.memory],
                "short_term_memory": [entry.model_dump(mode="json") for entry in trace.entries],
                "calls": [call_record(exchange) for exchange in (*inherited, *calls.get(step["id"], ()))],
            }
        changes = [
            {"author": stamp.author, "reason": stamp.note, "changes": [change.model_dump() for change in changes]}
            for stamp, changes in self._inspection.plan_changes(run_id)
        ]
        return report | {
            "drafting_calls": list(map(call_record, calls.get(Stage.DRAFTING, ()))),
            "plan_changes": changes,
        }

    def json(self, run_id: str) -> bytes:
        return to_json(self.full_record(run_id), indent=2)

    def html(self, run_id: str) -> str:
        text, marks = self._previews.result(self._inspection.delivery(run_id))
        run, usage = self.full_record(run_id), describe_usage(self._inspection.view(run_id).job.spent)
        result = rendered(text, Marks(marks.pictures, figures=marks.figures))
        values = {"result": result, "usage": usage, "verification": verification_of(run), "verdicts": VERDICTS}
        return templates.get_template("report.j2").render(run=run, warnings=all_warnings(run), **values)

    def markdown(self, run_id: str) -> str:
        """The result, with its pictures in it."""
        text, marks = self._previews.result(delivery := self._inspection.delivery(run_id))
        return embed_pictures(_markdown(replace(delivery, result=text)), marks)

    def files(self, run_id: str) -> dict[str, bytes]:
        """The run's files, and its result under a name that none of them has."""
        delivery = self._inspection.delivery(run_id)
        files = {path: self._store.blobs.get(blob) for path, blob in delivery.files.items()}
        if delivery.result is not None:
            taken = {path.casefold().split("/")[0] for path in files}
            names = (f"result-{number}.md" if number > 1 else "result.md" for number in count(1))
            files[next(name for name in names if name not in taken)] = _markdown(delivery).encode()
        return files

    def zip(self, run_id: str) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, data in self.files(run_id).items():
                archive.writestr(path, data)
        return packed.getvalue()

    def write(self, run_id: str, folder: Path) -> None:
        files = {folder / path: data for path, data in self.files(run_id).items()}
        for file in files:
            if not file.resolve().is_relative_to(folder.resolve()):
                raise BadInput(f"{file} is a link that leads out of the folder. Choose another folder.")
        write_output(self._context, run_id, files)


def summary(job: Job) -> Json:
    spent = job.spent
    usage = {
        name: getattr(spent, name) for name in ("calls", "prompt_tokens", "completion_tokens", "cached_tokens", "cost")
    }
    about = {"title": job.title, "model": job.model, "created": job.created, "seconds": round(spent.seconds, 2)}
    return {"id": job.id, "status": job.status, **about, "usage": usage, "usage_is_estimated": spent.guessed}


def all_warnings(report: Json) -> list[str]:
    """Returns all of a report's warnings, including the unsourced figures that it lists separately."""
    return [*(warning.text for warning in figure_warnings(report["figures_to_check"])), *report["warnings"]]


def _step(view: RunView, state: StepState, results: Mapping[str, Finished], delivery: Delivery) -> Json:
    """Reports a step or an item. A step's checks include its items', each represented by its first failure."""
    id_, result = state.step.id, results[state.step.id].result if state.step.id in results else None
    items = [_step(view, item, results, delivery) for item in view.items.get(id_, {}).values()]
    checks = [
        *(check.model_dump(exclude={"shortfall", "cannot_run"}) for check in delivery.checks_by_step.get(id_, ())),
        *(check for item in items for check in item["checks"]),
    ]
    judged = [one.model_dump() for one in (result.criteria if result else ())]
    judged += [one for item in items for one in item["criteria"]]
    by_name = {check["name"]: check for check in checks}
    by_name |= {check["name"]: check for check in reversed(checks) if not check["passed"]}
    return {
        "id": id_,
        "status": state.status,
        "output": result.output if result and state.status == "done" else None,
        "reused": state.reused,
        "verdict": state.verdict or None,
        "data": result and result.data,
        "evidence": _evidence(state, result, items),
        "checks": list(by_name.values()),
        "criteria": [_criterion(text, [one for one in judged if one["text"] == text]) for text in state.step.criteria],
        "error": state.error or None,
    } | ({"item": state.item} if state.item else {"items": items})


def _evidence(state: StepState, result: Result | None, items: Sequence[Json]) -> object:
    """Shaped like the step's `data`."""
    if not (result and state.step.questions) or result.data is None:
        return None
    if state.step.for_each and not state.item:
        each = [item["evidence"] for item in items]
        return [row for rows in each for row in rows or ()] if state.step.rows else each
    rows = [{name: cell.evidence() for name, cell in row.cells.items()} for row in result.rows]
    return shaped(state.step, rows, is_item=True)


def _criterion(text: str, judged: Sequence[Json]) -> Json:
    """The worst of the results for one criterion: not met, then not judged."""
    unjudged = {"text": text, "met": None, "detail": NOT_JUDGED}
    return min(judged, key=lambda one: [False, None, True].index(one["met"]), default=unjudged)


def _markdown(delivery: Delivery) -> str:
    warnings = "".join(f"\n- {' '.join(warning.split())}" for warning in for_readers(delivery.warnings))
    result = delivery.result or ""
    return (
        f"{close_open_blocks(result)}\n\n---\n\nBefore you rely on this result:\n{warnings}\n"
        if warnings
        else f"{result}\n"
    )


def call_record(exchange: Exchange) -> Json:
    """Serialises a call for the full export. Programs read this format, so it is the same for every protocol."""
    if isinstance(exchange, ToolExchange):
        return vars(exchange) | {"request": exchange.request.arguments}
    reply = exchange.reply and _reply(exchange.reply)
    return vars(exchange) | {"request": wire_request(exchange.request), "reply": reply}


def _reply(reply: Reply) -> Json:
    calls = [wire_tool_call(call) for call in reply.message.tool_calls]
    content = {"text": reply.text, "thoughts": reply.message.thoughts, "tool_calls": calls}
    return content | reply.model_dump(include={"finish", "usage"})
