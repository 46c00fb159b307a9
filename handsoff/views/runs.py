"""What `run` and `loop` say, to their command and about it."""

from handsoff.baton import for_terminal
from handsoff.client.results import Brief
from handsoff.store.records import Work
from handsoff.views import brief as briefs
from handsoff.views.events import FLAGS


def brief(caught: Brief) -> str:
    """The command's standard input. Its identity is in its environment, so it needs no flags."""
    ref = caught.work.ref
    return (
        f"{for_terminal(briefs.text(caught))}\n\n---\n"
        f"From handsoff: you carry {ref}, and its lease is renewed for as long as you run. "
        f"Save as you go, with `handsoff save {ref}`. Before you exit, finish it with "
        f"`handsoff done {ref} --evidence TEXT`, pass it on with "
        f"`handsoff offer {ref} --to HANDLE`, or give it up with `handsoff release {ref}`.\n"
    )


def caught(brief: Brief, *, keeps_terminal: bool) -> str:
    way = f"; with no start hook, have the agent run `handsoff continue {brief.work.ref}`"
    return briefs.headline(brief) + way * keeps_terminal


def paused(ref: str, trouble: str | None) -> str:
    why = f" ({trouble})" if trouble else ""
    return f"The lease on {ref} was not renewed in time{why}, so its command is paused until it is."


def resumed(ref: str) -> str:
    return f"The lease on {ref} is renewed, and its command goes on."


def ended(ref: str, reason: str, work: Work | None, lost: str | None) -> str:
    if lost:
        return f"{ref} was taken from its command: {lost}"
    where = f"; it is {work.standing()}" if work else ""
    flag = f" It is flagged, as {FLAGS[work.flagged]}." if work and work.flagged else ""
    return f"{ref}: {reason}{where}.{flag}"
