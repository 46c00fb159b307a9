import pytest
import redis

from tests.support.batons import baton


def failures(cli, **options):
    ran = cli("doctor", "--json", code=None, **options)
    failed = {check["name"]: check for check in ran.json["checks"] if not check["ok"]}
    assert (ran.code, ran.json["ok"]) == ((1, False) if failed else (0, True))
    assert all(check["fix"] for check in failed.values())
    return failed


def test_a_new_embedded_relay_is_well(cli):
    assert cli("doctor").lines[-1] == "All is well."
    cli("open", "A-1", "--title", "One")
    names = [check["name"] for check in cli("doctor", "--json").json["checks"]]
    assert {"config", "version", "persistence", "eviction", "memory", "format"} < set(names)
    assert {"worker", "pending", "backups"} < set(names)


def test_a_missing_worker_is_found(server, cli):
    cli("open", "A-1", "--title", "One")
    assert "handsoff-worker" in failures(cli)["worker"]["fix"]


def test_a_server_that_could_evict_is_refused(start_server, cli):
    server = start_server(maxmemory="64mb", maxmemory_policy="volatile-lru")
    there = {"HANDSOFF_URL": server.url}
    assert "noeviction" in cli("open", "A-1", "--title", "One", env=there, code=5).err
    assert server.client.dbsize() == 0
    assert failures(cli, env=there).keys() == {"eviction"}


@pytest.mark.parametrize("options", [{"appendonly": "no"}, {"appendfsync": "everysec"}])
def test_a_server_that_does_not_persist_never_gets_a_plain_accepted(start_server, cli, options):
    there = {"HANDSOFF_URL": start_server(**options).url}
    assert failures(cli, env=there).keys() == {"persistence"}

    setting = next(iter(options))
    opened = cli("open", "A-1", "--title", "One", "--baton", "-", stdin=baton(), env=there)
    saved = cli("save", "A-1", stdin=baton(), env=there)
    part = cli("save", "A-1", "--add-trap", "Mind the gap.", env=there)
    offered = cli("offer", "A-1", "--to", "review-agent", "--baton", "-", stdin=baton(), env=there)
    restored = cli("restore", "-", "-w", "copy", stdin=cli("export", env=there).out, env=there)
    assert all(setting in ran.lines[0] for ran in (opened, saved, part, offered, restored))
    assert setting in cli("save", "A-1", "--json", stdin=baton(), env=there).json["caveat"]


def test_a_server_that_would_apply_half_a_torn_write_is_found(server, cli):
    server.client.config_set("aof-load-truncated", "yes")
    setting = failures(cli)["persistence"]["fix"].split("`")[1]
    server.client.config_set(*setting.split())
    assert failures(cli) == {}


def test_a_default_user_whose_rights_would_lose_writes_is_found(server, cli):
    server.client.config_set("aof-load-truncated", "no")
    server.client.execute_command("ACL", "SETUSER", "admin", "on", ">sesame-1", "~*", "&*", "+@all")
    server.client.execute_command("ACL", "SETUSER", "default", "reset")
    there = {"HANDSOFF_URL": server.url.replace("://", "://admin:sesame-1@")}

    fix = failures(cli, env=there)["persistence"]["fix"].split("`")[1]
    with redis.from_url(there["HANDSOFF_URL"]) as admin:
        admin.execute_command(*fix.split())
    assert failures(cli, env=there) == {}


def test_a_nearly_full_server_is_found(server, cli):
    server.client.config_set("maxmemory", server.client.info()["used_memory"])
    assert "maxmemory" in failures(cli)["memory"]["fix"]


def test_with_the_server_down_the_rest_is_still_checked(server, cli):
    server.kill()
    cli("save", "A-1", stdin=baton(), code=6)
    assert failures(cli).keys() == {"server", "pending"}


@pytest.mark.parametrize(
    "text",
    [
        '[backups]\nevery = "often"',
        '[webhooks.chat]\nurl = "sesame-1"',
        "url = sesame-1",
        'URL = "sesame-1"',
        "[backup]\nkeep = 1",
    ],
)
def test_a_bad_config_file_is_named(server, cli, home, text):
    home.mkdir()
    (home / "config.toml").write_text(text)
    failed = failures(cli)
    assert "config.toml" in failed["config"]["detail"]
    assert "sesame-1" not in str(failed)


@pytest.mark.parametrize(("password", "code"), [("sesame-1", 0), ("sesame-2", 1)])
def test_no_password_is_shown(start_server, cli, password, code):
    server = start_server(requirepass="sesame-1", aof_load_truncated="no")
    there = {"HANDSOFF_URL": server.url.replace("unix://", f"unix://:{password}@")}
    for flags in ((), ("--json",)):
        assert "sesame" not in str(cli("doctor", *flags, env=there, code=code))
