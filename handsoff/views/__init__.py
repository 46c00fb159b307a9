"""Results as text, shared by the CLI, the hooks and MCP. Whoever prints it makes it safe."""
