"""`handsoff demo`: one piece of work goes through three agents, and the second is killed."""
