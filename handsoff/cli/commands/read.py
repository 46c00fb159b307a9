"""Commands that read one work, or search them all."""

from typing import Annotated

from typer import Argument, Option

from handsoff.baton import Baton
from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.options import Ref
from handsoff.cli.registry import command


@command("baton", "Read", "baton BILL-52 --rev 1")
def baton(
    call: Call,
    ref: Ref,
    rev: Annotated[int | None, Option(metavar="N", help="An older revision.")] = None,
    late: Annotated[int | None, Option(metavar="N", help="A late save.")] = None,
) -> None:
    """Print the baton, in the form that `save` reads."""
    found = call.relay.revision(ref, rev, late=late)
    text = found.body.text if found else Baton().to_markdown()
    if not call.as_json:
        return output.say(text.removesuffix("\n"))
    facts = found.model_dump(mode="json", exclude={"body"}) if found else {"rev": 0}
    sections = found.baton if found else Baton()
    return output.say_json({"ref": ref, **facts, "markdown": text, "baton": sections})


@command("log", "Read", "log BILL-52")
def log(call: Call, ref: Ref) -> None:
    """Print every event of the work, the oldest first."""
    from handsoff.views import events

    history = call.relay.log(ref)
    if not call.as_json:
        return output.say("\n".join(map(events.line, history)))
    for event in history:
        output.say_json(event.model_dump(mode="json", exclude_none=True))
    return None


@command("diff", "Read", "diff BILL-52 1 3")
def diff(
    call: Call,
    ref: Ref,
    old: Annotated[
        int | None, Argument(metavar="[OLD]", help="By default the revision before NEW.")
    ] = None,
    new: Annotated[
        int | None, Argument(metavar="[NEW]", help="By default the current one.")
    ] = None,
) -> None:
    """Show what changed between two revisions, by section."""
    from handsoff.views import work

    old, new, sections = call.relay.diff(ref, old, new)
    changed = [{"section": change.section, "lines": change.lines} for change in sections]
    facts = {"ref": ref, "old": old, "new": new, "sections": changed}
    call.answer(work.changes(ref, old, new, sections), facts)


@command("search", "Read", "search invoices timeout")
def search(
    call: Call,
    words: Annotated[list[str], Argument(metavar="WORDS", help="All must occur, in any case.")],
    limit: Annotated[int, Option(metavar="N", min=1, max=10**9, help="At most so many.")] = 20,
) -> None:
    """Find work by its name, title or baton: open work first, then closed, the newest first."""
    from handsoff.views import work

    wanted = " ".join(words)
    hits = call.relay.search(wanted, limit=limit + 1)
    shown = hits[:limit]
    facts = [dict(hit.work) | {"excerpt": work.excerpt(hit, wanted)} for hit in shown]
    call.answer(work.hits(shown, wanted), facts)
    if len(hits) > limit:
        output.warn(f"These are the first {limit}; --limit shows more.")
