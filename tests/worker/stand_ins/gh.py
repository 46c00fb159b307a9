"""Stands in for gh: the same options, defaults, JSON and exit codes, on a GitHub kept in a file."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

HERE = Path(sys.argv[0]).parent
PR_FIELDS = {
    "state": "OPEN",
    "isDraft": False,
    "reviewDecision": "",
    "latestReviews": [],
    "mergeable": "MERGEABLE",
    "mergeStateStatus": "CLEAN",
    "statusCheckRollup": [],
    "mergedAt": None,
}


def look_up(name, kind):
    if name not in github:
        sys.exit(f"GraphQL: Could not resolve to a {kind} with that number.")
    return github[name]


def pull_request():
    parser.add_argument("-R", "--repo", required=True)
    parser.add_argument("--json", required=True)
    given = parser.parse_args(sys.argv[3:])
    pr = PR_FIELDS | look_up(f"{given.repo}#{given.number}", "PullRequest")
    return {field: pr[field] for field in given.json.split(",")}


def project():
    parser.add_argument("--owner", required=True)
    parser.add_argument("--format", choices=["json"], required=True)
    parser.add_argument("-L", "--limit", type=int, default=30)
    given = parser.parse_args(sys.argv[3:])
    statuses = look_up(f"{given.owner}#{given.number}", "ProjectV2")
    items = [{"id": "i", "content": {}} | ({"status": s} if s else {}) for s in statuses]
    return {"items": items[: given.limit], "totalCount": len(items)}


if sys.argv[1:] == ["api", "rate_limit"]:
    left = json.loads((HERE / "github.json").read_text()).get("points left", 5000)
    limits = {"core": 5000, "graphql": left}
    resources = {name: {"limit": 5000, "remaining": n} for name, n in limits.items()}
    print(json.dumps({"resources": resources}))
    sys.exit()
with (HERE / "gh.calls").open("a") as calls:
    print(json.dumps({"args": sys.argv[1:], "env": dict(os.environ)}), file=calls)
while (HERE / "gh.hangs").exists():
    time.sleep(0.02)
github = json.loads((HERE / "github.json").read_text())
if "exit" in github:
    print(github.get("out", ""))
    print(github.get("err", ""), file=sys.stderr)
    sys.exit(github["exit"])
parser = argparse.ArgumentParser()
parser.add_argument("number", type=int)
answer = {"pr view": pull_request, "project item-list": project}[" ".join(sys.argv[1:3])]()
print("\x1b[1;38m" * ("GH_FORCE_TTY" in os.environ) + json.dumps(answer))
