"""The command that checks the whole set-up."""

from pathlib import Path

from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import HandsoffError


@command("doctor", "Operate", "doctor")
def doctor(call: Call) -> int:
    """Check the server, the worker, this machine and its agents, with a fix for what fails."""
    from handsoff.agents import setup
    from handsoff.client.upkeep import health
    from handsoff.views import upkeep

    checks = [health.config()]
    try:
        checks += call.relay.perform(health.relay)
    except HandsoffError as error:
        checks.append(health.Check.failed("server", error))
    checks.append(health.pending_writes())
    checks += [
        health.Check(name=found.client, ok=found.ok, detail=found.detail, fix=found.fix or None)
        for found in setup.inspect(Path.cwd())
    ]
    ok = all(check.ok for check in checks)
    call.answer(upkeep.checks(checks), {"ok": ok, "checks": checks})
    return 0 if ok else 1
