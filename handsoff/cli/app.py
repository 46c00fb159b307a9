"""Finds the commands, runs one, and turns whatever stops it into a message and an exit code."""

import os
import pkgutil
import signal
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer

import handsoff
from handsoff.baton import patterns
from handsoff.cli import mistyped, output
from handsoff.cli.registry import COMMANDS, GROUPS
from handsoff.errors import HandsoffError

_HELP: dict[str, Any] = {"help_option_names": ["--help", "-h"], "max_content_width": 120}
_USED_BY_MOST = (
    "encodings.utf_8_sig",
    "handsoff.client.relay",
    "handsoff.agents.hooks.entry",
    "psutil",
)


def _import_all(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")


def _print_version(asked: bool) -> None:
    if asked:
        output.say(f"handsoff {handsoff.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """A relay through which coding agents and people pass work."""


@cache
def commands() -> list[str]:
    _import_all("handsoff.cli.commands")
    return sorted(COMMANDS, key=lambda name: GROUPS.index(COMMANDS[name].group))


@cache
def build(only: str | None = None, *, panels: bool = False) -> Any:
    """The Click command for one name, which is much quicker to make than the group of them all."""
    app = typer.Typer(
        add_completion=only is None,
        context_settings=_HELP,
        rich_markup_mode="markdown" if panels else None,
    )
    if only is None:
        app.callback(epilog="Start with `handsoff demo`. Each command's --help has an example.")(
            _top
        )
    for name in [only] if only else commands():
        entry = COMMANDS[name]
        app.command(
            name,
            rich_help_panel=entry.group,
            # Left to itself, Click cuts this to what fits on one line.
            short_help=" ".join((entry.function.__doc__ or "").partition("\n\n")[0].split()),
            # \b keeps Click from wrapping the line.
            epilog=f"\b\nExample: handsoff {entry.example}",
            context_settings=_HELP | entry.settings,
        )(entry.callback())
    return typer.main.get_command(app)


def preload() -> None:
    """Imports and builds all that commands need, for a warm process to fork from."""
    from handsoff.store import records, scripts

    _import_all("handsoff.views")
    for module in _USED_BY_MOST:
        import_module(module)
    for name in commands():
        build(name)
    for name in scripts.names():
        scripts.script(name, shebang=True)
    for model in records.Record.__subclasses__():
        model.model_rebuild()
    patterns.compile_all()


def _stop(number: int, frame: object) -> None:
    # As an exception, so that a catch under way is undone and a waiter says that it has left.
    raise SystemExit(128 + number)


def _unexpected(error: Exception) -> HandsoffError:
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return HandsoffError(
            "The system refused an operation.", f"{where}{error.strerror or error}", "correct that"
        )
    # Its text could quote a baton, so only its kind is shown.
    return HandsoffError(
        "handsoff met something that it did not expect.",
        type(error).__name__,
        "run it again with HANDSOFF_DEBUG=1 and report the traceback",
        code="unexpected",
    )


def main(argv: list[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)
    name = argv[0] if argv and argv[0] in commands() else None
    try:
        if name:
            code = build(name).main(argv[1:], f"handsoff {name}", standalone_mode=False)
        else:
            group = build(panels=bool(output.screen()))
            code = group.main(argv or ["--help"], "handsoff", standalone_mode=False)
        return int(code or 0)
    except typer.TyperException as error:
        failure: HandsoffError = mistyped.refusal(error.format_message(), name, argv[1:])
    except (typer.Abort, KeyboardInterrupt):
        return 130
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except Exception as error:
        if os.environ.get("HANDSOFF_DEBUG"):
            raise
        failure = _unexpected(error)
    finally:
        if sys.stdout:
            sys.stdout.flush()
    output.refuse(failure, as_json=output.wants_json(argv))
    # To an agent's client, a hook's exit 2 means "block the agent".
    return 0 if name == "hook" else failure.exit_code
