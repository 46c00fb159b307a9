"""Finds the primary among several servers, as steps, so that sync and async share the rules."""

from abc import ABC, abstractmethod
from typing import Any

from redis import exceptions as redis_errors
from redis.crc import key_slot

from handsoff.errors import Unreachable
from handsoff.store.connection import failures
from handsoff.store.connection.urls import ServerUrl
from handsoff.store.steps import Args, Command, Node, Steps


def _fields(pairs: list[Any]) -> dict[bytes, Any]:
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


class Router(ABC):
    def __init__(self, url: ServerUrl) -> None:
        self._url = url
        self._guides = list(url.nodes)
        """The servers to ask, the likeliest first."""

    @abstractmethod
    def locate(self, args: Args) -> Steps[Node]:
        """The primary that takes this command."""

    @abstractmethod
    def expects_replica(self, primary: Node) -> bool: ...

    @abstractmethod
    def may_be_replaced(self, primary: Node) -> Steps[bool]:
        """Asked afresh: whether a replica is up that could take over, or already has."""

    @abstractmethod
    def primaries(self) -> Steps[list[Node]]: ...

    @abstractmethod
    def members(self) -> Steps[list[Node]]:
        """Every server that holds data or could, up or not."""

    def forget(self, informed: Node | None) -> None:
        """After a failure. Another is asked next: `informed`, if one has said what moved."""
        guides = self._guides[1:] + self._guides[:1]
        self._guides = sorted(guides, key=lambda node: node != informed)

    def _ask(self, *args: str) -> Steps[tuple[Node, Any]]:
        guides = self._guides
        problems: list[Exception] = []
        for index, node in enumerate(guides):
            try:
                answer = yield Command(args, node=node, hurried=len(guides) > 1)
            except failures.LOST as error:
                problems.append(error)
            else:
                self._guides = guides[index:] + guides[:index]
                return node, answer
        logins = [one for one in problems if isinstance(one, redis_errors.AuthenticationError)]
        raise (logins or problems)[0]


class Sentinels(Router):
    _primary: Node | None = None

    def locate(self, args: Args) -> Steps[Node]:
        primary = self._primary = self._primary or (yield from self._ask_for_primary())
        return primary

    def forget(self, informed: Node | None) -> None:
        super().forget(informed)
        self._primary = None

    def expects_replica(self, primary: Node) -> bool:
        return True

    def may_be_replaced(self, primary: Node) -> Steps[bool]:
        if not all(map(_is_down, (yield from self._replicas()))):
            return True
        try:
            yield from self._ask("SENTINEL CKQUORUM", self._url.service)
        except redis_errors.ResponseError:
            return True  # This Sentinel is cut off from the rest, which may see a replica.
        return (yield from self._ask_for_primary()) != primary

    def primaries(self) -> Steps[list[Node]]:
        return [(yield from self._ask_for_primary())]

    def members(self) -> Steps[list[Node]]:
        replicas = yield from self._replicas()
        others = [Node(one[b"ip"].decode(), int(one[b"port"])) for one in replicas]
        return (yield from self.primaries()) + others

    def _replicas(self) -> Steps[list[dict[bytes, Any]]]:
        _, replicas = yield from self._ask("SENTINEL REPLICAS", self._url.service)
        return [_fields(replica) for replica in replicas]

    def _ask_for_primary(self) -> Steps[Node]:
        where, service = self._url.public, self._url.service
        try:
            _, address = yield from self._ask("SENTINEL GET-MASTER-ADDR-BY-NAME", service)
        except redis_errors.AuthenticationError:
            fix = "set sentinel_password (and sentinel_username) in HANDSOFF_URL to the Sentinels'"
            raise failures.wrong_login(f"a Sentinel of {where}", fix) from None
        except redis_errors.ResponseError as error:
            if "unknown command" in str(error):
                raise failures.wrong_kind(where, "single") from None
            raise
        if not address:
            raise Unreachable(
                "The Sentinels know no primary by that name.",
                f"{where}: no primary is named {service}",
                "end HANDSOFF_URL with the name that `sentinel monitor` gives it",
                code="unknown_primary",
            )
        return Node(address[0].decode(), int(address[1]))


def _is_down(replica: dict[bytes, Any]) -> bool:
    # Being disconnected is not enough: a replica drops its connections as it is promoted. One that
    # has never answered is the old primary, just after a failover.
    flags = replica[b"flags"].split(b",")
    return b"s_down" in flags or (b"disconnected" in flags and replica[b"master-host"] == b"?")


class Cluster(Router):
    """Never follows ASK: a workspace is used only while one node has all of it."""

    def __init__(self, url: ServerUrl) -> None:
        super().__init__(url)
        self._ranges: list[tuple[int, int, list[Node]]] = []
        """First slot, last slot, and their primary followed by its live replicas."""
        self._script_slot = 0

    def locate(self, args: Args) -> Steps[Node]:
        # A command with no key, such as INFO, is about the workspace of the last script.
        slot = next((key_slot(key) for key in map(_key, args) if key), self._script_slot)
        if args[0] in ("EVALSHA", "EVALSHA_RO"):
            self._script_slot = slot
        for first, last, nodes in self._ranges or (yield from self._map()):
            if first <= slot <= last:
                return nodes[0]
        raise failures.Moving(f"no node serves slot {slot}")

    def forget(self, informed: Node | None) -> None:
        super().forget(informed)
        self._ranges = []

    def expects_replica(self, primary: Node) -> bool:
        return any(nodes[0] == primary and nodes[1:] for _, _, nodes in self._ranges)

    def may_be_replaced(self, primary: Node) -> Steps[bool]:
        # SLOTS leaves out a replica that has yet to copy a write, though it can be promoted.
        shard = next((one for one in (yield from self._shards()) if primary in one), None)
        if shard is None or any(is_up for node, is_up in shard.items() if node != primary):
            return True
        return primary not in (yield from self.primaries())  # Last, so no promotion slips between.

    def primaries(self) -> Steps[list[Node]]:
        return sorted({nodes[0] for _, _, nodes in (yield from self._map())})

    def members(self) -> Steps[list[Node]]:
        return [node for shard in (yield from self._shards()) for node in shard]

    def _shards(self) -> Steps[list[dict[Node, bool]]]:
        """Each shard's nodes, and whether they are up."""
        asked, shards = yield from self._ask("CLUSTER SHARDS")
        port = b"tls-port" if self._url.tls else b"port"
        return [
            {
                _node(asked, one[b"endpoint"], one[port]): one[b"health"] in (b"online", b"loading")
                for one in map(_fields, _fields(shard)[b"nodes"])
                if port in one
            }
            for shard in shards
        ]

    def _map(self) -> Steps[list[tuple[int, int, list[Node]]]]:
        try:
            asked, slots = yield from self._ask("CLUSTER SLOTS")
        except redis_errors.ResponseError as error:
            if "cluster support disabled" in str(error):
                raise failures.wrong_kind(self._url.public, "single") from None
            raise
        self._ranges = ranges = [
            (first, last, [_node(asked, host, port) for host, port, *_ in nodes])
            for first, last, *nodes in slots
        ]
        # The URL's nodes may all be gone one day.
        found = [node for _, _, nodes in ranges for node in nodes]
        self._guides = list(dict.fromkeys([asked, *found, *self._url.nodes]))
        return ranges


def _key(arg: str | bytes | int) -> bytes | None:
    if isinstance(arg, str):
        return arg.encode() if arg.startswith("handsoff:") else None
    return arg if isinstance(arg, bytes) and arg.startswith(b"handsoff:") else None


def _node(asked: Node, host: bytes | None, port: int) -> Node:
    """With no host, a node is on the same one as the node that was asked."""
    return Node(host.decode() if host else asked.host, port)


def router(url: ServerUrl) -> Router:
    return Sentinels(url) if url.kind == "sentinel" else Cluster(url)
