"""Commands that save a baton: whole, by one part, or in an editor."""

import os
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from handsoff.baton import TEMPLATE, Parts
from handsoff.cli import inputs, output
from handsoff.cli.call import Call
from handsoff.cli.carry import BatonFile
from handsoff.cli.registry import Ref, command
from handsoff.client.kept import drafts
from handsoff.errors import HandsoffError, UsageError
from handsoff.local import paths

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
        int | None,
        Option(metavar="N", min=0, max=10**12, help="Only if it is still at revision N."),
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


def _run_editor(call: Call, ref: str, text: str) -> tuple[inputs.Input, bool]:
    """The text as the editor left it, and whether the editor ended well."""
    import subprocess
    import tempfile

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(
            "There is no terminal to edit in.",
            "standard input is not a terminal, and neither VISUAL nor EDITOR is set",
            f"use `handsoff save {ref} --baton FILE`",
        )
    # A folder, since editors leave swap and backup files that may hold refused text.
    editing = paths.private_dir(paths.home() / "editing")
    name = drafts.stem(ref, drafts.destination_of_command(call.workspace))
    with tempfile.TemporaryDirectory(prefix=name, dir=editing) as folder:
        file = os.path.join(folder, "baton.md")
        with open(file, "w", encoding="utf-8") as draft:
            draft.write(text)
        # Through the shell, as git does: EDITOR may carry options.
        ended = subprocess.run(f"{editor or 'vi'} {shlex.quote(file)}", shell=True)
        return inputs.read(file), ended.returncode == 0


@command("edit", "Carry", "edit BILL-52")
def edit(call: Call, ref: Ref) -> None:
    """Edit the baton in $VISUAL or $EDITOR, and save it unless it changed meanwhile."""
    start = call.relay.revision(ref)
    text = start.body.text if start else TEMPLATE
    edited, ended_well = _run_editor(call, ref, text)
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
