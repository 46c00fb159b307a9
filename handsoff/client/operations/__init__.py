"""Each SDK call, written once as steps. `relay.py` gives them a blocking and an awaited form."""
