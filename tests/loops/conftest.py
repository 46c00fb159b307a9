import os

import pytest

from tests.support.batons import baton


@pytest.fixture
def owner(relay):
    return relay("owner")


@pytest.fixture
def offer(owner):
    """`offer("A-1")` opens work in build-agent's court."""
    return lambda ref, **more: owner.open(
        ref, title="Export", **{"baton": baton(), "to": "build-agent"} | more
    )


@pytest.fixture
def build_agent(monkeypatch, owner):
    monkeypatch.setenv("HANDSOFF_AS", "build-agent")


@pytest.fixture
def program(scratch, monkeypatch):
    """`program(name, text)` puts a script first on the PATH."""
    folder = scratch.parent / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def write(name, text):
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
        return folder / name

    return write
