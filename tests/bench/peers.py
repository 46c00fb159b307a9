"""The peers: each in a virtual environment of its own, and never a dependency."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.bench.rig import run, running
from tests.support.repositories import new_repository
from tests.support.servers import REPOSITORY, free_port
from tests.support.waiting import until

FOLDER = REPOSITORY / ".tools" / "peers"
PINS = {
    "hcom": "hcom==0.7.31",
    "baton-handoff": "baton-handoff==1.7.0",
    "agent-switchboard": "agent-switchboard[server]==2.6.0",
}

HCOM = str(FOLDER / "hcom/bin/hcom")
BATON = str(FOLDER / "baton-handoff/bin/baton")
SWITCHBOARD = str(FOLDER / "agent-switchboard/bin/switchboard")
SWITCHBOARD_PYTHON = str(FOLDER / "agent-switchboard/bin/python")


def install():
    for name, pin in PINS.items():
        if not (done := FOLDER / name / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", FOLDER / name], check=True)
            # The same pip as ours, since the script that it writes is part of a command's time.
            for wanted in (("--upgrade", "pip"), (pin,)):
                subprocess.run([FOLDER / name / "bin/pip", "install", "-q", *wanted], check=True)
            done.touch()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def switchboard_hub():
    port = free_port()
    os.environ.update(
        SWITCHBOARD_URL=f"http://127.0.0.1:{port}",
        SWITCHBOARD_TOKEN=os.urandom(8).hex(),
        SWITCHBOARD_WORKSPACE="bench",
    )
    serve = [SWITCHBOARD, "serve", "--host", "127.0.0.1", "--port", str(port), "--db", "hub.db"]
    with running(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        until(lambda: _listens(port))
        yield


def set_up_hcom():
    flags = Path("hcom/.tmp/flags").absolute()
    flags.mkdir(parents=True)
    (flags / "update_check").touch()
    os.environ["HCOM_DIR"] = str(flags.parents[1])
    for name in ("luna", "nova"):
        run([HCOM, "start", "--as", name])


def set_up_baton_handoff():
    folder = new_repository(Path("baton-handoff").absolute())
    run([BATON, "init"], cwd=folder)
    return folder
