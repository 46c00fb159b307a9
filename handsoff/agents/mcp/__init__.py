"""`handsoff mcp`: an agent's tools, and the renewal of its leases for as long as it lives."""
