"""The OpenAPI description of the HTTP API. The bodies' schemas come from the classes that read them."""

from importlib.metadata import version
from typing import get_args

from pydantic.json_schema import models_json_schema

from autoagents_studio.core.actions.runs.saved_team_runs import ResumeOrder, RunOrder
from autoagents_studio.core.reports.run_view import StepStatus
from autoagents_studio.core.views import Json, Status

MAX_BODY_BYTES = 100 * 2**20
ERRORS = {
    "400": "Bad input. Nothing was changed.",
    "401": "The token is missing, withdrawn, or of someone who may no longer sign in.",
    "404": "There is no such run or file, or it is another person's.",
    "409": "The idempotency key was used with another body.",
    "413": f"The body is larger than {MAX_BODY_BYTES // 2**20} MB.",
}
TEXT, MAYBE_TEXT = {"type": "string"}, {"type": ["string", "null"]}
TEXTS, OBJECTS = ({"type": "array", "items": {"type": type_}} for type_ in ("string", "object"))
DATA = {"type": ["object", "array", "null"], "description": "The fields. A step that ran for each item has a list."}


def description() -> Json:
    _, bodies = models_json_schema(
        [(RunOrder, "validation"), (ResumeOrder, "validation")], ref_template="#/components/schemas/{model}"
    )
    run, key = _parameter("id", "path"), _parameter("Idempotency-Key", "header")
    report, download = _content("Report"), {"application/octet-stream": {"schema": TEXT}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "AutoAgents Studio", "version": version("autoagents-studio")},
        "security": [{"token": []}],
        "paths": {
            "/api/runs": {"post": _operation("Start a run", [key], "202", report, "400 401 409 413", "RunOrder")},
            "/api/runs/{id}": {"get": _operation("Get a run", [run], "200", report, "401 404")},
            "/api/runs/{id}/files/{path}": {
                "get": _operation("Download a file", [run, _parameter("path", "path")], "200", download, "401 404")
            },
            "/api/runs/{id}/resume": {
                "post": _operation("Resume a run", [run], "202", report, "400 401 404", "ResumeOrder")
            },
            "/api/runs/{id}/cancel": {"post": _operation("Cancel a run", [run], "200", report, "401 404")},
        },
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": bodies["$defs"] | {"Report": _report(), "Error": _object(error=TEXT)},
        },
    }


def _report() -> Json:
    step = _object(
        id=TEXT,
        status={"enum": get_args(StepStatus)},
        output=MAYBE_TEXT,
        data=DATA,
        evidence=DATA,
        checks=OBJECTS,
        criteria=OBJECTS,
        items=OBJECTS,
    )
    return _object(
        id=TEXT,
        status={"enum": get_args(Status)},
        result=MAYBE_TEXT,
        data=DATA,
        verified={"type": "boolean"},
        warnings=TEXTS,
        error=MAYBE_TEXT,
        waiting=OBJECTS,
        files=TEXTS,
        parameters={"type": "object"},
        design={"type": "object", "description": "The team file as it ran."},
        steps={"type": "array", "items": step},
        usage={"type": "object"},
    )


def _operation(summary: str, parameters: list[Json], status: str, content: Json, errors: str, body: str = "") -> Json:
    responses = {code: {"description": ERRORS[code], "content": _content("Error")} for code in errors.split()}
    return {
        "summary": summary,
        "operationId": summary.lower().replace(" a ", "_"),
        "parameters": parameters,
        "responses": {status: {"description": summary, "content": content}, **responses},
    } | ({"requestBody": {"content": _content(body)}} if body else {})


def _parameter(name: str, place: str) -> Json:
    return {"name": name, "in": place, "required": place == "path", "schema": TEXT}


def _content(schema: str) -> Json:
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}


def _object(**properties: object) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
