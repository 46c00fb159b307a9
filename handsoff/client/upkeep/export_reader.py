"""Reads an export to its end and checks all of it, making the plan of its restore on the way."""

import codecs
import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from io import BufferedReader
from typing import IO, Any, cast

import orjson
from pydantic import ValidationError

from handsoff.baton import is_clean
from handsoff.client.upkeep import export_lines as lines
from handsoff.client.upkeep.screening import LONGEST_LINE, Screen
from handsoff.errors import ContentRefused, FormatRefused
from handsoff.store.archive.export import Progress
from handsoff.store.archive.restore import Plan
from handsoff.store.records import Event, Revision, Work
from handsoff.store.scripts import FORMAT

_GZIP = b"\x1f"


class _Unsound(Exception):
    """What is wrong with the line that is being read, in words that quote none of it."""


class Reader:
    def __init__(self, plan: Plan, *, redact: bool) -> None:
        self.workspace = ""
        """The workspace that was exported."""
        self.redacted: Counter[str] = Counter()
        """By work, how many texts were left out."""
        self._plan = plan
        self._screen = Screen(redact=redact)
        self._line = 0
        self._work: tuple[lines.StoredWork, dict[str, Any]] | None = None
        self._parts: Counter[str] = Counter()
        self._highest = {"works": 0, "legs": 0, "tickets": 0}

    def read(self, file: BufferedReader, progress: Progress) -> None:
        unzipped = gzip.GzipFile(fileobj=file) if file.peek(1).startswith(_GZIP) else file
        try:
            self._read(self._texts(cast(IO[bytes], unzipped), progress))
            return
        except ContentRefused as refusal:
            raise ContentRefused(
                "The export has text that the content checks refuse. Nothing was restored.",
                f"line {self._line:,} of the export{self._about()}: {refusal.detail}",
                "add --redact to restore all but such text, which stays in the export",
                rule=refusal.rule,
            ) from None
        except ValidationError as error:
            problem = _in_words(error)
        except _Unsound as error:
            problem = str(error)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            problem = "the compressed file is cut off or damaged"
        raise FormatRefused(
            "That is not a whole, sound export. Nothing was restored.",
            f"line {max(self._line, 1):,}{self._about()}: {problem}",
            "give a file as `handsoff export` wrote it, or an earlier backup",
        )

    def _about(self) -> str:
        return f", in {self._work[0].ref}" if self._work else ""

    def _texts(self, file: IO[bytes], progress: Progress) -> Iterator[Any]:
        while text := file.readline(LONGEST_LINE):
            self._line += 1
            progress("Checking lines", self._line, 0)
            if len(text) == LONGEST_LINE:
                raise _Unsound(f"it is longer than {LONGEST_LINE >> 20} MB")
            if text := text.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    yield orjson.loads(text)
                except orjson.JSONDecodeError:
                    raise _Unsound("it is cut off, or is not one JSON object in UTF-8") from None

    def _read(self, texts: Iterator[Any]) -> None:
        self._header(next(texts, None))
        for count, text in enumerate(texts, 2):
            line = lines.LINE.validate_python(text)
            if not isinstance(line, lines.Part) or line.type == "work":
                self._end_work()
            if isinstance(line, lines.End):
                if line.lines != count:
                    raise _Unsound(f"the export had {line.lines:,} lines, and this has {count:,}")
                if next(texts, None) is not None:
                    raise _Unsound("it comes after the export's last line")
                counters = {name: max(n, self._highest[name]) for name, n in line.counters}
                return self._plan.finish(counters)
            self._take(line)
        raise _Unsound("the file is cut off after this line")

    def _header(self, text: Any) -> None:
        if not isinstance(text, dict) or text.get("type") != "handsoff-export":
            raise _Unsound("the file does not start as an export does")
        if type(format := text.get("format")) is int and format > FORMAT:
            raise FormatRefused(
                "A newer handsoff wrote this export. Nothing was restored.",
                f"it is in format {format}; this release knows format {FORMAT}",
                "upgrade handsoff-relay",
                code="newer_format",
            )
        self.workspace = lines.Header.model_validate(text).workspace

    def _take(self, line: lines.Part | lines.NoticeLine | lines.HandleLine) -> None:
        if isinstance(line, lines.HandleLine):
            return self._plan.add("handle", **line.model_dump(exclude={"type"}))
        if line.type == "work":
            return self._start_work(line.data)
        data = self._screened(line.ref, line.data)
        if line.type in ("event", "notice") and Event.model_validate(data).ref != line.ref:
            raise _Unsound("its event is of another work")
        if isinstance(line, lines.Part):
            self._add_part(line, data)
        elif self._plan.refs.get(line.ref.lower()) == line.ref and data["act"] != "purge":
            to = line.model_dump(exclude={"type", "data"}, exclude_none=True)
            self._plan.add("notice", orjson.dumps(data), **to)
        return None

    def _screened(self, ref: str, data: dict[str, Any]) -> dict[str, Any]:
        before = self._screen.redacted
        clean: dict[str, Any] = self._screen(data)
        if self._screen.redacted > before:
            self.redacted[ref] += self._screen.redacted - before
        return clean

    def _start_work(self, data: dict[str, Any]) -> None:
        # Lua takes a null or an empty list as true.
        record = {name: value for name, value in data.items() if value not in (None, [])}
        work = lines.StoredWork.model_validate(record)
        self._work, self._parts = (work, record), Counter()
        record |= self._screened(work.ref, record)
        Work.model_validate(record)
        if work.id in self._plan.refs or work.number <= self._highest["works"]:
            raise _Unsound("the work is there twice, or out of order")
        for name, value in ("works", work.number), ("legs", work.leg), ("tickets", work.ticket):
            self._highest[name] = max(self._highest[name], value)

    def _add_part(self, line: lines.Part, data: dict[str, Any]) -> None:
        if self._work is None or self._work[0].ref != line.ref:
            raise _Unsound(f"the {line.type} does not follow its work")
        self._parts[line.type] += 1
        number, text = self._parts[line.type], orjson.dumps(data)
        if line.type == "event":
            return self._plan.add("event", text, act=data["act"])
        if Revision.model_validate(data).rev != number:
            raise _Unsound(f"{line.type} {number} is missing, or out of order")
        if line.type == "late":
            return self._plan.add("part", text, into="late", number=number)
        return self._plan.add_revision(number, text, current=number == self._work[0].rev)

    def _end_work(self) -> None:
        if self._work:
            work, record = self._work
            for kind, due in ("revision", work.rev), ("late", work.late_saves):
                if self._parts[kind] != due:
                    raise _Unsound(f"the work has {self._parts[kind]} {kind} lines, not {due}")
            self._plan.add_work(record)
            self._work = None


def _in_words(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    said = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
    # Of an unknown type, pydantic quotes the value.
    if first["type"].startswith("union_tag") or not is_clean(said):
        return "it is of no type that an export has"
    return said
