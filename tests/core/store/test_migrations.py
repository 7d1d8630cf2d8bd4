"""Jobs that 0.1.0 stored, read through the migrations on either database."""

import json
import re
from contextlib import closing

import pytest
from sqlalchemy import MetaData, Table, select

from autoagents_studio.core.design.model import Design
from autoagents_studio.core.design.repairs import Repair
from autoagents_studio.core.drafting.findings import Finding
from autoagents_studio.core.drafting.stages import Redraft
from autoagents_studio.core.evals.scoring.grades import Judgement, Opinion, RubricGrade, TaskScore
from autoagents_studio.core.llm.halts import PauseReason
from autoagents_studio.core.reports.notices import pause_notice
from autoagents_studio.core.store import Store
from autoagents_studio.core.store.job_kinds import CachedScore, GradeSpec, OpenFindings, ProposedRedraft
from support import paths
from support.releases import install_stored

PAUSED = paths.STORED / "0.1.0" / "paused"
IDS = json.loads((PAUSED / "ids.json").read_bytes())


@pytest.fixture
def migrated(either_database, home):
    """Takes the stored jobs, changes the one called 'cap' as given, and opens the store."""
    stores = []

    def migrated(**changes):
        with (database := install_stored(PAUSED, home)).transaction() as connection:
            jobs = Table("jobs", MetaData(), autoload_with=connection)
            connection.execute(jobs.update().where(jobs.c.id == IDS["cap"]).values({"title": "Changed"} | changes))
        database.engine.dispose()
        stores.append(Store())
        return {name: stores[0].jobs.find(id_) for name, id_ in IDS.items()}

    yield migrated
    stores[0].close()


def test_stored_pauses_get_their_reasons(migrated):
    jobs = migrated()
    reasons = {name: job.pause_cause.reason for name, job in jobs.items()}
    assert {name for name, reason in reasons.items() if reason is PauseReason.QUESTION} == {
        "question",
        "question without native tools",
        "change of plan",
        "question of the Planner",
    }
    assert all(job.is_capped for name, job in jobs.items() if name.startswith("cap"))
    assert pause_notice(jobs["cap while drafting the team"]) == "It has reached its cap of 1 call."
    assert jobs["cap while drafting the team"].spec.draft_first
    assert {job.error for job in jobs.values()} == {""}


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("", PauseReason.PERSON),
        ("It has reached its cap of 1,200 calls.", PauseReason.OWN_CAP),
        ("The next call could take it to 12,345 tokens, past its cap of 10,000.", PauseReason.OWN_CAP),
        (
            "The next call could take it to $1,000.0312, past your monthly allowance of $1,000.0000. "
            "An administrator can raise it in Settings.",
            PauseReason.ALLOWANCE,
        ),
    ],
)
def test_a_stored_pause_reads_in_the_same_words(migrated, sentence, reason):
    job = migrated(message=sentence)["cap"]
    notice = re.sub(r" It has used .* tokens fit\.", "", pause_notice(job))
    assert (job.pause_cause.reason, notice) == (reason, sentence.replace("10,000.", "10,000 tokens."))


def test_a_stored_pause_at_a_cap_gets_what_the_job_had_used(migrated):
    job = migrated(message="The next call could take it to 12,345 tokens, past its cap of 10,000.")["cap"]
    assert job.pause_cause.cap.spent == job.spent.tokens > 0


def test_a_part_without_a_cap_of_its_own_was_paused_by_its_evaluations(migrated):
    assert migrated(eval_id=IDS["question"], max_calls=None)["cap"].pause_cause.reason is PauseReason.EVALUATION_CAP


def test_a_failure_keeps_its_message(migrated):
    job = migrated(status="failed", message="No connection.")["cap"]
    assert (job.error, job.pause_cause) == ("No connection.", None)


def test_a_stored_proposal_is_typed(migrated):
    outcome = {"base": {"task": "Old."}, "proposal": {"design": {"task": "New."}, "note": "Renew it"}}
    redraft = Redraft(design=Design(task="New."), note="Renew it")
    assert migrated(outcome=outcome)["cap"].outcome == ProposedRedraft(base=Design(task="Old."), redraft=redraft)


def test_a_stored_judgement_is_typed(migrated):
    opinion = {"swapped": False, "reasons": "Clearer.", "first": 8, "second": 5}
    assert migrated(outcome={"opinions": [opinion]})["cap"].outcome == Judgement(opinions=[Opinion(**opinion)])


def test_a_judging_by_a_rubric_becomes_a_grading(migrated):
    spec, grade = {"task": "Greet.", "answer": "Hello.", "rubric": "Polite."}, {"reasons": "It is.", "score": 9}
    job = migrated(kind="judge", spec=spec, outcome=grade)["cap"]
    assert (job.spec, job.outcome) == (GradeSpec(**spec), RubricGrade(**grade))


def test_a_run_keeps_both_its_open_findings_and_its_score(migrated):
    finding, score = {"observer": "Plan Observer", "kind": "gap", "problem": "No end."}, {"score": 50, "note": "Half."}
    job = migrated(outcome={"open": [finding], "mark": {"of": 7, "is": score}})["cap"]
    assert job.outcome == OpenFindings(findings=[Finding(**finding)])
    assert job.cached_score == CachedScore(updated=7, score=TaskScore(**score))


def test_the_budgets_that_were_stored_as_defaults_become_unset_and_others_stay(migrated):
    def design(memory, output):
        return {"settings": {"memory_tokens": memory, "output_tokens": output}}

    outcome = {"base": design(8000, 4000), "proposal": {"design": design(4000, 4001), "note": ""}}
    proposal = migrated(outcome=outcome)["cap"].outcome

    budgets = [
        (one.settings.memory_tokens, one.settings.output_tokens) for one in (proposal.base, proposal.redraft.design)
    ]
    assert budgets == [(None, None), (4000, 4001)]


def test_no_stored_design_keeps_those_defaults(migrated):
    jobs = migrated().values()
    with closing(Store()) as store:
        settings = [store.designs.head(job.design_id).design.settings for job in jobs]
    assert {(one.memory_tokens, one.output_tokens) for one in settings} == {(None, None)}


def test_a_stored_repair_leaves_the_findings(either_database, home):
    repair = {"observer": "Rules", "kind": "repair", "target": "a", "problem": "Loose.", "suggestion": "Tied."}
    with (database := install_stored(paths.STORED / "546ca78", home)).transaction() as connection:
        findings = Table("findings", MetaData(), autoload_with=connection)
        design_id = connection.scalar(select(findings.c.design_id))
        connection.execute(findings.insert().values(design_id=design_id, finding=repair | {"acknowledged": False}))
    database.engine.dispose()

    with closing(Store()) as store:
        assert store.designs.repairs(design_id, only_new=True) == [Repair(target="a", problem="Loose.", remedy="Tied.")]
        assert "Loose." not in [finding.problem for finding in store.designs.findings(design_id)]


def test_a_journal_with_calls_of_two_releases_keeps_its_message_numbers(either_database, home):
    """A later release numbered only the messages that it wrote itself."""
    new = {"role": "user", "parts": [{"kind": "text", "text": "New."}]}
    with (database := install_stored(PAUSED, home)).transaction() as connection:
        calls = Table("calls", MetaData(), autoload_with=connection)
        old = select(calls).where(calls.c.job_id == IDS["cap"], calls.c.to_model).order_by(calls.c.id.desc())
        row = {
            name: value
            for name, value in connection.execute(old).first()._asdict().items()
            if name not in ("id", "reply")
        }
        for messages in ([new], [0, 0]):
            request = {"purpose": "draft", "model": "", "max_tokens": 1, "messages": messages}
            connection.execute(calls.insert().values(row | {"request": request, "state": "failed"}))
    database.engine.dispose()

    with closing(Store()) as store:
        assert [message.text for message in store.calls.transcript(IDS["cap"])[-1].request.messages] == ["New."] * 2
