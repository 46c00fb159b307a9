"""Reaching a server: its URL, what it says of itself, routing, retries and the sockets."""
