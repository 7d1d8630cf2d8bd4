"""Jobs that 0.1.0 stored, read through the migrations on either database."""

import json

import pytest
from sqlalchemy import MetaData, Table

from autoagents_studio.core.design.model import Design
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
    assert (job.pause_cause.reason, pause_notice(job)) == (reason, sentence.replace("10,000.", "10,000 tokens."))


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
