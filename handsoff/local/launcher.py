"""The caller's side of the warm start: hand this command to a process that has its imports done.

Every command pays for what this file imports, so it uses only what Python has already loaded, and
the C halves of `socket` and `signal`.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys

# These run a user's program, own the terminal, or look at the process that they are in.
_OWN_PROCESS = {
    *("edit", "run", "loop", "pass", "verify", "mcp", "ui", "demo"),
    *("server", "setup", "doctor"),
}
# These name something else in another process. A shell's <(...) makes the first.
_OWN_PATHS = ("/dev/fd/", "/dev/tty", "/proc/self/", "/proc/thread-self/")

# Read once, as Python or a library loads. Callers that differ in them get separate processes.
_READ_AT_START = (
    *(b"PYTHON", b"LD_", b"LANG", b"LC_", b"PYDANTIC_", b"TYPER_", b"_TYPER_"),
    *(b"TERMINAL_WIDTH", b"FORCE_COLOR", b"PY_COLORS", b"GITHUB_ACTIONS"),
)

_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM")
_PATIENCE = 1.0


class Interrupted(Exception):
    """The warm process's child was killed after it had begun the command."""


def suits(arguments: list[str]) -> bool:
    """Whether this call would behave the same in another process."""
    command = arguments[0] if arguments else ""
    line = " ".join(arguments)
    return not (
        sys.platform != "linux"
        or os.environ.get("HANDSOFF_WARM", "").lower() in ("0", "false", "no", "off")
        or command in _OWN_PROCESS
        or (command == "status" and "--live" in arguments)
        or (command.startswith("-") and command not in ("--help", "--version"))
        or "_HANDSOFF_COMPLETE" in os.environ
        or any(path in line for path in _OWN_PATHS)
        or _has_interpreter_options()
        or None in (sys.stdin, sys.stdout, sys.stderr)
        or _is_background_job()
    )


def environment() -> dict[bytes, bytes]:
    # Going through the mapping would cost more than the rest of this file.
    return os.environb._data  # type: ignore[attr-defined,no-any-return]


def start_variables() -> dict[bytes, bytes]:
    return {key: value for key, value in environment().items() if key.startswith(_READ_AT_START)}


def identity() -> str:
    """All that was settled when this process started, and that a warm one must share."""
    settled = sys.executable, __file__, sys.getfilesystemencoding(), sys.flags.utf8_mode
    return ascii((settled, sorted(start_variables().items())))


def name_of(identity: str) -> str:
    """A file name for an identity. A clash only costs speed, as the whole is compared too."""
    return f"{int.from_bytes(identity.encode()) % (2**64 - 59):x}"


def home() -> str:
    """What `paths.home` gives on Linux, without its imports."""
    if chosen := os.environ.get("HANDSOFF_HOME"):
        return os.path.expanduser(chosen)
    data = os.environ.get("XDG_DATA_HOME", "").strip()
    return (data if data.startswith("/") else os.path.expanduser("~/.local/share")) + "/handsoff"


def hand_over() -> bool:
    """Run the command in a warm process, and exit as it does.

    Returns only if the command has not begun: True if there is a warm process all the same.
    """
    who = identity()
    try:
        link = _connect(name_of(who))
    except OSError:
        return False
    try:
        request = _request(who)
        # Nothing is sent until a process answers: descriptors left in the queue of a frozen one
        # would keep the caller's pipes open.
        if child := int.from_bytes(link.recv(4)):
            link.settimeout(None)
            _follow(link, child, request)
    except OSError:
        pass
    finally:
        link.close()
    return True


def _has_interpreter_options() -> bool:
    options = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv)]
    return not {"-m", "-P"}.issuperset(options)


def _is_background_job() -> bool:
    """Only the terminal's own jobs are stopped when they read it out of turn."""
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return False


def _connect(name: str) -> _socket.socket:
    folder = os.open(home() + "/warm", os.O_PATH)
    try:
        link = _socket.socket(_socket.AF_UNIX)
        link.settimeout(_PATIENCE)
        # Through the descriptor, the path is short however deep the home is.
        link.connect(f"/proc/self/fd/{folder}/{name}.sock")
    finally:
        os.close(folder)
    credentials = link.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    if int.from_bytes(credentials[4:8], sys.byteorder) != os.geteuid():
        raise PermissionError
    return link


def _request(who: str) -> bytes:
    umask = os.umask(0)
    os.umask(umask)
    streams = [
        (stream.encoding, stream.errors, stream.line_buffering, stream.write_through)  # type: ignore[union-attr]
        for stream in (sys.stdin, sys.stdout, sys.stderr)
    ]
    call = who, sys.argv, environment(), umask, streams, os.getsid(0), os.getppid()
    body = marshal.dumps(call)
    return len(body).to_bytes(4) + body


def _follow(link: _socket.socket, child: int, request: bytes) -> None:
    folder = os.open(".", os.O_PATH)
    # Whoever reads this pipe's one byte runs the command, so it runs once whatever dies when.
    # The kernel also kills the child when our end closes.
    ticket, lifeline = os.pipe()
    os.write(lifeline, b"1")
    received: list[int] = []
    handlers = _forward_signals(child, received)
    descriptors = b"".join(each.to_bytes(4, sys.byteorder) for each in (0, 1, 2, folder, ticket))
    try:
        sent = link.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
        if sent < len(request):
            link.sendall(request[sent:])
        status = link.recv(1)
    except OSError:
        status = b""
    if status:
        os._exit(status[0])
    if received:
        _raise_unhandled(received[-1])
    os.close(lifeline)
    had_begun = not os.read(ticket, 1)
    os.close(ticket)
    os.close(folder)
    for number, handler in handlers.items():
        _signal.signal(number, handler)
    if had_begun:
        raise Interrupted


def _forward_signals(child: int, received: list[int]) -> dict[int, object]:
    """Returns the handlers that were replaced."""

    def send(number: int) -> None:
        try:  # noqa: SIM105 (contextlib is too dear to import)
            os.kill(child, number)
        except ProcessLookupError:
            pass

    def forward(number: int, _: object) -> None:
        received.append(number)
        send(number)

    def suspend(number: int, _: object) -> None:
        send(_signal.SIGSTOP)
        _raise_unhandled(number)
        _signal.signal(number, suspend)
        send(_signal.SIGCONT)

    wanted = {getattr(_signal, name): forward for name in _FORWARDED} | {_signal.SIGTSTP: suspend}
    return {
        number: _signal.signal(number, handler)
        for number, handler in wanted.items()
        if _signal.getsignal(number) != _signal.SIG_IGN
    }


def _raise_unhandled(number: int) -> None:
    _signal.signal(number, _signal.SIG_DFL)
    _signal.raise_signal(number)
