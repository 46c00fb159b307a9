"""Tools that say who you are, what concerns you, and what a baton says."""

import os
from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from handsoff.agents.mcp.tool import CARRIER, Ref, own_seat, run, seat_for, tool
from handsoff.agents.session import conversations, seating
from handsoff.agents.session.news import News
from handsoff.agents.session.told import Told
from handsoff.client.arguments import names
from handsoff.client.operations import reading
from handsoff.client.who import identity
from handsoff.views import board
from handsoff.views.brief import FRAME
from handsoff.views.phrases import ago

_ROWS = 50


async def _news(found: list[seating.SeatReport]) -> list[str]:
    news = News(found, Told())
    await run(news.gather(whole_court=True))
    # A subagent shares this server, and must not use up its parent's mail. Hooks can tell them
    # apart, so where there are hooks it is they that mark it as read.
    if not CARRIER.get().conversation.hooked:
        await run(news.settle())
    return news.lines


@tool("What concerns you", reads=True)
async def status(
    everything: Annotated[bool, Field(description="Also list the workspace's open work.")] = False,
) -> str:
    """Your handle, the work that you hold, and the offers and notes that wait for you."""
    seat = own_seat()
    offers = conversations.takes_offers(CARRIER.get().conversation)
    found = await run(seating.check_in(seat, resume=True, offers=offers))
    lines = [f"You are {seat.identity.handle}, in workspace {seat.store.workspace}."]
    lines += [
        f"{work.ref} (r{work.rev}) is {work.standing()}: {work.title}"
        for report in found
        for work in report.legs
    ] or ["You hold nothing."]
    lines += await _news(found)
    if everything:
        all_work = await run(reading.board(seat))
        me = {report.context.identity.handle for report in found}
        lines += ["", board.text(all_work.workspace, all_work.works, me, all_work.now, limit=_ROWS)]
    return "\n".join(lines)


@tool("Read a baton", reads=True)
async def baton(
    ref: Ref,
    rev: Annotated[int | None, Field(description="An older revision.")] = None,
    late: Annotated[int | None, Field(description="The number of a late save.")] = None,
) -> str:
    """Read a work's baton in full, without catching the work."""
    seat = await seat_for(ref)
    revision = await run(reading.revision(seat, ref, rev, late=late))
    if revision is None:
        return f"No baton has been saved for {ref} yet."
    which = f"Late save {revision.rev}" if late else f"Baton r{revision.rev}"
    when = ago(revision.at, datetime.now(UTC))
    return f"{which} of {ref} by {revision.by}, saved {when}. {FRAME}\n\n{revision.body.text}"


@tool("Choose your handle")
async def whoami(
    name: Annotated[str | None, Field(description="Go by this handle from now on.")] = None,
) -> str:
    """Your handle, which others offer work to. With `name`, choose it: build-agent, say."""
    seat = own_seat()
    who = seat.identity
    if name is None:
        return f"{who.handle}\nSession: {who.session}\nWorkspace: {seat.store.workspace}"
    if who.source == "--as" or os.environ.get("HANDSOFF_AS", "").lower() == who.handle:
        return f"You stay {who.handle}: it is set by {who.source}, which outranks a chosen name."
    identity.choose_handle(who.session, name)
    return (
        f"You are now {names.handle(name)}. Work that you took as {who.handle} stays yours under "
        f"that name: these tools find it, and a shell command on it needs `--as {who.handle}`."
    )
