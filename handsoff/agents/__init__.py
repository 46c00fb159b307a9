"""What coding agents need around the relay.

`setup` installs `hooks` and `mcp` in an agent's client, and those two share `session`. `runner` is
`run` and `loop`, which start an agent for work. `successor` is `pass`, which starts the next one.
"""

CLIENTS = ("claude", "codex", "gemini")
