from hypothesis import given
from hypothesis import strategies as st

from autoagents_studio.core.design import edits, material, rules
from autoagents_studio.core.design.diff import PRESENCE
from autoagents_studio.core.design.merge import changed_fields, conflicting_changes, merge
from autoagents_studio.core.design.model import Attachment
from support.strategies import designs, edited, seeded

forks = designs().flatmap(lambda base: st.tuples(st.just(base), edited(base), edited(base)))


def clashes(base, theirs, mine):
    return {
        (change.target, change.field) for change in conflicting_changes(base, theirs, mine, merge(base, theirs, mine))
    }


def value(design, target, field):
    rows = design.agents_by_id() | design.steps_by_id()
    if target:
        return target in rows if field == PRESENCE else getattr(rows.get(target), field, "no such row")
    return design.task if field == "task" else getattr(design.settings, field, None)


@seeded
@given(forks)
def test_edits_keep_a_design_free_of_errors(fork):
    assert [rules.errors(design) for design in fork] == [[], [], []]


@seeded
@given(forks)
def test_merging_with_an_unchanged_side_gives_the_other(fork):
    base, changed, _ = fork
    assert merge(base, base, changed) == merge(base, changed, base) == merge(base, changed, changed) == changed


@seeded
@given(forks)
def test_what_the_person_edited_during_a_revision_survives_it(fork):
    base, theirs, mine = fork
    merged = merge(base, theirs, mine)
    assert all(value(merged, *pin) == value(mine, *pin) for pin in changed_fields(base, mine))


@seeded
@given(designs(), st.data())
def test_a_pinned_field_survives_any_revisions(first, data):
    current = mine = data.draw(edited(first))
    pins = changed_fields(first, mine)
    for _ in range(2):
        current = merge(current, data.draw(edited(current)), current, pins)
        assert all(value(current, *pin) == value(mine, *pin) for pin in pins)


@seeded
@given(forks)
def test_a_merge_leaves_nothing_dangling(fork):
    merged = merge(*fork)
    for step in merged.steps:
        assert set(step.agents) <= merged.agents_by_id().keys()
        assert set(step.needs) <= merged.steps_by_id().keys()
        assert set(step.attachments) <= {item.name for item in merged.attachments}


def test_changes_to_different_fields_of_one_row_are_both_kept(design):
    theirs, mine = edits.change(design, "@writer", {"goal": "Theirs"}), edits.change(design, "@writer", {"name": "Me"})
    assert merge(design, theirs, mine) == edits.change(mine, "@writer", {"goal": "Theirs"})
    assert not clashes(design, theirs, mine)


def test_a_row_that_the_person_edited_or_named_is_not_removed(design):
    theirs = edits.delete(edits.delete(design, "facts"), "@data analyst")
    mine = edits.change(design, "final", {"needs": ["draft", "facts"]})
    merged = merge(design, theirs, mine)
    assert (merged.steps[0], merged.agents) == (design.steps[0], design.agents)


def test_an_attachment_stays_only_while_the_person_wants_it(design):
    base = material.attach(design, [Attachment(name="a.md")])
    detached, naming = material.detach(base, "a.md"), edits.change(base, "facts", {"attachments": ["a.md"]})
    assert merge(base, detached, naming) == naming
    assert merge(base, naming, detached) == detached


def test_different_values_and_edits_to_a_removed_row_clash(design):
    one, two = (edits.change(design, "draft", {"title": title, "inputs": "Same"}) for title in "AB")
    assert ("draft", "title") in clashes(design, one, two)
    assert not clashes(design, one, one)
    assert clashes(design, edits.delete(design, "draft"), two) == {("draft", PRESENCE)}
