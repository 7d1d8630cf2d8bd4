import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.ui.components.changes import MAX_WORDS, diff_html
from autoagents_studio.ui.components.diagram import MAX_ABREAST, MAX_DRAWN, TONES, Badge, dot, nearby
from support.teams import team


def plan(steps):
    return team_file.from_dict(team(steps))


def chain(length):
    return plan({f"s{n}": f"s{n - 1}" if n else "" for n in range(length)})


def box(source, number):
    return re.search(rf"^\tn{number} \[label=.*$", source, re.M)[0]


def words(source, number):
    return " ".join(re.findall(r">([^<>]+)</", box(source, number)))


def test_it_shows_who_does_each_step_and_what_flows_where():
    design = edits.add_agent(plan({"a": "", "b": "a"}), {"name": "Ed"})
    design = edits.change(design, "b", {"title": "Polish", "agents": ["@writer", "@ed"], "inputs": "the draft"})
    source = dot(design, {}, selected="b")
    assert words(source, 1) == "1. a Writer"
    assert words(source, 2) == "2. Polish Together: Writer + Ed Takes: the draft Gives the result"
    assert re.findall(r"n\d -> n\d", source) == ["n1 -> n2"]
    assert "penwidth=2.4" in box(source, 2)
    assert "penwidth=2.4" not in box(source, 1)


@pytest.mark.parametrize("tone", [tone for tone in TONES if tone != "plain"])
def test_a_mark_is_in_words_and_has_a_colour_for_each_theme(tone):
    light, dark = (dot(chain(2), {"s0": Badge(tone), "s1": Badge(tone, "Why")}, dark=dark) for dark in (False, True))
    assert words(light, 1).endswith(tone.capitalize())
    assert words(light, 2).endswith("Why")
    assert re.findall("fillcolor=\\S+", light) != re.findall("fillcolor=\\S+", dark)


def test_a_title_stays_text():
    design = edits.change(chain(1), "s0", {"title": '<b>"\\N&\x00', "instruction": '<x>" URL="\\'})
    source = dot(design, {})
    assert words(source, 1).startswith("1. &lt;b&gt;&quot;\\\\N&amp; ")
    assert 'tooltip="&lt;x&gt;&quot; URL=&quot;\\\\"' in source


def test_many_parallel_steps_are_spread_over_rows():
    source = dot(plan({"start": ""} | {f"s{n}": "start" for n in range(30)}), {})
    drops = re.findall(r"minlen=(\d+)", source)
    assert max(map(drops.count, drops)) == MAX_ABREAST


def test_a_cycle_is_drawn():
    source = dot(edits.change(chain(2), "s0", {"needs": ["s1", "unknown"]}), {})
    assert sorted(re.findall(r"n\d -> n\d", source)) == ["n1 -> n2", "n2 -> n1"]


def test_of_a_long_plan_the_part_round_the_selected_step_is_drawn():
    drawn = [step.id for step in nearby(chain(200), "s100")]
    assert drawn == [f"s{n}" for n in range(70, 70 + MAX_DRAWN)]
    assert dot(chain(200), {}).count("[label=") == 200


def without(tag, markup):
    return html.unescape(re.sub(r"<[^>]+>", "", re.sub(rf"<{tag} .*?</{tag}>", "", markup, flags=re.S)))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab <>&\n"), st.text("ab <>&\n"))
def test_a_diff_holds_both_texts_exactly(before, after):
    assert (without("ins", diff_html(before, after)), without("del", diff_html(before, after))) == (before, after)


def test_a_diff_marks_words_and_in_long_texts_lines():
    assert re.findall(r">([^<]+)</", diff_html("a short note", "a long note")) == ["short ", "long "]
    same = "word\n" * (MAX_WORDS + 1)
    assert re.findall(r">([^<]+)</", diff_html(f"{same}a short note", f"{same}a long note")) == [
        "a short note",
        "a long note",
    ]
