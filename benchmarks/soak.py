"""Runs that are killed, and runs whose model misbehaves. The exit status is 1 if anything is lost, repeated or hung.

python -m benchmarks.soak [--kills N] [--runs N] [--seed N]
"""

import argparse
import sys

from .markdown import machine, table
from .soaking import faults
from .soaking.kills import Killer


def killed(kills: int, seed: int) -> tuple[list[tuple[str, object]], list[str]]:
    found = Killer(seed).soak(kills)
    moments = " / ".join(str(found.moments[moment]) for moment in ("starting", "drafting", "running"))
    rows = [
        ("kills", found.moments.total()),
        ("while starting / drafting / running", moments),
        (f"runs killed, of {found.calls_per_run} calls each", found.runs),
        ("calls in flight that were sent again", found.repeated_in_flight),
        ("violations after kills", len(found.violations)),
    ]
    return rows, found.violations


def spoilt(runs: int, seed: int) -> tuple[list[tuple[str, object]], list[str]]:
    found = faults.soak(runs, seed)
    rows = [
        ("runs with faulty replies", runs),
        ("faulty replies", f"{found.spoilt.total():,} of {found.replies:,}, of {len(found.spoilt)} kinds"),
        ("runs that needed a `resume`", found.resumed),
        ("runs that went without a review, revision or change of plan", found.gave_up),
        ("violations after faults", len(found.violations)),
    ]
    return rows, found.violations


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--runs", type=int, default=200)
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
