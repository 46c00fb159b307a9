"""Credentials given to a command: as its password, or as a secret for it to keep."""

import re
from collections.abc import Callable

from handsoff.baton.checks import values
from handsoff.baton.patterns import lazy, lines_with

_Commands = list[tuple[str, Callable[[], re.Pattern[str]]]]

# Flags differ by case (`mysql -P` is a port), so commands are read as they were typed.
_ARGUMENTS = r"(?:(?![,.] | then | and )[^\n|;&`]){0,300}?"
_VALUE = r"""["']?([^\s"'`]{4,200}+)["']?"""
_REDIS = "redis-cli|valkey-cli|6379>"  # a client, or its prompt
_REDIS_AUTH = r"(?: -\S{1,40}+(?: [^\s-]\S{0,100}+)?){0,12} (?i:auth|hello \d auth)"
_REDIS_RULES = r"[^\n`]{0,300}? [\"']?>"
_PIPED = rf"(?: -n| \S?%s\S{{0,3}})? {_VALUE} ?\| ?"


def _commands(table: dict[str, str]) -> _Commands:
    """Each name in the table's keys, with the pattern for it and what follows it."""
    return [
        (name, lazy(rf"\b{name}{rest}")) for key, rest in table.items() for name in key.split("|")
    ]


_TAKES_A_PASSWORD = _commands(
    {
        "mysql|mariadb": rf"[a-z]{{0,8}}(?= ){_ARGUMENTS} -p{_VALUE}",
        "mongo": rf"(?:sh|dump|restore|export|import)?(?= ){_ARGUMENTS} -p ?{_VALUE}",
        "sshpass|twine": rf"{_ARGUMENTS} -p ?{_VALUE}",
        "docker login|podman login|registry login|az login|oc login": rf"{_ARGUMENTS} -p ?{_VALUE}",
        "sqlcmd|zip|unzip": rf"\b{_ARGUMENTS} -P ?{_VALUE}",
        "redis-cli|valkey-cli": rf"{_ARGUMENTS} -a {_VALUE}",
        "SETUSER|setuser": rf"{_REDIS_RULES}{_VALUE}",
        "user": rf"(?<![^`]user) \S{{1,100}}+ (?:on|off)\b{_REDIS_RULES}{_VALUE}",
        "ldap": rf"[a-z]{{3}}{_ARGUMENTS} -w {_VALUE}",
        "curl": rf"""\b{_ARGUMENTS} (?:-u ?|--user[ =])["']?[^\s:]{{0,100}}+:{_VALUE}""",
        "http -a": rf" [^\s:]{{1,100}}+:{_VALUE}",
        "smbclient": rf"{_ARGUMENTS} -U ?[^\s%]{{1,100}}+%{_VALUE}",
        "htpasswd": rf" -[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}} \S{{1,100}}+ \S{{1,100}}+ {_VALUE}",
        "openssl": rf"{_ARGUMENTS} pass:{_VALUE}",
        "ConvertTo-SecureString": rf"(?: -String)? {_VALUE}{_ARGUMENTS} -AsPlainText",
        "echo|printf": rf"{_PIPED}(?:sudo -S|{_ARGUMENTS} --password-stdin)",
        "echo": rf" [^\s:]{{1,100}}+:{_VALUE} ?\| ?(?:sudo )?chpasswd",
    }
)
# A setting, such as a region or a port, can stand here too, so the value must look like a secret.
_MAY_TAKE_A_SECRET = _commands(
    {
        "secret set": rf"\b{_ARGUMENTS} (?:--body[ =]|-b ?|--value[ =]|<<< ?){_VALUE}",
        _REDIS: rf"{_REDIS_AUTH} \S{{1,100}}+ {_VALUE}",
        "auth-pass": rf" \S{{1,100}}+ {_VALUE}",
        "with-token": rf" <<< ?{_VALUE}",
        " -u| -U": rf" \S{{1,100}}+ -[pP] {_VALUE}",
        "secretsmanager": rf"{_ARGUMENTS} --secret-string[ =]{_VALUE}",
        "put-parameter": rf"(?={_ARGUMENTS}SecureString){_ARGUMENTS} --value[ =]{_VALUE}",
        "user-secrets set|config set --secret": rf" \S{{1,100}}+ {_VALUE}",
        "echo|printf": rf"{_PIPED}(?:[\w-]{{1,20}}+ ){{1,3}}"
        r"(?:secrets? (?:set|put|create|versions add)|env add)\b",
    }
)
# A sentence can go on from `AUTH`, so a plain word counts only if it is the last.
_MAY_TAKE_A_PASSWORD = _commands({_REDIS: rf"{_REDIS_AUTH} (?![A-Za-z-]++[ ,.:;]){_VALUE}"})
_KEEPS_PAIRS = lazy(r"secret generic |secrets set |kv put ")
_PAIR = lazy(rf" (?:--from-literal[ =])?[\"']?([\w.-]{{1,100}}+)={_VALUE}")
_IDENTIFIED_BY = lazy(r"identified (?:with \w{1,40} )?by ['\"]([^'\"\n]{4,200})")
_SQL_USER = lazy(r"\b(?:create user|alter user|grant)\b")

# Every command above has one of these, so most lines need no closer look.
_HINTS = (
    re.compile(
        r"-(?:(?<=[ \t]-)(?:[abpuwAPU]|[a-zA-Z]{1,3}b |-(?:user|value|secret|with))"
        r"|cli (?<=[sy]-cli )|pass (?<=auth-pass ))"
    ),
    re.compile(r"cret(?:s? set | generic |/)"),
)
_PIPE = lazy(r"\|")
_ANGLE = lazy(r""">(?:(?<=[ "']>)\S{4}|(?<=6379>))""")


def find_in_command(text: str, lowered: str) -> int | None:
    if ("'" in text or '"' in text) and "identified" in lowered:
        for clause in _IDENTIFIED_BY().finditer(lowered):
            if _is_sql_password(text, clause):
                return clause.start()
    if "\\" in text:
        text = text.replace("\\\n", "  ")
    is_piped = "|" in text and ("echo" in lowered or "printf" in lowered)
    hints = (*_HINTS, _PIPE()) if is_piped else _HINTS
    for hint in (*hints, _ANGLE()) if ">" in text else hints:
        for offset, line in lines_with(hint, text):
            if _leaks(line):
                return offset
    return None


def _is_sql_password(text: str, clause: re.Match[str]) -> bool:
    """Not in a sentence such as `rows are identified by 'name'`."""
    start, value = clause.start(), values.as_typed(text, clause)
    is_sql = text[start].isupper() or _SQL_USER().search(clause.string, max(0, start - 200), start)
    return values.is_meant(value) if is_sql else values.is_password_like(value, 6)


def _leaks(line: str) -> bool:
    if any(values.is_meant(use[1]) for use in _uses(_TAKES_A_PASSWORD, line)):
        return True
    given = [(use[0], use[1]) for use in _uses(_MAY_TAKE_A_SECRET, line)]
    given += [("password", use[1]) for use in _uses(_MAY_TAKE_A_PASSWORD, line)]
    if use := _KEEPS_PAIRS().search(line):
        given += _PAIR().findall(line, use.end() - 1)
    return any(_is_secret(name, value) for name, value in given)


def _uses(commands: _Commands, line: str) -> list[re.Match[str]]:
    return [use for name, pattern in commands if name in line for use in pattern().finditer(line)]


def _is_secret(name: str, value: str) -> bool:
    if values.is_random(value) or values.is_evident_password(value):
        return True
    if "pass" in name.lower():
        return values.is_plain_password(value) or values.is_password_like(value, 6)
    return values.has_both_cases(value) and value.isalnum() and values.is_password_like(value, 8)
