from hypothesis import given

from autoagents_studio.core.design.graph import Graph
from autoagents_studio.core.design.model import Step
from support.strategies import designs, seeded


def graph(**needs):
    return Graph(Step(id=id_, needs=list(parents)) for id_, parents in needs.items())


def test_relatives_come_nearest_first_and_once_each():
    diamond = graph(a="", b="a", c="a", d="bc")
    assert (diamond.ancestors("d"), diamond.descendants("a"), diamond.cycle()) == (list("bca"), list("bcd"), [])


def test_the_order_is_the_plans_own_as_far_as_inputs_allow():
    assert [step.id for step in graph(a="c", b="", c="", d="").ordered()] == list("bcad")


def test_cycles_and_unknown_inputs_are_tolerated():
    broken = graph(a="b", b="a", c="z")
    assert (set(broken.cycle()), broken.ancestors("a"), broken.ancestors("c")) == ({"a", "b"}, ["b"], [])
    assert [step.id for step in broken.ordered()] == list("cab")


@seeded
@given(designs())
def test_every_step_comes_after_its_inputs(design):
    order = [step.id for step in Graph(reversed(design.steps)).ordered()]
    assert sorted(order) == sorted(design.steps_by_id())
    assert all(order.index(need) < order.index(step.id) for step in design.steps for need in step.needs)
