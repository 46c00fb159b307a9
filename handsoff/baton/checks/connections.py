"""Credentials in a URL, or in a connection string that has no scheme."""

import re

from handsoff.baton.checks import values
from handsoff.baton.patterns import lazy, lines_with

_URL = re.compile(r"://\S++")
_URL_PASSWORD = lazy(
    r"://([^\s:/@]{0,100}+):(?!\d{1,5}[/?#])([^\s/]{1,200}|[^\s@]{1,100}+(?<!/))@[\w\[$<{]"
)
_GIT_TOKEN = lazy(r"://(\w{20,200}+)@")
# Links that are credentials themselves.
_SECRET_LINK_HINTS = ("hook", "sig", "code=", "alchemy", "infura")
_SECRET_LINK = lazy(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/\w++/\w++/"
    r"|discord(?:app)?\.com/api/webhooks/\d++/|/incomingwebhook/"
    r"|[?&](?:sig|x-amz-signature|x-goog-signature)=|[?&]code=(?=[\w%+/-]{40})"
    r"|\.(?:alchemy\.com|infura\.io)/v\d/)([\w%+/-]{20,200})"
)

_AT_A_HOST = lazy(r"@(?<=[^\s`]@)")
# As Go's MySQL driver writes it: `user:password@tcp(host)/database`.
_DRIVER_LOGIN = lazy(
    r"(?<![\w.-])([\w.-]{1,64}+):([^\s\"'`]{1,100}?)@(?:(?:tcp[46]?|unix|cloudsql)\(|/\w)"
)
_ORACLE_LOGIN = lazy(
    r"(?:oracle:\w{3,4}:|\b(?:sqlplus|expdp|impdp)(?: -\w++){0,3} )(\w{1,64}+)/([^\s@]{1,100}+)@"
)
_BARE_LOGIN = lazy(
    r"(?<![^\s\"'`=(])(?!(?:mailto|sips?|user|group|serviceAccount):)[\w.-]{1,64}+"
    r":([^\s:/\"'`]{8,100})@(?!sha\d)"
    r"(?:(\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w.-]{0,100}+[:/]\w)|[a-z][\w-]{0,100}+\.\w)"
)
_PGPASS_PORT = re.compile(r":(?:[56]43\d|\*):")
_PGPASS = lazy(r"[\w*-]{1,64}+:[\w*.-]{1,64}+:([^\s`]{4,100})")
_NETRC = lazy(
    r"machine [\w-]{1,64}+\.\S{1,200}+\s{1,20}+login \S{1,100}+\s{1,20}+password (\S{4,100})"
)

# libpq puts spaces between its pairs, ADO.NET and ODBC semicolons, and JDBC ampersands.
_PASSWORD_PAIR = lazy(
    r"=(?:(?<=[ ;&?]password=)|(?<=[ ;&?]pwd=))"
    r"(?:'([^'\n]{1,100}+)'|\{([^}\n]{1,100}+)\}|([^\s;&\"'`]{1,100}+))"
)
_OTHER_PAIR = lazy(
    r"\b(?:host|server|data source|user(?: id|name)?|uid|dbname|database|initial catalog)"
    r"=[^\s;&]{1,100}+(?<!,)[ ;&]"
)


def find_in_url(text: str, lowered: str) -> int | None:
    for url in _URL.finditer(lowered):
        for login in _URL_PASSWORD().finditer(text, *url.span()) if "@" in url[0] else ():
            if login[1] != login[2] and values.is_meant(login[2]):
                return url.start()
        token = "git" in url[0] and "@" in url[0] and _GIT_TOKEN().match(text, url.start())
        if token and values.is_random(token[1]):
            return url.start()
        if any(map(url[0].__contains__, _SECRET_LINK_HINTS)):
            for link in _SECRET_LINK().finditer(lowered, *url.span()):
                if not values.is_stand_in(values.as_typed(text, link)):
                    return url.start()
    return None


def find_in_connection_string(text: str, lowered: str) -> int | None:
    for offset, line in lines_with(_AT_A_HOST(), text) if "@" in text else ():
        if _has_a_login(line):
            return offset
    for pair in _PASSWORD_PAIR().finditer(lowered) if "=" in text else ():
        if _is_in_connection_string(pair) and _is_given_password(text, pair):
            return pair.start()
    for port in _PGPASS_PORT.finditer(text):
        if (entry := _PGPASS().match(text, port.end())) and values.is_meant(entry[1]):
            return port.start()
    for entry in _NETRC().finditer(text) if "machine " in text else ():
        if values.is_meant(entry[1]):
            return entry.start()
    return None


def _has_a_login(line: str) -> bool:
    if ":" not in line and "/" not in line:
        return False
    for user, password in _DRIVER_LOGIN().findall(line) + _ORACLE_LOGIN().findall(line):
        if user != password and values.is_meant(password):
            return True
    # `name:word@host` is also how images, packages and mail addresses are written.
    return any(
        values.is_random(word) or (values.is_made_up(word) and (is_server or not word.islower()))
        for word, is_server in _BARE_LOGIN().findall(line)
    )


def _is_in_connection_string(pair: re.Match[str]) -> bool:
    lowered = pair.string
    line_start = lowered.rfind("\n", max(0, pair.start() - 200), pair.start()) + 1
    before = lowered[max(line_start, pair.start() - 200) : pair.start()]
    return _OTHER_PAIR().search(before) is not None


def _is_given_password(text: str, pair: re.Match[str]) -> bool:
    value = values.as_typed(text, pair).rstrip(".,)")
    # Braces quote a value for ODBC, but they more often mark a slot.
    if pair[2]:
        return values.is_password_like(value, 6) and (values.is_random(value) or "_" not in value)
    return values.is_meant(value) and not values.is_status(value)
