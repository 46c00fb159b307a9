"""The worker and the dashboard, seen from outside."""

import urllib.request
from contextlib import suppress

from handsoff.store import keys
from tests.support.waiting import until

TOKEN = "dashboard-" + "x" * 16


def await_drop(server, workspace, ref):
    """Until the drop is written. A read would only settle it in passing."""
    history = keys.key(workspace, "history", ref.lower())
    until(lambda: b'"act":"drop"' in b"".join(server.client.lrange(history, 0, -1)), seconds=60)


def await_job_queue(server):
    """arq writes this key after its first full round."""
    until(lambda: server.client.exists("handsoff:jobs:health-check"))


def start_dashboard(cli, *flags, **env):
    process = cli.start(
        "ui", "--no-open", "--port", "0", *flags, env={"HANDSOFF_UI_TOKEN": TOKEN} | env
    )
    url = process.stdout.readline().decode().strip()
    assert url, process.stderr.read()
    return url


def await_on_board(url, workspace, ref, token=TOKEN):
    request = urllib.request.Request(
        f"{url}api/events?w={workspace}", headers={"Authorization": f"Bearer {token}"}
    )

    def shown():
        with suppress(OSError), urllib.request.urlopen(request, timeout=30) as answer:
            return any(f'"{ref}"'.encode() in line for line in answer)

    until(shown, seconds=60)
