"""The caller's git repository: its state at a save, what changed since, and checks run in it."""
