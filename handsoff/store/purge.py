"""What follows the removal of a work's keys: its traces in streams, and on the server's disk."""

from handsoff.errors import HandsoffError, Unreachable
from handsoff.store import alerts
from handsoff.store.connection.link import Link
from handsoff.store.connection.server_facts import info, setting
from handsoff.store.steps import Pause, Steps
from handsoff.store.store import Store


def scrub_streams(store: Store) -> Steps[None]:
    # Every one: a stream that shows no entry of the work may still hold a deleted one's bytes.
    boxes = yield from store.link.command("ZRANGE", store.key("boxes"), 0, -1)
    for stream in (*map(bytes.decode, boxes), store.key("events")):
        yield from _scrub(store, stream)
    # Last, since a worker fills these from the events.
    for webhook in (yield from alerts.webhooks(store)):
        yield from _scrub(store, store.key("deliveries", webhook))


def _scrub(store: Store, stream: str) -> Steps[None]:
    while (yield from store.call("scrub", stream=stream)).outcome.again:
        pass


def unfinished(store: Store) -> Steps[list[str]]:
    ids = yield from store.link.command("SMEMBERS", store.key("purging"))
    return sorted(id.decode() for id in ids)


def finish(store: Store, ref: str) -> Steps[None]:
    yield from store.link.command("SREM", store.key("purging"), ref.lower())


def rewrite_disk(link: Link, *, is_embedded: bool) -> Steps[list[tuple[str, str]]]:
    """Has the server write its files afresh. Returns what remains, each with its fix."""
    facts, saves = (yield from info(link)), (yield from setting(link, "save"))
    appends = facts.get("aof_enabled") == "1"
    # A restart forgets a snapshot that was made by hand, so any server that uses its disk may have
    # one. On a server with no sign of files, making one would put every other work on the disk.
    snapshots = (
        (appends and not is_embedded)
        or saves != ""
        or facts.get("rdb_saves", "0") != "0"
        or facts.get("sync_full", "0") != "0"
        or (not appends and facts.get("rdb_last_load_keys_loaded", "0") != "0")
    )
    files = [
        (appends, "append-only file", "BGREWRITEAOF", "aof_last_bgrewrite_status"),
        (snapshots, "snapshot, if it has one", "BGSAVE", "rdb_last_bgsave_status"),
    ]
    remains = []
    for kept, file, command, status in files:
        if kept and (why := (yield from _in_background(link, command, status))):
            fix = f"run this purge with an admin's URL, or `redis-cli {command}` as an admin"
            remains.append((f"the server's {file} ({why})", fix))
    if (replicas := facts.get("connected_slaves", "0")) != "0":
        fix = "on each, run `redis-cli BGREWRITEAOF` and then `redis-cli BGSAVE`"
        remains.append((f"the files of the server's replicas ({replicas})", fix))
    return remains


def _in_background(link: Link, command: str, status: str) -> Steps[str | None]:
    """Runs the command and waits for its end. Returns why it did not work, if it did not."""
    while True:
        # One that is under way may have begun before the purge.
        yield from _until_idle(link)
        try:
            yield from link.command(command)
        except HandsoffError as error:
            if "in progress" in error.detail or "child process is active" in error.detail:
                continue
            if isinstance(error, Unreachable) and error.code == "unreachable":
                raise
            return "this user may not rewrite it" if error.code == "forbidden" else error.detail
        facts = yield from _until_idle(link)
        return None if facts.get(status) == "ok" else "its rewrite failed; see the server's log"


def _until_idle(link: Link) -> Steps[dict[str, str]]:
    busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
    while True:
        facts = yield from info(link)
        if not any(facts.get(name) == "1" for name in busy):
            return facts
        yield Pause(0.05)
