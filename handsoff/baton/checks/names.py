"""The words that make a name a secret's, and the names that only resemble a secret's."""

import re
from collections.abc import Iterator

from handsoff.baton.patterns import lazy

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
_SYNONYMS = _TRANSLATED | dict.fromkeys(("senha", "passwort", "passe", "psk"), "password")
_WITH_A_TELLTALE = [(max(word), word) for word in _TRANSLATED]  # one character is quicker to find


def _sharing(letter: str, *stems: str) -> re.Pattern[str]:
    """Finds stems by a letter that they share, to which the engine skips. A group is the stem."""
    endings = [f"{stem.partition(letter)[2]}(?<=({stem}))" for stem in stems]
    return re.compile(f"{letter}(?:{'|'.join(endings)})")


_STEMS = (
    _sharing("p", "pass(?!e[sd]|ing)", "pw", "psk", "pat(?![a-z])"),
    _sharing("k", "key", "token", "cookie"),
    _sharing("c", "cred", "secret"),
    _sharing("u", "auth"),
    _sharing("h", "senha"),
)
_KEYWORD = re.compile(
    r"(?:(?i:pass(?:wor[dt]|wd|phrase|code|(?<=de pass)e)?|pwd?|psk|secrets?|tokens?|keys?|auth"
    r"|cookie|cred(?:ential)?s?|senha)|(?<![A-Za-z])PAT|(?<=[a-z])Pat|(?<=[_-])pat)"
    # The word ends here, or a camelCase name goes on.
    r"(?:(?<=[a-z])(?![a-z])|(?![A-Za-z]))"
    # Most mentions are prose that runs on, and need no closer look.
    r"(?!(?: --)? (?<!masterauth )(?<!requirepass )"
    r"(?!(?:is|was|for|of|on|in|to|set|changed|reset|value|est?|ist|lautet) )"
    r"[a-z]{1,11}[.,]?\s)"
    f"|{'|'.join(_TRANSLATED)}"
)
_ABOUT_A_SECRET = lazy(
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))(?i:ids?|name|file|path|dir|ur[il]|endpoint|type|ttl|expir\w*"
    r"|count|arn|ref|version|sha\d*|commit|fingerprint|prefix|hash|at|branch|env|var)$"
)
_NOT_SECRET = lazy(
    r"(?<![a-z])(?:(?:cache|public|pub|publishable|idempotency|primary|partition|sort|foreign"
    r"|object|issue|project|dedupe?|lock|row|host|gpg|kms|routing|site)[ _.-]?key"
    r"|(?:(?:next)?page|next|continuation|cursor|fencing|idempotency)[ _.-]?token"
    r"|(?:existing|pull|tls)[ _.-]?secret)$"
)
_SECRET_KEY = lazy(
    r"(?:api|access|secret|private|signing|encryption|master|auth|license|account|client|app"
    r"|service|subscription|admin|role|unseal)[ _.-]?$"
)
_ACCOUNT = lazy(
    r"(?:db|sql|pg|postgres|maria|mongo|redis|rabbit|mq|mqtt|elastic|mail|smtp|imap|ftp|ssh|ldap|vpn"
    r"|wifi|admin|root|user|login|auth|account|app|api|key|store|cert|sudo|become|master|vault"
    r"|database|server|new|old|my)[_.-]$"
)
_STAGE = lazy(
    r"(?<![a-z])(?:first|second|third|last|final|next|single|multi|forward|backward|fwd|bwd|lint"
    r"|tests|all|opt|llvm|compiler|render|review|low|high)[_.-]$"
)
_FEATURE = lazy(
    r"(?<![a-z])(?:forgot(?:ten)?|wrong|invalid|incorrect|empty|missing|hash|verify|check|validate"
    r"|(reset|change))[ _-]?$"
)


def keywords(text: str, lowered: str) -> Iterator[re.Match[str]]:
    """Each word such as `password` or `key` that a value might follow."""
    starts = [stem.start(stem.lastindex or 0) for each in _STEMS for stem in each.finditer(lowered)]
    # A dash or an emoji here and there is no reason to look for words of other scripts.
    for telltale, word in () if text.isascii() else _WITH_A_TELLTALE:
        if telltale in text:
            starts += [found.start() for found in re.finditer(word, text)]
    return filter(None, (_KEYWORD.match(text, start) for start in starts))


def in_english(word: str) -> str:
    word = word.lower()
    return _SYNONYMS.get(word, word)


def is_harmless(before: str, word: str, suffix: str) -> bool:
    """A name about a secret, such as `token_id`, or for another kind of key, such as `cacheKey`."""
    return bool(_ABOUT_A_SECRET().search(suffix) or _NOT_SECRET().search(before.lower() + word))


def is_other_pass(prefix: str) -> bool:
    """Whether `pass` is more likely a run over something, as in `forward_pass`, than a password."""
    if prefix.isupper():
        return _STAGE().search(prefix.lower()) is not None
    return bool(prefix.strip("-")) and not _ACCOUNT().search(prefix.lower())


def is_feature(before: str, runs_on: bool) -> bool:
    """As in `Forgot password`. `Reset password` can give the new one, unless a sentence follows."""
    found = _FEATURE().search(before[-16:].lower())
    return found is not None and (runs_on or not found[1])


def is_secret_key(before: str) -> bool:
    """Whether the text before `key` makes it a credential, as `api` does."""
    return _SECRET_KEY().search(before.lower()) is not None
