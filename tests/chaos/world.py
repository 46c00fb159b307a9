"""The processes of one run: a server, two workers, and clients on two stand-in machines."""

import itertools
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import handsoff
import handsoff_workers
from handsoff import Relay
from handsoff.errors import HandsoffError
from handsoff.local.repair import cut_torn_tail
from tests.chaos import clients
from tests.chaos.history import Journals, Stored
from tests.support.proxy import LossyProxy
from tests.support.servers import REPOSITORY, Server


class MendedServer(Server):
    """Has a torn tail cut off before it starts, as the embedded relay and deploy/ do."""

    def __init__(self):
        # Rewrites come early, so that kills fall into them too.
        super().__init__(
            aof_load_truncated="no",
            auto_aof_rewrite_min_size="16mb",
            auto_aof_rewrite_percentage=50,
        )

    def start(self):
        cut_torn_tail(self.folder)
        super().start()


class Machine:
    """Its clients share a link to the server, and a home, and so their pending writes."""

    def __init__(self, folder, server, seed):
        folder.mkdir()
        self.proxy = LossyProxy(server, folder / "s", seed)
        self.env = _environment(folder, self.proxy.url)


def _environment(folder, url):
    places = {"HOME": folder, "TMPDIR": folder, "HANDSOFF_HOME": folder / "home"}
    return {name: str(path) for name, path in places.items()} | {
        "HANDSOFF_URL": url,
        "HANDSOFF_DESKTOP": "0",
    }


class Process:
    """A worker or a client. Each time that it starts, it has a new name, which is its session."""

    def __init__(self, world, role, env, command):
        self._world, self._env, self._command = world, env, command
        self._names = (f"{role}.{life}" for life in itertools.count(1))
        self.start()

    def start(self):
        self.name, folder = next(self._names), self._world.folder
        with (folder / f"{self.name}.log").open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *map(str, self._command(self.name))],
                env=self._env | {"PYTHONPATH": f"{folder / 'code'}:{REPOSITORY}"},
                cwd=self._env["HOME"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )

    def kill(self):
        if self.process.stdin.closed:
            return
        if self.process.poll() is not None:
            said = (self._world.folder / f"{self.name}.log").read_text()[-600:]
            self._world.mishaps.append(f"{self.name} ended by itself: {said}")
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class World(ExitStack):
    def __init__(self, folder, seed):
        super().__init__()
        self.folder, self._seed = folder, seed
        self.journals = Journals(folder)
        self.mishaps = []
        # The processes run a copy of the product, in which a test may plant a bug.
        for package in (handsoff, handsoff_workers):
            shutil.copytree(Path(package.__file__).parent, folder / "code" / package.__name__)

    def start(self):
        self.server = MendedServer()
        self.callback(self.server.close)
        self.machines = [Machine(self.folder / name, self.server, self._seed) for name in "ab"]
        for machine in self.machines:
            self.callback(machine.proxy.close)

        env = _environment(self.folder, self.server.url)
        self.workers = [
            self._start(f"worker{n}", env, lambda name: ["handsoff_workers"]) for n in (1, 2)
        ]
        a, b = self.machines
        build, review, test = clients.HANDLES
        self.carriers = [
            self._client("carrier", 1, build, a),
            self._client("async-carrier", 2, review, a),
            self._client("carrier", 3, test, b),
            self._client("async-carrier", 4, build, b),
        ]
        self.giver = self._client("giver", 5, "giving-agent", a)
        self.waiter = self._client("waiter", 6, clients.Waiter.name, b)
        self.clients = [*self.carriers, self.giver, self.waiter]

    def _client(self, role, number, handle, machine):
        def command(name):
            return [clients.__name__, role, self.folder / f"{name}.jsonl", handle, self._seed]

        return self._start(f"{role}{number}", machine.env, command)

    def _start(self, role, env, command):
        process = Process(self, role, env, command)
        self.callback(process.kill)
        return process

    def sees(self, condition, seconds):
        """Whether the condition comes true in time."""
        give_up_at = time.monotonic() + seconds
        while self.journals.follow() and not condition():
            if time.monotonic() > give_up_at:
                return False
            time.sleep(0.03)
        return True

    def stop_and_read(self):
        """Ends the clients and workers, lets each machine send its pending writes, and reads."""
        for process in (*self.clients, *self.workers):
            process.kill()
        self.journals.follow()
        for machine in self.machines:
            with _relay(clients.BUSY, machine.env) as relay:
                relay.status()
        works = []
        for workspace in (clients.BUSY, clients.QUIET):
            with _relay(workspace, _environment(self.folder, self.server.url)) as relay:
                works += [_read(relay, work) for work in relay.status(closed=True)]
        return works


def _relay(workspace, env):
    with patch.dict(os.environ, env, clear=True):
        return Relay(workspace, "owner", timeout=30, on_sent=lambda sent: None)


def _read(relay, work):
    def mark(**which):
        try:
            return relay.baton(work.ref, **which).true_now
        except HandsoffError:
            return None

    return Stored(
        relay.workspace,
        work,
        relay.log(work.ref),
        {rev: mark(rev=rev) for rev in range(1, work.rev + 1)},
        {late: mark(late=late) for late in range(1, work.late_saves + 1)},
    )
