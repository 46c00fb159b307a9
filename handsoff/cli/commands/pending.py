"""The command that sends, and lists, what this machine still holds."""

from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.client.kept import drafts
from handsoff.errors import Unreachable


@command("pending", "Operate", "pending")
def pending(call: Call) -> None:
    """Send this machine's pending writes if the relay is back; list what is left, and drafts."""
    from handsoff.client.kept.pending import on_this_machine
    from handsoff.client.results import moment
    from handsoff.views.phrases import stamp

    lines, facts = [], []
    if on_this_machine():
        try:
            call.relay.notices()
        except Unreachable as error:
            lines.append(f"{error.message} ({error.detail})")
    for file, write in on_this_machine():
        if write is None:
            lines.append(f"{file} is not a pending write that this release can read.")
            continue
        by, at = write.caller.get("handle"), moment(write.written_at)
        lines.append(f"{stamp(at)} {write.ref} by {by} in {write.workspace} for {write.server}")
        lines.append(f"  To discard it, delete {file}")
        known = write.model_dump(include={"ref", "workspace", "server", "request"})
        facts.append(known | {"by": by, "at": at, "markdown": write.text, "file": str(file)})
    lines = lines or ["This machine has no pending writes."]
    if kept := sorted(file for folder in drafts.folders() for file in folder.glob("*.md")):
        lines += ["Drafts, which are never sent by themselves:", *map(str, kept)]
    call.answer("\n".join(lines), facts)
