"""OpenTelemetry traces, in the GenAI conventions. The SDK is imported only if an OTLP endpoint is set."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from .llm.halts import Halt

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

ADDRESS_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
CONTENT_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
SERVICE = "autoagents-studio"

Attributes = Mapping[str, str | int | float | list[str] | None]


class Traced:
    def __init__(self, span: "Span | None" = None) -> None:
        self._span = span

    def note(self, attributes: Attributes) -> None:
        if self._span:
            self._span.set_attributes({name: value for name, value in attributes.items() if value is not None})

    def note_content(self, name: str, content: Callable[[], object]) -> None:
        """Record message content, but only if `CONTENT_VARIABLE` opts in."""
        if self._span and os.environ.get(CONTENT_VARIABLE, "").lower() in ("true", "span_only", "span_and_event"):
            self._span.set_attribute(name, json.dumps(content(), ensure_ascii=False))

    def fail(self, kind: str) -> None:
        """Mark the span as failed. The error's message is omitted, since it may quote a prompt."""
        if self._span:
            from opentelemetry.trace import StatusCode

            self._span.set_attribute("error.type", kind)
            self._span.set_status(StatusCode.ERROR)


@contextmanager
def traced(operation: str, subject: str, attributes: Attributes, is_request: bool = False) -> Iterator[Traced]:
    if (tracer := _tracer()) is None:
        yield Traced()
        return
    from opentelemetry.trace import SpanKind

    kind, name = SpanKind.CLIENT if is_request else SpanKind.INTERNAL, f"{operation} {subject}"
    with tracer.start_as_current_span(name, kind=kind, record_exception=False, set_status_on_exception=False) as span:
        (one := Traced(span)).note({"gen_ai.operation.name": operation, **attributes})
        try:
            yield one
        except Halt:  # a pause is not a failure
            raise
        except Exception as error:
            one.fail(type(error).__name__)
            raise


@cache
def _tracer() -> "Tracer | None":
    """The tracer, if configured. Its provider is private, so libraries' spans, which may quote prompts, stay out."""
    if not any(map(os.environ.get, ADDRESS_VARIABLES)):
        return None
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", SERVICE)}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider.get_tracer(SERVICE)
