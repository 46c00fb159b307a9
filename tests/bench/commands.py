"""Commands, hooks and MCP"""

import itertools
import json
import os
import subprocess
import sys
import time

from handsoff import Relay
from tests.bench import mcp_client, peers, rig, texts
from tests.bench.rig import HANDSOFF, median, ms, verdict

COUNT = 100
BATON = texts.baton()
# baton-handoff takes 20 lines at most.
BODY = "\n".join(" ".join(BATON.split("\n")[at : at + 3]) for at in range(0, BATON.count("\n"), 3))
HCOM_SEND = [peers.HCOM, "send", "@nova", "--name", "luna", "--quiet", "--", BODY]
# Commands come seconds apart in use. This lets any process that the last one left settle.
PAUSE = 0.05


def hook_event(name, session="bench-agent"):
    event = {"session_id": session, "hook_event_name": name, "cwd": os.getcwd()}
    tool = {
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
        "tool_response": {"stdout": BATON},
    }
    return json.dumps(event | tool | {"source": "startup", "prompt": "go on"}).encode()


def agent_environment(session="bench-agent"):
    agent = {"CLAUDE_CODE_SESSION_ID": session, "CLAUDECODE": "1", "CLAUDE_PID": str(os.getpid())}
    return {**os.environ, **agent}


def quiet_hook(session="bench-agent"):
    """A hook call of an agent that holds work, whose lease it renews."""
    env, event = agent_environment(session), hook_event("PostToolUse", session)
    rig.run([HANDSOFF, "hook", "claude"], hook_event("SessionStart", session), env=env)
    rig.run([HANDSOFF, "open", f"HOOKED-{os.urandom(4).hex()}", "--title", "t"], env=env)
    rig.run([HANDSOFF, "hook", "claude"], event, env=env)

    def call():
        assert rig.run([HANDSOFF, "hook", "claude"], event, env=env) == b""

    return call


def _one_shots(relay):
    folder, body = peers.set_up_baton_handoff(), BODY.encode()
    handoff = ("handoff", "--as", "dev", "--phase", "S1-A", "--state", "DONE", "--to", "qa")
    rig.run([HANDSOFF, "open", "SAVED", "--title", "t"])
    cold = {**os.environ, "HANDSOFF_WARM": "0"}

    def read():
        assert rig.run([HANDSOFF, "baton", "SAVED"]) == BATON.encode()

    actions = {
        "save": lambda: rig.run([HANDSOFF, "save", "SAVED"], BATON.encode()),
        "peer save": lambda: rig.run(
            [peers.BATON, *handoff, "--title", "t", "-"], body, cwd=folder
        ),
        "read": read,
        "peer read": lambda: rig.run([peers.BATON, "show", "H-001"], cwd=folder),
        "hook": quiet_hook(),
        "python": lambda: rig.run([sys.executable, "-c", "pass"]),
        "hcom": lambda: rig.run(HCOM_SEND),
    }
    samples = rig.in_turns(actions, COUNT, PAUSE)
    assert relay.show("SAVED").rev == COUNT + 3
    cold_save = {"cold": lambda: rig.run([HANDSOFF, "save", "SAVED"], BATON.encode(), env=cold)}
    return samples | rig.in_turns(cold_save, 15)


def _mcp(relay):
    with (
        mcp_client.connected([HANDSOFF, "mcp"], env=agent_environment("bench-mcp")) as ours,
        mcp_client.connected([sys.executable, "-c", mcp_client.EMPTY_SERVER]) as empty,
    ):
        ours("open", ref="MCP", title="t", baton=BATON)
        actions = {
            "mcp": lambda: ours("save", ref="MCP", baton=BATON),
            "empty mcp": lambda: empty("save", ref="MCP", baton=BATON),
            "hcom beside mcp": lambda: rig.run(HCOM_SEND),
        }
        samples = rig.in_turns(actions, 3 * COUNT)
    assert relay.show("MCP").rev == 3 * COUNT + 4
    return samples


def _wake(receive, send, settle):
    with rig.running(receive, stdout=subprocess.PIPE) as receiver:
        time.sleep(settle)
        assert receiver.poll() is None, "it was not waiting"
        start = time.perf_counter()
        with rig.running(send, stdout=subprocess.DEVNULL) as sender:
            assert receiver.stdout.readline()
            took = (time.perf_counter() - start) * 1000
            assert sender.wait() == receiver.wait() == 0
    return took


def _wakes(receiver):
    numbers = itertools.count()

    def ours():
        ref = f"WAKE-{next(numbers)}"
        rig.run([HANDSOFF, "open", ref, "--title", "t", "--baton", "-"], BATON.encode())
        took = _wake([HANDSOFF, "wait", "--as", "b"], [HANDSOFF, "offer", ref, "--to", "b"], 0.2)
        receiver.done(ref)
        return took

    a, b = ([peers.SWITCHBOARD, "--agent-id", name] for name in ("aa", "bb"))
    hcom_listen = [peers.HCOM, "listen", "10", "--name", "nova", "--json"]
    with peers.switchboard_hub():
        for party in (a, b):
            rig.run([*party, "announce"])
        actions = {
            "wake": ours,
            "peer wake": lambda: _wake([*b, "inbox", "--wait", "10"], [*a, "dm", "bb", BODY], 0.8),
            "hcom wake": lambda: _wake(hcom_listen, HCOM_SEND, 0.2),
        }
        return rig.in_turns(actions, 25, measure=lambda action: action())


def run():
    rig.start_embedded()
    peers.set_up_hcom()
    with Relay() as relay, Relay(handle="b") as receiver:
        took = _wakes(receiver) | _one_shots(relay) | _mcp(relay)

    def row(label, ours, peer, name, floor, target):
        ratio = verdict(median(took[peer]) / median(took[ours]), at_least=target)
        return label, ms(took[ours]), f"{name} {ms(took[peer])}", ms(took[floor]), ratio

    to_python = verdict(median(took["hook"]) / median(took["python"]), at_most=2)
    rows = [
        row("MCP save", "mcp", "hcom beside mcp", "hcom send", "empty mcp", 2),
        row("CLI save", "save", "peer save", "baton-handoff", "python", 2),
        row("CLI read", "read", "peer read", "baton-handoff", "python", 2),
        row("CLI offer to CLI waiter", "wake", "peer wake", "switchboard", "python", 8),
        (
            "Hook with nothing to say",
            ms(took["hook"]),
            "",
            ms(took["python"]),
            f"of the floor: {to_python}",
        ),
    ]
    for label, ours, peer in (
        ("CLI save", "save", "hcom"),
        ("CLI offer to CLI waiter", "wake", "hcom wake"),
    ):
        lost = f"{median(took[ours]) / median(took[peer]):.2g}x its time"
        rows.append(
            (label, ms(took[ours]), f"hcom (Rust) {ms(took[peer])}", ms(took["python"]), lost)
        )
    rows.append(("CLI save, warm start off", ms(took["cold"]), "", ms(took["python"]), ""))
    rig.table(("Row", "handsoff", "Peer", "Floor", "Against the peer"), rows)
