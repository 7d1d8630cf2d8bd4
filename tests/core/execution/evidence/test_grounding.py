"""A small model gives values alone, and code finds the sentence for each."""

import re

import pytest

from support.contracts import asked_for, reviewing, shown, written
from support.documents import pdf
from support.model import prompt

FILLER = "Each party keeps its own tools. " * 40
AGREEMENT = (
    "This is made on the 3rd day of May, 2019, between Acme, Inc. and Birch Ltd. at their offices.\n\n"
    f"Notices go to Acme in Ohio. {FILLER}\n\n"
    "The laws of Ohio govern it. It lasts for a two (2) year term. The fee is $1,200. Cedar Bank is the guarantor. "
    "It renews automatically. No date is specified for review, and it may not be sold."
)


@pytest.fixture
def read(small, studio, model, tmp_path):
    def run(field, value):
        model.fields = {"it": value}
        report = studio.run(team=reviewing({"it": field}), attach=written(tmp_path, {"a.txt": AGREEMENT}))
        (step,) = report["steps"]
        return step["data"][0]["it"], step["evidence"][0]["it"], report

    return run


@pytest.mark.parametrize(
    ("kind", "question", "value", "quote"),
    [
        ("text", "Which laws govern it?", "Ohio", "The laws of Ohio govern it"),
        ("text", "How long is its term?", "2 years", "It lasts for a two (2) year term"),
        ("number", "What is the fee?", 1200, "The fee is $1,200"),
        ("date", "When was it made?", "2019-05-03", "This is made on the 3rd day of May, 2019"),
        ("list", "Who are the parties?", ["Cedar Bank", "Acme Inc.", "Birch Ltd."], "This is made on"),
    ],
)
def test_the_sentence_that_holds_a_value_and_is_closest_to_the_question_is_its_quote(
    read, endpoint, kind, question, value, quote
):
    given, evidence, report = read({"type": kind, "question": question}, value)

    assert (sorted(given) == sorted(value)) if kind == "list" else given == value
    assert (evidence["state"], evidence["quote"][: len(quote)], report["verified"]) == ("found", quote, True)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("kind", "value", "kept"),
    [
        ("text", "France", "France"),
        ("text", "Not specified", "Not specified"),
        ("text", "3 years", "3 years"),
        ("number", 120, 120),
        ("list", ["Acme", "Zenith"], ["Acme", "Zenith"]),
        ("date", "2019-01-01", None),
    ],
)
def test_a_value_that_no_sentence_holds_is_marked_and_an_invented_date_is_not_given(read, kind, value, kept):
    given, evidence, report = read({"type": kind, "question": "What is it?"}, value)
    assert (given, evidence["state"], report["verified"]) == (kept, "not_found", False)


@pytest.mark.parametrize(("kind", "value"), [("text", None), ("text", "null"), ("list", []), ("list", ["[•]", ""])])
def test_nothing_is_not_stated(read, kind, value):
    given, evidence, _ = read({"type": kind, "question": "What is it?"}, value)
    assert (given, evidence["state"]) == (None, "not_stated")


def test_for_a_choice_it_picks_one_of_the_closest_sentences(read, endpoint):
    field = {"type": "choice", "choices": ["automatic", "by agreement"], "question": "How does it renew?"}

    given, evidence, _ = read(field, {"quote": "It renews automatically.", "value": "automatic"})

    assert (given, evidence["state"]) == ("automatic", "found")
    assert asked_for(endpoint.requests[0])["it"]["properties"]["quote"]["enum"][0] == "It renews automatically."
    assert read(field, "automatic")[1]["state"] == "not_found"


def test_a_sentence_at_the_top_of_a_page_has_that_page(small, studio, model, tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(pdf("A cover.", "The laws of Ohio govern it."))
    model.fields = {"law": "Ohio"}
    report = studio.run(team=reviewing({"law": {"question": "Which law?"}}), attach=[file])
    assert report["steps"][0]["evidence"][0]["law"] == {
        "quote": "The laws of Ohio govern it",
        "attachment": "a.pdf",
        "page": 2,
        "state": "found",
    }


def test_rows_are_found_first_and_then_each_is_asked_about_in_its_own_passage(small, studio, model, endpoint, tmp_path):
    ledger = f"AB-101 is for paper. It is paid. AB-102 is unpaid, at 70.\n\n{FILLER}\n\nThe sum for AB-101 was 55."
    fields = {
        "reference": {"question": "What is its reference?"},
        "status": {"type": "choice", "choices": ["paid", "unpaid"], "question": "What is its status?"},
        "sum": {"type": "number", "question": "What is the sum?"},
    }

    def answer(body):
        if "rows" in asked_for(body):
            return {"rows": [{"reference": "AB-101"}]}
        name = re.search(r'Answer about "(.*?)"', prompt(body))[1]
        amount = re.search(rf"{name}[^.]*? (\d\d)\.", shown(body))
        values = {"reference": name, "status": "unpaid" if "unpaid" in shown(body) else "paid"}
        return {key: values.get(key, amount and int(amount[1])) for key in asked_for(body)}

    model.fields = answer
    report = studio.run(team=reviewing(fields, rows="each invoice"), attach=written(tmp_path, {"a.txt": ledger}))

    assert [tuple(row.values()) for row in report["data"]] == [("AB-101", "paid", 55), ("AB-102", "unpaid", 70)]
    assert [len(shown(body)) > 100 for body in endpoint.requests] == [True, False, False, True, False]
    assert report["verified"]


@pytest.mark.parametrize(
    ("text", "iso", "value", "state"),
    [
        ("28 February 2030", "2025-03-01", "2030-02-28", "found"),
        ("Feb. 28, 2030", None, "2030-02-28", "found"),
        ("28 de febrero de 2030", "2030-02-28", "2030-02-28", "found"),
        ("2030年2月28日", "2030-02-28", "2030-02-28", "found"),
        ("28. Februar 2030", "2025-02-28", None, "not_found"),
        ("last day of February 2030", "2030-02-28", None, "not_found"),
    ],
)
def test_a_date_is_picked_from_those_of_the_text(small, studio, model, endpoint, tmp_path, text, iso, value, state):
    model.fields = {"it": {"date": text, "iso": iso}}
    team = reviewing({"it": {"type": "date", "question": "When does it end?"}})

    report = studio.run(team=team, attach=written(tmp_path, {"a.txt": f"From 1 March 2025 to the {text}."}))

    assert asked_for(endpoint.requests[0])["it"]["properties"]["date"]["enum"] == ["1 March 2025", text, None]
    assert (report["data"][0]["it"], report["steps"][0]["evidence"][0]["it"]["state"]) == (value, state)


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("It takes effect on Sept. 20, 2012 at noon.", "found"),
        ("It takes effect on September 20,\n\n2012 at noon.", "found"),
        ("Pay within 20 days of any invoice that the seller may send under the price list of 2012.", "not_found"),
        ("It began on 1 March 2012 and ends on 20 September 2030.", "not_found"),
        ("It took effect in May 2012. It runs to 20 September\n\n2030.", "not_found"),
        ("Hatályos: 2012. szeptember 20.", "found"),
        ("It runs from 2009-09-20 to 2012-01-31.", "not_found"),
        ("It runs from 2012-09-20 to 2030-01-31.", "found"),
    ],
)
def test_a_date_needs_its_day_near_its_year_even_across_a_line_end(small, studio, model, tmp_path, text, state):
    model.fields = {"it": "2012-09-20"}
    team = reviewing({"it": {"type": "date", "question": "When does it take effect?"}})
    report = studio.run(team=team, attach=written(tmp_path, {"a.txt": text}))
    assert report["steps"][0]["evidence"][0]["it"]["state"] == state


@pytest.mark.parametrize(
    ("picked", "iso", "quote"),
    [
        ("1 June 2025", "2025-06-01", "Payments start on 1 June 2025"),
        ("31/03/27", "2027-03-31", "They stop on 31/03/27"),
        ("12 months from March 2025", "2025-03-12", None),
    ],
)
def test_a_date_is_proved_by_its_own_sentence(small, studio, model, tmp_path, picked, iso, quote):
    model.fields = {"it": {"date": picked, "iso": iso}}
    text = "The rent is due for review on 1 March 2025. Payments start on 1 June 2025. They stop on 31/03/27. "
    attached = written(tmp_path, {"a.txt": f"{text}It lasts 12 months from March 2025."})

    report = studio.run(team=reviewing({"it": {"type": "date", "question": "When is the rent due?"}}), attach=attached)

    assert report["steps"][0]["evidence"][0]["it"]["quote"] == quote
