"""`python -m tests.bench [PART ...]`: measures handsoff beside its peers and the floor."""

import argparse
import importlib
import os
import platform
import subprocess
import sys

from tests.bench import peers
from tests.bench.rig import scratch_environment
from tests.support.servers import server_binary

PARTS = ("sdk", "commands", "deaths", "snapshots", "dashboard", "others", "at_rest", "scale")


def main():
    parser = argparse.ArgumentParser("python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    binary = server_binary()
    if not options.isolated:
        peers.install()
        # One peer's default hub is hosted and another checks for updates: they get only loopback.
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
        again = [sys.executable, "-m", "tests.bench", "--isolated", *options.parts]
        os.execvp("unshare", [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *again])

    version = subprocess.run([binary, "--version"], capture_output=True, text=True).stdout.split()
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {version[0]} {version[2]}")
    for part in options.parts or PARTS:
        module = importlib.import_module(f"tests.bench.{part}")
        print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
        with scratch_environment(binary):
            module.run()


main()
