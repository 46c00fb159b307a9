"""Stands in for notify-send or osascript, and notes what it was given."""

import json
import os
import sys

with open(f"{sys.argv[0]}.calls", "a") as calls:
    print(json.dumps({"args": sys.argv[1:], "env": dict(os.environ)}), file=calls)
