"""What a webhook is sent: the two formats, and the signature."""

import base64
import hashlib
import hmac
import html
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from handsoff.baton import for_terminal
from handsoff_workers.alerts import wording
from handsoff_workers.alerts.news import Alert

_SLACK_LINES = 15
_SLACK_BATON = 3000

# Where chat servers find a mention or a link in bare text: @all, #general, ~town, https://,
# mailto:a, [text](target), example.org. A zero-width space there hides it from them alone.
_ACTIVE = re.compile(
    r"(?<=[@#~])(?=\w)|(?<=\w:)(?=[/\w])(?!\d)|(?<=\])(?=[(:\[])|(?<=\w\.)(?=[^\W\d]{2})"
)


class Payload(NamedTuple):
    id: str
    """The same on each try, so that a receiver can tell a repeat."""
    body: bytes


def _id(alerts: Sequence[Alert]) -> str:
    named = " ".join(f"{alert.workspace}/{alert.event.id}" for alert in alerts)
    return f"msg_{hashlib.sha256(named.encode()).hexdigest()[:32]}"


def as_json(alert: Alert, baton: str | None) -> Payload:
    # Not the whole work: its evidence may be baton text.
    fields = {
        "id": _id([alert]),
        "type": alert.kind,
        "workspace": alert.workspace,
        "ref": alert.event.ref,
        "title": alert.work.title,
        "state": alert.work.state,
        "text": wording.line(alert),
        "event": alert.event.model_dump(mode="json", exclude_none=True),
    }
    return Payload(_id([alert]), orjson.dumps(fields | ({"baton": baton} if baton else {})))


def as_slack(alerts: Sequence[Alert], baton: str | None) -> Payload:
    title, lines = wording.message(alerts, _SLACK_LINES)
    text = "\n".join([title, *lines, *([for_terminal(baton[:_SLACK_BATON])] if baton else [])])
    fields = {
        "text": html.escape(_ACTIVE.sub("\u200b", text), quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }
    return Payload(_id(alerts), orjson.dumps(fields))


def headers(payload: Payload, key: bytes | None) -> dict[str, str]:
    """As in the Standard Webhooks specification, so that its libraries can verify them."""
    sent_at = str(int(time.time()))
    plain = {"webhook-id": payload.id, "webhook-timestamp": sent_at}
    if key is None:
        return plain
    digest = hmac.digest(key, f"{payload.id}.{sent_at}.".encode() + payload.body, "sha256")
    return plain | {"webhook-signature": f"v1,{base64.b64encode(digest).decode()}"}
