"""The package as a user installs it, away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.repositories import git
from tests.support.servers import OUTER, REPOSITORY

pytestmark = [pytest.mark.full, pytest.mark.timeout(600)]

# How this machine reaches its package index, and nothing else of its environment.
INDEX = {
    name: value
    for name, value in OUTER.items()
    if name.startswith(("PIP_", "SSL_")) or name.lower().endswith("_proxy")
}


def run(*command, path="/usr/bin:/bin", **more):
    ran = subprocess.run(
        command, env=INDEX | {"PATH": path, **more}, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_with_a_server_on_path_and_with_none(scratch, tools, source):
    copy = scratch / "source"
    for name in ("handsoff", "workers"):
        shutil.copytree(
            REPOSITORY / name, copy / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, copy)
    home = {"HOME": str(scratch.parent / "user")}
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", scratch / "dist", copy, **home)
        (wanted,) = (scratch / "dist").glob("*.whl")
    else:
        for step in (("init",), ("add", "."), ("commit", "-m", "All")):
            git(copy, *step)
        wanted = f"git+file://{copy}"
    run(sys.executable, "-m", "venv", scratch / "venv")
    programs = scratch / "venv" / "bin"
    run(programs / "pip", "install", "--quiet", "--no-compile", wanted, **home)
    shutil.rmtree(copy)

    for path, installs in ((f"{programs}:{tools}", False), (str(programs), True)):
        ran = run(programs / "handsoff", "demo", path=path, HANDSOFF_TIMEOUT="10", **home)
        assert "from export-agent via drop" in ran.stdout
        assert ("valkey" in ran.stderr.lower()) == installs
