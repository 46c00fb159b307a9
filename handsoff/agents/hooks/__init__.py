"""`handsoff hook CLIENT`: one command for every event of an agent's life.

`entry` finds out whose event it is, and gives it to `handlers`, `ending` or the `waker`. It runs at
every tool call, so the warm process imports it beforehand.
"""
