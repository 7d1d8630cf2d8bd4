"""What release 0.2.0 could store and those before it could not: tables with evidence, and a person's reviews."""

import json
from pathlib import Path

import pytest

from support.contracts import reader, shown
from support.model import prompt
from support.releases import install_stored
from support.teams import asked

STORED = Path(__file__).parent / "stored" / "0.2.0"
IDS = json.loads((STORED / "expected.json").read_bytes())["ids"]


@pytest.fixture(autouse=True)
def stored(either_database, home):
    install_stored(STORED, home).engine.dispose()


def test_a_paused_table_reads_only_the_documents_that_are_left(studio, model, endpoint):
    model.fields = reader()

    report = studio.resume(IDS["paused table"], max_calls=99)

    assert ["Spain" in shown(body) for body in asked(endpoint, "fields")] == [True]
    assert "| acme.txt | Ohio | 1200 |" in prompt(asked(endpoint, "draft")[0])
    assert report["verified"]


def test_a_correction_reaches_the_next_step_and_a_confirmed_figure_stays_unmarked(studio, endpoint):
    studio.resume(IDS["corrected table"])

    assert asked(endpoint, "fields") == []
    assert "| acme.txt | Ohio | 1250 |" in prompt(asked(endpoint, "draft")[0])
    assert studio.show(IDS["confirmed figure"])["figures_to_check"] == ["$5,500"]
