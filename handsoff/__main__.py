"""The `handsoff` command: in a warm process if one will take it, else in this one."""

import sys

from handsoff.local import launcher


def main() -> int:
    arguments = sys.argv[1:]
    needs_warm_process = launcher.suits(arguments) and not launcher.hand_over()
    status = _run_here(arguments)
    if needs_warm_process:
        from handsoff.local.warm.start import start

        start()
    return status


def _run_here(arguments: list[str]) -> int:
    import gc

    # Imports make many objects and no garbage: do not search them, now or on the way out.
    gc.set_threshold(50_000)
    from handsoff.cli import app

    try:
        return app.main(arguments)
    finally:
        gc.freeze()


if __name__ == "__main__":
    sys.exit(main())
