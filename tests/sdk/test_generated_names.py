"""No name that handsoff makes up is ever refused by its own content checks."""

import random
import re
import uuid
from pathlib import Path

import pytest

from handsoff.client import workspace
from handsoff.client.arguments import names
from tests.support.servers import REPOSITORY

SOURCE = "".join(file.read_text() for file in (REPOSITORY / "handsoff").rglob("*.py"))
KINDS = sorted({*re.findall(r'fresh_session\("(\w+)"\)', SOURCE), "sdk", "test"})


@pytest.mark.parametrize("kind", KINDS)
def test_a_fresh_session(kind):
    assert len(KINDS) > 3
    # Now and then, random hex reads as a word and a number.
    assert names.session(f"{kind}:fade839204718263")
    chance = random.Random(1)
    for _ in range(3000):
        assert names.session(f"{kind}:{chance.randbytes(8).hex()}")


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_an_agents_session(client):
    chance = random.Random(2)
    for _ in range(3000):
        assert names.session(f"{client}:{uuid.UUID(bytes=chance.randbytes(16))}")


@pytest.mark.parametrize(
    "folder", ["pass", "password", "api-key", "token", "secrets", "sk", "auth"]
)
def test_a_workspace_named_after_its_repository(folder):
    for number in range(1000):
        assert names.workspace(workspace.derived_name(Path(f"/{number}/{folder}")))
