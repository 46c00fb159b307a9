"""Puts a stand-in first on PATH, under the name of the real program."""

import json
import os
import sys
from pathlib import Path


class StandIn:
    def __init__(self, script, name, scratch, monkeypatch):
        self.folder = scratch.parent / "bin"
        self.folder.mkdir(exist_ok=True)
        self.program = self.folder / name
        source = Path(__file__).with_name(script).read_text()
        self.program.write_text(f"#!{sys.executable} -IS\n{source}")
        self.program.chmod(0o700)
        monkeypatch.setenv("PATH", f"{self.folder}:{os.environ['PATH']}")

    @property
    def calls(self):
        noted = Path(f"{self.program}.calls")
        whole_lines = noted.read_text().split("\n")[:-1] if noted.exists() else []
        return [json.loads(line) for line in whole_lines]
