"""Arguments that must be one of a few values or within a range, or that exclude each other."""

from typing import Any, get_args

from handsoff.client.arguments import names
from handsoff.errors import UsageError
from handsoff.store.records import Phase

# Lua counts in doubles, and prints only 14 digits of them.
LARGEST_NUMBER = 10**12 - 1


def one_of(what: str, value: str | None, choices: tuple[str, ...]) -> str | None:
    if value is not None and value not in choices:
        listed = ", ".join(choices)
        raise UsageError(f"There is no such {what}.", f"a {what} is one of {listed}", "choose one")
    return value


def phase(name: str | None) -> str | None:
    return one_of("phase", name, get_args(Phase))


def priority(level: int | None) -> int | None:
    if level is not None and not -1000 <= level <= 1000:
        raise UsageError(
            "That priority is out of range.",
            "a priority is from -1000 to 1000, and the higher goes first",
            "use one like 10",
        )
    return level


def number(what: str, value: int | None, *, least: int = 1) -> int | None:
    """A revision's, a late save's or a leg's."""
    if value is not None and not least <= value <= LARGEST_NUMBER:
        raise UsageError(
            f"There is no such {what}.", f"{what}s count from {least}", "give its number"
        )
    return value


def placement(*, ready: bool, to: str | None = None, turn: str | None = None) -> dict[str, Any]:
    if ready + (to is not None) + (turn is not None) > 1:
        raise UsageError(
            "Work can go to only one place.",
            "--ready (which --after implies), --to and --turn exclude each other",
            "give one of them",
        )
    return {
        "ready": ready,
        "to": None if to is None else names.handle(to),
        "turn": None if turn is None else names.handle(turn),
    }
