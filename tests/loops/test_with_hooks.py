"""An agent under `run` or `loop` whose hooks are installed as well."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("build_agent")

AGENT = """#!/bin/sh
hook() {
    printf '{"session_id":"one","hook_event_name":"%s","source":"%s"}' $1 $2 |
        handsoff hook $(basename $0)
}
cat > input
{ hook SessionStart startup; hook UserPromptSubmit; hook PostToolUse; } > heard
hook SessionStart compact > recalled
"""


@pytest.mark.parametrize(
    ("command", "by_hook"),
    [
        (["claude", "-p"], False),
        (["codex", "exec"], False),
        (["gemini", "-p", "go on"], False),
        (["codex", "exec", "go on"], True),
        (["sh", "-c", "claude -p"], True),
    ],
)
def test_the_start_hook_repeats_no_brief_that_the_agent_is_sure_to_have(
    cli, offer, program, command, by_hook
):
    for name in ("claude", "codex", "gemini"):
        program(name, AGENT)
    offer("A-1")
    cli("run", "A-1", "--", *command)
    said = [Path(name).read_text().count("Export month 7.") for name in ("input", "heard")]
    assert said == [1, by_hook]
    assert "Export month 7." in Path("recalled").read_text()


@pytest.mark.parametrize("how", [["loop", "--max=1"], ["run", "A-1"]])
def test_only_a_loop_keeps_the_handles_other_offers_from_its_agent(cli, offer, program, how):
    program("claude", AGENT)
    offer("A-1")
    offer("A-2")
    cli(*how, "--", "claude", "-p")
    assert ("A-2" in Path("heard").read_text()) == (how[0] == "run")
