"""The command that runs a baton's checks."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.options import Ref
from handsoff.cli.registry import command


def _confirmed(call: Call, folder: Path) -> bool:
    if call.as_json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    output.say(f"Another carrier wrote these commands. Run them in {folder}? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@command("verify", "Text", "verify BILL-52 --yes")
def verify(
    call: Call,
    ref: Ref,
    yes: Annotated[bool, Option("--yes", help="Run them without asking.")] = False,
    timeout: Annotated[str, Option(metavar="D", help="For each check.")] = "60s",
) -> int:
    """List the checks in the baton's references; run them if you confirm, and record the result."""
    from handsoff.client.arguments.durations import timeout_seconds
    from handsoff.client.operations.planning import record_checks
    from handsoff.client.repository import checks, snapshot

    seconds = timeout_seconds(timeout) or 0
    revision = call.relay.revision(ref)
    listed = checks.listed(revision.baton) if revision else []
    if not (revision and listed):
        call.answer(f"{ref} has no checks.", {"ref": ref, "ran": False, "checks": []})
        return 0
    repository = snapshot.repository_of(None)
    folder = repository.root if repository else Path.cwd()
    if not call.as_json:
        lines = [f"{check.reference}. {check.target}\n   $ {check.command}" for check in listed]
        output.say("\n".join([f"Checks in {ref} r{revision.rev}, by {revision.by}:", *lines]))
    if not (yes or _confirmed(call, folder)):
        facts = {"ref": ref, "ran": False, "checks": [check._asdict() for check in listed]}
        call.answer(
            f"Nothing was run. To run them: `handsoff verify {ref} --yes{call.flags}`", facts
        )
        return 0

    results = []
    for check in listed:
        results.append(result := checks.run(check, folder, seconds))
        if not call.as_json:
            shown = [f"   | {line}" for line in result.output.splitlines()[-10:]]
            output.say("\n".join([f"{check.reference}. {result.verdict}: {check.target}", *shown]))
    verdicts = {result.check.reference: result.verdict for result in results}
    call.relay.perform(record_checks, ref, revision.rev, verdicts)
    passed = sum(result.exit_code == 0 for result in results)
    ran = [r.check._asdict() | {"passed": r.exit_code == 0, "output": r.output} for r in results]
    call.answer(f"{passed} of {len(results)} passed.", {"ref": ref, "ran": True, "checks": ran})
    return int(passed < len(results))
