import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from autoagents_studio.core.llm import client
from autoagents_studio.core.llm.caller import Overflow
from autoagents_studio.core.llm.halts import CapReached
from autoagents_studio.core.llm.protocols import adapter
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.sending import MAX_SEND_TRIES
from support.endpoint import Fail, Raw, Say, chunk


def error(status, message, **fields):
    return Fail(status, {"error": {"message": message, **fields}})


PASSING = {
    **{str(status): Fail(status) for status in (408, 409, 500, 503, 529)},
    "a gateway's page": Fail(502, "<html>Bad gateway</html>"),
    "a page with 200": Fail(200, "<html>Welcome</html>"),
    "an error with 200": error(200, "Busy"),
    "no choices": Fail(200, {"choices": None}),
    "broken JSON": Fail(200, '{"choices": [', {"content-type": "application/json"}),
    "broken JSON in the stream": Raw([chunk(content="Half"), '{"choi']),
    "a chunk that is no object": Raw(["[1]"]),
    "an early end": Raw([chunk(content="Half")]),
    "a cut connection": Raw([chunk(content="Half")], cut=True),
    "a late error": Raw([chunk(content="Half"), {"error": {"code": 502, "message": "Upstream"}}]),
    "a late error with a word for its code": Raw([{"error": {"code": "server_error", "message": "Upstream"}}]),
    "finish reason error": Raw([chunk("error", content="Half")]),
    "an empty reply": Say(" "),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
def test_a_temporary_fault_is_retried_and_its_partial_text_dropped(talk, fault):
    assert talk.write(fault, "Whole.").text == "Whole."
    assert [bool(row.error) for row in talk.journal.calls] == [True, False]
    assert len(talk.requests) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(401, "Incorrect key"), "refused the API key"),
        (Fail(400, [{"error": {"message": "API key not valid."}}]), "refused the API key"),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "quota or credit is used up"),
        (Raw([{"error": {"code": 402, "message": "Pay up"}}]), "quota or credit is used up"),
        (error(403, "Not for you"), "denied access"),
        (error(404, "The model `x` does not exist"), "no model 'scripted'"),
        (error(404, "No such thing", code="DeploymentNotFound"), "no model 'scripted'"),
        (Fail(404, "<html>Not here</html>"), "usually ends in /v1"),
        (error(400, "Unsafe", code="content_filter"), "filtered the request"),
        (Say("Half", finish="content_filter"), "filtered the reply"),
        (Raw([chunk("stop", content=None, refusal="I will not.")]), "declined: I will not."),
        (Fail(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), "declined: No."),
        (Fail(400, {"error": "a bare string"}), "a bare string"),
        (Fail(422, {"detail": [{"loc": ["body", "n"], "msg": "not allowed"}]}), "not allowed"),
    ],
)
def test_a_permanent_fault_is_explained_and_not_sent_again(talk, fault, words):
    with pytest.raises(ModelError, match=words):
        talk.write(fault, "Never reached.")
    assert len(talk.requests) == 1
    assert words in talk.journal.rows[0].error


def test_every_retry_is_a_counted_call_and_waits_longer(talk, waits):
    with pytest.raises(ModelError, match="had a server error"):
        talk.write(Fail(500))
    assert len(talk.requests) == len(talk.journal.calls) == MAX_SEND_TRIES
    assert 0 < waits[0] < waits[1] < waits[2] < waits[3]


def test_retries_stop_at_the_cap(talk):
    talk.journal.max_calls = 2
    with pytest.raises(CapReached):
        talk.write(Fail(500))
    assert len(talk.requests) == 2


def test_retry_after_is_honoured_up_to_a_minute(talk, waits):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    talk.write(*(Fail(503, headers={"retry-after": after}) for after in ("7", "9999", date, "soon")), "Done.")
    assert waits[:3] == [7, 60, 60]
    assert 0 < waits[3] < 7


def test_keep_alive_comments_do_not_put_off_the_deadline(talk, monkeypatch):
    monkeypatch.setattr(client, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(ModelError, match="took more than"):
        talk.write(Raw([b": still here\n\n"] * 3000, pause=0.01))


def test_a_silent_endpoint_is_given_up_on(talk, monkeypatch):
    monkeypatch.setattr(adapter, "LOCAL_SILENCE_SECONDS", 0.03)
    with pytest.raises(ModelError, match="did not answer in time"):
        talk.write(Say("Late.", hold=threading.Event()))


def test_an_endpoint_that_hangs_up_is_named(talk):
    with pytest.raises(ModelError, match=f"{talk.server.url} could not be reached, or dropped"):
        talk.write(Raw([], cut=True))


@pytest.mark.parametrize(
    "overflow",
    [
        error(400, "Your input exceeds the context window of this model."),
        error(400, "This model's maximum context length is 4096 tokens."),
        error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Fail(400, [{"error": {"message": "The input token count (9) exceeds the maximum"}}]),
        error(500, "the request exceeds the available context size"),
        error(400, "Too much. " * 60, code="context_length_exceeded"),
        Fail(200, {"error": "The model is loaded with context length of only 4096 tokens"}),
        Raw([{"error": "Reached context length of 4096 tokens"}]),
        Fail(413, "<html>Too large</html>"),
    ],
)
def test_an_overflow_is_recognised_in_any_wording(talk, overflow):
    talk.key = "x"  # hiding so short a key must not spoil the word "context"
    with pytest.raises(Overflow, match="does not fit"):
        talk.write(overflow)
