"""`pass`: offer work to a fresh agent, start it, and wait for its catch.

`giver` finds the agent that is calling, `launch` says what to start, `tmux` and `orca` start it,
and `handover` waits.
"""
