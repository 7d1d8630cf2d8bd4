import json

import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.store.job_store import Caps


@pytest.fixture
def trivia(tmp_path):
    """Six tasks. Task 3 asks for 'alpha3' and 'beta3'."""
    tasks = [
        {"topic": f"topic{n}", "questions": ["First?", "Second?"], "answers": [[f"Alpha{n}", "zzz"], [f"Beta{n}"]]}
        for n in range(6)
    ]
    path = tmp_path / "trivia.jsonl"
    path.write_text("".join(json.dumps(task) + "\n" for task in tasks))
    return path


@pytest.fixture
def begin(actions, trivia):
    def begin(experiment="trivia", files=None, caps=None, **order):
        files = [(trivia.name, trivia.read_bytes())] if files is None else files
        study = actions.eval_orders.study(EvalOrder(experiment, files, **order))
        return actions.evaluations.start(study, caps or Caps())

    return begin


@pytest.fixture
def ended(actions):
    def ended(eval_id):
        actions.headless.wait(eval_id)
        return actions.evaluations.results(eval_id)

    return ended
