from collections import Counter
from itertools import combinations

import pygraphviz

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.ui.canvas.layout import NODE_WIDTH, as_dot
from autoagents_studio.ui.canvas.picture import MAX_DRAWN, Badge, Marks, picture
from support.teams import team


def plan(steps):
    return team_file.from_dict(team(steps))


def chain(length):
    return plan({f"s{n}": f"s{n - 1}" if n else "" for n in range(length)})


def said(drawn):
    return {node["id"]: [line["text"] for line in node["lines"]] for node in drawn["nodes"]}


def test_a_node_says_what_its_step_must_meet_in_the_persons_words():
    design = plan({"a": "", "b": "a", "c": "a", "d": "b c"})
    design = edits.change(design, "a", {"title": "Survey the market", "fields": {"offers": "list", "legal": "yes_no"}})
    design = edits.change(design, "b", {"for_each": "a.offers", "checks": {"max_words": 200}})
    design = edits.change(design, "c", {"when": "not a.legal", "criteria": list("12345")})
    assert said(picture(design, Marks({"d": [Badge("failed", "It is empty.")]}))) == {
        "a": ["gives offers, legal"],
        "b": ["for each of the offers from Survey the market", "has at most 200 words"],
        "c": ["only if Survey the market says no to legal", "1", "2", "3", "and 2 more requirements"],
        "d": ["It is empty.", "gives the result"],
    }


def test_nodes_do_not_overlap_and_each_edge_runs_from_its_input_to_its_step():
    design = plan({"a": "", "b": "a", "c": "a", "d": "c", "e": "a b d"})
    drawn = picture(design, Marks(findings=Counter(b=2)))
    nodes = {node["id"]: (*node["corner"], node["height"]) for node in drawn["nodes"]}
    assert nodes["b"][2] > nodes["c"][2]
    for (x, y, height), (other_x, other_y, other_height) in combinations(nodes.values(), 2):
        assert abs(x - other_x) > NODE_WIDTH or y + height < other_y or other_y + other_height < y
    assert len(drawn["edges"]) == 6
    for edge in drawn["edges"]:
        (_, start), *_, (_, end) = (map(float, point.strip("MC").split(",")) for point in edge["path"].split())
        assert abs(start - sum(nodes[edge["source"]][1:])) < 2 > abs(end - nodes[edge["target"]][1])


def test_a_change_is_drawn_with_what_it_adds_alters_and_removes():
    old = plan({"a": "", "b": "a", "c": "b"})
    new = edits.insert_step(edits.add_agent(edits.delete(old, "b"), {"name": "Ed"}), {"title": "New"}, "a", "c")
    drawn = picture(new, Marks(before=old))
    assert {node["id"]: node["change"] for node in drawn["nodes"]} == {
        "a": "",
        "new": "added",
        "c": "changed",
        "b": "removed",
    }
    assert {(edge["source"], edge["target"]): edge["change"] for edge in drawn["edges"]} == {
        ("a", "b"): "removed",
        ("b", "c"): "removed",
        ("a", "new"): "added",
        ("new", "c"): "added",
    }
    assert ([card["change"] for card in drawn["cards"]], said(drawn)["c"][0]) == (["", "added"], "Changed: input steps")


def test_a_cycle_and_an_empty_plan_are_drawn():
    drawn = picture(edits.change(chain(2), "s0", {"needs": ["s0", "s1", "unknown"]}))
    assert {(edge["source"], edge["target"]) for edge in drawn["edges"]} == {("s0", "s0"), ("s0", "s1"), ("s1", "s0")}
    assert picture(chain(1).but(steps=()))["nodes"] == []


def test_of_a_long_plan_the_part_round_the_selected_step_is_drawn_and_it_says_so():
    drawn = picture(chain(300), centre="s150")
    assert [node["id"] for node in drawn["nodes"]] == [f"s{n}" for n in range(90, 90 + MAX_DRAWN)]
    assert drawn["note"].startswith("Showing 120 of 300 steps")


def test_the_dot_file_has_every_step_and_its_title_stays_text():
    graph = pygraphviz.AGraph(string=as_dot(edits.change(chain(200), "s0", {"title": '"] x [\\N&amp;\0'})))
    assert (len(graph.nodes()), len(graph.edges())) == (200, 199)
    assert graph.get_node(1).attr["label"] == '"] x [\\\\N&amp;amp;\\nWriter'
