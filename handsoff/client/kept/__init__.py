"""Text that is kept on this machine because the relay does not have it."""
