"""Batons of a given size, in varied words, so that nothing can be cached or squeezed for free."""

import random

WORDS = """
the a of to in and is was for on with after before when not still only every each both first last
export invoice ledger batch queue worker retry timeout schema migration index column cache request
handler parser fixture branch commit review staging production rollout flag config limit cursor
fails passes returns skips writes reads drops renames covers needs waits sends checks builds runs
slow stale empty duplicate missing nightly monthly partial flaky green red old new second null
customer account refund report total currency rounding timezone header payload response status
""".split()  # noqa: SIM905


def _sentence(chance):
    words = chance.choices(WORDS, k=chance.randint(7, 15))
    extra = (
        f"`src/{chance.choice(WORDS)}/{chance.choice(WORDS)}_{chance.choice(WORDS)}.py`",
        f"{chance.getrandbits(28):07x}",
        str(chance.randint(2, 9000)),
    )
    words.insert(chance.randrange(len(words)), chance.choice(extra))
    return " ".join(words).capitalize() + "."


def _prose(chance, size):
    lines = [""]
    while sum(map(len, lines)) < size:
        if len(lines[-1]) > 200:
            lines.append("")
        lines[-1] += " " * bool(lines[-1]) + _sentence(chance)
    return "\n".join(lines)[:size].strip()


def history(seed, count, size=2048):
    """`count` batons of about `size` bytes; each differs from the last in one whole section."""
    chance = random.Random(seed)
    sizes = [int((size - 280) * share) for share in (0.42, 0.14, 0.22, 0.22)]
    parts = [_prose(chance, part) for part in sizes]
    for _ in range(count):
        changed = chance.randrange(4)
        parts[changed] = _prose(chance, sizes[changed])
        yield (
            f"## True now\n{parts[0]}\n\n## Next action\n{parts[1]}\n\n"
            "Done when: The nightly job passes twice running.\n"
            f"## Traps\n{parts[2]}\n\n## Evidence\n{parts[3]}\n\n## References\n"
            "- work: BILL-42 -- the migration\n"
            "- artifact: jobs/export.py -- the job (check: python jobs/export.py --dry-run)\n"
        )


def baton(seed=0, size=2048):
    return next(history(seed, 1, size))
