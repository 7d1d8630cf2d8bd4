"""How the time to open a table grows with its rows, in Chromium, and what one more column costs.

    python -m benchmarks.grid

The two sizes take turns, and each figure is a median.
"""

import os
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from autoagents_studio import Studio
from support.app import chromium, served
from support.contracts import asked_for, reviewing, shown, written
from support.endpoint import ScriptedEndpoint
from support.model import ScriptedModel

from .markdown import against_targets, machine

ROWS_PER_DOCUMENT = 10
TURNS, WARM_UP = 5, 1


def answers(body):
    wanted = asked_for(body)
    lines, names = shown(body).splitlines(), wanted["rows"]["items"]["properties"]
    return {"rows": [{name: {"quote": line, "value": line.split()[1]} for name in names} for line in lines]}


def run(studio, folder, rows, columns, **more):
    lines = [f"Entry {number} is as it should be." for number in range(rows)]
    texts = {f"{at}.txt": "\n".join(lines[at : at + ROWS_PER_DOCUMENT]) for at in range(0, rows, ROWS_PER_DOCUMENT)}
    fields = {f"column {number}": {"question": f"What is its value {number}?"} for number in range(columns)}
    team = reviewing(fields, rows="each entry") | {"settings": {"output_tokens": 16_000}}
    return studio.run(team=team, attach=written(folder, texts), **more)


def main(rows=100):
    model = ScriptedModel()
    model.fields = answers
    with TemporaryDirectory() as home, ScriptedEndpoint(model) as endpoint:
        variables = {"AUTOAGENTS_HOME": home, "OPENAI_BASE_URL": endpoint.url, "AUTOAGENTS_MODEL": "scripted"}
        os.environ |= variables
        with Studio() as studio, served(variables) as url, chromium() as browser:
            five = run(studio, Path(home), rows, 5)
            calls = run(studio, Path(home), rows, 6, from_run=five["id"])["usage"]["calls"]
            runs = {size: run(studio, Path(home), size, 10)["id"] for size in (rows, 10 * rows)}
            page, seconds = browser.new_page(), {size: [] for size in runs}
            for _ in range(WARM_UP + TURNS):
                for size, run_id in runs.items():
                    start = time.perf_counter()
                    page.goto(f"{url}/run?id={run_id}")
                    page.get_by_text(f"0 of {10 * size:,} reviewed").wait_for(timeout=120_000)
                    seconds[size].append(time.perf_counter() - start)
    small, large = (median(times[WARM_UP:]) for times in seconds.values())
    print(f"{machine()}. {rows:,} rows of 10 columns open in {small:.2f} s.\n")
    targets = [
        (f"time to open {10 * rows:,} rows, over {rows:,}", large / small, 2),
        ("calls a document for a sixth column", calls / (rows // ROWS_PER_DOCUMENT), 1),
    ]
    print(against_targets(targets))


if __name__ == "__main__":
    main()
