"""Nothing that is wrong with the worker's settings passes in silence or stops the deadlines."""

from tests.support.servers import running_worker
from tests.team.programs import await_drop


def test_a_broken_config_file_is_reported_and_work_still_drops(server, relay, home, capfd):
    relay("build").open("A-1", title="t", lease="200ms")
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("[webhooks")
    with running_worker(server.url):
        await_drop(server, "default", "A-1")
    assert "Going on without the config file" in capfd.readouterr().err


def test_the_queue_is_refused_on_a_cluster(server, capfd):
    with running_worker(server.url, HANDSOFF_QUEUE_URL="redis+cluster://127.0.0.1:1") as worker:
        assert worker.wait(60) == 2
    assert "arq does not support" in capfd.readouterr().err
