"""Shows a message on this machine's desktop. Its text is only ever an argument."""

import html
import logging
import shutil

from handsoff_workers import programs
from handsoff_workers.alerts.wording import Message

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 10
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)


def _command(message: Message) -> list[str] | None:
    title, body = f"handsoff: {message.title}", "\n".join(message.lines)
    if program := shutil.which("osascript"):
        return [program, *(word for line in _APPLESCRIPT for word in ("-e", line)), title, body]
    if program := shutil.which("notify-send"):
        # notify-send expands backslash escapes in the body, and the desktop then reads markup.
        body = html.escape(body, quote=False).replace("\\", "\\\\")
        return [program, "--app-name=handsoff", "--", title, body]
    return None


def is_installed() -> bool:
    return _command(Message("", [])) is not None


async def show(message: Message) -> None:
    command = _command(message)
    if command is None:
        return
    try:
        code = (await programs.run(command, _PATIENCE_SECONDS)).code
        trouble = f"exit {code}" if code else None
    except OSError as error:
        trouble = type(error).__name__
    if trouble:
        log.warning("%s could not show a notification (%s)", command[0], trouble)
