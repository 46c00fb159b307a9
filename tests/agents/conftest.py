"""`agent("codex", HANDSOFF_AS="build-agent")` is a client's stand-in (see stand_in.py)."""

import shutil
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from handsoff.local import server as embedded
from tests.agents.stand_in import StandIn
from tests.support import repositories


@pytest.fixture(scope="session")
def warm_home():
    with tempfile.TemporaryDirectory(prefix="ho-") as folder:
        (Path(folder) / "warm").mkdir(mode=0o700)
        yield Path(folder)
        embedded.stop(Path(folder))


@pytest.fixture
def agent(home, cli, warm_home):
    """Agents' commands start warm, as in use. One warm process serves all these tests."""
    cli("template", env={"HANDSOFF_HOME": str(warm_home), "HANDSOFF_WARM": "1"})
    home.mkdir(mode=0o700, exist_ok=True)
    (home / "warm").symlink_to(warm_home / "warm")
    with ExitStack() as stack:
        stack.callback((home / "warm").unlink)

        def start(client="claude", id=None, cwd=None, launch=None, **env):
            stand_in = StandIn(client, {"HANDSOFF_WARM": "1"} | env, id, cwd, launch)
            stack.callback(stand_in.close)
            # An exit watch whose post is gone leaves, and so writes to no past test's folder.
            stack.callback(shutil.rmtree, home / "agents" / "watches", ignore_errors=True)
            return stand_in

        yield start


@pytest.fixture(params=["claude", "codex", "gemini"])
def client(request):
    return request.param


@pytest.fixture
def git(scratch):
    """Makes the working folder a repository of the workspace `default`, and runs git in it."""
    run = partial(repositories.git, scratch)
    run("init", "--quiet", "--initial-branch=main")
    (scratch / ".handsoff.toml").write_text('workspace = "default"\n')
    run("add", ".")
    run("commit", "--quiet", "--message=Name the workspace")
    return run
