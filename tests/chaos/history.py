"""What happened: each client's calls and answers, and what the store held in the end."""

import itertools
import os
import time
from collections import Counter
from dataclasses import dataclass, field

import orjson

NO_ANSWER = "no_answer"
IN_DOUBT = {NO_ANSWER, "unreachable", "server_full", "server_disk", "pending"}
"""Results after which the call may or may not have been applied."""

CATCHES = {"open", "reopen", "catch", "take", "claim", "catch_next"}
PULSE = "pulse"
"""A read that shows that a waiter's process runs and reaches the server. It is not counted."""


def now():
    """In milliseconds, on the clock that the server reads too."""
    return time.time() * 1000


@dataclass(slots=True)
class Call:
    id: int
    session: str
    handle: str
    workspace: str
    op: str
    began: float
    ref: str | None = None
    turn: int | None = None
    """The number that the calling `Leg` had when it was caught."""
    mark: str | None = None
    """The True now of the baton that was sent. No two calls share one."""
    base: int | None = None
    """The revision that a whole baton started from."""
    drops: bool = False
    ready: bool = False

    ended: float = float("inf")
    result: str = NO_ANSWER
    """`ok`, `none` for a wait that timed out, an error's code, or `crashed`."""
    leg: int | None = None
    rev: int | None = None
    late: int | None = None
    again: bool = False
    briefed: str | None = None
    """The True now in a catch's brief."""
    detail: str | None = None

    def __str__(self):
        what = " ".join(filter(None, (self.op, self.ref, self.mark)))
        return f"{self.session}#{self.id} ({what}: {self.result})"


class Journal:
    """Writes each call before it is made, unbuffered, so that SIGKILL loses none."""

    def __init__(self, file):
        self._file = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._ids = itertools.count(1)

    def begin(self, **facts):
        id = next(self._ids)
        self._write(id=id, began=now(), **facts)
        return id

    def end(self, id, **facts):
        self._write(id=id, ended=now(), **facts)

    def _write(self, **line):
        os.write(self._file, orjson.dumps(line) + b"\n")


class Journals:
    """Follows the journals in a folder as they grow."""

    def __init__(self, folder):
        self._folder = folder
        self._read = Counter()
        self.calls = {}
        self.latest = {}
        self.results = Counter()
        """How often each (op, result) was heard."""
        self.operations = 0
        """The calls that the relay answered."""

    def follow(self):
        for file in self._folder.glob("*.jsonl"):
            if file.stat().st_size == self._read[file]:
                continue
            with file.open("rb") as source:
                source.seek(self._read[file])
                whole, newline, _ = source.read().rpartition(b"\n")
            self._read[file] += len(whole + newline)
            for line in whole.splitlines():
                self._note(file.stem, orjson.loads(line))
        return self

    def _note(self, session, line):
        if "began" in line:
            self.calls[session, line["id"]] = self.latest[session] = Call(session=session, **line)
            return
        call = self.calls[session, line["id"]]
        for name, value in line.items():
            setattr(call, name, value)
        if call.op != PULSE:
            self.results[call.op, call.result] += 1
            self.operations += call.result not in IN_DOUBT


@dataclass
class Stored:
    """One work as the SDK reads it after the run. A text that cannot be read has the mark None."""

    workspace: str
    work: object
    events: list
    revisions: dict
    late: dict


@dataclass
class History:
    calls: list
    works: list
    lease_ms: int
    mishaps: list = field(default_factory=list)
    """Processes that ended when no fault asked them to."""
