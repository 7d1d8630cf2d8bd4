"""Code and files from a model without native tool calls. It writes them as fenced text, since JSON spoils them."""

import json
import re
from collections.abc import Collection, Mapping
from functools import partial

from ..documents.file_types import WORKBOOKS, suffix
from ..documents.paths import ATTACHMENTS
from ..documents.table_description import pandas_options
from ..llm.messages import Message, Reply, Speaker
from ..llm.purposes import Purpose
from ..text.strings import one_line
from ..tools.sandbox.pytest_check import RUN_TESTS
from ..tools.sandbox.run_python import EXIT_STATUS, NOTHING
from .active_agent import ActiveAgent, warmer
from .memory.short_term import CHECKS, Entry, ShortTermMemory
from .verification.checking import failed_tests

TRIES_PER_ROUND = 3
END_OF_BLOCK = "\n```\n"
CUT_OFF = "was cut off at the limit of tokens per reply, so it was neither saved nor run."
FENCED = re.compile(r"^(?P<indent> *)(?P<fence>`{3,}|~{3,})[^\n`]*\n(?P<body>.*?)^ *(?P=fence)[ \t]*$", re.M | re.S)
OUTERMOST_FENCE = re.compile(r"^(?P<indent> *)(?P<fence>`{3,})[^\n`]*\n(?P<body>.*)^ *(?P=fence)[ \t]*$", re.M | re.S)
EXCEPTION = re.compile(r"^(?:E +)?(?!AssertionError)(\w*(?:Error|Exception)\b.*)", re.M)
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")


async def write_code(
    active: ActiveAgent, path: str = "", thought: str = "", warm: bool = False, is_tested: bool = False
) -> str | None:
    """Asks for the file `path`, or without one for a program to run.

    Returns None for a reply that stays cut off, which enters the memory as a failed tool call.
    """
    step, agent = active.step, active.agent
    own = warmer(agent) if warm else agent
    # Shown its earlier drafts, a small model writes the same code again.
    entries = [one for one in step.short_term_memory.standing if one.kind in ("note", "tool")] if is_tested else None
    has_failed = any(one.tool == RUN_TESTS for one in entries or ()) or (
        not path and step.short_term_memory.failed_code
    )
    values = {
        "path": path,
        "thought": thought,
        "tool": active.tools.get("run_python"),
        "tables": list(step.workspace.tables),
        "loading": "" if path or thought else _loading_line(step.workspace.tables),
        "is_tested": is_tested,
        "has_failed": has_failed,
    }
    speaker = Speaker("agent", agent.name, Purpose.CODE, own)
    stop = active.stop_at(END_OF_BLOCK) if is_tested or not path else None

    async def write(messages: list[Message]) -> Reply:
        reply = await step.caller.write(speaker, messages, stop=stop)
        # An opening fence that names no language looks like a closing one, and stops the reply before its code.
        return reply if "```" in reply.text or not stop else await step.caller.write(speaker, messages)

    ending = partial(active.template_values, **values)
    reply = await step.prompts.ask(Purpose.CODE, write, ending, entries, sees_pictures=active.sees_pictures)
    if reply.finish == "length":
        tool, text = "write_file" if path else "run_python", f"{path or 'The code'} {CUT_OFF}"
        step.short_term_memory.add(Entry(kind="tool", speaker=agent.name, text=text, ok=False, tool=tool))
        return None
    return _unfenced(reply.text, may_nest=path.lower().endswith((".md", ".markdown")))


def _loading_line(tables: Mapping[str, str]) -> str:
    """For a single CSV file. A small model would read "5,350" as text, and then drop it as no number."""
    if len(tables) != 1 or suffix(name := next(iter(tables))) in WORKBOOKS:
        return ""
    options = (f"{key}={json.dumps(value)}" for key, value in pandas_options(tables[name]).items())
    return f"df = pd.read_csv({', '.join([json.dumps(f'{ATTACHMENTS}/{name}', ensure_ascii=False), *options])})"


def tested_module(active: ActiveAgent) -> str | None:
    """The one file that the step must save so that given tests pass, if it is missing or fails them."""
    step = active.step
    checks, last_tests = step.checks, step.tools.last_tests
    modules = [name for name in checks.files if name not in checks.tests]
    given = {*step.workspace.attachment_texts, *step.workspace.files}
    if len(modules) != 1 or not checks.tests or not given >= set(checks.tests) or "write_file" not in active.tools:
        return None
    is_due = not last_tests.ok if last_tests else modules[0] not in step.workspace.files
    return modules[0] if is_due and modules[0].endswith(".py") and not active.is_inspecting else None


async def write_until_tests_pass(active: ActiveAgent, module: str) -> None:
    """A crash is fixed from its error. After a wrong result, or the same crash twice, the model starts afresh.

    It gets the tries of all rounds at once. If none passes, the one with the fewest failures stands.
    """
    step, tries = active.step, list[tuple[int, str]]()

    async def save_and_test(code: str) -> int:
        """Returns the number of failed tests, or 0 if none could run."""
        if not (await step.tools.call(active.agent, "write_file", {"path": module, "content": code})).ok:
            return 0
        failures = failed_tests(await step.tools.run_tests(step.checks.tests))
        return failures if step.tools.last_tests else 0

    for _ in range(TRIES_PER_ROUND * step.settings.step_rounds if step.settings.step_rounds > 1 else 1):
        is_fresh = _start_afresh(step.short_term_memory, ("write_file", RUN_TESTS))
        code = await write_code(active, module, warm=is_fresh, is_tested=True)
        if code is None:
            continue
        if not (failures := await save_and_test(code)):
            return
        tries.append((failures, code))
    step.is_out_of_tries = True
    if tries and (best := min(tries, key=lambda one: one[0]))[0] < tries[-1][0]:
        await save_and_test(best[1])


def has_table_to_compute(active: ActiveAgent) -> bool:
    """Whether the step's figures are to come from an attached table, on which no code has worked yet."""
    step, python = active.step, active.tools.get("run_python")
    has_run = any(one.tool == "run_python" and one.ok for one in step.short_term_memory.standing)
    is_first = not (has_run or active.is_inspecting or step.checks.files or step.assignment.inputs)
    return bool(python and not python.asks and is_first and step.workspace.tables)


async def compute_until_two_agree(active: ActiveAgent) -> None:
    """No test can tell a right figure from a wrong one, so programs are written afresh until two print the same."""
    step, memory = active.step, active.step.short_term_memory
    printed: list[Entry] = []
    for _ in range(step.settings.step_rounds * TRIES_PER_ROUND):
        code = await write_code(active, warm=_start_afresh(memory, ("run_python",)))
        if code is None:
            continue
        files, run = step.workspace.files, await step.tools.call(active.agent, "run_python", {"code": code})
        if not run.ok:
            continue
        if step.settings.step_rounds == 1 or files != step.workspace.files:
            return
        if (
            any((_figures(run) or run.text) == (_figures(one) or one.text) for one in printed)
            and NOTHING not in run.text
        ):
            memory.add_notice("Two programs, written apart, printed the same figures.", CHECKS)
            return
        printed.append(run)
    if printed:
        memory.set_aside(at for at, one in enumerate(memory.entries) if one.tool == "run_python")
        memory.add(printed[0])
        results = "; ".join(one_line(", ".join(_figures(one)) or one.text, 40) for one in printed)
        step.is_out_of_tries = True
        step.doubt = f"No two of its programs printed the same figures, so the first stands unconfirmed: {results}."


def _start_afresh(memory: ShortTermMemory, tools: Collection[str]) -> bool:
    """Sets the earlier tries aside, unless the last ended in a new crash. Returns whether there were any."""
    tries = [at for at, one in enumerate(memory.entries) if one.tool in tools]
    crashes = [_crash(memory.entries[at]) for at in tries]
    is_mendable = bool(crashes and crashes[-1]) and crashes.count(crashes[-1]) == 1
    memory.set_aside(tries[: -len(tools)] if is_mendable else tries)
    return bool(tries) and not is_mendable


def _crash(run: Entry) -> str:
    """The exception that a run ended in, unless it is a failed assertion."""
    found = None if run.ok else EXCEPTION.search(run.text)
    return found[1] if found else ""


def _figures(run: Entry) -> list[str]:
    """The distinct numbers that a program printed, to two decimals, since programs word and round them differently."""
    printed = THOUSANDS_COMMA.sub("", run.text.rpartition(EXIT_STATUS)[0])
    return list(dict.fromkeys(f"{float(one):.2f}".rstrip("0").rstrip(".") for one in NUMBER.findall(printed)))


def _unfenced(reply: str, may_nest: bool) -> str:
    """The longest fenced block, or else the whole reply. A Markdown file may have fences of its own."""
    text = reply.replace("\r\n", "\n")
    if may_nest and text.lstrip().startswith("#"):  # the file itself, without a fence around it
        return f"{text.strip()}\n"
    fenced = OUTERMOST_FENCE if may_nest else FENCED
    blocks = list(fenced.finditer(text)) or list(fenced.finditer(text + END_OF_BLOCK))
    if not blocks:
        return f"{text.strip()}\n"
    block = max(blocks, key=lambda one: len(one["body"]))
    return re.sub(f"(?m)^{block['indent']}", "", block["body"])
