"""Tells a secret's value from what people write in its place."""

import re

from handsoff.baton.patterns import lazy

_POINTER = lazy(
    r"""
      \$(?:[{(]|[A-Z_][A-Z0-9_]*+(?![a-z])|[a-z_]+[0-9]?$|env:|[a-z]+(?:[A-Z][a-z]+)+$)  # variable
    | [{<] | \#\{ | %[\w(]+[%)] | \[[A-Za-z _-]+\] | \[[^\]]*\]\(   # a template slot, a link
    | (?:\.{1,2}|~)/ | /(?:[a-z.][a-z0-9._-]+|Users)/ | [A-Za-z]:\\           # a path
    | [a-z][a-z_.-]{2,}/[a-z][a-z0-9_.-]+(?:[/\#]|$)
    | [\w/.-]+\.(?:json|ya?ml|env|txt|pem|key|pub|toml|md|p12|gpg|age|py|[jt]sx?|go|rs)(?::\d+)?$
    | [a-z][a-z0-9+-]*://                                           # a link or a store
    | (?i:env|file|vault|arn|op|ssm|aws|gcp|k8s|keychain|keyring|1password|sops|pass|sha256):
    | !(?:vault|secret|include|Ref|Sub)$                            # a YAML tag
    | 1[Pp]assword/ | id_(?:rsa|ecdsa|ed25519) | L?[0-9]++[/-]L?[0-9]++[a-z]*$
    | (?:[A-Za-z_]++[0-9]{0,3}(?:\??\.|::|->))*+               # a call, a type
      (?:[A-Za-z_]{3,}+|b64[a-z]++)[0-9]{0,3}
      (?: [(\[] (?: $ | \) | [A-Z][a-z]{3,}+[(,)] | :?-?[a-z_]*+[0-9]*+(?:[,.)\[\](]|$)
                  | [a-z]= | [{*]{0,2}[a-z_]{3,}+(?:[A-Z][a-z]++)*+[0-9]*+(?:[=:+,.)]|$) )
        | <(?:[A-Z][a-z]++|[iuf][0-9]++)(?:[<>,]|$) )
    | [a-z]{3,}+\?\.[a-z]{3}                                         # an optional field
    | [0-9.]++(?:[mnu]?s|[KMGT]i?B|[kMG]?Hz|[GT]FLOP[Ss]?)(?:[/@][a-z]++[0-9]*+)?$   # a measurement
    | (?:process|os|self|this|config|settings|secrets|env|var|req|request|args|import)\.[\w.]+$
    | [A-Z][A-Z0-9]{0,11}(?:_[A-Z]+[0-9]{0,2}[A-Z]?|_[0-9]{1,4})+$  # the name of a variable
    | [a-z_]++[0-9]*+(?:\.[A-Za-z_]{2,}+[0-9]*+[A-Za-z_]*+){2,}+(?:\(|$)   # a dotted name
    | [\w.]*[a-z0-9](?:Key|Token|Types)(?:[(|.]|$)                   # a class
    | \^[\[(\\] | .*\[\^?(?:a-[fz]|A-[FZ]|0-9|\\[dswx])              # a regular expression
    | pk_(?:live|test)_ | [a-z]+_[0-7][0-9A-HJKMNP-TV-Z]{25}$       # a public id
    | [0-9.:]{0,20}[0-9]{2}:[0-9]{2,5}$                              # ports, as Docker maps them
    | (?:[A-Z]{2,10}-|(?:PR)?\#|HTTP)[0-9]{1,5}$ | v[0-9]+\.[0-9]   # a ticket, a status, a version
    | .*(?:\.\.\.|\*\*\*|[xX]{5}|\$\{|\{\{|<[a-z_ -]{3,}>)          # shortened, masked or filled in
    """,
    re.X,
)
_DUMMY = lazy(
    r"(?<![a-z])(?:test|testing|dev|local|dummy|fake|mock|sample|example|placeholder|redacted"
    r"|change.?(?:me|it|this)|replace|your|unused|unset|none|null|todo|tbd|hidden|masked"
    # Django starts a key that it generates with `django-insecure-`.
    r"|(?<!django-)insecure|here$)(?![a-z])"
    r"|^(?:1password|argon2(?:id)?|pbkdf2|(?:scram-)?sha-?\d+|base64|oauth2|auth0|[hre]s256"
    r"|ed25519|aes-?\d+|bcrypt|md5|2fa|utf-?8|min|max|wpa\d|e2e|varchar\d+|b?float\d+)"
    r"(?:[-+][a-z0-9-]*)?$|^(?:min|max)\d+char"
    r"|^(?:see|from|ask|generate|tu|sua?|seu|votre|deine?)(?:[_-]1?[a-z]+){1,3}$"
    r"|^(?:x+|0+|\*+|required|optional|disabled|undefined|string|true|false|postgres"
    r"|\d{4}-\d\d-\d\d.*|\d+[+-]?-?(?:char|bit|byte|digit|day|hour|min|token)\w*)$"
)
# Words such as `password` or `my-secret`, as examples have in place of a value.
_GENERIC = lazy(
    r"(?:(?:my|your|the|db|app|api|auth|access|refresh|client|new|old|guest|admin|root|user"
    r"|strong|value|pass(?:word|wd)?|pwd?|secret|token|key)[_.-]?){1,4}$"
)
_STATUS = lazy(
    r"(?:ed|ing|[ai]ble|ly|tion|ive|less)\b|\b(?:not?|in|same|see|from|empty|blank|wrong|(?:in)?valid"
    r"|(?:in)?correct|unknown|default|present|absent|mandatory|plaintext|random|whatever)\b"
)
_WORDS = lazy(r"[A-Za-z]++(?:-[A-Za-z]++)*+")
_APP_PASSWORD = lazy(r"(?:[a-z]{4} ){3}[a-z]{4}")
_SWITCH = lazy(
    r"[A-Za-z](?=[0-9])|[0-9](?=[A-Za-z])|[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z])|[!@$^&*](?=\w)"
)
_MADE_UP = lazy(
    r"(?:[A-Za-z][a-z]{2,}+[@#!$_.]?|(?:[A-Z][a-z]{2,}+){2,3})\d{2,}+[!@#$%^&*]*"
    r"|(?=.*\d)\w++[!@#$%^&][\w!@#$%^&*]*"
)
_COMMIT_OR_UUID = lazy(r"[0-9a-f]{8,12}|[0-9a-f]{40}(?:[0-9a-f]{24})?|[0-9a-f]{8}-[0-9a-f-]{27}")
_CAMEL_CASE = lazy(r"[a-z]*+(?:[A-Z][a-z]{2,}+[0-9]*+){2,}+")
_WORD = lazy(r"[A-Z]?[a-z]{0,2}[aeiou][a-z]+")


def is_random(value: str) -> bool:
    """Whether letters, cases and digits alternate as no word or name has them."""
    if len(value) < 12 or is_pointer(value):
        return False
    switches = len(_SWITCH().findall(value))
    if switches >= 6 and len(value) >= 24 and value.isalnum() and not has_both_cases(value):
        return True  # base 32 or 36, whose long runs of letters can pass for words
    return switches >= max(4, min(len(value), 64) // 6) and _share_in_words(value) < 0.6


def _share_in_words(value: str) -> float:
    return sum(len(word) for word in _WORD().findall(value) if len(word) > 3) / len(value)


def is_made_up(value: str) -> bool:
    """A word with a number or a symbol, as people make up passwords and nobody names code."""
    return len(value) >= 8 and bool(_MADE_UP().fullmatch(value)) and not is_stand_in(value)


def is_evident_password(value: str) -> bool:
    """Made up or generated, for a place where a commit, a version or a name can stand too."""
    if len(value) < 8 or _COMMIT_OR_UUID().fullmatch(value):
        return False
    if is_made_up(value):
        return True
    if _CAMEL_CASE().fullmatch(value):
        return False
    # A generated one can be too short or too even to be called random.
    is_mixed = has_both_cases(value) and len(_SWITCH().findall(value)) >= 3
    is_generated = is_mixed and _share_in_words(value) < 0.4 and not is_stand_in(value)
    return is_generated or is_random(value)


def is_password_like(value: str, shortest: int) -> bool:
    """Letters mixed with digits or symbols."""
    mixed = has_digit(value) or any(mark in value[:-1] for mark in "!@#$%^&")
    return (
        len(value) >= shortest
        and mixed
        and value.isascii()
        and " " not in value
        and any(map(str.isalpha, value))
        and not is_stand_in(value)
    )


def is_plain_password(value: str) -> bool:
    """Letters alone, that neither name a variable nor say how things stand, as `missing` does."""
    if len(value) < 8 or not _WORDS().fullmatch(value):
        return False
    names_one = any(word in value.lower() for word in ("pass", "secret"))
    return not names_one and not is_status(value) and is_meant(value)


def is_app_password(value: str) -> bool:
    """Four groups of four letters, as Google prints them, with too few vowels to be words."""
    if not _APP_PASSWORD().fullmatch(value):
        return False
    return any(set(group).isdisjoint("aeiouy") for group in value.split()) and "xxx" not in value


def is_meant(value: str) -> bool:
    """For a place where nothing but a password, or something standing in for one, can be."""
    if len(value) < 4 or not any(map(str.isalnum, value)):
        return False
    return not is_stand_in(value) and not _GENERIC().match(value.lower())


def is_status(value: str) -> bool:
    return _WORDS().fullmatch(value) is not None and _STATUS().search(value.lower()) is not None


def is_pointer(value: str) -> bool:
    """A variable, a path, a piece of code or a masked value: it says where, not what."""
    return _POINTER().match(value) is not None


def is_stand_in(value: str) -> bool:
    """A pointer, or a value that says it is not real."""
    return is_pointer(value) or (bool(_DUMMY().search(value.lower())) and not is_random(value))


def as_typed(text: str, found: re.Match[str]) -> str:
    """The last group of a match in the lowered text, in its own case."""
    return text[slice(*found.span(found.lastindex or 0))]


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def has_both_cases(value: str) -> bool:
    return value != value.lower() and value != value.upper()
