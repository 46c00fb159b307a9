"""What `restore`, `purge` and `doctor` answer."""

from collections.abc import Sequence

from handsoff.client.upkeep.archive import Restored
from handsoff.client.upkeep.health import Check
from handsoff.client.upkeep.purge import Purged
from handsoff.views.phrases import count


def restored(result: Restored) -> str:
    head = (
        f"Restored {count(result.works, 'work')} from workspace {result.exported_from} "
        f"into workspace {result.workspace}"
    )
    lines = [head + (f" ({result.caveat})" if result.caveat else "")]
    if result.resumed:
        lines.append("This finished a restore that had been interrupted.")
    lines += [
        f"Left out of {ref}: {count(texts, 'text')} that the content checks refuse."
        for ref, texts in result.redacted.items()
    ]
    if result.left_out:
        lines.append(
            f"Not restored, as their names were taken meanwhile: {', '.join(result.left_out)}. "
            "To read them, restore into a new workspace with -w NAME."
        )
    return "\n".join(lines)


def purged(result: Purged) -> str:
    did = "was purged before from" if result.again else "is purged from"
    lines = [f"{result.ref} {did} workspace {result.workspace}."]
    lines += [f"Deleted {file}" for file in result.files]
    lines += [f"Kept, as it may be another workspace's or server's: {f}" for f in result.spared]
    if result.backups:
        lines.append(f"Taken out of {count(result.backups, 'backup')}.")
    if result.freed:
        lines.append(f"Now in the pool: {', '.join(result.freed)}")
    lines += [f"Its text remains in {left.where}; fix: {left.fix}" for left in result.remains]
    lines.append(
        "Exports, other machines' files and what agents have read are out of reach: "
        "replace any secret that it held."
    )
    return "\n".join(lines)


def checks(found: Sequence[Check]) -> str:
    width = max(len(check.name) for check in found)
    lines = []
    for check in found:
        lines.append(f"{'ok  ' if check.ok else 'FAIL'}  {check.name:{width}}  {check.detail}")
        if not check.ok:
            lines.append(f"{'':{width + 8}}fix: {check.fix}")
    failed = sum(not check.ok for check in found)
    return "\n".join([*lines, f"{count(failed, 'check')} failed." if failed else "All is well."])
