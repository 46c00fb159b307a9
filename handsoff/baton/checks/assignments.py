"""A secret's name given a value, in any of the ways that files, commands and notes write it.

The more surely the name is a secret's, and the more plainly the value is given to it, the less
random the value has to look.
"""

import re
import string
from collections.abc import Iterator

from handsoff.baton.checks import values
from handsoff.baton.patterns import lazy

_STEMS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "senha")
_TRANSLATED = {
    word: english
    for english, words in {
        "password": "密码 密碼 密钥 口令 パスワード 비밀번호 비번 Пароль пароль "
        "Contraseña contraseña",
        "token": "令牌 トークン 토큰 Токен токен",
        "key": "金鑰 キー 키 Ключ ключ",
    }.items()
    for word in words.split()
}
_TELLTALES = [(max(word), word) for word in _TRANSLATED]  # one character is quicker to find
_ENGLISH = _TRANSLATED | dict.fromkeys(("senha", "passwort", "passe"), "password")

# The word ends here, or a camelCase name goes on.
_KEYWORD = re.compile(
    r"(?i:pass(?:wor[dt]|wd|phrase|code|(?<=de pass)e)?|pwd?|secrets?|tokens?|keys?|auth"
    r"|cred(?:ential)?s?|senha)"
    r"(?:(?<=[a-z])(?![a-z])|(?![A-Za-z]))"
    # Most mentions are prose that runs on, and need no closer look.
    r"(?!(?: --)? (?!(?:is|was|for|of|on|in|to|set|changed|reset|value) )[a-z]{1,11}[.,]?\s)"
    f"|{'|'.join(_TRANSLATED)}"
)
_GIVEN = lazy(
    r"""
    (?P<suffix>[A-Za-z0-9_-]{0,40}+) (?P<closer>[\\"'`*\]]{0,4}+)
    (?:
        (?P<assigned>
            [ \t]*+ : [ ]?(?:str|string|String|SecretStr)[ ]?=
          | \r?\n[ \t]*+ value:
          | ,?[ ]*+ "?value"?[ ]?[:=]
          | [ \t]*+ (?: (?:\|\||\?\?)(?=[ ]?["']) | := | => | \?= | =(?!=) | :(?!:) | ： | \| )
            (?: \*{0,2}[ \t]*+ (?:[|>]-?)? (?:\r?\n[ \t]*+ (?:```\w{0,9})?){1,3}   # alone, below
                (?=[^\s:=]++={0,2}\r?(?![^\n])) )?
          | >(?=[^<\n]{1,200}</)
          | (?<=["']),[ ]?(?=["'][^"'\n]{1,200}["']\))
        )
      | (?P<stated>
            (?: [ ]\([^()\n]{1,30}\) | [ ]\[[^\]\n]{1,30}\] | [ ]API
              | [ ](?:for|of|on|in|to|от|для)(?:[ ][\w.@`-]{1,30}){1,4}? )?
            (?: \*{0,2}[ ]?[:=] | [ ](?:is|was)(?:[ ]now|[ ]set[ ]to)?:?(?=[ ])
              | [ ](?:(?:set|changed|reset)[ ])?to(?=[ ]) | [是为は는은] )
        )
      | (?P<dash> [ ](?:->|→|--?|[–—])(?=[ ]) )
      | (?=[ \t])
    )
    (?:\*{1,2}(?=[ ]))? [ \t]*+ (?:\*\*(?!\*))?
    (?: [bfr]?\\?(?P<quote>["'`“‘]) (?P<quoted>[^"'`”’\n]{1,64}+)
      | (?P<bare>[!#-&(-_a-~]{1,64}+) )
    """,
    re.X,
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_VALUE_END = lazy(
    r"(?=[&;,<:)\]}|\\.*])(?<=.)(?:[&;,]\w+=.*|</.*|[,;:)\]}|\\]+\.?$|(?<!\.)\.$|(?<!\*)\*\*[.,]?$)"
)
_ABOUT_A_SECRET = lazy(
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))(?i:ids?|name|file|path|dir|ur[il]|endpoint|type|ttl|expir\w*"
    r"|count|arn|ref|version|sha\d*|commit|fingerprint|prefix|hash|at|branch|env|var)$"
)
_SECRET_KEY = lazy(
    r"(?:api|access|secret|private|signing|encryption|master|auth|license|account|client|app"
    r"|service|subscription|admin|role)[ _.-]?$"
)
_NOT_SECRET = lazy(
    r"(?<![a-z])(?:(?:cache|public|pub|publishable|idempotency|primary|partition|sort|foreign"
    r"|object|issue|project|dedupe?|lock|row|host|gpg|kms|routing|site)[ _.-]?key"
    r"|(?:(?:next)?page|next|continuation|cursor|fencing|idempotency)[ _.-]?token)$"
)
_TABLE_RULE = lazy(r"\n[ |:]{0,8}+-[ |:-]++\r?((?:\n[^\n|]*+\|[^\n]*+)++)")
_SECRET_COLUMNS = ("password", "passphrase", "secret", "token", "api key", "api_key")
_AFTER_USER = lazy(r"[\w.@+-]++[:/](.+)")


def find_assignment(text: str, lowered: str) -> int | None:
    for start in _mentions(text, lowered):
        keyword = _KEYWORD.match(text, start)
        given = keyword and _GIVEN().match(text, keyword.end())
        if keyword and given and _leaks(keyword, given):
            return start
    return _find_in_column(text, lowered) if "|" in text else None


def _mentions(text: str, lowered: str) -> Iterator[int]:
    # A dash or an emoji here and there is no reason to look for words of other scripts.
    foreign = [] if text.isascii() else [stem for rare, stem in _TELLTALES if rare in text]
    for stems, haystack in ((_STEMS, lowered), (foreign, text)):
        for stem in stems:
            start = haystack.find(stem)
            while start >= 0:
                yield start
                start = haystack.find(stem, start + 1)


def _leaks(keyword: re.Match[str], given: re.Match[str]) -> bool:
    value = given["quoted"] or given["bare"]
    if len(value) < 6 or (given["assigned"] is None and value.isalpha() and len(value) < 12):
        return False
    value = value.rstrip("\\") if given["quote"] else _VALUE_END().sub("", value)
    word, start = keyword[0].lower(), keyword.start()
    word = _ENGLISH.get(word, word)
    before = keyword.string[max(0, start - 24) : start]
    if given["assigned"] and (word.startswith("cred") or before.endswith("/")):
        pair = _AFTER_USER().match(value)
        if pair and values.is_made_up(pair[1]):
            return True
    if values.is_pointer(value):
        return False
    if _ABOUT_A_SECRET().search(given["suffix"]) or _NOT_SECRET().search(before.lower() + word):
        return False

    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    is_flag = prefix.startswith("-") and not value.startswith("-") and not given["closer"]
    sign = (given["assigned"] or "").strip("* \t\r\n`") or ("flag" if is_flag else "")
    is_variable = keyword[0].isupper() and bool(prefix or given["suffix"] or sign == "=")
    is_password = word.startswith(("pass", "pw"))
    if word == "pass":
        sure = prefix.endswith(("_", ".", "require")) or is_flag or (is_variable and sign == "=")
        # `Pass:` is a password only as a label of its own, and not in `Second pass:`.
        after_word = before.removesuffix(" ")[-1:].isalpha()
        sure = sure or (bool(sign) and not after_word and values.is_made_up(value))
    elif word == "key":
        sure = bool(_SECRET_KEY().search(before.lower()))
    else:
        sure = is_password or word in ("secret", "token")

    if " " in value:
        spoken = word == "passphrase" or (is_password and is_variable)
        return spoken and "=" in sign and value.isascii() and not values.is_stand_in(value)
    if not sure or given["suffix"]:
        named = is_variable or sure or values.has_both_cases(value)
        is_given = bool(sign) or (given["stated"] or "").startswith(" API")
        return is_given and named and values.is_random(value)
    quoted = given["quote"] in ("'", '"')
    if not sign:
        if is_password and (given["stated"] or quoted) and _is_password_like(value, 7):
            return True
        if is_password and not value.islower() and values.is_made_up(value):
            return True
        # After a bare mention, hexadecimal is a commit more often than a secret.
        plain = bool(given["stated"] or given["dash"] or is_variable) and len(value) >= 20
        return (plain or values.has_both_cases(value)) and values.is_random(value)
    if values.is_random(value) or (is_password and _is_password_like(value, 6)):
        return True
    if sign == "|" or values.is_stand_in(value) or values.is_generic(value) or not value.isascii():
        return False
    literal = quoted or sign == ">" or ((is_variable or is_flag) and sign == "=")
    if values.has_digit(value) and len(value) >= 12:
        # `secret: billing-db-2026` names a secret, as a reference must.
        return literal or value.isalnum() or "=" in sign or bool(prefix) or word == "key"
    if literal or (is_password and sign == "=" and value.isdigit()):
        return len(value) >= (8 if is_password else 12)
    return is_password and value.isalpha() and value.islower() and len(value) >= 16


def _is_password_like(value: str, shortest: int) -> bool:
    """Letters mixed with digits or symbols, as people make up passwords."""
    mixed = values.has_digit(value) or any(mark in value[:-1] for mark in "!@#$%^&")
    return (
        len(value) >= shortest
        and mixed
        and value.isascii()
        and " " not in value
        and any(map(str.isalpha, value))
        and not values.is_stand_in(value)
    )


def _find_in_column(text: str, lowered: str) -> int | None:
    """A table with a column headed Password, Token or the like."""
    for table in _TABLE_RULE().finditer(lowered):
        head = text[lowered.rfind("\n", 0, table.start()) + 1 : table.start()].lower()
        names = [cell.partition("(")[0].strip(" `*\r") for cell in head.split("|")]
        names = [_ENGLISH.get(name, name) for name in names]
        if not any(name in _SECRET_COLUMNS for name in names):
            continue
        offset = table.start(1) + 1
        for row in text[offset : table.end(1)].split("\n"):
            for name, cell in zip(names, row.split("|"), strict=False):
                value = cell.strip(" `*\r")[:64]
                if (
                    name in _SECRET_COLUMNS
                    and " " not in value
                    and (
                        values.is_random(value)
                        or (name == "password" and _is_password_like(value, 7))
                    )
                ):
                    return offset
            offset += len(row) + 1
    return None
