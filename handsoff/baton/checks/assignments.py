"""A secret's name given a value, in any of the ways that files, commands and notes write it.

The more surely the name is a secret's, and the more plainly the value is given to it, the less
random the value has to look.
"""

import re
import string

from handsoff.baton.checks import names, values
from handsoff.baton.patterns import lazy

# What follows a keyword: the rest of the name, then a sign or a few words, then the value.
_GIVEN = lazy(
    r"""
    (?P<suffix>[A-Za-z0-9_-]{0,40}+) (?P<closer>[\\"'`*\]]{0,4}+)
    (?:
        (?P<assigned>
            [ \t]*+ : [ ]?(?:str|string|String|SecretStr)[ ]?=                # with a type
          | \r?\n[ \t]*+ value: | ,?[ ]*+ "?value"?[ ]?[:=]                   # a name, a value
          | [ \t]*+ (?: (?:\|\||\?\?)(?=[ ]?["']) | := | => | \?= | =(?!=) | :(?!:) | ： | \| )
            (?: \*{0,2}[ \t]*+ (?:[|>]-?)? (?:\r?\n[ \t]*+ (?:```\w{0,9})?){1,3}   # alone, below
                (?=[^\s:=]++={0,2}\r?(?![^\n])) )?
          | >(?=[^<\n]{1,200}</)                                              # an XML element
          | (?<=["']),[ ]?(?=["'][^"'\n]{1,200}["']\))                        # two arguments
          | (?<=[a-z]Password)\((?=["'][^"'\n]{1,200}["']\))                 # a setter
        )
      | (?P<stated>
            (?: [ ]\[[^\]\n]{1,30}\] | [ ]API | [ ]\d | [ ]I[ ]used?
              | [ ](?:for|of|on|in|to|от|для)
                (?:[ ](?!(?:is|lives|stored|kept|under)\b)[\w.@`-]{1,30}){1,7}?
              | [,;.][ ](?i:the[ ])?new[ ](?:one|value) )?
            (?: [ ]\([^()\n]{1,30}\) )?
            (?: \*{0,2}[ ]?[:=] | [ ](?:is|was|est?|é|ist|lautet)(?:[ ]now|[ ]set[ ]to)?:?(?=[ ])
              | [ ](?:(?:set|changed|reset)[ ])?to(?=[ ]) | [是为は는은] )
        )
      | (?P<dash> [ ](?:->|→|--?|[–—])(?=[ ]) | [ ]\((?=\w{20,200}+\)) )
      | (?=[ \t])
    )
    (?:\*{1,2}(?=[ ]))? [ \t]*+ (?:\*\*(?!\*))?
    (?: [bfr]?\\?(?P<quote>["'`“‘]) (?P<quoted>[^"'`”’\n]{1,64}+)
      | (?P<bare>(?:[a-z]{4}[ ]){3}[a-z]{4}\b | [!#-&(-_a-~]{1,64}+) )
    """,
    re.X,
)
_VALUE_END = lazy(
    r"(?=[&;,<:)\]}|\\.*])(?<=.)(?:[&;,]\w+=.*|</.*|[,;:)\]}|\\]+\.?$|(?<!\.)\.$|(?<!\*)\*\*[.,]?$)"
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_AFTER_USER = lazy(r"[\w.@+-]++[:/](.+)")
_USER_BEFORE = lazy(r"(?i)\b(?:user(?: ?name)?|login)\**[ :]\** ?`?[\w.@+-]++`?[,;]?[\s*-]++\Z")
_ENDS_LINE = lazy(r"[ \t]*+(?:#|\r?\n|\Z)")
_STARTS_LINE = lazy(r"(?:\A|\n) *+\Z")
_STARTS_DIRECTIVE = lazy(r"(?i)(?:\A|\n|config set) *+\Z")
_RUNS_ON = lazy(r" [a-z]")
_SEPARATOR = lazy(r"[_. -]")
_REDIS_DIRECTIVES = ("requirepass", "masterauth", "primaryauth")


def find_assignment(text: str, lowered: str) -> int | None:
    for keyword in names.keywords(text, lowered):
        given = _GIVEN().match(text, keyword.end())
        if given and _could_be_a_value(given) and _Assignment(keyword, given).leaks():
            return keyword.start()
    return None


def _could_be_a_value(given: re.Match[str]) -> bool:
    value = given["quoted"] or given["bare"]
    is_prose = given["assigned"] is None and not given["quote"] and value.isalpha()
    # `secret: env:NAME` is in many batons, so it is ruled out before the slower tests.
    return len(value) >= (8 if is_prose else 6) and not value.startswith(("env:", "${"))


class _Assignment:
    """In `export DB_PASSWORD_2=abc`, the prefix is `DB_`, the suffix `_2` and the sign `=`."""

    def __init__(self, keyword: re.Match[str], given: re.Match[str]) -> None:
        self.given = given
        self.word = names.in_english(keyword[0])
        self.before = keyword.string[max(0, keyword.start() - 64) : keyword.start()]
        self.prefix = self.before[len(self.before.rstrip(_NAME_CHARACTERS)) :]
        self.suffix = given["suffix"]
        self.name = (self.prefix + keyword[0]).lower()
        if self.name.endswith((*_REDIS_DIRECTIVES, "rediscli_auth")):
            self.word = "password"
        quoted = given["quoted"]
        self.value = quoted.rstrip("\\") if quoted else _VALUE_END().sub("", given["bare"])
        self.is_flag = (
            self.prefix.startswith("-") and not self.value.startswith("-") and not given["closer"]
        )
        self.sign = (given["assigned"] or "").strip("* \t\r\n`") or ("flag" if self.is_flag else "")
        self.in_capitals = keyword[0].isupper()
        self.is_variable = self.in_capitals and bool(self.prefix or self.suffix or self.sign == "=")
        self.is_password = self.word.startswith(("pass", "pw"))

    def leaks(self) -> bool:
        if self._is_user_and_password():
            return True
        if values.is_pointer(self.value) or names.is_harmless(self.before, self.word, self.suffix):
            return False
        if self._repeats_its_name():
            return False
        if " " in self.value:
            return self._leaks_as_a_phrase()
        if not self._names_a_secret() or self.suffix:
            return self._leaks_under_an_unsure_name()
        if self.is_password and self._may_be_no_password():
            return values.is_evident_password(self.value)
        return self._leaks_after_a_sign() if self.sign else self._leaks_in_prose()

    def _repeats_its_name(self) -> bool:
        """A constant or a label, as in `RESET_PASSWORD = "auth/RESET_PASSWORD"`."""
        if not self.prefix or self.word not in self.value.lower() or values.has_digit(self.value):
            return False
        last = self.value.lower().replace("]", "/").rpartition("/")[2]
        return _SEPARATOR().sub("", last) == _SEPARATOR().sub("", self.name)

    def _may_be_no_password(self) -> bool:
        if self.word == "pass":
            return names.is_other_pass(self.prefix) and not self._follows_a_user()
        runs_on = _RUNS_ON().match(self.given.string, self.given.end()) is not None
        return bool(self.sign) and names.is_feature(self.before, runs_on)

    def _is_user_and_password(self) -> bool:
        """As in `creds: admin:...` and `user/pass: admin/...`."""
        names_both = self.word.startswith(("cred", "auth")) or self.before.endswith("/")
        pair = self.given["assigned"] and names_both and _AFTER_USER().match(self.value)
        return bool(pair and values.is_evident_password(pair[1]))

    def _names_a_secret(self) -> bool:
        if self.word == "key":
            return names.is_secret_key(self.before)
        if self.word != "pass":
            return self.is_password or self.word in ("secret", "token")
        if self.prefix.endswith(("_", ".")) or self.is_flag:
            return True
        if self.is_variable and self.sign == "=":
            return True
        # `Pass:` is a password only as a label of its own, and not in `Second pass:`.
        after_word = self.before.removesuffix(" ")[-1:].isalpha()
        is_label = (bool(self.sign) and not after_word) or self._follows_a_user()
        return is_label and values.is_evident_password(self.value)

    def _leaks_as_a_phrase(self) -> bool:
        if self.is_password and values.is_app_password(self.value):
            return bool(self.sign or self.given["stated"])
        is_phrase = self.word == "passphrase" or (self.is_password and self.is_variable)
        is_given = is_phrase and "=" in self.sign
        return is_given and self.value.isascii() and not values.is_stand_in(self.value)

    def _leaks_under_an_unsure_name(self) -> bool:
        is_command = self.name == "auth" and self.in_capitals and not self.suffix  # Redis's
        if is_command and values.is_evident_password(self.value):
            return True
        stated = self.given["stated"] or ""
        is_given = self.sign or stated.startswith(" API")
        if self.word == "pat" or (self.word == "key" and not self.suffix):
            is_given = is_given or bool(stated or self.given["dash"])
        # Under a name in lower case, such as `key`, hexadecimal is more often a hash or an id.
        is_telling = self.is_variable or self.word == "pat" or self._names_a_secret()
        is_telling = is_telling or values.has_both_cases(self.value)
        return bool(is_given) and is_telling and values.is_random(self.value)

    def _leaks_in_prose(self) -> bool:
        if self.is_password and self._is_password_in_prose():
            return True
        # After a bare mention, hexadecimal is a commit more often than a secret.
        is_telling = self.given["stated"] or self.given["dash"] or self.is_variable
        is_telling = is_telling or self.word == "key" or self.prefix.endswith("_auth")
        is_plain = bool(is_telling) and len(self.value) >= 20
        return (is_plain or values.has_both_cases(self.value)) and values.is_random(self.value)

    def _is_password_in_prose(self) -> bool:
        given, value = self.given, self.value
        is_quoted = given["quote"] in ("'", '"')
        is_directive = self.name in _REDIS_DIRECTIVES
        is_told = given["stated"] or is_quoted or is_directive or self._follows_a_user()
        if is_told and values.is_password_like(value, 7):
            return True
        if values.is_evident_password(value):
            return True
        # SQL's `PASSWORD 'word'`, or a sentence that quotes the value.
        says_what_it_is = given["stated"] and given["stated"] != " to"
        is_exact = is_quoted if self.in_capitals else says_what_it_is and given["quote"]
        if is_directive and _STARTS_DIRECTIVE().search(self.before.removesuffix(self.prefix)):
            is_exact = is_quoted or _ENDS_LINE().match(given.string, given.end())
        return bool(is_exact) and values.is_plain_password(value)

    def _leaks_after_a_sign(self) -> bool:
        value, sign = self.value, self.sign
        if values.is_random(value) or (self.is_password and values.is_password_like(value, 6)):
            return True
        if sign == "|" or not value.isascii() or not values.is_meant(value):
            return False
        is_literal = self.given["quote"] in ("'", '"') or sign == ">"
        is_literal = is_literal or ((self.is_variable or self.is_flag) and sign == "=")
        if values.has_digit(value) and len(value) >= 12:
            # `secret: billing-db-2026` names a secret, as a reference must.
            is_name = not (value.isalnum() or "=" in sign or self.prefix or self.word == "key")
            return is_literal or not is_name
        if is_literal or (self.is_password and sign == "=" and value.isdigit()):
            return len(value) >= (8 if self.is_password else 12)
        if not self.is_password:
            return False
        if value.isalpha() and value.islower() and len(value) >= 16:
            return True
        return values.is_plain_password(value) and self._is_a_setting()

    def _is_a_setting(self) -> bool:
        """Where a word is the value and no variable: a settings file, a pasted login, a flag."""
        given = self.given
        if self.is_flag:
            return self._follows_a_user()
        if given["bare"] != self.value or not _ENDS_LINE().match(given.string, given.end()):
            return False
        if self.sign == ":" and self._follows_a_user():
            return True
        is_not_code = given["assigned"] == "=" or (self.prefix and not self.prefix.islower())
        return bool(is_not_code and _STARTS_LINE().search(self.before.removesuffix(self.prefix)))

    def _follows_a_user(self) -> bool:
        return _USER_BEFORE().search(self.before) is not None
