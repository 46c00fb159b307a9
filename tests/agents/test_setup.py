"""Setup merges with what is there, or changes nothing."""

import json
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from handsoff.agents.setup import inspect
from tests.support.batons import baton

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
SETTINGS |= {"gemini": ".gemini/settings.json"}
THEIRS = {
    "theme": "dusk — 暗",
    "hooks": {"SessionStart": [{"matcher": "x", "hooks": [{"type": "command", "command": "a b"}]}]},
}


def tree(folder):
    return {str(file): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def write(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path(name)


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_it_installs_once_and_removes_without_a_trace(cli, client, scratch, scope):
    place = Path.home() if scope else scratch
    assert "Would create" in cli("setup", client, "--dry-run", *scope).out
    assert tree(scratch.parent) == {}

    assert "Left for you" in cli("setup", client, *scope).out
    installed = tree(scratch.parent)
    assert installed == tree(place)
    assert [(one.client, one.ok) for one in inspect(scratch)] == [(client, True)]
    again = cli("setup", client, "--json", *scope).json
    assert {file["action"] for file in again["files"]} == {"unchanged"}
    assert tree(scratch.parent) == installed

    cli("setup", client, "--remove", *scope)
    assert tree(scratch.parent) == {}


def test_the_installed_hook_runs_as_written_from_any_path(cli, client, relay):
    cli("setup", client)
    hook = json.loads(Path(SETTINGS[client]).read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    assert hook["timeout"] == (10_000 if client == "gemini" else 10)
    relay().open("A-1", title="Export", baton=baton(), to="build-agent")
    said = subprocess.check_output(
        ["env", "PATH=/usr/bin:/bin", "HANDSOFF_AS=build-agent", "sh", "-c", hook["command"]],
        input=json.dumps({"session_id": "s1", "hook_event_name": "SessionStart"}),
        text=True,
    )
    assert "A-1" in said


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
        "\ufeff"
        + json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
        + "\r\n",
    ],
    ids=["plain", "windows"],
)
def test_it_keeps_other_tools_hooks_and_the_files_form(cli, client, text):
    file = write(SETTINGS[client], text)
    file.chmod(0o600)
    cli("setup", client)
    merged = json.loads(file.read_bytes())
    assert merged["hooks"]["SessionStart"][0] == THEIRS["hooks"]["SessionStart"][0]
    assert len(merged["hooks"]["SessionStart"]) == 2
    cli("setup", client, "--remove")
    assert file.read_bytes() == text.encode()
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (".claude/settings.json", '{\n  "a": 1,\n}', "line "),
        (".claude/settings.json", '{"a": 1, "a": 2}', "same key twice"),
        (".claude/settings.json", '{"hooks": {"Stop": "echo"}}', "`Stop` is not a list"),
        (".mcp.json", "// mine\n{}", "line 1"),
        (".mcp.json", "[]", "not a JSON object"),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".mcp.json", '{"mcpServers": {"handsoff": {"command": "other"}}}', "another program"),
        (".codex/config.toml", "model = ", "line 1"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_it_and_nothing_changes(cli, scratch, name, text, said):
    write(name, text)
    before = tree(scratch)
    refusal = cli("setup", "codex" if "codex" in name else "claude", code=2).err
    assert name in refusal
    assert said in refusal
    assert tree(scratch) == before


def test_a_write_that_fails_takes_back_the_earlier_ones(cli, scratch):
    write(".claude/skills", "a file, where a folder is needed")
    before = tree(scratch)
    cli("setup", "claude", code=2)
    assert tree(scratch) == before


@pytest.mark.parametrize(
    "text",
    [
        '# mine\nmodel = "m"  # why\n',
        '[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\ntheme = "dusk"\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "m"\n',
    ],
    ids=["comments", "table", "scattered", "inline", "dotted"],
)
def test_codex_is_given_our_settings_and_keeps_its_own(cli, text):
    file = write(".codex/config.toml", text)
    cli("setup", "codex")
    merged = tomllib.loads(file.read_text())
    assert {"HANDSOFF_URL", "HANDSOFF_HOME"} <= set(
        merged["mcp_servers"].pop("handsoff")["env_vars"]
    )
    assert merged == {"mcp_servers": {}} | tomllib.loads(text)
    cli("setup", "codex", "--remove")
    assert tomllib.loads(file.read_text()) == tomllib.loads(text)
    assert file.read_text().count("#") == text.count("#")


def test_it_mends_an_old_install_and_keeps_what_the_user_added(cli, scratch):
    old = {"type": "command", "command": shlex.join(["/gone away/handsoff", "hook", "claude"])}
    theirs = {"type": "command", "command": "echo handsoff hook claude"}
    settings = write(
        SETTINGS["claude"], json.dumps({"hooks": {"Stop": [{"hooks": [old, theirs]}]}})
    )
    server = {"command": "/gone away/handsoff", "args": ["mcp"], "env": {"A": "1"}}
    servers = write(".mcp.json", json.dumps({"mcpServers": {"handsoff": server}}))
    (finding,) = inspect(scratch)
    assert (finding.ok, finding.fix) == (False, "run `handsoff setup claude`")

    cli("setup", "claude")

    assert "gone away" not in settings.read_text() + servers.read_text()
    assert json.loads(servers.read_text())["mcpServers"]["handsoff"]["env"] == {"A": "1"}
    cli("setup", "claude", "--remove")
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


def test_a_skill_that_the_user_made_their_own_is_left_alone(cli):
    cli("setup", "claude")
    skill = Path(".claude/skills/handsoff/SKILL.md")
    skill.write_text("my own")
    cli("setup", "claude")
    cli("setup", "claude", "--remove")
    assert skill.read_text() == "my own"


def test_a_link_is_followed_for_the_user_but_not_out_of_a_project(cli, scratch):
    dotfile = write(scratch.parent / "dotfiles.json", "{}")
    for place in (scratch, Path.home()):
        (place / ".claude").mkdir()
        (place / SETTINGS["claude"]).symlink_to(dotfile)
    assert "link out of the project" in cli("setup", "claude", code=2).err
    assert dotfile.read_text() == "{}"
    cli("setup", "claude", "--user")
    assert "hook claude" in dotfile.read_text()


def test_a_project_is_set_up_at_its_root(cli, git, scratch):
    (scratch / "src").mkdir()
    cli("setup", "claude", cwd=scratch / "src")
    assert (scratch / ".mcp.json").exists()


def test_a_client_that_is_not_set_up_is_a_fault_only_while_none_is(cli, scratch, monkeypatch):
    for name in ("claude", "codex"):
        write(f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(scratch / "bin"), prepend=":")
    assert [one.ok for one in inspect(scratch)] == [False, False]
    cli("setup", "claude")
    assert [one.ok for one in inspect(scratch)] == [True, True]
