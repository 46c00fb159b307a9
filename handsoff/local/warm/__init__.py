"""The warm process: it imports the CLI once, and forks a child for each call from a launcher."""
