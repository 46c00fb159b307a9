"""Every key name. The Lua gets its `key` table from here, so no name is spelt twice."""

from collections.abc import Iterable

WORKSPACES = "handsoff:workspaces"
"""Set of workspace names."""

WEBHOOKS = "handsoff:webhooks"
"""Hash of webhook names to when each was set up. Only workers use it."""

WORKER_CALLS = "handsoff:*:worker-calls"
"""Pattern of the channels on which a workspace with no worker asks for one."""

# `%s` is a work's id (its name in lower case), a handle, a session or a label.
NAMES = {
    "meta": "meta",  # hash: format version, counters, the last gap, the worker's pulse
    "absent": "absent",  # never written: see `declared`
    "request": "request:%s",  # expiring string: the outcome to replay on a retry
    # One of each for a work
    "work": "work:%s",  # string: the record, as JSON
    "lease": "lease:%s",  # expiring string: there while the leg is live
    "revisions": "revisions:%s",  # hash: number -> revision
    "packs": "packs:%s",  # hash: old revisions, compressed in runs
    "late": "late:%s",  # hash: number -> refused revision
    "history": "history:%s",  # list: every event, never trimmed
    "attention": "attention:%s",  # list: the events that a catcher is shown
    "dependents": "dependents:%s",  # set: the works that wait for this one
    "catches": "catches:%s",  # expiring set: its catches' requests, whose outcomes hold reasons
    # Sorted sets of work ids, all derived from the records
    "all": "all",
    "open": "open",
    "deadlines": "deadlines",
    "legs": "legs:%s",  # a session's live and resumable legs
    "court": "court:%s",  # offered to a handle
    "dropped": "dropped",
    "drops": "drops",  # the dropped work that a waiter may take
    "lost": "lost:%s",  # of those, what a handle lost to a lapse or a crash
    "pool": "pool",
    "labelled": "pool:%s",
    "words": "words:%s",  # hash: id -> the words of a closed work, in buckets, for search
    # What the worker is asked to do, and what it found
    "packable": "packable",  # set: works that have gathered revisions worth packing
    "github": "github",  # hash: anchor -> its last known status
    "github_asks": "github-asks",  # stream: anchors that someone is looking at
    "github_asked": "github-asked:%s",  # expiring string: an ask is under way
    "cursors": "cursors",  # hash: a reader of the events -> how far it has got
    "deliveries": "deliveries:%s",  # stream: the alerts that a webhook has yet to take
    "webhook_failure": "webhook-failure:%s",  # expiring string: why its last delivery failed
    # Streams
    "events": "events",
    "inbox": "inbox:%s",  # wake-ups for a handle
    "drop_wakes": "wakes:drops",
    "pool_wakes": "wakes:pool",
    "timer": "wakes:timer",  # the earliest deadline moved closer
    "handle_notices": "notices:%s",
    "carrier_notices": "notices:%s:%s",
    "boxes": "boxes",  # sorted set: each stream of notices -> when it expires
    # Purges and restores
    "purged": "purged",  # hash: id -> the event of its last purge
    "purging": "purging",  # set: the ids whose purge has not finished
    "copy": "copy:%s",  # stream: another one, as a purge writes it afresh
    "copies": "copies",  # hash: such a copy -> how far it has got
    "restores": "restores",  # hash: a restore -> how far it has got
    "staged": "staged:%s:%s",  # a part of the work that a restore is loading
    # Who is about
    "handles": "handles",  # sorted set: handle -> last seen
    "people": "people",  # set: the handles that are people
    "waiting": "waiting:%s",  # sorted set: a handle's waiters -> when each is due back
    "worker_calls": "worker-calls",  # a channel, not a key
}


def prefix(workspace: str) -> str:
    """The braces are a hash tag: on a Cluster, one workspace is one slot."""
    return f"handsoff:{{{workspace}}}:"


def key(workspace: str, name: str, *parts: str) -> str:
    return prefix(workspace) + NAMES[name] % parts


def workspace_of(name: bytes) -> str:
    return name.partition(b"{")[2].partition(b"}")[0].decode()


def declared(workspace: str) -> tuple[str, str]:
    """The keys that a script declares; it reaches the rest of their slot by name.

    A transition learns which inbox to wake only by reading the work, so it cannot declare every
    key. With one declared key always missing, a Cluster answers TRYAGAIN while the slot is moving,
    instead of running a script over half a workspace.
    """
    return key(workspace, "meta"), key(workspace, "absent")


def as_lua(names: Iterable[str]) -> str:
    entries = []
    for name in sorted(set(names)):
        pattern = NAMES[name]
        params = "ab"[: pattern.count("%s")]
        text = f"PREFIX .. '{pattern}'" % tuple(f"' .. {param} .. '" for param in params)
        text = text.removesuffix(" .. ''")
        value = f"function({', '.join(params)}) return {text} end" if params else text
        entries.append(f"{name} = {value}")
    table = ", ".join(entries)
    return f"local PREFIX = KEYS[1]:sub(1, -{len(NAMES['meta']) + 1}) local key = {{{table}}}"
