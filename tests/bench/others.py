"""Every other command, tool, hook and page, on a small and on a large workspace"""

import itertools
import os
from pathlib import Path

import redis

from handsoff import Relay
from tests.bench import commands, mcp_client, rig, texts
from tests.bench.rig import HANDSOFF, median
from tests.web.dashboards import Dashboard

# Open works, revisions of the one that is read, and bytes in a baton.
SIZES = {"small": (10, 3, 1000), "large": (2000, 2000, 12_000)}
COUNT = 7

READS = (
    *("status", "mine", "handles", "whoami"),
    *("show BIG", "log BIG", "baton BIG", "baton BIG --rev 2"),
    *("diff BIG 1", "search ledger", "search nowhere", "verify BIG", "lint b.md", "import b.md"),
    *("template", "pending", "doctor", "export", "--help"),
)
# In this order, each leaves the work as the next one needs it.
ACTS = (
    *("open {} --title t --baton b.md", "save {} --add-trap t", "renew {}", "offer {} --to b"),
    *("withdraw {}", "flip {} owner why", "continue {}", "note {} text", "rename {} --title u"),
    *("amend {} --priority 1", "release {}", "claim {}", "done {}", "reopen {}", "end {}"),
    *("close {} --status merged", "purge {} --yes"),
)


def _fill(works, revisions, size):
    with Relay(handle="filler") as relay:
        for number in range(works):
            relay.open(
                f"W-{number}", title="Export", baton=texts.baton(number % 50, size), ready=True
            )
        leg = relay.open("BIG", title="Export")
        for text in texts.history(1, revisions, size):
            leg.save(text)
    Path("b.md").write_text(texts.baton(0, size))


def _commands():
    numbers = itertools.count()

    def command(line):
        return lambda: rig.run([HANDSOFF, *line.format(f"T-{next(numbers) // len(ACTS)}").split()])

    took = rig.in_turns({line: command(line) for line in ACTS}, COUNT, commands.PAUSE)
    took |= rig.in_turns({line: command(line) for line in READS}, COUNT, commands.PAUSE)
    return {
        f"`{line.replace('{}', 'REF').replace('BIG', 'REF')}`": one for line, one in took.items()
    }


def _hooks(session):
    env, refs = commands.agent_environment(session), itertools.count()
    rig.run([HANDSOFF, "hook", "claude"], commands.hook_event("SessionStart", session), env=env)
    rig.run([HANDSOFF, "open", f"H-{next(refs)}", "--title", "t", "--baton", "b.md"], env=env)

    def hook(name):
        return lambda: rig.run(
            [HANDSOFF, "hook", "claude"], commands.hook_event(name, session), env=env
        )

    hooks = {f"hook {name}": hook(name) for name in ("SessionStart", "UserPromptSubmit", "Stop")}
    return rig.in_turns(hooks, COUNT, commands.PAUSE)


def _tools(session):
    baton, refs = Path("b.md").read_text(), []
    with mcp_client.connected([HANDSOFF, "mcp"], env=commands.agent_environment(session)) as call:

        def open_next():
            refs.append(f"M-{len(refs)}")
            call("open", ref=refs[-1], title="t", baton=baton)

        def tool(name, **arguments):
            return lambda: call(name, ref=refs[-1], **arguments)

        tools = {
            "MCP open": open_next,
            "MCP offer": tool("offer", to="b"),
            "MCP let_go": tool("let_go", how="withdraw"),
            "MCP catch": tool("catch"),
            "MCP baton": tool("baton"),
            "MCP status": lambda: call("status"),
            "MCP status of everything": lambda: call("status", everything=True),
            "MCP done": tool("done"),
        }
        return rig.in_turns(tools, COUNT)


def _pages():
    with Dashboard() as dashboard:
        pages = {
            "page data: work": lambda: dashboard.get("work", ref="BIG"),
            "page data: timeline": lambda: dashboard.get("timeline"),
            "page data: search": lambda: dashboard.get("search", words="ledger"),
            "/metrics": lambda: dashboard.http.get("/metrics").raise_for_status(),
        }
        return rig.in_turns(pages, COUNT, commands.PAUSE)


def run():
    took = {}
    for name, size in SIZES.items():
        os.environ["HANDSOFF_WORKSPACE"] = name
        client = redis.Redis.from_url(rig.start_embedded())
        _fill(*size)
        rig.time_scripts(client)
        took[name] = _commands() | _hooks(f"hooks-{name}") | _tools(f"tools-{name}") | _pages()
    slowest_first = sorted(took["large"], key=lambda call: -median(took["large"][call]))
    rows = [
        (call, *(f"{median(took[name][call]):,.0f}" for name in SIZES)) for call in slowest_first
    ]
    rig.table(("Call", "Small, ms", "Large, ms"), rows)
    print(rig.longest_script(client))
