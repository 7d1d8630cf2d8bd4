"""Code and files from a model without native tool calls. It writes them as fenced text, since JSON spoils them."""

import re
from collections.abc import Sequence
from functools import partial

from ..llm.messages import Speaker
from ..llm.purposes import Purpose
from ..tools.sandbox.pytest_check import RUN_TESTS
from .active_agent import ActiveAgent
from .memory.short_term import Entry
from .verification.checking import failed_tests

TRIES_PER_ROUND = 3
FRESH_TEMPERATURE = 0.9
CUT_OFF = "was cut off at the limit of tokens per reply, so it was neither saved nor run."
FENCED = re.compile(r"^(?P<indent> *)(?P<fence>`{3,}|~{3,})[^\n`]*\n(?P<body>.*?)^ *(?P=fence)[ \t]*$", re.M | re.S)
OUTERMOST_FENCE = re.compile(r"^(?P<indent> *)(?P<fence>`{3,})[^\n`]*\n(?P<body>.*)^ *(?P=fence)[ \t]*$", re.M | re.S)
EXCEPTION = re.compile(r"^E +(?!AssertionError)(\w*(?:Error|Exception)\b.*)", re.M)


async def write_code(
    active: ActiveAgent, path: str = "", thought: str = "", entries: Sequence[Entry] | None = None, warm: bool = False
) -> str | None:
    """Asks for the file `path`, or without one for a program to run. `entries` replace the short-term memory.

    Returns None for a reply that stays cut off, which enters the memory as a failed tool call.
    """
    step, agent = active.step, active.agent
    own = agent.but(temperature=FRESH_TEMPERATURE) if warm and agent.temperature is None else agent
    values = {
        "path": path,
        "thought": thought,
        "tool": active.tools.get("run_python"),
        "is_tested": entries is not None,
        "has_failed": any(entry.tool for entry in entries)
        if entries is not None
        else not path and step.short_term_memory.failed_code,
    }
    write = partial(step.caller.write, Speaker("agent", agent.name, Purpose.CODE, own))
    ending = partial(active.template_values, **values)
    reply = await step.prompts.ask(Purpose.CODE, write, ending, entries, sees_pictures=active.sees_pictures)
    if reply.finish == "length":
        tool, text = "write_file" if path else "run_python", f"{path or 'The code'} {CUT_OFF}"
        step.short_term_memory.add(Entry(kind="tool", speaker=agent.name, text=text, ok=False, tool=tool))
        return None
    return _unfenced(reply.text, may_nest=path.lower().endswith((".md", ".markdown")))


def tested_module(active: ActiveAgent) -> str | None:
    """The one file that the step must save so that given tests pass, if it is missing or fails them."""
    step = active.step
    checks, last_tests = step.assignment.step.checks, step.tools.last_tests
    modules = [name for name in checks.files if name not in checks.tests]
    given = {*step.workspace.attachment_texts, *step.workspace.files}
    if len(modules) != 1 or not checks.tests or not given >= set(checks.tests) or "write_file" not in active.tools:
        return None
    is_due = not last_tests.ok if last_tests else modules[0] not in step.workspace.files
    return modules[0] if is_due and modules[0].endswith(".py") and not active.is_inspecting else None


async def write_until_tests_pass(active: ActiveAgent, module: str) -> None:
    """A crash is fixed from its error. After a wrong result, or the same crash twice, the model starts afresh.

    Shown its failed code, a small model writes it again. If no try passes, the one with the fewest failures stands.
    """
    step, tries = active.step, list[tuple[int, str]]()

    async def save_and_test(code: str) -> bool:
        if not (await step.tools.call(active.agent, "write_file", {"path": module, "content": code})).ok:
            return False
        outcome = await step.tools.run_tests(step.assignment.step.checks.tests)
        tries.append((0 if outcome.ok else failed_tests(outcome.text), code))
        return bool(tries[-1][0]) and step.tools.last_tests is not None

    for _ in range(TRIES_PER_ROUND if step.settings.step_rounds > 1 else 1):
        entries = step.short_term_memory.entries
        runs = [entry for entry in entries if entry.tool == RUN_TESTS]
        saves = [entry for entry in entries if entry.tool == "write_file" and entry.ok]
        # The check runs the tests again on the same code, so crashes are counted by the saves that led to them.
        crashes = [_crash(entries[at + 1]) for at, entry in enumerate(entries[:-1]) if entry.tool == "write_file"]
        is_new_crash = bool(runs and saves and crashes[-1]) and crashes.count(crashes[-1]) == 1
        shown = [entry for entry in entries if entry.kind == "note"] + ([saves[-1], runs[-1]] if is_new_crash else [])
        code = await write_code(active, module, entries=shown, warm=bool(runs) and not is_new_crash)
        if code is None or not await save_and_test(code):
            break
    if tries and (best := min(tries, key=lambda one: one[0]))[0] < tries[-1][0]:
        await save_and_test(best[1])


def _crash(entry: Entry) -> str:
    """The exception of a test run, unless it is a failed assertion."""
    found = EXCEPTION.search(entry.text) if entry.tool == RUN_TESTS else None
    return found[1] if found else ""


def _unfenced(reply: str, may_nest: bool) -> str:
    """The longest fenced block, or else the whole reply. A Markdown file may have fences of its own."""
    text = reply.replace("\r\n", "\n")
    if may_nest and text.lstrip().startswith("#"):  # the file itself, without a fence around it
        return f"{text.strip()}\n"
    blocks = list((OUTERMOST_FENCE if may_nest else FENCED).finditer(text))
    if not blocks:
        return f"{text.strip()}\n"
    block = max(blocks, key=lambda one: len(one["body"]))
    return re.sub(f"(?m)^{block['indent']}", "", block["body"])
