"""The commands that write a whole workspace out, and read one back."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated

import orjson
from typer import Argument, Option

from handsoff.baton import for_terminal, is_clean
from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import UsageError

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def _progress(*, wanted: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """One line on a terminal's standard error, once a run has proved long."""
    wanted, drawn = wanted and os.isatty(2), False
    due = time.monotonic() + _QUIET_SECONDS

    def draw(text: str) -> None:
        with suppress(OSError):
            os.write(2, (_CLEAR_LINE + text).encode())

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due, drawn
        if wanted and time.monotonic() >= due:
            due, drawn = time.monotonic() + _REDRAW_SECONDS, True
            draw(f"{doing}: {min(done / total, 1):.0%}" if total else f"{doing}: {done:,}")

    try:
        yield show
    finally:
        if drawn:
            draw("")


def _write(lines: bytes) -> None:
    text = lines.decode().removesuffix("\n")
    if for_terminal(text) == text:
        return output.say(text)
    for line in text.split("\n"):
        output.say_json(orjson.loads(line))
    return None


@command("export", "Operate", "export > billing.jsonl")
def export(call: Call) -> None:
    """Write the whole workspace to standard output as JSON Lines. Agents may keep working."""
    from handsoff.client.upkeep import archive

    with _progress(wanted=not os.isatty(1)) as progress:
        works = call.relay.perform(archive.export, _write, progress)
    if not works:
        output.warn(f"Warning: workspace {call.relay.workspace} has no work; -w names another.")


@command("restore", "Operate", "restore billing.jsonl -w billing")
def restore(
    call: Call,
    file: Annotated[
        str, Argument(metavar="F", help="An export or a backup; - for standard input.")
    ],
    merge: Annotated[
        bool, Option("--merge", help="Add to a workspace that has other work.")
    ] = False,
    redact: Annotated[
        bool, Option("--redact", help="Leave out text that the content checks refuse.")
    ] = False,
) -> int:
    """Check all of an export, then load it. It never overwrites; if interrupted, run it again."""
    from handsoff.client.upkeep import archive
    from handsoff.views import upkeep

    with ExitStack() as stack:
        try:
            if file == "-" and (sys.stdin is None or sys.stdin.isatty()):
                raise OSError(0, "nothing is piped in")
            source = 0 if file == "-" else file
            opened = stack.enter_context(open(source, "rb", closefd=file != "-"))
        except OSError as error:
            raise UsageError(
                "That file cannot be read.",
                f"{file if is_clean(file) else 'it'}: {error.strerror}",
                "give the path of an export or a backup, or pipe one in and give -",
            ) from None
        progress = stack.enter_context(_progress())
        result = call.relay.perform(
            archive.restore, opened, merge=merge, redact=redact, progress=progress
        )
    call.answer(upkeep.restored(result), result)
    return 1 if result.left_out else 0
