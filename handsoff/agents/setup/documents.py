"""A client's settings file, read so that it can be written back with only our entries changed."""

import json
import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from handsoff.errors import UsageError

_BOM = "\ufeff"
_LARGEST_FILE = 64 << 20


def refusal(file: Path, problem: str, fix: str = "correct it, then run setup again") -> UsageError:
    return UsageError(
        "A settings file cannot be merged, so nothing was changed.", f"{file}: {problem}", fix
    )


def read_text(file: Path) -> str | None:
    """With its own line ends and byte order mark. None if there is no such file."""
    try:
        if not file.exists():
            return None
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            raise refusal(file, "it is not a plain file of at most 64 MB")
        return file.read_bytes().decode()
    except UnicodeDecodeError:
        raise refusal(file, "it is not UTF-8", "save it as UTF-8, then run setup again") from None
    except OSError as error:
        raise refusal(file, str(error.strerror)) from None


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice, and a merge would lose one")
    return table


def _plain(data: object) -> object:
    return data.unwrap() if isinstance(data, tomlkit.TOMLDocument) else data


class Document:
    """JSON or TOML, by the file's name. Change `data`; `text` gives the file to write."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.before = read_text(file)
        self._source = (self.before or "").removeprefix(_BOM).replace("\r\n", "\n")
        self._is_toml = file.suffix == ".toml"
        self.data = self._parse()

    def _parse(self) -> MutableMapping[str, Any]:
        try:
            if self._is_toml:
                return tomlkit.parse(self._source)
            data = json.loads(self._source.rstrip() or "{}", object_pairs_hook=_no_repeats)
        except json.JSONDecodeError as error:
            raise refusal(
                self.file,
                f"line {error.lineno}, column {error.colno}: it is not plain JSON ({error.msg})",
                "take out the comment, trailing comma or other slip there, then run setup again",
            ) from None
        except (TOMLKitError, ValueError) as error:
            raise refusal(self.file, str(error)) from None
        except RecursionError:
            raise refusal(self.file, "it is nested too deeply") from None
        if not isinstance(data, dict):
            raise refusal(self.file, "it is not a JSON object")
        return data

    def part(self, parent: Any, name: str, kind: type) -> Any:
        """`parent[name]` if it is there, provided that it is of the kind that the client reads."""
        value = parent.get(name)
        if value is not None and not isinstance(value, kind):
            raise refusal(self.file, f"`{name}` is not {'a list' if kind is list else 'a table'}")
        return value

    def add(self, table: str, name: str, entry: dict[str, Any]) -> None:
        entries = self.data.get(table)
        if not self._is_toml:
            self.data[table] = (entries or {}) | {name: entry}
        elif isinstance(entries, InlineTable):
            entries[name] = entry
        else:
            # At the very end. Anywhere else, a header could take in the keys that follow it.
            added = tomlkit.dumps({table: {name: entry}})
            self.data = tomlkit.parse(f"{tomlkit.dumps(self.data).rstrip()}\n\n{added}".lstrip())

    def text(self) -> str | None:
        """None if nothing is left in it."""
        if _plain(self.data) == _plain(self._parse()):
            return self.before
        if self._is_toml:
            text = tomlkit.dumps(self.data).rstrip("\n") + "\n"
            if tomlkit.parse(text).unwrap() != _plain(self.data):
                raise refusal(self.file, "an edit would change what its other lines mean")
        else:
            indent = re.search(r"^[ \t]+(?=\S)", self._source, re.MULTILINE)
            text = json.dumps(self.data, indent=indent[0] if indent else 2, ensure_ascii=False)
            # Half of a surrogate pair was an escape in the file, and stays one.
            text = text.encode("utf-8", "backslashreplace").decode() + "\n"
        if text.strip() in ("", "{}"):
            return None
        before = self.before or ""
        text = text.replace("\n", "\r\n") if "\r\n" in before else text
        return _BOM * before.startswith(_BOM) + text
