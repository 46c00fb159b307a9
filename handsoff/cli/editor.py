"""Text that the user types in their own editor."""

import os
import shlex
import sys

from handsoff.cli import inputs
from handsoff.cli.call import Call
from handsoff.client.kept import drafts
from handsoff.errors import UsageError
from handsoff.local import paths


def run(call: Call, ref: str, text: str) -> tuple[inputs.Input, bool]:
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
