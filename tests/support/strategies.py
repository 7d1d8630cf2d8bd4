"""Hypothesis strategies for designs that pass the rules, and for edits to them."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from autoagents_studio.core.design import edits, material
from autoagents_studio.core.design.graph import Graph
from autoagents_studio.core.design.model import PREDEFINED_TOOLS, Agent, Attachment, Design, Step, new_agent_id
from autoagents_studio.core.design.settings import PRESETS, Settings
from autoagents_studio.core.text.strings import fold

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=HealthCheck)
"""A decorator for property tests: the same examples on every run, and no clock."""

AWKWARD = (
    *("Writer", "Data Analyst", "a", "b", "a, b", "a;b", "two\nlines", "cr\r\nlf", '"quoted"', "it's", "tab\there"),
    *("=1+1", "+1", "-1", "@a", "'", "'=x", "''", " =x", "007", "1.10", "1e3", "no", "null", "~", "#N/A", "2026-01-02"),
    *("name", "a: b", "# c", "*d", "[e]", "{f}", "_x000D_", "\x01", "\x85", "Zoë", "分析", "😀", " ", "\n"),
)
texts = st.one_of(
    st.sampled_from(AWKWARD),
    st.lists(st.sampled_from(AWKWARD), max_size=3).map("".join),
    st.text(st.characters(codec="utf-8"), max_size=8),
)
names = texts.map(lambda text: text.strip() if fold(text) else "Blank")
step_ids = names.map(lambda name: "s" + name if name.startswith("@") else name)
tools = st.lists(st.sampled_from(PREDEFINED_TOOLS), unique=True, max_size=2).map(tuple)

AGENT_TEXTS = ("profile", "goal", "constraints", "description", "suggestions")
STEP_TEXTS = ("title", "inputs", "expected_output")
SETTINGS = {"parallel": st.integers(1, 256), "verify": st.booleans(), "step_rounds": st.integers(1, 20)}


def _some(options, least=0):
    if not options:
        return st.just(())
    return st.lists(st.sampled_from(options), unique=True, min_size=least, max_size=3).map(tuple)


def _optional(fields):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(fields, texts))


@st.composite
def designs(draw, max_agents=4, max_steps=5):
    """Designs with no error, though perhaps with warnings, and with the ids that a team file would give."""
    team = {}
    for name in draw(st.lists(names, min_size=1, max_size=max_agents, unique_by=fold)):
        id_, model = new_agent_id(name, team), draw(st.none() | names)
        team[id_] = Agent(id=id_, name=name, tools=draw(tools), model=model, **draw(_optional(AGENT_TEXTS)))
    attached = draw(st.lists(names, max_size=2, unique_by=fold))
    ids = draw(st.lists(step_ids, min_size=1, max_size=max_steps, unique_by=fold))
    steps = [
        Step(
            id=id_,
            instruction=draw(texts) + draw(names),
            agents=draw(_some(list(team), least=1)),
            needs=draw(_some(ids[:index])),
            attachments=draw(_some(attached)),
            **draw(_optional(STEP_TEXTS)),
        )
        for index, id_ in enumerate(ids)
    ]
    return Design(
        task=draw(names) + draw(texts),
        attachments=[Attachment(name=name) for name in attached],
        agents=list(team.values()),
        steps=steps,
        settings=Settings(**draw(st.fixed_dictionaries({"effort": st.sampled_from(list(PRESETS))}, optional=SETTINGS))),
    )


@st.composite
def edited(draw, design, most=4):
    """The design after up to `most` edits of the kinds that a person makes. It still has no error."""
    for _ in range(draw(st.integers(1, most))):
        design = draw(st.sampled_from(EDITS))(draw, design)
    return design


def _row(draw, rows):
    return draw(st.sampled_from([row.id for row in rows]))


def _change_agent(draw, design):
    values = {"name": names.map(lambda name: edits.unique_agent_name(design, name)), "tools": tools}
    field = draw(st.sampled_from([*values, *AGENT_TEXTS]))
    return edits.change(design, _row(draw, design.agents), {field: draw(values.get(field, texts))})


def _change_step(draw, design):
    field = draw(st.sampled_from(["instruction", *STEP_TEXTS]))
    return edits.change(design, _row(draw, design.steps), {field: draw(names)})


def _rewire(draw, design):
    target = _row(draw, design.steps)
    later = {target, *Graph(design.steps).descendants(target)}
    values = {
        "agents": _some(list(design.agents_by_id()), least=1),
        "needs": _some([step.id for step in design.steps if step.id not in later]),
        "attachments": _some([item.name for item in design.attachments]),
    }
    field = draw(st.sampled_from(list(values)))
    return edits.change(design, target, {field: draw(values[field])})


def _add_agent(draw, design):
    return edits.add_agent(design, {"name": edits.unique_agent_name(design, draw(names))}, _row(draw, design.agents))


def _add_step(draw, design):
    fields = {"title": draw(texts), "instruction": draw(names), "agents": [_row(draw, design.agents)]}
    return edits.add_step(design, fields | {"needs": [_row(draw, design.steps)]}, _row(draw, design.steps))


def _delete(draw, design):
    spare = [agent for agent in design.agents if all(step.agents != (agent.id,) for step in design.steps)]
    spare += design.steps if len(design.steps) > 1 else ()
    return edits.delete(design, _row(draw, spare)) if spare else design


def _duplicate(draw, design):
    return edits.duplicate(design, _row(draw, design.agents + design.steps))


def _move(draw, design):
    return edits.move(design, _row(draw, design.agents + design.steps), draw(st.sampled_from([-2, -1, 1, 2])))


def _change_whole(draw, design):
    name = draw(st.sampled_from(["task", "attach", *(["detach"] if design.attachments else []), *SETTINGS]))
    match name:
        case "task":
            return design.but(task=draw(names))
        case "attach":
            return material.attach(design, [Attachment(name=draw(names))])
        case "detach":
            return material.detach(design, draw(st.sampled_from(design.attachments)).name)
    return design.but(settings=design.settings.but(**{name: draw(SETTINGS[name])}))


EDITS = (_change_agent, _change_step, _rewire, _delete, _add_agent, _add_step, _duplicate, _move, _change_whole)
