"""A store that can fail over, of either kind."""

from tests.team.topologies import Cluster, Watched


def with_a_replica(stack, kind):
    """Its URL, the primary of workspace `default`, and the replica that will take over."""
    if kind == "sentinel":
        servers = Watched(stack)
        return servers.url, servers.first, servers.replica
    cluster = Cluster(stack)
    primary = cluster.shard_of("default")
    return cluster.url, primary, cluster.add_replica(primary)
