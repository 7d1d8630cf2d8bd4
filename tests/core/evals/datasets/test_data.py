import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.evals.datasets import own_cases, public_data
from autoagents_studio.core.evals.datasets import public_data as sources
from autoagents_studio.core.tables.writing import write_xlsx

CLEAN = "task,words,rubric\nUn café,1000; thé|tea,\nGreet,,Be brief\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        'My cases\n\nID;Prompt ;Must include;RUBRIC\n1;Un café;"1000, thé | tea";\n;;;\n2;Greet;;Be brief'.encode(),
        '{"Task": "Un café", "words": [1000, "thé|tea"]}\n\n{"task": "Greet", "rubric": "Be brief"}'.encode(),
        '[\n {"task": "Un café",\n "words": "1000;thé|tea"},\n {"task": "Greet", "rubric": "Be brief"}]'.encode(),
        write_xlsx({"Notes": [["Hello"]], "Cases": [line.split(",") for line in CLEAN.splitlines()]}),
    ],
    ids=["clean", "utf-16", "windows", "untidy", "jsonl", "json", "xlsx"],
)
def test_cases_read_the_same_however_they_were_saved(data):
    assert [(case.task, case.expected, case.rubric) for case in own_cases.read("cases", data)] == [
        ("Un café", (("1000",), ("thé", "tea")), ""),
        ("Greet", (), "Be brief"),
    ]


def test_a_comma_inside_a_number_separates_nothing():
    assert own_cases.read("cases", b'task,words\nSum,"1,000, euros"')[0].expected == (("1,000",), ("euros",))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n1,2", "no header row"),
        (b"task,words\nGreet,", "row 2 has neither words nor a rubric"),
        (b"task,words\n,hello", "row 2 has no task"),
        (b"task,words\nGreet,hello,world", "row 2: 'world' is in a column that has no header"),
        (b"task,prompt,words\na,b,c", "both 'task' and 'prompt'"),
        (b'{"task": "a", "words": "b"}\n{"task": ', "line 2, column 10 is not valid JSON"),
        (b'{"task": "a", "words": "b"}\n"c"', "line 2 is not a JSON object"),
        (b'{"task": ["a"], "words": "b"}', "'task' should be text"),
        (b'{"task": "\\ud800", "words": "b"}', "not a valid character"),
        (b" " * 5_000_001, "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cases_that_cannot_be_used_are_refused_by_place(data, message):
    with pytest.raises(BadInput, match=message):
        own_cases.read("cases", data)


def test_an_empty_alias_answers_nothing():
    (case,) = public_data.trivia(("t", b'{"topic": "x", "questions": ["When?"], "answers": [["", 1066]]}'))
    assert case.expected == (("1066",),)


def test_data_is_downloaded_from_its_commit_only_on_request(actions, trivia, tmp_path, monkeypatch):
    (source,), orders = sources.TRIVIA["5"], actions.eval_orders
    published = tmp_path / "site" / source.repository / "619c8a0" / source.path
    published.parent.mkdir(parents=True)
    published.write_bytes(trivia.read_bytes())
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(sources, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            assert orders.downloaded([source]) == []
            orders.download([source])
            with pytest.raises(StudioError, match="status 404"):
                orders.download(sources.TRIVIA["10"])
        finally:
            server.shutdown()
    assert orders.downloaded([source]) == [(source.name, trivia.read_bytes())]
    assert orders.downloaded(sources.TRIVIA["10"]) == []
