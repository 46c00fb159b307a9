"""One agent's session, as its hooks and its MCP server both see it.

`conversations` decides which carrier the agent is, `seating` renews and ends its legs, `news` is
what it has not heard yet, and `told` what it has. `exit_watch` gives its work up when it dies.
"""
