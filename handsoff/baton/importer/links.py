"""References from the lists and tables in which a note names its files and links."""

import re

from handsoff.baton.importer.outline import Block, Line, passages
from handsoff.baton.markdown import BULLET
from handsoff.baton.model import MAX_REFERENCE_BYTES
from handsoff.baton.reference import Reference

_TARGET = re.compile(
    r"\[(?P<text>[^\[\]]{0,200}+)\]\((?P<link>[^\s()]{1,500}+)\)"
    r"|[<`]?(?P<url>https?://[^\s<>`|)）]*[^\s<>`|)）.,;])[>`]?"
    r"|`(?P<code>[^`\s]{0,200}[/.][^`\s]{1,200}|[A-Z]\w+file|LICENSE|README)`"
    r"|(?<![\w/.~@-])(?P<path>(?:[~.]{0,2}/[\w.@-]++)+/?|[\w.@-]++(?:/[\w.@-]++)*+/(?!\S)"
    r"|(?:[\w.@-]++/)*+[\w-]{2,}+(?:\.[a-z]\w{0,7}+)++(?::[\d-]+)?)",
    re.A,
)
_LEAD = re.compile(rf"\s*(?:{BULLET})?")
_TABLE_RULE = re.compile(r" *+\|[ |:-]++")
_PUNCTUATION = " \t-–—:：|,"


def find_references(block: Block) -> list[tuple[list[Line], Reference | None]]:
    """Each passage of the block, with the reference that it makes, if any, bar a table's head."""
    rules = {line.number for line in block.lines if _TABLE_RULE.fullmatch(line.text)}
    rows = [line for line in block.lines if not rules & {line.number, line.number + 1}]
    return [(passage, _reference(passage)) for passage in passages(rows)]


def _reference(passage: list[Line]) -> Reference | None:
    text = " ".join(line.text.strip() for line in passage).strip()
    if passage[-1].is_code or len(text.encode()) > MAX_REFERENCE_BYTES - 100:
        return None
    if (written := Reference.parse(text)).kind:
        return written
    text = _LEAD.sub("", text, count=1).replace("**", "")
    # Marked-up targets are surer than words that only look like paths.
    found = min(_TARGET.finditer(text), key=lambda match: bool(match["path"]), default=None)
    if found is None:
        return None
    target = found["link"] or found["url"] or found["code"] or found["path"]
    before, after = text[: found.start()], text[found.end() :]
    in_sentence = before[-2:-1].isalpha() and before.endswith(" ") and after.strip(_PUNCTUATION)
    around = [text] if in_sentence else [before, found["text"] or "", after]
    said = [part.strip(_PUNCTUATION) for part in around]
    note = "; ".join(part for part in said if part and part.strip("`") != target)
    kind = "source" if "://" in target else "artifact"
    # The next carrier may run a check, so only a line written as a reference can give one.
    note = re.sub(r"(?i)\((check):", r"(\1", note)
    line = f"- {kind}: {target} -- {note}" if note else f"- {kind}: {target}"
    return Reference.parse(line) if len(line.encode()) <= MAX_REFERENCE_BYTES else None
