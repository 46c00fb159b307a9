"""One run: clients work while faults strike, and then the history is checked."""

import shutil
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tests.chaos.checker import Checker
from tests.chaos.clients import LEASE, QUIET
from tests.chaos.faults import FAULTS
from tests.chaos.history import CATCHES, PULSE, History
from tests.chaos.world import World

# The giver has four ways to pass work on, and the waiter catches its own lapse.
_LEAST_WAKES = 5
_BREACHES_SHOWN = 5


@dataclass
class Report:
    seed: int
    seconds: float
    operations: int
    faults: Counter
    history: History
    breaches: dict
    shortfalls: list
    """What the run had to do and did not. A run that did too little proves nothing."""
    folder: Path

    @property
    def broken(self):
        return [promise for promise, lines in self.breaches.items() if lines]

    @property
    def passed(self):
        return not self.broken and not self.shortfalls

    def __str__(self):
        calls = [call for call in self.history.calls if call.op != PULSE]
        events = Counter(event.act for stored in self.history.works for event in stored.events)
        lines = [f"Seed {self.seed}, {self.seconds:.0f} s"]
        lines.append(f"\n{len(calls):,} calls, of which the relay answered {self.operations:,}")
        for op in sorted({call.op for call in calls}):
            lines.append(f"  {op:<14}{_counts(Counter(c.result for c in calls if c.op == op))}")
        lines.append(f"\n{self.faults.total():,} faults struck")
        lines += [f"  {name:<24}{count}" for name, count in sorted(self.faults.items())]
        lines.append(f"\nEvents in the store: {_counts(events)}\n")
        for promise, found in self.breaches.items():
            lines.append(f"BROKEN  {promise} ({len(found):,})" if found else f"kept    {promise}")
            lines += [f"          {line}" for line in found[:_BREACHES_SHOWN]]
        lines += [f"SHORT   {line}" for line in self.shortfalls]
        lines.append("\nPASSED" if self.passed else f"\nFAILED; the history is in {self.folder}")
        return "\n".join(lines)


def _counts(counter):
    return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())


class Run:
    """Ends when it has done enough of everything, or else after `seconds`.

    `plant` is given the folder of the code that the processes will run.
    """

    def __init__(self, *, seed, operations, faults, seconds, kinds=tuple(FAULTS), plant=None):
        self._seed, self._random = seed, Random(seed)
        self._operations, self._faults, self._seconds = operations, faults, seconds
        self._kinds, self._plant = kinds, plant
        self._struck = Counter()

    def report(self):
        began = time.monotonic()
        self._stop_at = began + self._seconds
        folder = Path(tempfile.mkdtemp(prefix="ho-chaos-")).resolve()
        with World(folder, self._seed) as self._world:
            if self._plant:
                self._plant(folder / "code")
            self._world.start()
            self._torment()
            works = self._world.stop_and_read()
        journals = self._world.journals
        history = History(list(journals.calls.values()), works, LEASE * 1000, self._world.mishaps)
        report = Report(
            seed=self._seed,
            seconds=time.monotonic() - began,
            operations=journals.operations,
            faults=self._struck,
            history=history,
            breaches=Checker(history).breaches(),
            shortfalls=[*self._faults_lacking(), *self._work_lacking()],
            folder=folder,
        )
        if report.passed or self._plant:
            shutil.rmtree(folder)
        else:
            for stored in works:
                log = "".join(f"{e.model_dump_json(exclude_none=True)}\n" for e in stored.events)
                (folder / f"{stored.work.ref}.events").write_text(log)
        return report

    def _until(self, condition):
        return self._world.sees(condition, self._stop_at - time.monotonic())

    def _torment(self):
        world, journals = self._world, self._world.journals
        self._until(lambda: all(client.name in journals.latest for client in world.clients))
        while self._faults_lacking() and time.monotonic() < self._stop_at:
            # Spread over the run, and never before the relay has served again since the last.
            share = self._operations * self._struck.total() / max(self._faults, len(self._kinds))
            due = max(share, journals.operations + 30)
            if self._until(lambda due=due: journals.operations >= due):
                self._strike()
        self._until(lambda: not self._work_lacking())

    def _strike(self):
        """One of the kinds that have struck least, and half of the time another on top of it."""
        first, *rest = sorted(
            self._random.sample(self._kinds, len(self._kinds)), key=self._struck.__getitem__
        )
        names = [first]
        if self._random.random() < 0.5:
            names += [name for name in rest if FAULTS[name].target != FAULTS[first].target][:1]
        with ExitStack() as faults:
            # The server goes last, since the others show themselves only while it answers.
            for name in sorted(names, key=lambda name: FAULTS[name].target == "server"):
                self._struck[name] += faults.enter_context(
                    FAULTS[name].inject(self._world, self._random)
                )
            time.sleep(self._random.uniform(0, 1.5 * LEASE))

    def _faults_lacking(self):
        lacking = [f"{kind} never struck" for kind in self._kinds if not self._struck[kind]]
        if self._struck.total() < self._faults:
            lacking.append(f"{self._struck.total()} of {self._faults} faults struck")
        return lacking

    def _work_lacking(self):
        journals = self._world.journals
        if journals.operations < self._operations:
            return [f"{journals.operations:,} of {self._operations:,} operations were answered"]
        results = journals.results
        wakes = sum(
            (call.workspace, call.op, call.result) == (QUIET, "catch_next", "ok")
            for call in journals.calls.values()
        )
        refused = results["save", "not_carrier"] + results["save", "conflict"]
        needs = {
            "accepted saves": (results["save", "ok"], self._operations // 10),
            "catches": (sum(results[op, "ok"] for op in CATCHES), self._operations // 100),
            "refused saves": (refused, self._operations // 100),
            "wake-ups": (wakes, _LEAST_WAKES),
        }
        return [f"{had} of {need} {what}" for what, (had, need) in needs.items() if had < need]
