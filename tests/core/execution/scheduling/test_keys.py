"""A step's key outlasts upgrades. The stored runs in tests/release hold the keys of each release."""

from autoagents_studio.core.design.model import Agent, Step
from autoagents_studio.core.design.settings import Settings
from autoagents_studio.core.execution.scheduling import keys
from autoagents_studio.core.execution.scheduling.build import RedoCause
from autoagents_studio.core.execution.scheduling.keys import InputHashes

HASHES = dict.fromkeys(InputHashes.model_fields, "0")


class LaterStep(Step):
    deadline: str = ""


class LaterAgent(Agent):
    seed: int | None = None


class LaterSettings(Settings):
    patience: int = 1


class LaterHashes(InputHashes):
    item: str = ""


def test_a_new_field_changes_the_key_only_where_it_is_used():
    old, unused, used = (Step(id="a"), LaterStep(id="a"), LaterStep(id="a", deadline="x"))
    assert keys.step_hash(old) == keys.step_hash(unused) != keys.step_hash(used)
    old, unused, used = ([Agent(id="a")], [LaterAgent(id="a")], [LaterAgent(id="a", seed=0)])
    assert keys.agents_hash(old) == keys.agents_hash(unused) != keys.agents_hash(used)
    old, unused, used = (Settings(), LaterSettings(), LaterSettings(patience=2))
    assert keys.settings_hash(old) == keys.settings_hash(unused) != keys.settings_hash(used)


def test_an_item_can_enter_a_key_without_touching_the_keys_of_whole_steps():
    assert InputHashes(**HASHES).key == LaterHashes(**HASHES).key != LaterHashes(**HASHES, item="contract.pdf").key


def test_each_setting_is_known_to_reach_a_step_or_not_to():
    assert {*keys.SETTINGS, *keys.SETTINGS_THAT_REACH_NO_STEP} == Settings.model_fields.keys()


def test_each_hash_has_its_cause_for_a_redo():
    assert InputHashes.model_fields.keys() <= set(RedoCause)


def test_a_budget_that_is_given_changes_the_key_whatever_its_value():
    given = [Settings(), Settings(output_tokens=4000), Settings(output_tokens=4001), Settings(memory_tokens=8000)]
    assert len(set(map(keys.settings_hash, given))) == len(given)
