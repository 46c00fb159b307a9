from contextlib import ExitStack

import pytest

from tests.team.topologies import QUICK_COPY, Cluster, Watched, replicate


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def pair(start_server):
    """A primary and its replica, with nothing to fail them over."""
    primary, replica = (start_server(tcp=True, **QUICK_COPY) for _ in range(2))
    replicate(replica, primary)
    return primary, replica


@pytest.fixture
def watched(stack, monkeypatch):
    servers = Watched(stack)
    monkeypatch.setenv("HANDSOFF_URL", servers.url)
    return servers


@pytest.fixture
def cluster(stack, monkeypatch):
    servers = Cluster(stack)
    monkeypatch.setenv("HANDSOFF_URL", servers.url)
    return servers
