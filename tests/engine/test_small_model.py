"""What the built-in model is asked, with a scripted endpoint in its place."""

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.design.model import Step
from autoagents_studio.core.design.notes import NOTES_ONLY, points_in
from autoagents_studio.core.drafting.guided import SHORT_TASK
from autoagents_studio.core.execution.duties import duties
from autoagents_studio.core.execution.evidence import left_out
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from support.endpoint import Say, ScriptedEndpoint, in_turn
from support.model import CONTENT, TEAM, prompt
from support.teams import team

OUTLINE = {"first_instruction": "List the dates.", "last_instruction": "Write the note."}


def form(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name", "text")


def fields(server, name):
    (asked,) = (body for body in server.requests if form(body) == name)
    return asked["response_format"]["json_schema"]["schema"]["properties"]


@pytest.fixture
def replies():
    return {
        "Team": {"agents": TEAM},
        "Outline": OUTLINE,
        "Critique": CONTENT,
        "Glance": {"summary": "It says so.", "fits": True},
        "NextAction": {"action": "answer"},
        "text": "In May.",
    }


@pytest.fixture
def built_in(replies, monkeypatch):
    def answer(body):
        reply = replies[form(body)]
        return reply(body) if callable(reply) else reply

    async def locate(*_):
        return server.url, "key"

    monkeypatch.setattr(BuiltInModel, "locate", locate)
    with ScriptedEndpoint(answer) as server:
        yield server


@pytest.fixture
def studio(built_in):
    with Studio() as studio:
        yield studio


def test_code_wires_the_plan_and_takes_tools_from_the_tasks_words(studio):
    design = studio.draft("Write a note into note.md.")
    assert [(step["id"], step["agents"], step["needs"]) for step in design["steps"]] == [
        ("notes", ["Researcher"], []),
        ("finished-text", ["Writer"], ["notes"]),
    ]
    assert design["steps"][0]["instruction"] == f"List the dates. {NOTES_ONLY}"
    assert design["agents"][1]["tools"] == ["read_file", "write_file"]


@pytest.mark.parametrize(
    ("task", "instruction"),
    [
        ("Tell me of the fair, in note.md.", "Tell me of the fair, in note.md."),
        (f"Tell me of the {'big ' * SHORT_TASK}fair, in note.md.", "Write the note. Save it as note.md."),
    ],
    ids=["short", "long"],
)
def test_only_a_long_task_is_put_in_other_words_for_the_last_step(studio, built_in, task, instruction):
    assert studio.draft(task)["steps"][-1]["instruction"] == instruction
    assert ("last_instruction" in fields(built_in, "Outline")) == (instruction != task)


@pytest.mark.parametrize(
    ("task", "allowed"), [("When is it?", None), ("When? Where?", ["Answer each question in the task."])]
)
def test_the_notes_answer_every_question_of_a_task_that_has_several(studio, built_in, task, allowed):
    studio.draft(task)
    assert fields(built_in, "Outline")["first_instruction"].get("enum") == allowed


def test_the_team_is_cast_without_the_attachments_and_code_gives_it_its_goals(studio, built_in, tmp_path):
    (minutes := tmp_path / "minutes.txt").write_text("Ada Okoye took the chair.")
    design = studio.draft("Sum up the minutes.", attach=[minutes])
    assert ["Okoye" in str(body["messages"]) for body in built_in.requests[:2]] == [False, True]
    assert [agent["goal"] for agent in design["agents"]] == [
        "Collect the facts that the task needs.",
        "Write what the task asks for.",
    ]


def test_drafting_and_every_step_begin_with_the_task_so_that_it_is_read_once(studio, built_in):
    studio.run("Write a note.", effort="standard")
    first, *_, last = (body["messages"][0]["content"] for body in built_in.requests)
    assert last.endswith("Write a note.\n</task>")
    assert first.startswith(f"{last}\n\nYou help to design")


def test_a_draft_ends_on_its_own_instruction_and_cannot_begin_with_a_tag(studio, built_in):
    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))
    assert (report["result"], report["verified"]) == ("In May.", True)
    assert [(form(body), "grammar" in body) for body in built_in.requests] == [("text", True), ("Glance", False)] * 2
    assert prompt(built_in.requests[2]).endswith("Do only this: Do b.")
    draft, verdict = (body["messages"] for body in built_in.requests[2:])
    assert verdict[:-1] == [*draft, {"role": "assistant", "content": "In May."}]


def test_a_draft_that_does_not_fit_or_that_code_faults_is_sent_back(studio, replies):
    replies["Glance"] = in_turn({"summary": "It is on France.", "fits": False}, {"summary": "A note.", "fits": True})
    replies["text"] = in_turn("Paris.", "I saved it as note.md.", "In May.")
    report = studio.run(team=team({"a": ""}, "standard"))
    assert (report["result"], report["usage"]["calls"]) == ("In May.", 6)


def noting():
    design = team({"a": "", "b": "a"}, "standard")
    design["steps"][0]["instruction"] = f"List the dates. {NOTES_ONLY}"
    return design


def test_notes_are_held_to_points_and_a_draft_that_drops_one_is_added_to(studio, built_in, replies):
    notes = "- It opens in September.\n- Tickets cost 12 pounds."
    replies["text"] = in_turn(notes, "Opening in September!", "Tickets cost 12.")
    report = studio.run(team=noting())
    assert (report["result"], report["verified"]) == ("Opening in September!\n\nTickets cost 12.", True)
    noted, first, second = (body for body in built_in.requests if form(body) == "text")
    assert ("point" in noted["grammar"], "point" in first["grammar"]) == (True, False)
    assert prompt(first).endswith(notes)
    assert prompt(second).endswith("<notes>\nTickets cost 12 pounds.\n</notes>")
    assert "September" not in prompt(second)


@pytest.mark.parametrize(("fits", "verdicts"), [((True, True, False), 2), ((True, False, True), 3)])
def test_an_addition_is_judged_again_only_if_the_draft_had_not_passed(studio, built_in, replies, fits, verdicts):
    replies["text"] = in_turn("- It opens in September.", "Soon.", "It opens in September.")
    replies["Glance"] = in_turn(*({"summary": "A note.", "fits": fit} for fit in fits))
    report = studio.run(team=noting())
    assert (report["result"], report["verified"]) == ("Soon.\n\nIt opens in September.", True)
    assert [form(body) for body in built_in.requests].count("Glance") == verdicts


def test_a_draft_that_was_cut_off_gets_its_points_too_and_still_says_that_it_was(studio, replies):
    replies["text"] = in_turn("- It opens in September.", Say("On and on", finish="length"), "It opens in September.")
    report = studio.run(team=noting())
    assert (report["result"], report["verified"]) == ("On and on\n\nIt opens in September.", False)
    assert "cut off" in report["warnings"][0]


def test_an_addition_is_never_rewritten_away(studio, replies):
    replies["text"] = in_turn("- It opens in September.", "Soon.", "It opens in September.", "Soon.")
    replies["Glance"] = in_turn(*({"summary": "A note.", "fits": fit} for fit in (True, False)))
    report = studio.run(team=noting())
    assert (report["result"], report["verified"]) == ("Soon.\n\nIt opens in September.", False)


def test_the_same_objection_twice_ends_the_rounds_and_the_result_names_it(studio, replies):
    replies["text"] = in_turn("- It opens in September.", "Soon.")
    report = studio.run(team=noting())
    assert (report["verified"], report["usage"]["calls"]) == (False, 2 + 3)
    assert "It opens in September." in report["warnings"][0]


@pytest.mark.parametrize(
    ("point", "missing"),
    [
        ("Who wrote the play? Marlowe.", True),
        ("Who wrote the play? SHAKESPEARE.", False),
        ("It was acted in 1602.", True),
        ("Acted by travellers.", False),
        ("Who wrote the play?", False),
    ],
)
def test_a_point_counts_by_the_words_that_it_adds_to_the_task(point, missing):
    draft = "Shakespeare's travelling company, and who wrote its play of 1601."
    assert bool(left_out(draft, [point], "Say who wrote the play, and when it was acted.")) == missing


def test_a_point_sheds_the_question_that_it_repeats():
    notes = "- Who wrote it? Answer: It was written by Marlowe.\n- When? In 1592.\n- Where was it acted?"
    assert points_in(notes) == ["It was written by Marlowe.", "When? In 1592."]


def test_the_file_that_the_task_names_is_written_though_the_model_would_only_answer(studio, built_in, replies):
    replies["Arguments"] = {"path": "note.md", "content": "In May."}
    assert studio.run("Write a note into note.md.", effort="quick")["files"] == ["note.md"]
    assert fields(built_in, "Arguments")["path"]["enum"] == ["note.md"]
    next_action = built_in.requests[-2]["response_format"]["json_schema"]["schema"]
    assert next_action["properties"]["action"]["enum"] == ["answer", "read_file"]


def test_a_file_is_not_offered_for_writing_again_after_it_was_only_read(studio, built_in, replies):
    replies["Arguments"] = in_turn({"path": "note.md", "content": "In May."}, {"path": "note.md"})
    replies["NextAction"] = in_turn({"action": "read_file"}, {"action": "answer"})
    design = team({"a": ""}, tools=["read_file", "write_file"])
    design["steps"][0]["instruction"] = "Write note.md."
    studio.run(team=design)
    next_action = built_in.requests[-2]["response_format"]["json_schema"]["schema"]
    assert next_action["properties"]["action"]["enum"] == ["answer"]


@pytest.mark.parametrize(
    ("instruction", "must_search", "due"),
    [
        ("Sum up old.md.", False, []),
        ("Sum up https://example.org/new.html.", True, ["search_attachments"]),
        ("Write new.py, and run it.", False, ["write_file", "run_python"]),
        ("Prune the roses.", False, []),
    ],
)
def test_a_steps_words_say_which_tools_are_due(instruction, must_search, due):
    step = Step(id="a", instruction=instruction)
    tools = ["search_attachments", "write_file", "run_python"]
    assert [name for name, _ in duties(step, tools, ["old.md"], must_search)] == due
    assert duties(step, [], [], must_search) == []
