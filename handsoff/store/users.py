"""The server's users: the least that each role needs, as ACL rules."""

import hashlib
from typing import Literal, NamedTuple

from handsoff.errors import HandsoffError, UsageError
from handsoff.store import keys
from handsoff.store.connection.link import Link
from handsoff.store.steps import Command, Node, Steps

Role = Literal["read-write", "read-only", "worker", "admin"]

PASSWORD_VARIABLES: dict[Role, str] = {
    "read-write": "HANDSOFF_RW_PASSWORD",
    "read-only": "HANDSOFF_RO_PASSWORD",
    "worker": "HANDSOFF_WORKER_PASSWORD",
    "admin": "HANDSOFF_ADMIN_PASSWORD",
}

# A script's commands are checked against its caller's rights, so these lists cover the Lua too.
# SCAN and KEYS are for the worker alone: they ignore a user's key patterns.
_CONNECT = "ping info select time cluster|slots cluster|shards"
_READ = (
    "eval_ro evalsha_ro exists get pttl hexists hget hgetall hkeys hlen hmget hvals llen "
    "lrange scard sismember smembers sscan xinfo|stream xlen xrange xread xrevrange "
    "zcard zcount zmscore zrange zscore"
)
_WRITE = (
    "eval evalsha wait publish del unlink rename pexpire set hdel hset rpush sadd srem "
    "xadd xdel xsetid zadd zrem zremrangebyscore"
)
_FIND_WORKSPACES = "scan psubscribe client|setname"
_ARQ = "dbsize multi exec watch unwatch expire incrby psetex setex zincrby zrangebyscore"

# Redis 7.0 refuses a rule that names WAITAOF. Of its category, this leaves only it and WAIT.
_WAITAOF = ("+@blocking", "-@read", "-@write")

_COMMANDS = {
    "read-only": f"{_CONNECT} {_READ}",
    "read-write": f"{_CONNECT} {_READ} {_WRITE} acl|dryrun",  # See ServerFacts.replays.
    "worker": f"{_CONNECT} {_READ} {_WRITE} {_FIND_WORKSPACES} {_ARQ}",
}


class User(NamedTuple):
    name: str
    role: Role
    rights: tuple[str, ...]
    password_hash: str | None

    @property
    def rules(self) -> tuple[str, ...]:
        password = ("resetpass", f"#{self.password_hash}") if self.password_hash else ()
        return ("on", *password, "resetkeys", "resetchannels", "-@all", *self.rights)

    @property
    def line(self) -> str:
        """As an ACL file or the server's configuration has it."""
        return " ".join(("user", self.name, *self.rules))


def user(role: Role, workspace: str, password: bytes | None) -> User:
    own = keys.prefix(workspace) + "*"
    name, reach = {
        "read-write": (f"{workspace}-rw", (f"~{own}", f"&{keys.key(workspace, 'worker_calls')}")),
        "read-only": (f"{workspace}-ro", (f"%R~{own}",)),
        "worker": ("worker", ("~handsoff:*", "~arq:*", f"&{keys.WORKER_CALLS}")),
        "admin": ("admin", ("~*", "&*", "+@all")),
    }[role]
    commands = [f"+{command}" for command in _COMMANDS.get(role, "").split()]
    if role == "read-write":
        commands[:0] = _WAITAOF
    digest = hashlib.sha256(password).hexdigest() if password else None
    return User(f"handsoff-{name}", role, (*reach, *commands), digest)


class Applied(NamedTuple):
    node: Node | None
    warnings: list[str]


def apply(link: Link, users: list[User]) -> Steps[list[Applied]]:
    """On every server, since users are not replicated. Checks them all before it changes one."""
    nodes = yield from link.members()
    for node in nodes:
        for one in users:
            found = yield from link.send(Command(("ACL GETUSER", one.name), node=node))
            if not one.password_hash and not (found and found[found.index(b"passwords") + 1]):
                raise UsageError(
                    f"{one.name} has no password yet.",
                    f"{node or link.where} has no password to keep for {one.name}",
                    f"set {PASSWORD_VARIABLES[one.role]}",
                )
    applied = []
    for node in nodes:
        applied.append(Applied(node, (yield from _apply_on(link, node, users))))
    return applied


def _apply_on(link: Link, node: Node | None, users: list[User]) -> Steps[list[str]]:
    def send(*args: str) -> Steps[list[bytes]]:
        answer: list[bytes] = yield from link.send(Command(args, node=node))
        return answer

    for one in users:
        yield from send("ACL SETUSER", one.name, "clearselectors", *one.rules)
    warnings = []
    try:
        yield from send("ACL SAVE")
    except HandsoffError:
        warnings.append(
            "it has no ACL file that it can write, so a restart would forget these users; "
            "add the lines that `handsoff acl` prints to its configuration"
        )
    if link.kind == "single" and link.facts and link.facts.replicated:
        warnings.append("users are not replicated; run this on each of its replicas too")
    if link.facts and link.facts.caveat:
        warnings.append(f"a write there is {link.facts.caveat}")
    default = yield from send("ACL GETUSER", "default")
    flags = default[default.index(b"flags") + 1]
    if b"on" in flags and b"nopass" in flags:
        warnings.append(
            "its default user needs no password, so these users keep nobody out; "
            "make an admin with `handsoff acl admin --apply`, then run `ACL SETUSER default off`"
        )
    return warnings
