"""Feeds a check with the fuzzer's bytes, half of the time spelled out as Markdown fragments."""

import sys

import atheris

from tests.baton.properties import FRAGMENTS

PIECES = [bytes([byte]) for byte in range(128)] + [
    FRAGMENTS[index % len(FRAGMENTS)].encode() for index in range(128)
]


def run(check):
    def one_input(data):
        spelled_out = data[:1] >= b"\x80"
        check(b"".join(PIECES[byte] for byte in data[1:]) if spelled_out else data)

    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
