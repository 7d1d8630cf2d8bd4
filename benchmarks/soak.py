"""Jobs that are killed, and jobs whose model misbehaves. The exit status is 1 if anything is lost, repeated or hung.

python -m benchmarks.soak [--kills N] [--runs N] [--seed N]

PostgreSQL takes part where TEST_POSTGRES_URL names a server to make databases on.
"""

import argparse
import sys
from collections import Counter
from itertools import cycle
from random import Random

from .markdown import machine, table
from .soaking import faults
from .soaking.kills import Killer, Kills
from .soaking.setting import Setting, settings

Rows = list[tuple[str, object]]


def spread(counts: Counter[Setting]) -> str:
    by_kind = Counter[str]()
    for aspect in (lambda one: one.database, lambda one: one.protocol, lambda one: "in batches" * one.is_batch):
        for setting, number in counts.items():
            by_kind[aspect(setting)] += number
    return ", ".join(f"{number:,} {name}" for name, number in by_kind.items() if name)


def killed(kills: int, seed: int) -> tuple[Rows, list[str]]:
    found, random = Kills(), Random(seed)
    undisturbed = [Killer(Setting(is_batch=is_batch), random, found).ended(0) for is_batch in (False, True)]
    if found.violations or found.repeated_in_flight:
        sys.exit(f"An undisturbed job failed, or asked something twice. {found.violations}")
    for setting in cycle(settings()):
        if found.moments.total() >= kills:
            break
        # A few kills are shared among several jobs.
        Killer(setting, random, found).ended(
            min(kills, found.moments.total() + 1 + kills // 4), undisturbed[setting.is_batch]
        )
    moments = " / ".join(str(found.moments[moment]) for moment in ("starting", "drafting", "running"))
    rows = [
        ("kills", f"{found.moments.total():,}"),
        ("of those", spread(found.settings)),
        ("while starting / drafting / running", moments),
        ("jobs killed", found.jobs),
        ("calls in flight that were sent again", found.repeated_in_flight),
        ("violations after kills", len(found.violations)),
    ]
    return rows, found.violations


def spoilt(runs: int, seed: int) -> tuple[Rows, list[str]]:
    found = faults.Faults()
    for setting, share in Counter(setting for setting, _ in zip(cycle(settings()), range(runs))).items():
        faults.soak(setting, share, seed, found)
    rows = [
        ("runs with faulty replies", f"{runs:,}"),
        ("of these", spread(found.runs)),
        ("faulty replies", f"{found.spoilt.total():,} of {found.replies:,}, of {len(found.spoilt)} kinds"),
        ("runs that needed a `resume`", found.resumed),
        ("runs that went without a review, revision or change of plan", found.gave_up),
        ("violations after faults", len(found.violations)),
    ]
    return rows, found.violations


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=768)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    parts = [part(size, options.seed) for part, size in ((killed, options.kills), (spoilt, options.runs)) if size > 0]
    print(table(["soak", "measured"], ([what, str(figure)] for rows, _ in parts for what, figure in rows)))
    print(f"\n{machine()}; seed {options.seed}.")
    violations = [violation for _, found in parts for violation in found]
    for violation in violations:
        print(violation, file=sys.stderr)
    return int(bool(violations))


if __name__ == "__main__":
    sys.exit(main())
