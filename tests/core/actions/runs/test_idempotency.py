from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.errors import Conflict
from support.run_page import started
from support.teams import team


@pytest.fixture
def start(actions):
    return partial(started, actions, team({"a": ""}))


def test_requests_with_one_key_start_one_job_even_at_the_same_moment(either_database, studio, actions, endpoint, start):
    with ThreadPoolExecutor(4) as pool:
        (run_id,) = set(pool.map(lambda _: actions.control.once("key", start), range(4)))
    actions.headless.wait(run_id)
    assert (len(studio.runs()), len(endpoint.requests)) == (1, 1)


def test_a_request_made_in_knowledge_of_the_first_starts_another(actions, start):
    before = actions.control.latest_request()
    first = actions.control.once("key", start, before)
    assert actions.control.once("key", start, before) == first
    assert actions.control.once("key", start, actions.control.latest_request()) != first


def test_deleting_the_latest_run_does_not_let_a_double_click_through(actions, start):
    deleted = actions.control.once("key", start)
    seen = actions.control.latest_request()
    actions.library.delete_run(deleted)
    assert actions.control.once("key", start, seen) == actions.control.once("key", start, seen)


def test_a_key_belongs_to_its_owner_and_to_one_body(studio, actions, start):
    mine, other = actions.control.once("key", start, body="one"), studio.actions("bo@example.com")
    assert other.control.once("key", partial(started, other, team({"a": ""})), body="one") != mine
    with pytest.raises(Conflict, match="another request"):
        actions.control.once("key", start, body="two")


def test_a_request_that_is_refused_starts_nothing_and_leaves_its_key_free(studio, actions, start):
    def refused():
        start()
        raise BadInput("No.")

    with pytest.raises(BadInput):
        actions.control.once("key", refused)
    assert [actions.control.once("key", start)] == [run["id"] for run in studio.runs()]
