"""What a server says of itself, and whether handsoff can trust it with work."""

from typing import TYPE_CHECKING, NamedTuple

from handsoff.errors import HandsoffError, Unreachable
from handsoff.store.steps import Steps

if TYPE_CHECKING:
    from handsoff.store.connection.link import Link


def _fields(info: bytes) -> dict[str, str]:
    lines = info.decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def info(link: "Link") -> Steps[dict[str, str]]:
    """All of INFO, asked afresh."""
    return _fields((yield from link.command("INFO")))


def setting(link: "Link", name: str) -> Steps[str | None]:
    """None where the server will not say: hosted servers and least-privilege users lack CONFIG."""
    try:
        found = yield from link.command("CONFIG GET", name)
    except HandsoffError:
        return None
    return str(found[1].decode()) if found else None


class ServerFacts(NamedTuple):
    """What a link learns in its handshake."""

    version: str
    evicts: str | None
    """The eviction policy, if it could delete our keys."""
    appends: bool
    fsync: str | None
    """None where the server will not say."""
    replicas: int
    """Those that have had their first copy and follow the primary now."""
    replicated: bool = False
    """Whether it has replicas, or lately had (by default, within the hour)."""
    is_primary: bool = True
    kind: str = "single"
    """As in a URL: single, sentinel or cluster."""
    replays: bool = True
    """Whether a restart reads our writes back. It runs them with the default user's rights."""
    unconfirmed: str | None = None
    """What could not be confirmed of the caller's last write."""

    @classmethod
    def from_info(cls, info: bytes) -> "ServerFacts":
        fields = _fields(info)
        policy = fields.get("maxmemory_policy", "noeviction")
        limited = fields.get("maxmemory", "0") != "0"
        mode = fields.get("redis_mode") or fields.get("server_mode", "")
        connected = fields.get("connected_slaves", "0") != "0"
        return cls(
            version=fields.get("redis_version", "0"),
            evicts=policy if limited and policy != "noeviction" else None,
            appends=fields.get("aof_enabled") == "1",
            fsync=None,
            replicas=info.count(b",state=online") if connected else 0,
            replicated=connected or fields.get("repl_backlog_active") == "1",
            is_primary=fields.get("role", "master") == "master",
            kind=mode if mode in ("sentinel", "cluster") else "single",
        )

    @property
    def caveat(self) -> str | None:
        """Why a write that this server acknowledged may yet be lost."""
        disk = None
        if not self.appends:
            disk = "in memory only: the server has appendonly off"
        elif not self.replays:
            disk = "lost at a restart: the server's default user lacks the rights ~* +@all"
        elif self.fsync not in (None, "always"):
            disk = f"not yet on disk: the server has appendfsync {self.fsync}"
        return (
            f"{disk}; {self.unconfirmed}" if disk and self.unconfirmed else disk or self.unconfirmed
        )

    @property
    def has_waitaof(self) -> bool:
        return not self.version.startswith("7.0.")

    def require_usable(self, where: str) -> None:
        if int(self.version.partition(".")[0]) < 7:
            raise Unreachable(
                "The server is too old for handsoff.",
                f"{where} runs Redis {self.version}; handsoff needs Redis 7.0 or later, or Valkey",
                "upgrade the server, or unset HANDSOFF_URL to use the embedded relay",
                code="server_too_old",
            )
        if self.evicts:
            raise Unreachable(
                "The server could delete your work when it runs short of memory.",
                f"{where} has maxmemory-policy {self.evicts}",
                "set maxmemory-policy to noeviction on the server",
                code="server_evicts",
            )
