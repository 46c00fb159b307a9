"""Passwords that are known by what stands beside them: a user's name, or the head of a column."""

import re

from handsoff.baton.checks import names, values
from handsoff.baton.patterns import lazy

_AFTER_SLASH = re.compile(r"""/ (?<= / )(?:\*\*)?[`"']?(?![a-z_./-]++[\s`,])([!-_a-{}~]{8,64}+)""")
# `user:password`, or `Login: admin/password`.
_AFTER_COLON = re.compile(
    r":(?! (?<!n: ))(?:(?<=[Ll]ogin:)\**+ `?(?:admin|root|[\w.+-]{1,64}+@[\w.-]{1,64}+)/"
    r"|(?!//|(?:[A-Z_]++|[a-z_./-]++)(?![\w!@#$%^&*+])))([\w!@#$%^&*+./=-]{8,64}+)(?<!\*\*)(?!:)"
)
_LOGIN_HINTS = ("log", "sign", "cred", "pass", "auth", "@", "admin", "root")
_LOGIN_LABEL = lazy(
    r"(?:log ?in|sign.?in|cred(?:ential)?s|password|pass(?! (?:on|in|at|with) )|basic auth)\b"
    r"[^\n/]{0,24}[ `][\w.@+-]++`?\Z"
)
_ACCOUNT = lazy(r"(?:@[\w.-]++|(?<![\w.:/-])(?:admin|root))`?\Z")
_TWO_ARGUMENTS = lazy(
    r"""\((?:(?<=auth\()|(?<=auth=\()|(?<=login\())["'][^"'\n]{1,100}+["'], ?["']([^"'\n]{6,100})"""
)
_TABLE_RULE = lazy(r"\n[ |:]{0,8}+-[ |:-]++\r?((?:\n[^\n|]*+\|[^\n]*+)++)")
_SECRET_COLUMNS = ("password", "passphrase", "secret", "token", "api key", "api_key")


def find_login(text: str, lowered: str) -> int | None:
    """A user and a password with a slash or a colon between them, or as a call's arguments."""
    logins = [(pair.start(1) - 1, pair[1]) for pair in _AFTER_COLON.finditer(text)]
    logins += [(pair.start() - 1, pair[1]) for pair in _AFTER_SLASH.finditer(text)]
    for user_end, value in logins:
        if _follows_a_user(value.rstrip("*.,;)\"'"), lowered[max(0, user_end - 100) : user_end]):
            return user_end
    for call in _TWO_ARGUMENTS().finditer(lowered) if "'" in text or '"' in text else ():
        if values.is_password_like(values.as_typed(text, call), 6):
            return call.start()
    return None


def _follows_a_user(value: str, before: str) -> bool:
    if not any(map(before.__contains__, _LOGIN_HINTS)):
        return False
    # With no label, a name in lower case may be somebody's account or role, and `host:a/b` a path.
    is_name = value.islower() or "/" in value
    is_login = _LOGIN_LABEL().search(before) or (not is_name and _ACCOUNT().search(before))
    return bool(is_login) and values.is_evident_password(value)


def find_in_column(text: str, lowered: str) -> int | None:
    """A table with a column headed Password, Token or the like."""
    for table in _TABLE_RULE().finditer(lowered) if "|" in text else ():
        head = text[lowered.rfind("\n", 0, table.start()) + 1 : table.start()]
        columns = [names.in_english(x.partition("(")[0].strip(" `*\r")) for x in head.split("|")]
        if "user" in columns or "username" in columns:
            columns = ["password" if column in ("pass", "pw") else column for column in columns]
        if not any(column in _SECRET_COLUMNS for column in columns):
            continue
        offset = table.start(1) + 1
        for row in text[offset : table.end(1)].split("\n"):
            if any(map(_is_secret_cell, columns, row.split("|"))):
                return offset
            offset += len(row) + 1
    return None


def _is_secret_cell(column: str, cell: str) -> bool:
    value = cell.strip(" `*\r")[:64]
    if column not in _SECRET_COLUMNS or " " in value:
        return False
    return values.is_random(value) or (column == "password" and values.is_password_like(value, 7))
