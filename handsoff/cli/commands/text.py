"""Commands that only handle text, and need no relay."""

from typing import Annotated

from typer import Argument

from handsoff.baton import TEMPLATE, Baton
from handsoff.cli import inputs, output
from handsoff.cli.call import Call
from handsoff.cli.registry import command

File = Annotated[str, Argument(metavar="F", help="A Markdown file, or - for standard input.")]


@command("template", "Text", "template > baton.md")
def template(call: Call) -> None:
    """Print an empty baton to fill in."""
    call.answer(TEMPLATE.removesuffix("\n"), {"markdown": TEMPLATE})


@command("lint", "Text", "lint baton.md")
def lint(call: Call, file: File) -> None:
    """Check a baton as a save would, and say whether it could be offered. Stores nothing."""
    baton = Baton.parse(inputs.read(file).data)
    baton.check()
    warnings, gap = baton.warnings(), baton.offer_gap()
    verdict = f"It can be saved, but not offered: {gap}" if gap else "It can be saved and offered."
    call.answer(
        "\n".join([*(f"Warning: {warning}" for warning in warnings), verdict]),
        {"warnings": warnings, "offerable": gap is None, "gap": gap, "baton": baton},
    )


@command("import", "Text", 'import HANDOFF.md | handsoff open BILL-52 --title "Export" --baton -')
def import_(call: Call, file: File) -> None:
    """Turn a free-form handoff note into a baton. The mapping goes to standard error."""
    from handsoff.baton.importer import MAX_NOTE_BYTES, import_note
    from handsoff.client.kept import drafts

    note = inputs.read(file, MAX_NOTE_BYTES)
    imported = import_note(note.data, None if note.unsaved else file)
    if note.unsaved and not imported.is_whole:
        # No file of the user's holds what was left over, so the baton refers to a draft that does.
        draft = drafts.keep("import", note.unsaved)
        imported = import_note(note.data, str(draft))
        imported.report.append(f"The whole note is kept in {draft}")
    text = imported.baton.to_markdown()
    facts = {"markdown": text, "baton": imported.baton, "report": imported.report}
    call.answer(text.removesuffix("\n"), facts)
    if not call.as_json:
        output.warn("\n".join(imported.report))
