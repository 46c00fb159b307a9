"""`pass`, by a printed command and in a stand-in for Orca. Real tmux is in tests/clients."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from handsoff import Relay
from handsoff.errors import AlreadyHeld
from tests.loops.support import FINISH, STAY, let_go, process, written
from tests.support.batons import baton, secret
from tests.support.histories import acts
from tests.support.waiting import until

CATCH = "handsoff continue $HANDSOFF_REF"

# If there is a file `tool`, it runs that as a client's shell tool would. Else it is the successor.
AGENT = f"""#!{sys.executable}
import json, os, subprocess, sys
if os.path.exists("tool"):
    os.rename("tool", "used")
    sys.exit(subprocess.call(["sh", "used"]))
with open("successor", "w") as file:
    print(json.dumps({{"arguments": sys.argv[1:], "env": dict(os.environ)}}), file=file)
subprocess.call({CATCH!r}, shell=True)
"""


@pytest.fixture
def giver(cli, owner, monkeypatch):
    monkeypatch.setenv("HANDSOFF_AS", "build-agent")
    monkeypatch.setenv("HANDSOFF_SESSION", "giver")
    cli("open", "A-1", "--title", "Export", "--baton", "-", stdin=baton())


@pytest.fixture
def orca(program, monkeypatch):
    """Inside an Orca terminal. Every name that Orca goes by is the stand-in."""
    text = Path(__file__).with_name("orca_stand_in.py").read_text()
    for name in ("orca", "orca-ide", "orca-dev", "my-orca"):
        program(name, f"#!{sys.executable}\n{text}")
    monkeypatch.setenv("ORCA_TERMINAL_HANDLE", "term_1")
    return lambda: [json.loads(line) for line in written("orca-calls").splitlines()]


def in_a_new_terminal(line):
    env = {name: os.environ[name] for name in ("HOME", "PATH", "HANDSOFF_TIMEOUT")}
    subprocess.run(["sh", "-c", line], env=env, cwd="/", check=True, capture_output=True)


def test_with_no_terminal_it_prints_the_one_command_to_run(cli, giver, owner, program):
    program("codex", AGENT)
    newer = baton("Month 7 is exported.")
    ran = cli("pass", "A-1", "--baton=-", "--cli=codex", "--flags=-m 'a b'", stdin=newer)

    assert ran.lines[0] == "accepted as r2"
    assert ran.lines[-1].startswith("Stop work on A-1 now")
    with Relay(handle="build-agent", session="namesake") as namesake:
        assert namesake.catch_next(0) is None
        with pytest.raises(AlreadyHeld):
            namesake.catch("A-1")
    in_a_new_terminal(next(line for line in ran.lines if line.startswith("cd ")))
    successor, work = json.loads(written("successor")), owner.show("A-1")
    assert successor["arguments"][:-1] == ["--no-daemon", "-m", "a b", "--"]
    assert "handsoff continue A-1" in successor["arguments"][-1]
    assert (work.state, work.carrier) == ("held", "build-agent")
    assert work.session == successor["env"]["HANDSOFF_SESSION"] != "giver"
    cli("save", "A-1", "--next", "More.", code=3)


def test_a_successor_in_orca_catches_and_the_giver_is_told_to_stop(cli, giver, owner, orca, home):
    script = f"env > env; {CATCH}"
    outer = {"HANDSOFF_SUPERVISED": "1", "CLAUDE_CONFIG_DIR": "/my profile"}
    ran = cli("pass", "A-1", "--to", "review-agent", "--launch", script, env=outer)

    assert "review-agent has caught A-1, in Orca tab A-1 (term_2)." in ran.lines
    assert ran.lines[-1].startswith("Stop work on A-1 now")
    assert owner.show("A-1").carrier == "review-agent"
    env = written("env").splitlines()
    assert {"CLAUDE_CONFIG_DIR=/my profile", "ORCA_TERMINAL_HANDLE=term_2"} <= set(env)
    assert "HANDSOFF_SUPERVISED=1" not in env
    assert [call[:3] for call in orca()] == [["orca", "terminal", "create"]]
    assert not list((home / "successors").iterdir())


@pytest.mark.parametrize(
    ("env", "name"),
    [
        ({"ORCA_TERMINAL_HANDLE": None}, "orca-ide" if sys.platform == "linux" else "orca"),
        ({"ORCA_DEV_REPO_ROOT": "/src"}, "orca-dev"),
        ({"ORCA_DEV_REPO_ROOT": "/src", "ORCA_CLI_COMMAND": "my-orca"}, "my-orca"),
    ],
)
def test_orca_is_called_by_the_name_that_its_rule_gives(cli, giver, orca, env, name):
    cli("pass", "A-1", "--terminal=orca", "--launch", CATCH, env=env)
    assert {call[0] for call in orca()} == {name}


def test_no_other_name_is_tried_for_a_missing_orca(cli, giver, owner, orca):
    env = {"ORCA_CLI_COMMAND": "no-orca"}
    assert "no-orca" in cli("pass", "A-1", "--terminal=orca", "--launch=true", env=env, code=2).err
    assert not Path("orca-calls").exists()
    assert owner.show("A-1").state == "held"


@pytest.mark.parametrize("age", ["new", "old"])
def test_with_no_catch_it_shows_the_screen_and_leaves_the_offer(cli, giver, owner, orca, age):
    script = f"printf 'Please log in\\033[2J\\n'; {STAY}; {CATCH}"
    ran = cli("pass", "A-1", "--timeout=2s", "--launch", script, env={"ORCA_STAND_IN": age}, code=8)

    assert "| Please log in" in ran.err
    assert "\x1b" not in ran.err
    assert [call[2] for call in orca() if call[2] != "read"] == ["create"]
    assert owner.show("A-1").state == "offered"
    let_go("A-1")
    until(lambda: owner.show("A-1").state == "held")


def test_a_successor_still_starts_if_pass_does_not_wait_for_it(cli, giver, owner, orca):
    cli("pass", "A-1", "--timeout=0", "--launch", f"{STAY}; {CATCH}", code=8)
    let_go("A-1")
    until(lambda: owner.show("A-1").state == "held")


def test_a_terminal_that_fails_gives_the_command_to_run_by_hand(cli, giver, owner, orca):
    ran = cli("pass", "A-1", "--launch", CATCH, env={"ORCA_STAND_IN": "down"}, code=8)
    assert "Orca is not running" in ran.err
    in_a_new_terminal(next(line for line in ran.err.splitlines() if line.startswith("  cd ")))
    assert owner.show("A-1").state == "held"


def test_only_the_successors_own_catch_counts(cli, giver, orca, relay):
    passing = cli.start("pass", "A-1", "--launch", STAY)
    process("A-1")
    relay("rival").catch("A-1", take=True, reason="urgent")
    assert "held by rival" in cli.finish(passing, code=8).err
    let_go("A-1")


def test_a_declined_offer_is_the_givers_again(cli, giver, orca):
    ran = cli("pass", "A-1", "--json", "--launch", "handsoff decline A-1 --reason busy", code=8)
    assert ran.json["error"]["detail"] == "A-1 is yours again"


def test_a_successor_may_be_a_run_that_has_finished_already(cli, giver, owner, orca):
    launch = f"handsoff run A-1 -- sh -c {shlex.quote(FINISH)}; echo $? > code"
    assert cli("pass", "A-1", "--json", "--launch", launch).json["caught"]
    assert written("code") == "0\n"
    assert owner.show("A-1").status == "done"


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--cli=vim"],
        ["--cli=gemini"],
        ["--cli=codex", "--flags='open"],
        ["--cli=codex", "--launch=true"],
        ["--launch= "],
        ["--launch=true", "--timeout=soon"],
        ["--launch=true", "--to=no one"],
    ],
)
def test_bad_options_offer_nothing_and_lose_no_text(cli, giver, owner, orca, options):
    ran = cli("pass", "A-1", "--json", "--baton=-", *options, stdin=baton("Newer."), code=2)
    assert "Newer." in Path(ran.json["error"]["draft"]).read_text()
    assert acts(owner, "A-1") == ["open"]


def test_a_refused_offer_starts_nobody(cli, giver, orca):
    cli("pass", "A-1", "--baton=-", "--launch=true", stdin="Only a rough note.", code=4)
    cli("pass", "A-1", "--launch=true", session="another", code=3)
    assert not Path("orca-calls").exists()


def test_a_password_reaches_the_successor_and_is_shown_nowhere(cli, start_server, orca):
    password = secret()[4:]
    server = start_server(requirepass=password)
    env = {"HANDSOFF_URL": f"unix://:{password}@{server.socket}"}
    for ref in ("A-1", "A-2"):
        cli("open", ref, "--title", "Export", "--baton=-", stdin=baton(), env=env)

    launch = f"{CATCH}; : {password}"
    printed = cli("pass", "A-1", "--terminal=print", "--json", "--launch", launch, env=env)
    in_a_new_terminal(printed.json["command"])
    careless = "handsoff show A-2; echo $HANDSOFF_URL"
    shown = cli("pass", "A-2", "--timeout=4s", "--launch", careless, env=env, code=8)

    assert cli("show", "A-1", "--json", env=env).json["session"] == printed.json["successor"]
    assert "unix://:***@" in shown.err
    assert password not in printed.out + shown.out + shown.err + written("orca-calls")


@pytest.mark.parametrize(
    ("started", "successor"),
    [
        ("claude --agent api --model sonnet 'fix it'", "--agent api --model sonnet --"),
        ("claude --resume abc --verbose hello", "--verbose --"),
        ("claude -c --add-dir a b --session-id=7 -- -x", "--add-dir a b --"),
        ("claude --append-system-prompt '- be brief' hi", "--append-system-prompt '- be brief' --"),
        ("claude --new-switch 'fix it' --new-option 3", "--new-switch --new-option 3 --"),
        ("claude -p --input-format stream-json", "-p --"),
        ("codex -p work resume --last", "--no-daemon -p work --"),
        ("codex exec --json -c a=b resume 7 'go on'", "exec --json -c a=b --"),
        ("codex app-server --listen unix://", "--no-daemon --"),
        ("gemini -y -i hello", "-y --prompt-interactive"),
        ("gemini --session-id 7 -w fix --skip-trust hello", "--skip-trust --prompt-interactive"),
        ("gemini -e docs 'fix it'", "-e docs --prompt-interactive"),
    ],
)
def test_the_successor_has_the_givers_flags_and_not_its_conversation(
    cli, owner, orca, program, scratch, started, successor
):
    client, *arguments = shlex.split(started)
    script = program(client, AGENT)
    mark = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_THREAD_ID"}.get(
        client, "GEMINI_CLI"
    )
    Path("baton.md").write_text(baton())
    tool = "handsoff open A-1 --title Export --baton baton.md && handsoff pass A-1"
    # The clients are also installed as scripts for node, whose part Python plays here.
    node = scratch.parent / "node"
    node.symlink_to(sys.executable)
    Path("tool").write_text(f"export {mark}=1 PAGER=cat HANDSOFF_AS=build-agent; {tool}")
    subprocess.run([node, script, *arguments], env=os.environ | {"PROFILE": "work"}, check=True)

    found = json.loads(written("successor"))
    assert found["arguments"][:-1] == shlex.split(successor)
    assert found["env"]["PROFILE"] == "work"
    assert not {mark, "PAGER"} & set(found["env"])
    assert owner.show("A-1").session == found["env"]["HANDSOFF_SESSION"]


@pytest.mark.parametrize(
    ("launch", "arguments"),
    [
        ("codex -m big", ["--no-daemon", "-m", "big", "--", "PROMPT"]),
        ("codex 'my own words'", ["--no-daemon", "my own words"]),
        ('codex exec "$HANDSOFF_PROMPT" < /dev/null', ["exec", "PROMPT"]),
        ("gemini -e docs", ["-e", "docs", "--prompt-interactive", "PROMPT"]),
        ("gemini -i hello", ["-i", "hello"]),
    ],
)
def test_a_client_that_is_launched_with_no_prompt_gets_one(
    cli, giver, orca, program, launch, arguments
):
    program(launch.split()[0], AGENT)
    cli("pass", "A-1", "--launch", launch)
    found = json.loads(written("successor"))
    prompt = found["env"]["HANDSOFF_PROMPT"]
    assert found["arguments"] == [prompt if word == "PROMPT" else word for word in arguments]
