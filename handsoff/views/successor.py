"""What `pass` tells the giver."""

from handsoff.client.results import Passed
from handsoff.store.records import Work
from handsoff.views import receipts


def offered(passed: Passed, *, saved: bool) -> str:
    work = passed.work
    head = f"{receipts.accepted(passed.rev, passed.caveat)}\n" * saved
    return f"{head}Offered {work.ref} at r{passed.rev} to a fresh session of {work.offered_to}"


def by_hand(command: str) -> str:
    return f"To start it, run this in a new terminal:\n\n{command}\n"


def caught(work: Work, handle: str, place: str | None) -> str:
    return f"{handle} has caught {work.ref}" + (f", in {place}." if place else ".")


def stop(ref: str) -> str:
    return (
        f"Stop work on {ref} now; it is the successor's. Make no more edits or commits for it, "
        "and leave your own terminal for the user to close."
    )


def screen(text: str) -> str:
    """Marked line by line, so that nothing on it reads as ours."""
    return "\n".join(["The successor's screen:", *(f"| {line}" for line in text.splitlines())])
