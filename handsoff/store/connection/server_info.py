"""All that a server says of itself just now, for the commands that look after it."""

from handsoff.errors import HandsoffError
from handsoff.store.connection.link import Link
from handsoff.store.steps import Command, Steps


def info(link: Link) -> Steps[dict[str, str]]:
    text = (yield from link.send(Command(("INFO",)))).decode(errors="replace")
    return dict(line.split(":", 1) for line in text.splitlines() if ":" in line)


def setting(link: Link, name: str) -> Steps[str | None]:
    """None where the server will not say: hosted servers and least-privilege users lack CONFIG."""
    try:
        found = yield from link.send(Command(("CONFIG GET", name)))
    except HandsoffError:
        return None
    return str(found[1].decode()) if found else None
