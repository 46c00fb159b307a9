"""The commands: thin Typer functions that call the client and print a view."""
