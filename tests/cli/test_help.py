"""Help, the version, completion and the demo."""

import shlex

import pytest

import handsoff
from handsoff.cli import app
from handsoff.cli.registry import COMMANDS


@pytest.mark.parametrize("name", app.commands())
def test_help_shows_the_common_options_and_an_example_that_parses(name, capfd):
    assert app.main([name, "--help"]) == 0
    shown = capfd.readouterr().out
    assert all(word in shown for word in ("--as", "--workspace", "--json", "Example: handsoff"))
    words = shlex.split(COMMANDS[name].example)
    end = next((at for at, word in enumerate(words) if word in "|><"), len(words))
    assert words[0] == name
    app.build(name).make_context(name, words[1:end])


def test_the_version_and_the_list_of_commands(cli):
    assert cli("--version").out == f"handsoff {handsoff.__version__}\n"
    listed = cli().out
    assert all(f" {name} " in listed for name in app.commands())
    assert "...\n" not in listed.partition("Commands:")[2]


def test_shell_completion(cli):
    def completions(*words):
        asking = {"COMP_WORDS": " ".join(words), "COMP_CWORD": str(len(words) - 1)}
        return cli(env={"_HANDSOFF_COMPLETE": "complete_bash", **asking}).lines

    assert completions("handsoff", "wi") == ["withdraw"]
    assert completions("handsoff", "offer", "--ex") == ["--expires"]


def test_the_demo_relays_and_rescues_without_touching_the_users_relay(server, cli, home):
    ran = cli("demo", env={"HANDSOFF_WARM": "0"})
    assert "Caught BILL-52 at r2 from export-agent via drop" in ran.out
    assert "ms after the lease ran out" in ran.out
    assert server.client.dbsize() == 0
    assert not home.exists()
