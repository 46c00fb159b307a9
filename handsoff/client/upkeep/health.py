"""The checks of `doctor` on the server, the workspace and this machine. None of them writes."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from pydantic import BaseModel, model_validator

from handsoff.client import alerts, settings
from handsoff.client.context import Context
from handsoff.client.kept import pending
from handsoff.client.operations import reading
from handsoff.client.upkeep import backups
from handsoff.client.upkeep.purge import is_embedded
from handsoff.errors import HandsoffError
from handsoff.local import paths, server
from handsoff.local.layout import layout
from handsoff.store import alerts as stored_alerts
from handsoff.store import purge, stream
from handsoff.store.archive import restore
from handsoff.store.connection.server_facts import ServerFacts, info, setting
from handsoff.store.records import Record
from handsoff.store.scripts import FORMAT
from handsoff.store.steps import Pause, Steps
from handsoff.store.store import Store

_NEARLY_FULL = 0.9
_WORKER_PATIENCE = 2.0

_CHECK_OF_CODE = {
    "server_too_old": "version",
    "server_evicts": "eviction",
    "newer_format": "format",
}


class Check(Record):
    name: str
    ok: bool
    detail: str
    fix: str | None = None

    @classmethod
    def of(cls, name: str, detail: str, fix: str | None = None) -> "Check":
        """It fails if there is something to fix."""
        return cls(name=name, ok=fix is None, detail=detail, fix=fix)

    @classmethod
    def failed(cls, name: str, error: HandsoffError) -> "Check":
        name = _CHECK_OF_CODE.get(error.code, name)
        return cls.of(name, f"{error.message} ({error.detail})", error.fix)


class _KnownKeys(BaseModel):
    """Commands pass over any other key, which may be a later release's. More often it is a typo."""

    @model_validator(mode="before")
    @classmethod
    def _only(cls, table: dict[str, object]) -> dict[str, object]:
        known = {*settings.Settings.model_fields, *alerts.Alerts.model_fields, "backups"}
        if unknown := table.keys() - known:
            named = ", ".join(sorted(key if key.isidentifier() else "a key" for key in unknown))
            raise ValueError(f"{named}: no such setting; there are {', '.join(sorted(known))}")
        return table


def config() -> Check:
    loaders: tuple[Callable[[], object], ...] = (settings.load, alerts.load, backups.schedule)
    file = paths.config_file()
    try:
        for load in loaders:
            load()
        settings.read_toml(file, _KnownKeys)
    except HandsoffError as error:
        return Check.failed("config", error)
    return Check.of("config", str(file) if file.exists() else f"defaults; there is no {file}")


def pending_writes() -> Check:
    writes = pending.on_this_machine()
    if not writes:
        return Check.of("pending", "this machine holds no pending writes")
    servers = sorted({write.server for _, write in writes if write})
    detail = f"{len(writes)} not yet stored" + f", for {', '.join(servers)}" * bool(servers)
    return Check.of("pending", detail, "send and list them with `handsoff pending`")


def relay(context: Context) -> Steps[list[Check]]:
    """As far as the server can be reached and its workspace read."""
    store, checks = context.store, []
    try:
        # First, since on a Cluster it leads the link to the workspace's shard.
        format = yield from stream.stored_format(store)
        said = yield from info(store.link)
        assert store.link.facts
        checks.append(Check.of("server", f"{store.link.where} answers"))
        facts = store.link.facts._replace(fsync=(yield from setting(store.link, "appendfsync")))
        cuts = (yield from setting(store.link, "aof-load-truncated")) == "yes"
        checks += [
            _version(said),
            _persistence(facts, said, cuts),
            *_replicas(facts),
            *_memory(said),
        ]
        state = f"is in format {format}" if format else "is empty"
        checks.append(
            Check.of("format", f"workspace {store.workspace} {state}; this release knows {FORMAT}")
        )
        checks.append((yield from _worker(context)))
        checks += yield from _webhooks(store)
        checks += yield from _unfinished(context)
        if is_embedded(context):
            checks.append((yield from _backups(store)))
    except HandsoffError as error:
        checks.append(Check.failed("workspace" if checks else "server", error))
    return checks


def _version(said: dict[str, str]) -> Check:
    valkey = said.get("valkey_version")
    return Check.of("version", f"Valkey {valkey}" if valkey else f"Redis {said['redis_version']}")


def _persistence(facts: ServerFacts, said: dict[str, str], cuts_torn_file: bool) -> Check:
    if said.get("aof_last_write_status", "ok") != "ok":
        return Check.of("persistence", "the server's last write failed", "free space on its disk")
    if facts.caveat:
        fix = "set `appendonly yes`, `appendfsync always` and `aof-load-truncated no` on the server"
        if facts.appends and not facts.replays:
            fix = "run `ACL SETUSER default off ~* &* +@all` on the server, then `ACL SAVE`"
        return Check.of("persistence", f"an accepted save is {facts.caveat}", fix)
    if cuts_torn_file:
        detail = "with aof-load-truncated yes, a power cut can leave half a write applied"
        return Check.of("persistence", detail, "set `aof-load-truncated no` on the server")
    fsync = f"appendfsync {facts.fsync}" if facts.fsync else "appendfsync not shown to this user"
    return Check.of("persistence", f"appendonly yes, {fsync}")


def _replicas(facts: ServerFacts) -> list[Check]:
    if not facts.replicated:
        return []
    fix = None if facts.replicas else "start a replica, or wait for its first copy to end"
    return [Check.of("replicas", f"{facts.replicas} following the primary", fix)]


def _memory(said: dict[str, str]) -> list[Check]:
    used, limit = int(said.get("used_memory", 0)), int(said.get("maxmemory", 0))
    policy = said.get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        policy += ", harmless only while there is no maxmemory"
    memory = f"{used / 1e6:,.1f} MB used" + (f" of {limit / 1e6:,.1f} MB" if limit else "")
    full = limit and used > limit * _NEARLY_FULL
    return [
        Check.of("eviction", f"maxmemory-policy {policy}"),
        Check.of("memory", memory, "raise maxmemory on the server" if full else None),
    ]


def _worker(context: Context) -> Steps[Check]:
    # One that has just been started, or just been called, has not reported in yet.
    give_up_at = time.monotonic() + _WORKER_PATIENCE
    embedded = is_embedded(context)
    while True:
        # With no outbox, since a check sends no pending write.
        board = yield from reading.board(replace(context, outbox=None))
        if board.has_worker:
            return Check.of("worker", "a worker keeps this workspace's time")
        if not board.works:
            running = embedded and server.status(paths.home()).worker_pid
            return Check.of("worker", "running" if running else "there is no open work to tell by")
        if time.monotonic() > give_up_at:
            break
        yield Pause(0.1)
    fix = (
        f"see {layout(paths.home()).worker_log}, then run `handsoff server stop`"
        if embedded
        else "run `handsoff-worker` with HANDSOFF_URL naming this server, as its worker user if any"
    )
    detail = "none has reported in, so no alert is sent and no revision is packed"
    return Check.of("worker", detail, fix)


def _webhooks(store: Store) -> Steps[list[Check]]:
    checks = []
    for name in (yield from stored_alerts.webhooks(store)):
        if why := (yield from stored_alerts.failure(store, name)):
            fix = f"mend its receiver, or correct [webhooks.{name}] in the worker's config file"
            checks.append(Check.of("webhooks", f"{name} takes no alerts: {why}", fix))
    return checks


def _unfinished(context: Context) -> Steps[list[Check]]:
    store = context.store
    checks = [
        Check.of(
            "purge",
            f"the purge of {ref} has not finished",
            f"run `handsoff purge {ref} --yes{store.flags}`, unless that name is in use again",
        )
        for ref in (yield from purge.unfinished(store))
    ]
    if (yield from restore.unfinished(store)):
        fix = "run the same `handsoff restore` again"
        checks.append(Check.of("restore", "a restore has not finished", fix))
    return checks


def _backups(store: Store) -> Steps[Check]:
    made, detail = backups.existing(store.workspace), "none yet"
    if made:
        newest = datetime.fromtimestamp(max(made.values()), UTC).isoformat(timespec="seconds")
        detail = f"{len(made)} in {backups.folder(store.workspace)}, the last at {newest}"
    if failure := (yield from backups.last_failure(store)):
        fix = f"make {backups.folder(store.workspace)} a folder of yours, with free space"
        return Check.of("backups", f"{detail}; the last try failed: {failure}", fix)
    return Check.of("backups", detail)
