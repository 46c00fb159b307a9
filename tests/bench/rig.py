"""What every part of the benchmark stands on: a scratch environment, timers and the report."""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

from handsoff.local import paths, server
from handsoff.store import scripts
from tests.support.servers import BIN, REPOSITORY

HANDSOFF = str(BIN / "handsoff")


@contextmanager
def scratch_environment(binary):
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="ho-") as folder, chdir(folder):
        os.mkdir("bin")
        os.symlink(binary, f"bin/{binary.name}")
        os.environ.clear()
        os.environ.update(
            HOME=folder,
            HANDSOFF_HOME=f"{folder}/home",
            HANDSOFF_DESKTOP="0",
            PATH=f"{BIN}:{folder}/bin:/usr/bin:/bin",
            LANG="C.UTF-8",
            USER="owner",
        )
        try:
            yield Path(folder)
        finally:
            server.stop(paths.home())
            os.environ.clear()
            os.environ.update(before)


def start_embedded():
    """The relay as a user has it by default, with its worker up and its warm process ready."""
    run([HANDSOFF, "status"], env={**os.environ, "HANDSOFF_WARM": "1"})
    time.sleep(2)
    return server.url(paths.home())


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def run(command, stdin=b"", **options):
    ran = subprocess.run(command, input=stdin, capture_output=True, **options)
    assert ran.returncode == 0, ran
    return ran.stdout


def module_of(python, name, *args):
    """The command that runs one of these modules under another Python."""
    start = f"import runpy, sys; sys.path.append({str(REPOSITORY)!r}); "
    return [
        python,
        "-c",
        f"{start}runpy.run_module('tests.bench.{name}', run_name='__main__')",
        *args,
    ]


def timed(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def in_turns(actions, count, pause=0.0, measure=timed):
    """Samples for each action, taken in turn so that the machine's drift falls on all alike."""
    samples = {name: [] for name in actions}
    for turn in range(count + 3):
        for name, action in actions.items():
            time.sleep(pause)
            sample = measure(action)
            if turn >= 3:
                samples[name].append(sample)
    return samples


median = statistics.median


def p99(samples):
    return sorted(samples)[min(len(samples) - 1, int(len(samples) * 0.99))]


def ms(samples):
    return f"{median(samples):.3g} ms (p99 {p99(samples):.3g})"


def verdict(value, *, at_least=None, at_most=None, unit="x"):
    met = value >= at_least if at_most is None else value <= at_most
    wanted = f"at least {at_least:,}" if at_most is None else f"at most {at_most:,}"
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{shown}{unit}; {wanted}{unit}: {'met' if met else 'MISSED'}"


def table(head, rows):
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def time_scripts(client):
    client.config_set("slowlog-max-len", 1_000_000, "slowlog-log-slower-than", 1000)
    client.slowlog_reset()


def longest_script(client):
    """Of all that have run since `time_scripts`, by the server's own slow log."""
    named = {scripts.script(name).sha.encode(): name for name in scripts.names()}
    runs = [
        (microseconds / 1000, named[command[1]])
        for _, _, microseconds, command, *_ in client.execute_command("SLOWLOG", "GET", -1)
        if command[0].startswith(b"EVALSHA")
    ]
    took, name = max(runs)
    over = sum(took > 10 for took, _ in runs)
    longest = verdict(took, at_most=10, unit=" ms")
    return f"The longest script was `{name}`: {longest} ({over} runs over)."
