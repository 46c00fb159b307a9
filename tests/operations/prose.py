"""Batons of real prose: the language reference that ships with Python, no sentence twice."""

import random
import re
from pydoc_data.topics import topics

from handsoff import Baton
from handsoff.baton import is_clean

SIZES = {"true_now": 700, "next_action": 350, "traps": 450, "evidence": 450}


def history(saves, seed=1):
    """About 2 KB each. A save writes one section anew."""
    chance = random.Random(seed)
    text = " ".join(" ".join(topics.values()).split())
    found = re.findall(r"(?<=\. )[A-Z][^.>=*|]{30,220}\.", text)
    sentences = sorted(filter(is_clean, set(found)))
    chance.shuffle(sentences)

    def section(name):
        words = ""
        while len(words) < SIZES[name] - 40:
            words += sentences.pop() + " "
        return words.strip()

    sections = {name: section(name) for name in SIZES}
    for _ in range(saves):
        yield Baton(**sections).to_markdown()
        name = chance.choice(list(SIZES))
        sections[name] = section(name)
