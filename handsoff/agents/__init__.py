"""What coding agents need around the relay: setup, hooks, the MCP server and supervised runs."""
