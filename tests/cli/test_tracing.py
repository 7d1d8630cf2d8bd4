import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from autoagents_studio.core.tracing import CONTENT_VARIABLE
from support.command import reported, team_file
from support.endpoint import Fail, Say, in_turn
from support.teams import team


@pytest.fixture
def received(monkeypatch):
    bodies = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield bodies
        server.shutdown()


@pytest.fixture
def run(endpoint, model, tmp_path):
    saving = Say(tool_calls=[("write_file", {"path": "a.md", "content": "A secret."})])
    model.draft = in_turn(saving, Fail(500, {"error": {"message": "A secret."}}), "A secret.")
    file = team_file(tmp_path, team({"a": ""}, tools=["write_file"]))
    return lambda: reported("run", "A secret.", "--team", file, cold=True)  # spans are flushed as the process ends


def spans_in(bodies):
    groups = (group for body in bodies for group in ExportTraceServiceRequest.FromString(body).resource_spans)
    return [span for group in groups for scope in group.scope_spans for span in scope.spans]


def attributes(span):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in span.attributes}


def test_a_run_is_one_trace_of_steps_calls_and_tools_that_holds_no_text(received, run):
    report, spans = run(), spans_in(received)
    names = {span.span_id: span.name for span in spans}
    assert [(span.name, names.get(span.parent_span_id)) for span in spans] == [
        ("chat scripted", "invoke_agent Writer"),
        ("execute_tool write_file", "invoke_agent Writer"),
        *[("chat scripted", "invoke_agent Writer")] * 2,
        ("invoke_agent Writer", "invoke_workflow run"),
        ("invoke_workflow run", None),
    ]
    told = list(map(attributes, spans))
    assert [one.get("error.type") for one in told] == [None, None, "ModelError", None, None, None]
    assert sum(one.get("gen_ai.usage.input_tokens", 0) for one in told) == report["usage"]["prompt_tokens"]
    assert told[-1]["gen_ai.conversation.id"] == report["id"]
    assert b"secret" not in b"".join(received)


def test_prompts_and_replies_are_sent_on_request(received, run, monkeypatch):
    monkeypatch.setenv(CONTENT_VARIABLE, "true")
    run()
    last_call = attributes(spans_in(received)[3])
    assert "A secret." in json.loads(last_call["gen_ai.input.messages"])[0]["parts"][0]["content"]
    assert json.loads(last_call["gen_ai.output.messages"])[0]["parts"] == [{"type": "text", "content": "A secret."}]
