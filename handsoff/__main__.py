"""The `handsoff` command."""

import sys


def main() -> int:
    from handsoff.cli.app import main as run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
