"""Thin Typer functions that call the client and print a view. `app.py` finds each module here."""
