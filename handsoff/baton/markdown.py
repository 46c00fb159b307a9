"""A baton's Markdown: finding its sections, and making any text safe to print as one."""

import re
import textwrap

from handsoff.baton.fences import mask, starts_with_fence
from handsoff.baton.patterns import lazy
from handsoff.errors import FormatRefused, SizeRefused

MAX_INPUT_BYTES = 256 * 1024
SECTIONS = ("True now", "Next action", "Traps", "Evidence", "References")

TEMPLATE = """\
## True now
<what is true now: facts, not plans>

## Next action
<what to do next>

Done when: <a result that the next carrier can see>
## Traps
<the mistake that would cost the most>

## Evidence
<how you know: commands, counts, results>

## References
- work: <the name of related work> -- <why it matters>
- artifact: <a path, link or commit> -- <what it is>
"""

BLANK = " \t\xa0"
BULLET = r"(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]++"
_HEADING = re.compile(
    r"\n[ \xa0]{0,3}+#{1,6}+[ \t\xa0]*+[*_]{0,2}+"
    r"(?:(true[ \xa0]++now)|(next[ \xa0]++action)|(traps)|(evidence)|(references))"
    r"[ \t\xa0*_:：#]*+(?![^\n])",
    re.I,
)
_DONE_WHEN = re.compile(
    rf"\n(?P<bullet>[ \t]*+{BULLET})?[ \t]*+(?P<bold>[*_]{{1,2}})?done[ \xa0]when"
    r"(?P<early>(?P=bold))? ?[:：](?P<late>(?P=bold))?",
    re.I,
)
_TITLE = lazy(r"\s*+(?:# [^\n]*+|#{2,6} [^\n]*+(?=\s*+\Z)|[^\n]++\n={3,}+[ \t]*+(?![^\n]))")
_PARAGRAPH = re.compile(r"[^\n]*+(?:\n[^\n]++)*+")
_LIST_ITEM = lazy(r"[^\n]*+(?:\n[ \t][^\n]*+)*+")
_BLANK_LINE = lazy(r"\n(?=\n)")
_BULLET = lazy(BULLET)


def decode(text: str | bytes, limit: int) -> str:
    """Input as text with plain newlines, unless it is too long, not UTF-8 or empty."""
    data = text[: limit + 1].encode(errors="surrogatepass") if isinstance(text, str) else text
    if len(data) > limit:
        raise SizeRefused(
            "This text is too long to read.",
            f"input is over {limit:,} bytes",
            "shorten it, and refer out instead of pasting",
        )
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise not_utf8(f"line {line}") from None
    if not text or text.isspace():
        raise FormatRefused(
            "There is no text to read.",
            "input is empty",
            "give the text as Markdown; `handsoff template` prints a baton to fill in",
        )
    return plain_newlines(text)


def not_utf8(where: str) -> FormatRefused:
    return FormatRefused(
        "This is not UTF-8 text.", f"{where}: not UTF-8", "save the text as UTF-8 and try again"
    )


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_sections(text: str, *, strict: bool) -> list[str]:
    """The text under each of the five headings. Unless `strict`, a misplaced heading is text."""
    bodies = [""] * len(SECTIONS)
    above, current, start = text, -1, 0
    for heading in _HEADING.finditer(mask(text)[0]):
        section = (heading.lastindex or 1) - 1
        if section <= current:
            if strict:
                raise _misplaced(section, current, text.count("\n", 0, heading.start()) + 1)
            continue
        if current < 0:
            above = text[: heading.start()]
            if above and (title := _TITLE().match(above)):
                above = above[title.end() :]
        else:
            bodies[current] = text[start : heading.start()]
        current, start = section, heading.end()
    if current >= 0:
        bodies[current] = text[start:]
    if above:
        bodies[0] = f"{make_safe(above)}\n\n{tidy(bodies[0])}"
    return bodies


def _misplaced(section: int, after: int, line: int) -> FormatRefused:
    problem = "is repeated" if section == after else f"comes after {SECTIONS[after]}"
    return FormatRefused(
        "This baton's headings are repeated or out of order.",
        f"line {line}: heading {SECTIONS[section]} {problem}",
        f"use each heading once, in this order: ## {', ## '.join(SECTIONS)}; "
        "`handsoff import` sorts a free-form note into them",
    )


def tidy(text: str) -> str:
    """The text without trailing spaces, or blank lines at either end."""
    text = plain_newlines(text)
    if " \n" in text or "\t" in text or "\xa0" in text or text.endswith(" "):
        text = "\n".join([line.rstrip(BLANK) for line in text.split("\n")])
    return text.strip("\n")


def make_safe(text: str) -> str:
    """Tidy text that cannot leak out of its section: fences closed, baton headings escaped."""
    if not text:
        return text
    text = tidy(text)
    if "#" not in text and "~" not in text and ("`" not in text or "```" not in text):
        return text
    masked, closer = mask(text)
    if closer:
        return _escape(_HEADING, f"{text}\n{closer}")
    return _escape(_HEADING, text) if _HEADING.search(masked) else text


def _escape(lines: re.Pattern[str], text: str) -> str:
    return "\\".join(_cut_before(lines, text))


def _cut_before(lines: re.Pattern[str], text: str) -> list[str]:
    cuts = [line.start() for line in lines.finditer(mask(text)[0])]
    return [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


def is_structure(line: str) -> bool:
    """Whether the line would start a section or a code fence."""
    return _HEADING.match("\n" + line) is not None or starts_with_fence(line)


def split_done_when(action: str) -> tuple[str, str]:
    """Take the last `Done when:` paragraph that says anything out of a safe Next action."""
    masked, end = mask(action)[0], len(action)
    for label in reversed(list(_DONE_WHEN.finditer(masked))):
        before, rest = action[: label.start()].rstrip("\n"), masked[label.end() : end + 1]
        gap = 0 if label["bullet"] else len(rest) - len(rest.lstrip("\n"))
        said = (_LIST_ITEM() if label["bullet"] else _PARAGRAPH).match(rest, gap)
        assert said is not None
        start = label.end() - 1
        stop = start + said.end()
        if not before and not gap and not action[stop:end].strip("\n"):
            # The label came first, so the lines under it are the action.
            stop = start + len(rest.partition("\n")[0]) if rest[:1] != "\n" else stop
        done_when, after = action[start:stop], action[stop:end].strip("\n")
        if label["bold"] and not (label["early"] or label["late"]):
            done_when = done_when.removesuffix(label["bold"])
        if done_when := safe_done_when(done_when):
            return f"{before}\n\n{after}".strip("\n"), done_when
        if after:
            break
        end = len(before)
    return action[:end], ""


def safe_done_when(text: str) -> str:
    """The text as one paragraph with no label, which is all that a `Done when:` line can hold."""
    said = text.strip(BLANK + "\n")
    if said[:1].isalpha() and said.isprintable() and not _DONE_WHEN.match("\n" + said):
        return said
    if text.startswith("\n"):  # an indented list below the label
        text = textwrap.dedent(tidy(text))
    text = "\n" + tidy(text).lstrip(BLANK + "\n")
    if label := _DONE_WHEN.match(text):
        text = text[label.end() :]
    text = make_safe(text.lstrip(BLANK + "\n"))
    if "\n\n" in text:
        text = "".join(piece.removeprefix("\n") for piece in _cut_before(_BLANK_LINE(), text))
    return _escape(_DONE_WHEN, text) if "\n" in text or _DONE_WHEN.match("\n" + text) else text


def done_when_line(done_when: str, *, after_action: bool) -> str:
    """The `Done when:` line. A list or a block of code starts below its label."""
    below = "\n" in done_when and (
        not after_action or starts_with_fence(done_when) or _BULLET().match(done_when)
    )
    return f"Done when:\n{done_when}" if below else f"Done when: {done_when}"
