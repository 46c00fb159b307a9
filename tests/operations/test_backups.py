import time
from datetime import UTC, datetime

import pytest

from handsoff.client.upkeep import backups
from handsoff.errors import Unreachable
from tests.support.batons import baton
from tests.support.waiting import until

HOUR = 3600


def configure(home, text):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"[backups]\n{text}\n")


def made():
    return list(backups.existing("default"))


def dated(file, at):
    return file.rename(
        file.with_name(f"{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%S.%fZ}.jsonl.gz")
    )


def test_the_embedded_worker_keeps_private_rotating_backups(cli, home):
    configure(home, 'every = "100ms"\nkeep = 2')
    cli("open", "A-1", "--title", "One")
    first = until(made)[0]
    for step in range(3):
        cli("save", "A-1", stdin=baton(f"Step {step}."))
        saved = time.time()
        cli("renew", "A-1")
        until(lambda saved=saved: max(backups.existing("default").values()) > saved)
    until(lambda: len(made()) == 2)
    cli("server", "stop")

    assert first not in made()
    assert {path.stat().st_mode & 0o077 for path in (home / "backups").rglob("*")} == {0}
    configure(home, "keep = 0")
    cli("restore", str(made()[-1]), "-w", "copy")
    assert cli("baton", "A-1", "-w", "copy").out == baton("Step 2.")


def test_one_is_due_by_its_age_and_only_after_a_change(relay):
    agent = relay()
    store = agent.context.store

    def is_due(every):
        return agent.driver.run(backups.is_due(store, every))

    assert not is_due(HOUR)
    agent.open("A-1", title="One")
    assert is_due(HOUR)
    opened = time.time()
    until(lambda: time.time() > opened + 0.002)
    file = agent.driver.run(backups.take(store, keep=3))
    assert not is_due(0)
    agent.renew("A-1")
    assert is_due(0) and not is_due(HOUR)

    file = dated(file, time.time() - 72 * HOUR)
    assert is_due(6 * HOUR)
    dated(file, time.time() + 72 * HOUR)
    assert is_due(6 * HOUR)


def test_a_backup_that_fails_costs_no_older_one(server, relay):
    agent = relay(patience=0)
    agent.open("A-1", title="One")
    kept = agent.driver.run(backups.take(agent.context.store, keep=1))
    server.kill()
    with pytest.raises(Unreachable):
        agent.driver.run(backups.take(agent.context.store, keep=1))
    assert {file.name for file in kept.parent.iterdir()} == {kept.name, "lock"}


def test_doctor_tells_of_backups_that_fail(cli, home):
    configure(home, 'every = "100ms"')
    (home / "backups").write_text("a file in the folder's place")
    cli("open", "A-1", "--title", "One")
    until(lambda: "the last try failed" in cli("doctor", code=None).out)

    (home / "backups").unlink()
    until(lambda: "the last try failed" not in cli("doctor", code=None).out)
    assert made()
