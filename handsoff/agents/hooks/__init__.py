"""`handsoff hook CLIENT`: one command for every event of an agent's life.

It runs at each tool call, so a warm process should import `handsoff.agents.hooks.entry`.
"""
