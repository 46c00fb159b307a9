"""A command line that does not parse may still carry the only copy of a text."""

import select
import sys

from handsoff.baton import is_clean
from handsoff.cli import inputs
from handsoff.cli.registry import COMMANDS, WRITING_GROUPS
from handsoff.client.kept import drafts
from handsoff.errors import UsageError

# Long enough for a program upstream to start; a pipe that nobody writes to must not hang an error.
_PIPE_WAIT = 0.5


def _text_in(name: str, args: list[str]) -> bytes:
    prose = [
        word.encode("utf-8", "surrogateescape")
        for before, word in zip(["", *args], args, strict=False)
        if " " in word and before != "--title"
    ]
    named = {"-", "/dev/stdin", "--baton=-"} & set(args)
    piped = named or (name == "save" and not prose and "--baton" not in args)
    stdin = sys.stdin
    if piped and stdin and not stdin.isatty() and select.select([stdin], [], [], _PIPE_WAIT)[0]:
        prose.append(inputs.read("-").unsaved or b"")
    return b"\n\n".join(prose)


def refusal(said: str, name: str | None, args: list[str]) -> UsageError:
    """The error for what the parser `said`, with any such text kept as a draft."""
    said = " ".join(said.split())
    error = UsageError(
        "That is not how the command is used.",
        said.rstrip(".") if is_clean(said) else "an argument is not one that the command takes",
        "put -- before a text that starts with a dash"
        if said.startswith("No such option") and any(w[:1] == "-" and " " in w for w in args)
        else f"see `handsoff {name + ' ' if name else ''}--help`",
    )
    if name and (COMMANDS[name].group in WRITING_GROUPS or name == "pass"):
        try:
            with drafts.on_refusal(args[0] if args else "", _text_in(name, args), workspace=""):
                raise error
        except UsageError:
            pass
    return error
