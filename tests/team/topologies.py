"""Real Sentinels and Clusters on loopback, which a test may fail over and reshard."""

import subprocess

from redis.crc import key_slot

from handsoff.store import keys
from tests.support.servers import Server, free_port, server_binary
from tests.support.waiting import until

QUICK_COPY = {"repl_diskless_sync_delay": 0}


def raw(server, *args):
    """With none of redis-py's parsing of the reply."""
    connection = server.client.connection_pool.make_connection()
    try:
        connection.send_command(*args)
        return connection.read_response()
    finally:
        connection.disconnect()


def is_primary(server):
    return server.client.info("replication")["role"] == "master"


def await_online(primary, count):
    until(lambda: raw(primary, "INFO", "replication").count(b"state=online") >= count)


def await_copies(primary, count):
    """Until that many replicas confirm a write."""

    def confirmed():
        with primary.client.pipeline(transaction=False) as both:
            # Unlike SCRIPT FLUSH, this is sent on to the replicas.
            return both.function_flush().wait(count, 200).execute()[1] >= count

    await_online(primary, count)
    until(confirmed)


def replicate(replica, primary):
    replica.client.replicaof("127.0.0.1", primary.port)
    await_copies(primary, 1)


def cut_replication(primary):
    """Both stay up, but nothing more is copied."""
    primary.client.execute_command("ACL SETUSER", "default", "-psync", "-sync")
    primary.client.client_kill_filter(_type="slave")


def mend_replication(primary):
    # Not SYNC too: a replica that fell back on it just then would never confirm a write.
    primary.client.execute_command("ACL SETUSER", "default", "+psync")
    await_copies(primary, 1)


class Sentinel(Server):
    def __init__(self, primary_port, quorum, lines):
        self._lines = [
            f"sentinel monitor relay 127.0.0.1 {primary_port} {quorum}",
            "sentinel down-after-milliseconds relay 1000",
            "sentinel failover-timeout relay 3000",
            *lines,
        ]
        super().__init__(tcp=True)

    def start(self):
        place = [f"port {self.port}", "bind 127.0.0.1", f"unixsocket {self.socket}"]
        place += [f"dir {self.folder}", "logfile log"]
        (file := self.folder / "sentinel.conf").write_text("\n".join([*place, *self._lines, ""]))
        self.process = subprocess.Popen([server_binary(), file, "--sentinel"])
        until(self._answers)


class Watched:
    """A primary, its replicas and their Sentinels."""

    def __init__(self, stack, *, replicas=1, sentinels=1, sentinel_lines=()):
        self.servers = [_kept(stack, Server(tcp=True, **QUICK_COPY)) for _ in range(replicas + 1)]
        self.first, self.replica = self.servers[:2]
        for replica in self.servers[1:]:
            replicate(replica, self.first)
        await_copies(self.first, replicas)
        self.sentinels = [
            _kept(stack, Sentinel(self.first.port, sentinels // 2 + 1, sentinel_lines))
            for _ in range(sentinels)
        ]
        self.hosts = ",".join(f"127.0.0.1:{one.port}" for one in self.sentinels)
        self.url = f"redis+sentinel://{self.hosts}/relay"
        for one in () if sentinel_lines else self.sentinels:
            until(lambda one=one: self._knows_all(one))

    def _knows_all(self, sentinel):
        replicas = sentinel.client.sentinel_slaves("relay")
        linked = [one for one in replicas if one.get("master-link-status") == "ok"]
        others = sentinel.client.sentinel_master("relay")["num-other-sentinels"]
        return (len(linked), others) == (len(self.servers) - 1, len(self.sentinels) - 1)

    def await_failover(self):
        def port():
            return int(raw(self.sentinels[-1], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "relay")[1])

        until(lambda: port() != self.first.port, seconds=90)
        return next(one for one in self.servers if one.port == port())


class Cluster:
    """Three shards, each with a third of the slots."""

    def __init__(self, stack):
        self._stack = stack
        self.nodes = []
        self.shards = [self._node() for _ in range(3)]
        for number, shard in enumerate(self.shards):
            raw(shard, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
            slots = 16384 * number // 3, 16384 * (number + 1) // 3 - 1
            raw(shard, "CLUSTER", "ADDSLOTSRANGE", *slots)
        self._meet()
        self.hosts = ",".join(f"127.0.0.1:{one.port}" for one in self.shards)
        self.url = f"redis+cluster://{self.hosts}"

    def _node(self):
        options = {"cluster_enabled": "yes", "cluster_node_timeout": 2000, **QUICK_COPY}
        options |= {"cluster_port": free_port(), "cluster_allow_replica_migration": "no"}
        self.nodes.append(_kept(self._stack, Server(tcp=True, **options)))
        return self.nodes[-1]

    def _meet(self):
        for number, node in enumerate(self.nodes):
            for other in self.nodes[:number]:
                raw(node, "CLUSTER", "MEET", "127.0.0.1", other.port, other.options["cluster_port"])
        ids = [raw(node, "CLUSTER", "MYID") for node in self.nodes]
        for node in self.nodes:
            until(lambda node=node: all(id in raw(node, "CLUSTER", "NODES") for id in ids))
            until(lambda node=node: b"cluster_state:ok" in raw(node, "CLUSTER", "INFO"))

    def add_replica(self, primary):
        replica = self.add_blank_replica(primary)
        await_copies(primary, 1)
        return replica

    def add_blank_replica(self, primary):
        """One that follows the primary, and has been sent no write yet."""
        replica = self._node()
        self._meet()
        id = raw(primary, "CLUSTER", "MYID")
        raw(replica, "CLUSTER", "REPLICATE", id)
        await_online(primary, 1)
        for node in self.nodes:
            until(lambda node=node: raw(node, "CLUSTER", "REPLICAS", id))
        return replica

    def shard_of(self, workspace):
        """Where it is at first."""
        return self.shards[(slot_of(workspace) * 3 + 2) // 16384]


class Move:
    """One workspace's slot on its way to another shard, in the steps that redis-cli takes."""

    def __init__(self, cluster, workspace, source, target):
        self._cluster, self._slot = cluster, slot_of(workspace)
        self._source, self._target = source, target
        self._set(target, "IMPORTING", source)
        self._set(source, "MIGRATING", target)

    def _set(self, node, state, other):
        raw(node, "CLUSTER", "SETSLOT", self._slot, state, raw(other, "CLUSTER", "MYID"))

    def remaining(self):
        return raw(self._source, "CLUSTER", "GETKEYSINSLOT", self._slot, 100_000)

    def carry(self, names):
        if names:
            self._source.client.migrate("127.0.0.1", self._target.port, names, 0, 30_000)

    def finish(self):
        while names := self.remaining():
            self.carry(names)
        for node in dict.fromkeys([self._target, self._source, *self._cluster.shards]):
            self._set(node, "NODE", self._target)


def slot_of(workspace):
    return key_slot(keys.prefix(workspace).encode())


def _kept(stack, server):
    stack.callback(server.close)
    return server
