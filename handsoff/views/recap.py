"""What hooks put before an agent, cut to fit what its client will show."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime

import orjson

from handsoff.baton import Baton, for_terminal
from handsoff.store.records import Revision, Work
from handsoff.views.brief import FRAME
from handsoff.views.events import FLAGS, one_line
from handsoff.views.phrases import ago

ROOM = 8600
"""Clients cut at 10,000 characters or bytes. This leaves room for the JSON around it."""

_CUT = " […cut]"


def size(text: str) -> int:
    """In bytes, as a JSON string: the most that any client could count."""
    return len(orjson.dumps(text))


def fit(text: str, room: int) -> str:
    text = for_terminal(text)
    if size(text) <= room:
        return text
    kept = bisect_right(range(len(text)), room, key=lambda n: size(text[:n] + _CUT)) - 1
    return text[: max(kept, 0)] + _CUT


def _share(texts: Sequence[str], room: int) -> list[str]:
    """Equal shares, where what a short text leaves goes to the longer ones."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda n: size(texts[n]))):
        fitted[index] = fit(texts[index], room // (len(texts) - done))
        room -= size(fitted[index])
    return fitted


def held(
    work: Work,
    revision: Revision | None,
    now: datetime,
    flags: str,
    room: int,
    attention: Sequence[str] = (),
) -> str:
    """The baton, next action first. `attention` is the rest of what a catch would print."""
    head = f"You ({work.last_carrier}) hold {work.ref} at r{work.rev}: {fit(work.title, 120)}"
    sections = (revision.baton if revision else Baton()).sections()
    action = sections.pop("Next action")
    if revision:
        head += (
            f"\nFull baton: `handsoff baton {work.ref}{flags}`, or the MCP tool `baton`. "
            f"Saved by {revision.by} {ago(revision.at, now)}. {FRAME}"
        )
    else:
        head += f"\nNo baton has been saved yet; start one with `handsoff save {work.ref}{flags}`."
    if action:
        head = fit(f"{head}\n\n## Next action\n{action}", room * 2 // 3)
    sections = {"Attention": "\n".join(attention)} | sections
    rest = [f"\n\n## {name}\n{text}" for name, text in sections.items() if text]
    return head + "".join(_share(rest, room - size(head)))


def also_held(work: Work, revision: Revision | None, flags: str) -> str:
    action = one_line(revision.baton.next_action) if revision else ""
    return (
        f"You also hold {work.ref} at r{work.rev} (`handsoff baton {work.ref}{flags}`): "
        + fit(work.title, 80)
        + (f". Next: {fit(action, 200)}" if action else "")
    )


def offer(work: Work, now: datetime, flags: str, github: str | None = None) -> str:
    catch = f"`handsoff continue {work.ref}{flags}` or the MCP tool `catch`"
    title = fit(work.title, 120) + (f" [{fit(github, 120)}]" if github else "")
    if work.reserved_for:
        return (
            f"You were started to take over {work.ref} from {work.offered_by}: {title}. "
            f"It is reserved for you. Catch it first, with {catch}."
        )
    how = "Your turn on" if work.offer_kind == "flip" else "Offered to you:"
    reason = f' They say: "{fit(work.offer_reason, 300)}"' if work.offer_reason else ""
    flagged = f" It is flagged: {FLAGS[work.flagged]}." if work.flagged else ""
    return (
        f"{how} {work.ref}, from {work.offered_by} to {work.offered_to} {ago(work.since, now)}: "
        f"{title}.{reason}{flagged} Catch it with {catch}."
    )
