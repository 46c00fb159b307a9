"""Records what this release stores, for later releases to open.

From the repository's root: `python -m tests.operations.make_release_fixture`. It writes
releases/VERSION, and refuses to replace one: a recorded release is never edited.
"""

import json
import os
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import handsoff
from handsoff import Relay
from handsoff.client import revisions
from handsoff.client.kept import pending
from handsoff.client.upkeep import archive
from handsoff.errors import SavePending
from handsoff.store import keys
from handsoff.store.place import Place
from tests.operations.stores import dump, everything, fill
from tests.support import clock
from tests.support.batons import baton
from tests.support.servers import Server

PLACE = Place(host="build-host", path="/srv/billing", branch="main", head="0" * 40, dirty_count=0)


def commands(server):
    """Plain commands, which any server takes: Redis and Valkey do not share a snapshot format."""
    for name, value in sorted(dump(server).items()):
        key = keys.prefix("default") + name
        match server.client.type(key):
            case b"string":
                yield ["SET", key, value]
            case b"hash":
                yield from (["HSET", key, *pair] for pair in value.items())
            case b"set":
                yield ["SADD", key, *sorted(value)]
            case b"list":
                yield from (["RPUSH", key, item] for item in value)
            case b"zset":
                yield from (["ZADD", key, int(score), member] for member, score in value)
            case b"stream":
                yield from (["XADD", key, id, *sum(fields.items(), ())] for id, fields in value)
        if (life := server.client.pttl(key)) > 0:
            yield ["PEXPIRE", key, life]


def as_json(data):
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"hex": data.hex()}


def record(server, folder):
    carrier = partial(Relay, "default", url=server.url, patience=0)
    fill(carrier, partial(clock.advance, server, "default"))
    build = carrier("build-agent", session="build-1")
    plain = revisions.prepare(baton("Saved in a repository."))
    placed = plain._replace(body=plain.body.model_copy(update={"place": PLACE}))
    build.driver.run(revisions.send(build.context.store, placed, ref="Long/1"))

    expected = {"now": int(build.board().now.timestamp() * 1000), **everything(carrier)}
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    with (folder / "store.jsonl").open("w") as file:
        file.writelines(json.dumps(one, default=as_json) + "\n" for one in commands(server))
    with (folder / "export.jsonl").open("wb") as file:
        build.perform(archive.export, file.write)
    server.kill()
    with suppress(SavePending):
        build.save("Long/1", baton("Saved while the relay was away."))
    ((file, _),) = pending.on_this_machine()
    (folder / "pending.json").write_bytes(file.read_bytes())


if __name__ == "__main__":
    folder = Path(__file__).resolve().with_name("releases") / handsoff.__version__
    folder.mkdir()
    with closing(Server(tcp=True)) as server, tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(HOME=scratch, HANDSOFF_HOME=scratch, USER="owner")
        os.chdir(scratch)
        record(server, folder)
