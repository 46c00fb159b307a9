"""`handsoff mcp`: an agent's tools, and the keeper of its leases for as long as it lives."""
