"""Who is calling: the handle, the session, and the agent around this process."""
