"""Secrets made up at run time, so that no file holds one, and the verdict on a text."""

import random
import string

from handsoff.baton import check_text, is_clean
from handsoff.errors import ContentRefused

HEX = "0123456789abcdef"
BASE62 = string.ascii_letters + string.digits


def made_up(length, alphabet=BASE62, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def rule_for(text):
    try:
        check_text("note", text, 100_000)
    except ContentRefused as error:
        assert not is_clean(text)
        return error.rule
    assert is_clean(text)
    return None
