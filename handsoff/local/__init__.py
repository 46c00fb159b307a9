"""What runs on this machine: the embedded server, and the warm start of the command."""
