import os
import shutil
from unittest import mock

import pytest

from handsoff.local import server
from tests.local.support import Install


@pytest.fixture
def own_home(tmp_path_factory, tools):
    """A home with nothing running, named in an otherwise empty environment."""
    user = tmp_path_factory.mktemp("u")
    home = user / "home"
    env = {
        "HOME": str(user),
        "HANDSOFF_HOME": str(home),
        "PATH": f"{tools}:{os.defpath}",
    }
    with mock.patch.dict(os.environ, env, clear=True):
        yield home
        for lock in list(user.rglob("server.lock")):
            server.stop(lock.parent.parent)
        server.stop(home)
    shutil.rmtree(user)


@pytest.fixture
def reporting(own_home, tmp_path):
    """The real launcher and warm process, around an app that reports what it sees."""
    own_home.mkdir()
    return Install(tmp_path, own_home)


@pytest.fixture
def warm(reporting):
    """The same, with its warm process up."""
    assert reporting.where() == "cold"
    assert reporting.where() == "warm"
    return reporting
