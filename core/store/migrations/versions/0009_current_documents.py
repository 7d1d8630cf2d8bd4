"""Stored documents take today's form, so that nothing outside the migrations reads an older one.

Repairs get a table of their own, and a job's links to other jobs get clearer names.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

Json = dict[str, Any]
Document = sa.JSON(none_as_null=True)


def _table(name: str, columns: str, documents: str) -> sa.TableClause:
    return sa.table(name, *map(sa.column, columns.split()), *(sa.column(one, Document) for one in documents.split()))


versions = _table("versions", "design_id number", "design")
reviews = _table("reviews", "design_id round version", "")
findings = _table("findings", "id design_id", "finding")
preferences = _table("preferences", "name", "value")
spending = _table("spending", "owner month tokens cost", "")
attempts = _table("attempts", "id job_id step", "inputs result")
calls = _table("calls", "id attempt_id lane purpose reply_kind", "request reply")
jobs = _table(
    "jobs", "id kind owner parent_id updated calls prompt_tokens completion_tokens cost", "spec outcome pause_cause"
)

# Release 0.1.0 wrote its defaults into every design, and later releases read them as unset.
FORMER_BUDGETS = {"memory_tokens": 8000, "output_tokens": 4000}
# By their labels, the purposes of the calls that migration 0003 marked as not to be replayed.
FORMER_PURPOSES = {"Drafts the plan": "plan", "Gives a verdict": "verdict"}
BYTES_PER_TOKEN = 4


def upgrade() -> None:
    for old, new in (("parent_id", "origin_id"), ("eval_id", "parent_id")):
        op.drop_index(f"ix_jobs_{old}", "jobs")
        op.alter_column("jobs", old, new_column_name=new)
        op.create_index(f"ix_jobs_{new}", "jobs", [new])
    _move_repairs()
    for column, keys in (
        (versions.c.design, ("design_id", "number")),
        (preferences.c.value, ("name",)),
        (attempts.c.inputs, ("id",)),
        (attempts.c.result, ("id",)),
        (jobs.c.outcome, ("id",)),
    ):
        _rewrite(column, keys, _current)
    _update_jobs()
    _update_calls()


def _rewrite(column: sa.ColumnClause[Any], keys: tuple[str, ...], change: Callable[[Any], Any]) -> None:
    """Reads one document at a time, since a design can take megabytes."""
    connection, table, text = op.get_bind(), column.table, sa.cast(column, sa.Text)
    assert isinstance(table, sa.TableClause)
    concerned = text.like('%"output_tokens"%') | text.like('%"findings"%')
    for row in connection.execute(sa.select(*(table.c[key] for key in keys)).where(concerned)).all():
        this = [table.c[key] == value for key, value in zip(keys, row, strict=True)]
        old = connection.scalar(sa.select(column).where(*this))
        if (new := change(old)) != old:
            connection.execute(table.update().where(*this).values({column.name: new}))


def _current(document: Any) -> Any:
    """Brings the settings, findings and reviews within a document up to date."""
    if isinstance(document, list):
        return list(map(_current, document))
    if not isinstance(document, dict) or "output" in document:  # a step's result holds fields with any names
        return document
    new = {name: _current(value) for name, value in document.items()}
    if new.keys() == {"papers", "version"}:  # a stage of drafting
        new["inputs"] = new.pop("papers")
    if isinstance(settings := new.get("settings"), dict):
        new["settings"] = settings | {name: None for name, old in FORMER_BUDGETS.items() if settings.get(name) == old}
    if isinstance(found := new.get("findings"), list) and all(isinstance(one, dict) for one in found):
        new["findings"] = [_without(one, "acknowledged", "evidence") for one in found if one["observer"] != "Rules"]
        if "content" in new and "observers" in new:
            new["passed"] = new.pop("content")
    return new


def _without(document: Json, *names: str) -> Json:
    return {name: value for name, value in document.items() if name not in names}


def _move_repairs() -> None:
    """Also gives a history to each finding that has none, so that an undo to a later version leaves it alone."""
    repairs = op.create_table(
        "repairs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("design_id", sa.Text, sa.ForeignKey("designs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("repair", Document, nullable=False),
        sa.Column("acknowledged", sa.Boolean, nullable=False),
    )
    connection = op.get_bind()
    reviewed = {(row.design_id, row.round): row.version for row in connection.execute(sa.select(reviews))}
    for id_, design_id, old in connection.execute(sa.select(findings).order_by(findings.c.id)).all():
        if old["observer"] == "Rules":
            repair = {"target": old["target"], "problem": old["problem"], "remedy": old["suggestion"]}
            is_seen = old.get("acknowledged", False)
            connection.execute(repairs.insert().values(design_id=design_id, repair=repair, acknowledged=is_seen))
            connection.execute(findings.delete().where(findings.c.id == id_))
            continue
        new = _without(old, "acknowledged", *([] if old.get("evidence") else ["evidence"]))
        if not new.get("history"):
            new["history"] = [{"version": reviewed.get((design_id, old["round"]), 0) + 1, "state": old["state"]}]
        connection.execute(findings.update().where(findings.c.id == id_).values(finding=new))


def _update_jobs() -> None:
    connection = op.get_bind()
    by_id = {job.id: job for job in connection.execute(sa.select(*(one for one in jobs.c if one.name != "outcome")))}
    for job in by_id.values():
        spec, cause = _with_typed_warnings(job.spec), job.pause_cause
        if job.kind in ("eval", "batch", "improvement"):
            its_plan = (attempts.c.job_id == job.id) & (attempts.c.step == "@study")
            plan = _with_typed_warnings(connection.scalar(sa.select(attempts.c.inputs).where(its_plan)) or {})
            of_other_kinds = (
                ("experiment", "about") if job.kind == "batch" else ("columns", "own_attachments", "in_place_of")
            )
            connection.execute(attempts.update().where(its_plan).values(inputs=_without(plan, *of_other_kinds)))
            spec |= {"about": spec.get("about") or plan.get("about", "")} if job.kind == "eval" else {}
        if cause and cause.get("cap") and cause["cap"].get("spent") is None:
            capped = by_id.get(job.parent_id, job) if cause["reason"] == "evaluation_cap" else job
            cause = cause | {"cap": cause["cap"] | {"spent": _spent(capped, cause)}}
        if (spec, cause) != (job.spec, job.pause_cause):
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(spec=spec, pause_cause=cause))


def _with_typed_warnings(document: Json) -> Json:
    typed = [{"code": "other", "facts": {"text": text}} for text in document.get("warnings", ())]
    return document | ({"warnings": typed} if typed else {})


def _spent(job: sa.Row[Any], cause: Json) -> float:
    used = {"calls": job.calls, "tokens": job.prompt_tokens + job.completion_tokens, "cost": job.cost}
    if cause["reason"] == "allowance":
        month = f"{datetime.fromtimestamp(job.updated, UTC):%Y-%m}"
        query = sa.select(spending).where(spending.c.owner == job.owner, spending.c.month == month)
        if row := op.get_bind().execute(query).first():
            used |= {"tokens": row.tokens, "cost": row.cost}
    return float(used[cause["cap"]["unit"]])


def _update_calls() -> None:
    """Release 0.1.0 stored Chat Completions bodies. They become typed messages, which count in a lane's numbering."""
    connection, to_model = op.get_bind(), calls.c.reply_kind.not_like("tool %")
    may_be_old = sa.cast(calls.c.request, sa.Text).not_like('{"purpose"%')
    lanes = connection.execute(sa.select(calls.c.attempt_id, calls.c.lane).where(to_model, may_be_old).distinct()).all()
    for attempt_id, lane in lanes:
        in_lane = sa.select(calls).where(to_model, calls.c.attempt_id == attempt_id, calls.c.lane == lane)
        added = 0
        for call in connection.execute(in_lane.order_by(calls.c.id)).all():
            request, reply = call.request, call.reply
            if "purpose" in request:
                messages = [one + added if isinstance(one, int) else one for one in request["messages"]]
                request = request | {"messages": messages}
            else:
                purpose = (
                    FORMER_PURPOSES.get(call.purpose, "answer") if call.reply_kind == "former" else call.reply_kind
                )
                request, reply = _typed_request(request, purpose), reply and _typed_reply(reply, request)
                added += len(request["messages"]) + bool(reply)
            connection.execute(calls.update().where(calls.c.id == call.id).values(request=request, reply=reply))


def _typed_request(body: Json, purpose: str) -> Json:
    return {
        "purpose": purpose,
        "model": body.get("model", ""),
        "messages": [_typed_message(message) for message in body.get("messages", ())],
        "max_tokens": body.get("max_tokens") or body.get("max_completion_tokens", 0),
        "json_schema": body.get("response_format", {}).get("json_schema", {}).get("schema"),
        "tools": [tool["function"] for tool in body.get("tools", ())],
    }


def _typed_reply(reply: Json, body: Json) -> Json:
    message = {"role": "assistant", "content": reply["text"], "tool_calls": reply["tool_calls"]}
    # After an overflow, that release halved the prompt.
    half = sum(len(one.get("content") or "") for one in body.get("messages", ())) // BYTES_PER_TOKEN // 2
    return {
        "message": _typed_message(message, reply["thoughts"]),
        "finish": reply["finish"],
        "usage": reply["usage"],
        "prompt_room": half if reply["finish"] == "overflow" else None,
    }


def _typed_message(wire: Json, thoughts: str = "") -> Json:
    text = wire.get("content") or ""
    if wire["role"] == "tool":
        return {"role": "tool", "parts": [{"kind": "tool_result", "call_id": wire["tool_call_id"], "text": text}]}
    parts: list[Json] = [{"kind": "thinking", "text": thoughts}] if thoughts else []
    parts += [{"kind": "text", "text": text}] if text or wire["role"] != "assistant" else []
    for call in wire.get("tool_calls") or ():
        own = _without(call, "id", "type", "function")
        parts.append({"kind": "tool_call", "id": call["id"], **call["function"], "provider_data": own})
    return {"role": wire["role"], "parts": parts}
