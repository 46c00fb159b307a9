"""Credentials: by their own shape, by where they stand, or by the name they are given."""

import re

from handsoff.baton.checks import values
from handsoff.baton.checks.assignments import find_assignment
from handsoff.baton.checks.vendors import find_vendor_token
from handsoff.baton.patterns import lazy

# Most of these read the lowered text. The last group is a value, which is judged in its own case.
_PRIVATE_KEY = lazy(
    r"begin [a-z0-9 ]{0,24}private key(?: block)? ?-{4,5}+"
    r"(?:[ \t]*+(?:[\r\n]|\\[rn]|\Z)|\s*+[a-z0-9+/]{16})|private-lines: \d"
)
_URL = re.compile(r"://\S++")
_URL_PASSWORD = lazy(
    r"://([^\s:/@]{0,100}+):(?!\d{1,5}[/?#])([^\s/]{1,200}|[^\s@]{1,100}+(?<!/))@[\w\[$<{]"
)
_URL_TOKEN = lazy(r"://(\w{20,200}+)@")
_URL_SECRET = lazy(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/\w++/\w++/"
    r"|discord(?:app)?\.com/api/webhooks/\d++/|[?&](?:sig|x-amz-signature|x-goog-signature)=)"
    r"([\w%+/-]{20,200})"
)
_AUTHORIZATION = lazy(
    r"""authorization[\\"'`*\]]{0,4}+ ?[:=,|]?[ \\"'`*]{1,6}+"""
    r"(?:(basic|bearer|token|bot|apikey) ++)?([\w+/=.~|:-]{8,200}+)"
)
_BEARER = lazy(r"bearer[ :]++`?([\w+/=.~|-]{12,200}+)")
_COOKIE = lazy(r"""cookie[\\"'*]{0,3}+:([^\n]{1,1000}+)""")
_COOKIE_VALUE = lazy(r"(?i:sess|sid|auth|token|jwt)[\w.-]{0,30}+=([\w%+/=.-]{16,200}+)")
_SQL_PASSWORD = lazy(r"identified (?:with \w{1,40} )?by ['\"]([^'\"\n]{4,200})")
_SHORT_FLAG = re.compile(r"-(?<=[ \t]-)(?:[puaPS]|-user[ =]|-password-stdin)")
_COMMAND_WORDS = ("sql", "mariadb", "sshpass", " login", "mongo", "echo ", "-cli", "curl")
_ARGUMENT = r"""["']?([^\s"'`]{4,200})"""
_COMMAND = lazy(
    r"\b(?:(?:mysql\w{0,8}|mariadb)\b[^\n|;&`]{0,200}? -p"
    r"|(?:sshpass|(?:docker|podman|az) login|mongo\w{0,8})\b[^\n|;&`]{0,200}? -p ?"
    r"|sqlcmd\b[^\n|;&`]{0,200}? -P ?"
    r"|echo (?=\S{4,200}+ ?\| ?(?:sudo -S|[^\n|;&`]{0,200}? --password-stdin))"
    r"|(?:redis|valkey)-cli\b[^\n|;&`]{0,200}? -a "
    r"""|curl\b(?:[^\n|;&`]|(?<=\\)\n){0,300}? (?:-u ?|--user[ =])["']?[^\s:]{0,100}+:)"""
    + _ARGUMENT
)
_SPACED_SLASH = re.compile(r"/ (?<= / )")
_AFTER_SLASH = lazy(r" / `?([!-+\-/-_a-~]{8,64}?)(?=[\s`,.)|]|\*\*|\Z)")
_LOGIN_LABEL = lazy(
    r"(?:log ?in|sign.?in|cred(?:ential)?s|pass(?:word)?)\b[^\n/]{0,24}[ `][\w.@+-]++`?\Z"
)
_MAIL_ADDRESS = lazy(r"@[\w.-]++`?\Z")


def find_secret(text: str, lowered: str) -> tuple[str, int] | None:
    if found := find_vendor_token(text):
        return found
    for rule, find in _CHECKS:
        if (offset := find(text, lowered)) is not None:
            return rule, offset
    return None


def _private_key(text: str, lowered: str) -> int | None:
    found = "private" in lowered and _PRIVATE_KEY().search(lowered)
    return found.start() if found else None


def _in_url(text: str, lowered: str) -> int | None:
    for url in _URL.finditer(lowered):
        for login in _URL_PASSWORD().finditer(text, *url.span()) if "@" in url[0] else ():
            if login[1] != login[2] and _is_password(login[2]):
                return url.start()
        alone = "git" in url[0] and _URL_TOKEN().match(text, url.start())
        if alone and values.is_random(alone[1]):
            return url.start()
        if "hooks" in url[0] or "sig" in url[0]:
            for signed in _URL_SECRET().finditer(lowered, *url.span()):
                if not values.is_stand_in(_value(text, signed)):
                    return url.start()
    return None


def _in_header(text: str, lowered: str) -> int | None:
    for header in _AUTHORIZATION().finditer(lowered) if "authorization" in lowered else ():
        value = _value(text, header).rstrip(".")
        encoded = header[1] == "basic" and values.has_both_cases(value[1:]) and len(value) % 4 == 0
        numbered = header[1] and len(value) >= 12 and values.has_digit(value)
        if values.is_random(value) or ((encoded or numbered) and not values.is_stand_in(value)):
            return header.start()
    for header in _BEARER().finditer(lowered) if "bearer" in lowered else ():
        if values.is_random(_value(text, header)):
            return header.start()
    for header in _COOKIE().finditer(lowered) if "cookie" in lowered else ():
        if any(map(values.is_random, _COOKIE_VALUE().findall(_value(text, header)))):
            return header.start()
    return None


def _in_command(text: str, lowered: str) -> int | None:
    # Flags differ by case (`mysql -P` is a port), so commands are read as they were typed.
    likely = _SHORT_FLAG.search(text) and any(word in text for word in _COMMAND_WORDS)
    commands = list(_COMMAND().finditer(text)) if likely else []
    if "identified" in lowered:
        commands += _SQL_PASSWORD().finditer(lowered)
    return next((found.start() for found in commands if _is_password(_value(text, found))), None)


def _in_login(text: str, lowered: str) -> int | None:
    """A user and a password with a slash between them."""
    for pair in _AFTER_SLASH().finditer(text) if _SPACED_SLASH.search(text) else ():
        if values.is_made_up(pair[1]):
            before = lowered[max(0, pair.start() - 100) : pair.start()]
            # After an address alone, a name in lower case may be somebody's account.
            mailed = _MAIL_ADDRESS().search(before) and not pair[1].islower()
            if mailed or _LOGIN_LABEL().search(before):
                return pair.start()
    return None


def _value(text: str, match: re.Match[str]) -> str:
    return text[slice(*match.span(match.re.groups))]


def _is_password(value: str) -> bool:
    """For a place where nothing but a password, or something standing in for one, can be."""
    masked = not any(character.isalnum() for character in value)
    return not (masked or values.is_stand_in(value) or values.is_generic(value))


_CHECKS = (
    ("secret-private-key", _private_key),
    ("secret-url", _in_url),
    ("secret-header", _in_header),
    ("secret-command", _in_command),
    ("secret-assignment", find_assignment),
    ("secret-assignment", _in_login),
)
