"""Commands that save a baton: whole, by one part, or in an editor."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from handsoff.baton import TEMPLATE, Parts
from handsoff.cli import editor, inputs, output
from handsoff.cli.call import Call
from handsoff.cli.options import BatonFile, Ref
from handsoff.cli.registry import command
from handsoff.errors import HandsoffError, UsageError

if TYPE_CHECKING:
    from handsoff.client.results import Saved

# A gap is for the next carrier to hear of. These say that the text was not read as it was meant.
_MISREAD = ("`handsoff import`", "not parse")


def _answer(call: Call, saved: "Saved") -> None:
    from handsoff.views import receipts

    facts = {"rev": saved.rev, "warnings": saved.warnings, "caveat": saved.caveat}
    call.answer(receipts.saved(saved), dict(saved.work) | facts | {"resumed": saved.resumed})
    for warning in saved.warnings:
        if not call.as_json and any(mark in warning for mark in _MISREAD):
            output.warn(f"Warning: {warning}")
    if saved.has_notices:
        call.tell_notices(saved.work.ref)


@command("save", "Carry", 'save BILL-52 --next "Run the export for July"')
def save(
    call: Call,
    ref: Ref,
    file: BatonFile = None,
    if_rev: Annotated[
        int | None, Option(metavar="N", help="Only if it is still at revision N.")
    ] = None,
    true_now: Annotated[str | None, Option(metavar="T", help="Replace True now.")] = None,
    next_action: Annotated[
        str | None, Option("--next", metavar="T", help="Replace Next action.")
    ] = None,
    done_when: Annotated[str | None, Option(metavar="T", help="Replace Done when.")] = None,
    add_trap: Annotated[list[str] | None, Option(metavar="T", help="Add to Traps.")] = None,
    add_evidence: Annotated[list[str] | None, Option(metavar="T", help="Add to Evidence.")] = None,
    add_ref: Annotated[list[str] | None, Option(metavar="LINE", help="Add a reference.")] = None,
) -> None:
    """Save the baton: from a file, from standard input, or one part at a time."""
    # Not validated: an argument that is not UTF-8 is for the content checks to refuse.
    parts = Parts.model_construct(
        true_now=true_now,
        next_action=next_action,
        done_when=done_when,
        add_traps=tuple(add_trap or ()),
        add_evidence=tuple(add_evidence or ()),
        add_refs=tuple(add_ref or ()),
    )
    if parts == Parts():
        given = inputs.read(file)
        with call.keeping(ref, given.unsaved):
            saved = call.relay.save(ref, given.data, if_rev=if_rev)
    else:
        whole = inputs.read_if_given(file)
        piped = whole.unsaved.decode(errors="replace") + "\n" if whole and whole.unsaved else ""
        with call.keeping(ref, lambda: piped + parts.to_markdown()):
            if whole:
                raise UsageError(
                    "A save is a whole baton or some parts, not both.",
                    "a baton was given with a one-part option",
                    "save the baton first, then the parts",
                )
            saved = call.relay.save(ref, parts, if_rev=if_rev)
    _answer(call, saved)


@command("edit", "Carry", "edit BILL-52")
def edit(call: Call, ref: Ref) -> None:
    """Edit the baton in $VISUAL or $EDITOR, and save it unless it changed meanwhile."""
    start = call.relay.revision(ref)
    text = start.body.text if start else TEMPLATE
    edited, ended_well = editor.run(call, ref, text)
    changed = edited.data != text.encode()
    with call.keeping(ref, edited.data if changed else None):
        if not ended_well:
            raise HandsoffError(
                "The editor failed, so nothing was saved.",
                "the editor exited with an error",
                "set VISUAL or EDITOR to an editor that waits until you close the file",
                code="editor_failed",
            )
        if not changed:
            return call.answer("No change; nothing saved.", {"ref": ref, "changed": False})
        saved = call.relay.save(ref, edited.data, if_rev=start.rev if start else 0)
    return _answer(call, saved)
