"""Two editors work on one design in any order, each seeing the other's work only when its page is drawn again."""

import re
from contextlib import contextmanager
from itertools import count

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.designs.gestures import Delete, Duplicate
from autoagents_studio.core.design import edits
from autoagents_studio.core.design.model import Agent
from autoagents_studio.core.drafting.observers import AGENT_OBSERVER, PLAN_OBSERVER
from support.editors import importing
from support.model import finding, objecting
from support.strategies import seeded

tabs, picks = st.integers(0, 1), st.integers(0, 11)
# What the observers find fault with, and in which row. They know a row by a text that nobody here edits.
FAULTS = {"nurses": "Writes plainly.", "prices": "Writes plainly.", "rivals": "List the facts.", "dates": "Write it."}
WORDINGS = ("Its {} forgets the {}.", "Once again its {} forgets the {}.")
TYPED = re.compile(r"typed\d+")


def pick(options, number):
    return options[number % len(options)] if options else None


def rows(design):
    return [*design.agents, *design.steps]


def text_fields(row):
    """Findings name only the first."""
    return ("goal", "constraints") if isinstance(row, Agent) else ("title", "inputs")


def facts(design, ids):
    """What edits have brought about, as (row, field, value). `ids` are all the rows that there ever were."""
    return {
        *(
            (row.id, field, getattr(row, field))
            for row in rows(design)
            for field in text_fields(row)
            if getattr(row, field)
        ),
        *((step.id, "agents", agent) for step in design.steps for agent in step.agents),
        *((id_, "presence", id_ in {row.id for row in rows(design)}) for id_ in ids),
    }


def alone_with_their_text(rows):
    """Keeping a row that the other tab renamed leaves two alike. A finding on one is rightly new on the other."""
    rows = list(rows)
    return {text: row for text, row in rows if [other for other, _ in rows].count(text) == 1}


def topic(found):
    return next((word for word in FAULTS if word in (found.first_wording or found.wording)[0]), None)


class TwoEditors(RuleBasedStateMachine):
    def __init__(self, open_tab, model):
        super().__init__()
        first = open_tab()
        self.tabs, self.model, self.actions, self.id = [first, open_tab(first.id)], model, first.actions, first.id
        self.numbers, self.ids = count(), {row.id for row in rows(first.design)}
        self.on_screen = [first.design, first.design]
        self.may_be_pending = set()

    @initialize()
    def begin_with_findings(self):
        self.review(0, 0, 0)
        self.draw_again(1)

    @rule(tab=tabs)
    def draw_again(self, tab):
        self.tabs[tab].load()
        self.on_screen[tab] = self.tabs[tab].design

    @rule(tab=tabs, row=picks, field=st.integers(0, 1))
    def type_in_a_cell(self, tab, row, field):
        if row := pick(rows(self.on_screen[tab]), row):
            text = self.typed()
            self.edit(tab, editing.change([(row.id, {text_fields(row)[field]: text})]))
            unsaved = [change.after for one in self.tabs[tab].conflicts for change in one.clash.changes]
            assert text in TYPED.findall(f"{self.stored()} {unsaved}")

    @rule(tab=tabs, step=picks, agent=picks, action=st.sampled_from(["assign", "delete", "duplicate", "move"]))
    def change_the_rows(self, tab, step, agent, action):
        step, agent = pick(self.on_screen[tab].steps, step), pick(self.on_screen[tab].agents, agent)
        if step and agent:
            edit = {
                "assign": editing.change([(step.id, {"agents": [agent.id]})]),
                "delete": Delete(target=agent.id).edit,
                "duplicate": Duplicate(target=step.id).edit,
                "move": lambda design, id_=step.id: edits.move(design, id_, -1),
            }
            self.edit(tab, edit[action])

    @rule(tab=tabs, row=picks)
    def import_with_a_row_renamed(self, tab, row):
        design = self.on_screen[tab]
        name = pick([*(agent.name for agent in design.agents), *design.steps_by_id()], row)
        new_name = f"{'copy' if 'copy' in name else 'renamed'}{next(self.numbers)}"  # the observers pass over copies
        self.edit(tab, importing(design, name, new_name))

    @precondition(lambda self: any(tab.conflicts for tab in self.tabs))
    @rule(tab=tabs, keep=st.booleans())
    def settle_a_clash(self, tab, keep):
        for unsaved in self.tabs[tab].conflicts[:1]:
            with self.losing_only(shown=unsaved.clash.changes if keep else ()):
                self.tabs[tab].resolve(unsaved, keep)
            self.may_be_pending |= {found.id for found in self.findings() if keep and found.state == "accepted"}
            self.draw_again(tab)

    @rule(tab=tabs, kind=st.integers(0, 2), wording=st.integers(0, 1))
    def review(self, tab, kind, wording):
        self.criticise(kind, wording)
        with self.losing_only():
            self.tabs[tab].work("review")
        self.draw_again(tab)

    @rule(tab=tabs, which=picks, choice=st.sampled_from(["overridden", "accepted", "reworded"]))
    def weigh(self, tab, which, choice):
        if found := pick(self.tabs[tab].pending, which):
            with self.losing_only(texts=TYPED.findall(found.problem) if choice == "reworded" else ()):
                if choice == "reworded":
                    self.tabs[tab].reword(found, f"{TYPED.sub('', found.problem)} {self.typed()}")
                else:
                    self.tabs[tab].decide(found, choice, self.typed() if choice == "overridden" else "")
            if choice == "overridden":  # what the person had accepted before, and did not override, stays
                self.may_be_pending |= {one.id for one in self.findings() if one.state in ("accepted", "unapplied")}
            self.draw_again(tab)

    @rule(
        tab=tabs,
        reply=st.sampled_from(["everything", "the team", "nothing"]),
        whole=st.booleans(),
        kind=st.integers(0, 2),
    )
    def apply(self, tab, reply, whole, kind):
        if whole:
            self.actions.findings.add(self.id, "", "Be more formal.")
        self.actions.findings.accept_all(self.id, self.tabs[tab].pending[:1])
        design, text = self.stored(), f"planned{next(self.numbers)}"
        agents = [{"name": agent.name} | dict.fromkeys(text_fields(agent), text) for agent in design.agents]
        steps = [{"id": step.id} | dict.fromkeys(text_fields(step), text) for step in design.steps]
        self.model.revision = {"agents": agents * (reply != "nothing"), "steps": steps * (reply == "everything")}
        self.criticise(kind, 1)
        accepted = {found.target for found in self.findings() if found.state == "accepted"}
        named = {(row.id, text_fields(row)[0]) for row in rows(design) if row.id in accepted}
        untyped = {fact for fact in facts(design, ()) if fact[1] != "agents" and not TYPED.search(fact[2])}
        with self.losing_only(untyped | {fact for fact in facts(design, ()) if fact[:2] in named}):
            self.tabs[tab].work("apply_accepted")
        self.draw_again(tab)

    @precondition(lambda self: any(tab.proposal for tab in self.tabs))
    @rule(tab=tabs, keep=st.booleans())
    def decide_on_the_proposal(self, tab, keep):
        if proposal := self.tabs[tab].proposal:
            with self.losing_only(shown=proposal.changes if keep else ()):
                self.tabs[tab].keep() if keep else self.tabs[tab].attempt(self.actions.proposals.discard, proposal)
            self.draw_again(tab)

    @rule(tab=tabs, version=st.none() | picks)
    def undo_or_restore(self, tab, version):
        editor, design = self.tabs[tab], self.stored()
        is_current = self.on_screen[tab] == design
        with self.losing_only(facts(design, self.ids) if is_current else ()):
            if version is None:
                editor.attempt(editor.undo)
            else:
                editor.attempt(self.actions.designs.restore, self.id, editor.seen, version % editor.seen + 1)
        self.draw_again(tab)

    @invariant()
    def no_override_returns(self):
        found = self.findings()
        overridden = {topic(one) for one in found if one.state == "overridden"} - {None}
        pending = [one for one in found if one.is_pending and topic(one) in overridden]
        assert [one for one in pending if one.state == "open" or one.id not in self.may_be_pending] == []

    @invariant()
    def applied_has_its_diff(self):
        in_force = {0: set()}
        for version in reversed(self.actions.designs.history(self.id)):
            number, back = version.number, re.match(r"(?:Undid back to|Restored) version (\d+)", version.note)
            planned = self.actions.designs.changes(self.id, number - 1, number) if version.author == "Planner" else ()
            in_force[number] = in_force[int(back[1]) if back else number - 1] | set(planned)
        for found in self.findings():
            assert bool(found.changes) == (found.state == "applied")
            assert set(found.changes) <= in_force[number]

    @contextmanager
    def losing_only(self, meant=(), shown=(), texts=()):
        """No edit is lost, but for the facts that the person `meant` to change, and changes that they were `shown`."""
        design, found = self.stored(), self.findings()
        yield
        cells = {(change.target, change.field) for change in shown}
        lost = facts(design, self.ids) - facts(self.stored(), self.ids) - set(meant)
        assert {fact for fact in lost if not cells & {fact[:2], (fact[0], "presence")}} == set()
        self.ids |= {row.id for row in rows(self.stored())}
        replaced = " ".join([*texts, *(change.before for change in shown)])
        now = {one.id: one for one in self.findings()}
        for one in found:
            kept = f"{now[one.id].problem} {now[one.id].reason} {replaced}"
            assert set(TYPED.findall(f"{one.problem} {one.reason}")) <= set(TYPED.findall(kept))
            assert one.state != "overridden" or now[one.id].state == "overridden" or "overridden" in replaced

    def edit(self, tab, edit):
        seen = self.on_screen[tab]
        with self.losing_only(facts(seen, self.ids) - facts(edit(seen), self.ids)):
            if self.tabs[tab].edit(edit):
                self.on_screen[tab] = edit(seen)

    def criticise(self, kind, wording):
        design = self.stored()
        team = alone_with_their_text((agent.profile, (agent.name, "goal")) for agent in design.agents)
        plan = alone_with_their_text(
            (step.instruction, (step.id, "title")) for step in design.steps if "copy" not in step.id
        )
        self.model.team_review, self.model.plan_review = (
            objecting(
                *(
                    finding(observer.kinds[kind], known[mark][0], WORDINGS[wording].format(known[mark][1], word), "")
                    for word, mark in FAULTS.items()
                    if mark in known
                )
            )
            for observer, known in ((AGENT_OBSERVER, team), (PLAN_OBSERVER, plan))
        )

    def typed(self):
        return f"typed{next(self.numbers)}"

    def stored(self):
        return self.tabs[0].stored

    def findings(self):
        return self.actions.reviews.findings(self.id)


def test_no_edit_is_lost_unshown_no_override_returns_and_applied_has_its_diff(open_tab, model):
    quick = settings(seeded, max_examples=25, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(lambda: TwoEditors(open_tab, model), settings=quick)
