"""`run` and `loop`: a command carries work for exactly as long as it lives.

`supervision` sees one leg through and `lease` renews it. The command's parent is a `watchdog`
process, which pauses or kills it when `run` cannot.
"""
