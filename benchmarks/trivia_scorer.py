"""Score the stored GPT-4 replies of the Solo Performance Prompting authors, and compare with their published figures.

    python benchmarks/trivia_scorer.py [FOLDER]

The folder, by default ../shared/data, holds trivia_creative_writing_100_n_5.jsonl and trivia_n5_gpt4_replies.jsonl.
A reply is a line with `method`, `system_message`, `idx`, `reply` and the authors' own `correct_count`.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from autoagents_studio.core.evals.datasets.public_data import trivia
from autoagents_studio.core.evals.scoring.expectations import answered

PUBLISHED = {"standard": 74.6, "cot": 67.1, "spp-profile": 79.1, "spp": 79.9}


def main(folder: Path) -> int:
    tasks, stored = folder / "trivia_creative_writing_100_n_5.jsonl", folder / "trivia_n5_gpt4_replies.jsonl"
    if missing := [str(path) for path in (tasks, stored) if not path.is_file()]:
        sys.exit(f"Missing: {', '.join(missing)}. Give the folder that holds the data.")
    cases = trivia((tasks.name, tasks.read_bytes()))
    replies = [json.loads(line) for line in stored.read_bytes().splitlines()]
    correct, asked, differing = Counter(), Counter(), 0
    for reply in replies:
        method = reply["method"].replace("_", "-")
        found = answered(reply["reply"], method, cases[reply["idx"]].expected)
        correct[method, reply["system_message"]] += sum(found)
        asked[method, reply["system_message"]] += len(found)
        differing += sum(found) != reply["correct_count"]
    measured = {}
    for method, published in PUBLISHED.items():
        settings = [(method, True), (method, False)]
        measured[method] = round(fmean(100 * correct[one] / asked[one] for one in settings), 1)
        counts = ", ".join(f"{correct[one]}/{asked[one]}" for one in settings)
        print(f"{method:<12} {counts}  {measured[method]}  published {published}")
    print(f"{differing} of {len(replies)} replies are counted differently from the authors' logs.")
    return int(measured != PUBLISHED or differing > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared" / "data"))
