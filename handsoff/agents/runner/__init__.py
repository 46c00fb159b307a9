"""`run` and `loop`: a command carries work for exactly as long as it lives.

`supervision` sees one leg through, `lease` keeps it, and a `watchdog` process guards the command.
"""
