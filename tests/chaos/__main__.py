"""`python -m tests.chaos`: see docs/chaos.md."""

import argparse
import random
import signal
import sys

from tests.chaos.run import Run

parser = argparse.ArgumentParser(
    "python -m tests.chaos", description="Checks handsoff's promises while faults strike."
)
parser.add_argument("--operations", type=int, default=100_000, help="calls to be answered")
parser.add_argument("--faults", type=int, default=200, help="faults to strike; each kind does")
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: any")
parser.add_argument("--seconds", type=int, default=1800, help="stop and fail after this long")
plan = parser.parse_args()

# So that the processes of the run are ended with it.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
print(f"{plan.operations:,} operations under {plan.faults} faults, seed {plan.seed}", flush=True)
report = Run(**vars(plan)).report()
print(report)
sys.exit(0 if report.passed else 1)
