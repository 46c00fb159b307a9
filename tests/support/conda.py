"""`python -m tests.support.conda NAME SPEC...` installs conda-forge packages in .tools/NAME."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve

from tests.support.servers import REPOSITORY


async def _install(folder, specs):
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=folder, show_progress=False)


if __name__ == "__main__":
    name, *specs = sys.argv[1:]
    done = REPOSITORY / ".tools" / name / "installed"
    if not done.exists():
        asyncio.run(_install(done.parent, specs))
        done.touch()
    os._exit(0)  # rattler's threads may still be at work, and would race Python's shutdown.
