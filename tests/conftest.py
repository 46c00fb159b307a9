"""Every test runs in a scratch home and an emptied environment, against servers of its own."""

import os
import shutil
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from handsoff import Relay
from handsoff.local import server as embedded
from tests.support import clock
from tests.support.commands import Cli
from tests.support.servers import BIN, OUTER, Server, running_worker, server_binary

# A suite that was started in the background has these ignored, and its children would too.
for _number, _handler in (
    (signal.SIGINT, signal.default_int_handler),
    (signal.SIGQUIT, signal.SIG_DFL),
    (signal.SIGHUP, signal.SIG_DFL),
):
    if signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, _handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tools():
    """A folder for PATH with the chosen server in it, and no other program of this machine's."""
    with tempfile.TemporaryDirectory(prefix="ho-") as folder:
        binary = server_binary()
        (Path(folder) / binary.name).symlink_to(binary)
        yield folder


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tools):
    """The working folder. Beside it are HOME and HANDSOFF_HOME; it is short, for sockets' sake."""
    root = Path(tempfile.mkdtemp(prefix="ho-")).resolve()
    for name in ("user", "work"):
        (root / name).mkdir()
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    variables = {
        "HOME": root / "user",
        "HANDSOFF_HOME": root / "home",
        "PATH": f"{BIN}:{tools}:/usr/bin:/bin",
        "USER": "owner",
        "HANDSOFF_DESKTOP": "0",
        "LANG": "C.UTF-8",
        "HANDSOFF_WARM": OUTER.get("HANDSOFF_WARM", "0"),
        # A loaded test machine is slow, not down. Tests of outages unset this.
        "HANDSOFF_TIMEOUT": "10",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(root / "work")
    yield root / "work"
    monkeypatch.undo()
    embedded.stop(root / "home")
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def home(scratch):
    return scratch.parent / "home"


@pytest.fixture
def start_server():
    """Starts servers with the options that the test chooses."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Server(**options))


@pytest.fixture
def server(start_server, monkeypatch):
    """This test's own server, with no worker. Without this fixture, a test is embedded."""
    server = start_server()
    monkeypatch.setenv("HANDSOFF_URL", server.url)
    return server


@pytest.fixture
def worker(server):
    with running_worker(server.url) as process:
        yield process


@pytest.fixture
def relay(server):
    """`relay("build-agent")` is a new carrier, in the workspace that `cli` uses."""
    with ExitStack() as stack:
        yield lambda handle="owner", **more: stack.enter_context(Relay(handle=handle, **more))


@pytest.fixture
def advance(server):
    """`advance("31m")` moves the relay's clock on. It wakes nobody."""
    return lambda duration, workspace="default": clock.advance(server, workspace, duration)


@pytest.fixture
def cli(scratch):
    commands = Cli()
    yield commands
    commands.close()
