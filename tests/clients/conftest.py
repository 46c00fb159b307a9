"""The real Claude Code and Codex, against a scripted model. Run tests/clients/install.sh first.

    from tests.clients.harness.steps import mcp, say, shell

    pytestmark = pytest.mark.full

    def test_it(server, model, claude, codex):
        model.script(shell("handsoff whoami"), mcp("handsoff", "status"), say("done"), when="go")
        claude.run("go")                  # one shot; `start` gives the process instead
        assert "claude-" in model.requests[-1].results[0]

        pane = codex.open()               # interactive, in tmux
        pane.submit("hello")
        model.saw("hello")

Clients run in a box (harness/box.py) with the test's environment as it is when they start; tmux
keeps the environment of its first pane. Process ids differ inside the box, so a `handsoff` command
that must see a client's process runs there too: `box.run("handsoff", ...)`.
"""

import os
import subprocess

import pytest

from tests.clients.harness.box import Box
from tests.clients.harness.clients import Claude, Codex, program
from tests.clients.harness.model import Model
from tests.clients.harness.tmux import Tmux


@pytest.fixture
def box(scratch, monkeypatch):
    """Namespaces to run commands in. The working folder becomes a git repository.

    It is pinned to the workspace `default`, which `advance` and the other fixtures assume.
    """
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], check=True)
    (scratch / ".handsoff.toml").write_text('workspace = "default"\n')
    for name in ("tmp", "bin"):
        (scratch.parent / name).mkdir()
    for name in ("claude", "codex"):
        (scratch.parent / "bin" / name).symlink_to(program(name))
    monkeypatch.setenv("PATH", f"{scratch.parent / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(scratch.parent / "tmp"))
    monkeypatch.setenv("TMUX_TMPDIR", str(scratch.parent / "tmp"))
    monkeypatch.setenv("SHELL", "/bin/bash")
    box = Box()
    yield box
    box.close()


@pytest.fixture
def model(box):
    """`script(...)` says what it does; `requests` and `saw(text)` tell what reached it."""
    model = Model(box.listener)
    yield model
    model.close()
    assert not model.errors


@pytest.fixture
def tmux(box):
    """`tmux.open(*command)` gives a Pane: `screen`, `shows(text)`, `submit(text)`, `press(key)`."""
    return Tmux(box)


def _configured(client, model, monkeypatch):
    for name, value in client.configure(model.url).items():
        monkeypatch.setenv(name, value)
    return client


@pytest.fixture
def claude(box, tmux, model, monkeypatch):
    """`run(prompt, *flags)`, `start(...)`, `command(...)`, `open(*flags)`; `home` is its folder.

    It may use Bash and the MCP server `handsoff` without asking, and trusts the working folder.
    """
    return _configured(Claude(box, tmux), model, monkeypatch)


@pytest.fixture
def codex(box, tmux, model, monkeypatch):
    """As `claude`. It trusts every hook and the working folder, so it is in workspace-write."""
    return _configured(Codex(box, tmux), model, monkeypatch)
