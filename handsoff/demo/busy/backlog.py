"""The made-up work of the busy demo: titles, batons, and a stand-in for `gh`."""

import itertools
import json
import os
import random
from collections.abc import Iterator
from pathlib import Path

from handsoff.baton import Baton, Reference

SUBJECTS = {
    "api": (
        "the orders endpoint, refund webhooks, token refresh, the invoice export, "
        "cart merging, address lookup, gift card balances, the search endpoint"
    ),
    "data": (
        "the nightly ledger sync, revenue rollups, the events backfill, stock snapshots, "
        "the tax report, currency rates, the churn model, order archives"
    ),
    "ops": (
        "the canary deploy, replica failover, log shipping, the backup restore, "
        "certificate renewal, queue autoscaling, the staging reset, image builds"
    ),
    "web": (
        "the checkout form, product filters, the order history page, saved baskets, "
        "the size picker, account settings, image zoom, the returns flow"
    ),
}
_TASKS = (
    *("Add retries to", "Fix the race in", "Speed up", "Add tracing to", "Handle timeouts in"),
    *("Test the edge cases of", "Remove the old flag from", "Validate input to"),
)

# By the last digit of the pull request's number: its review, and its checks.
_PULL_REQUESTS = {
    "[0-3]": ("REVIEW_REQUIRED", ["SUCCESS"] * 4),
    "[4-6]": ("APPROVED", ["SUCCESS"] * 4),
    "[78]": ("REVIEW_REQUIRED", ["SUCCESS", "SUCCESS", "", ""]),
    "9": ("REVIEW_REQUIRED", ["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE"]),
}


def backlog(team: str) -> Iterator[tuple[str, str]]:
    """Names and titles, without end."""
    titles = [f"{task} {what}" for task in _TASKS for what in SUBJECTS[team].split(", ")]
    random.Random(team).shuffle(titles)
    for number, title in enumerate(itertools.cycle(titles), 101):
        yield f"{team.upper()}-{number}", title


def baton(ref: str, title: str, step: int) -> Baton:
    """The work's baton after so many steps."""
    team, branch = ref.partition("-")[0].lower(), ref.lower()
    progress = [
        f"- Reproduced it in `tests/{team}/test_flows.py`.",
        f"- The change is on branch `{branch}`, behind no flag.",
        "- Two callers relied on the old behaviour, and **both are updated**.",
        "- The changelog has its line.",
    ]
    actions = [
        "Write a failing test that shows the problem.",
        "Make the smallest change that passes the new test.",
        "Look for callers that rely on the old behaviour.",
        "Review the diff, starting with the error paths.",
    ]
    return Baton(
        true_now="\n".join([f"The task: {title[0].lower()}{title[1:]}.", *progress[:step]]),
        next_action=actions[min(step, len(actions) - 1)],
        done_when=f"`make test-{team}` passes, and the pull request is approved.",
        traps="Staging shares its database with the load tests. Do not reset it.",
        evidence=f"```\nmake test-{team}\n{210 + step * 3} passed\n```" if step > 1 else "",
        references=(
            Reference(kind="work", target=ref),
            Reference(kind="source", target=f"services/{team}/README.md", note="how to run it"),
        ),
    )


def stand_in_for_gh(folder: Path) -> None:
    """The pull requests are made up, so the real gh must not be asked about them."""
    cases = []
    for digit, (review, checks) in _PULL_REQUESTS.items():
        rollup = [{"conclusion": check} for check in checks]
        answer = {"state": "OPEN", "reviewDecision": review, "statusCheckRollup": rollup}
        cases.append(f"*{digit}) echo '{json.dumps(answer)}';;")
    folder.mkdir()
    (folder / "gh").write_text("\n".join(['#!/bin/sh\ncase "$3" in', *cases, "esac\n"]))
    (folder / "gh").chmod(0o700)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
