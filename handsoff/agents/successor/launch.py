"""What to start as the successor: its command line, environment and folder."""

import json
import os
import re
import shlex
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from handsoff.agents.runner import environment
from handsoff.agents.runner.command import cannot_start
from handsoff.agents.runner.command_lines import GRAMMARS, CommandLine
from handsoff.agents.successor import giver as givers
from handsoff.client import settings
from handsoff.errors import UsageError
from handsoff.local import paths

# Which account and settings a client uses.
_PROFILE = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
_SHOWN = (
    *_PROFILE,
    *("HANDSOFF_HOME", "HANDSOFF_CONFIG", "HANDSOFF_URL", "HANDSOFF_WORKSPACE"),
    *("HANDSOFF_REF", "HANDSOFF_AS", "HANDSOFF_SESSION"),
)
_SHELL_SYNTAX = re.compile(r"[$`;&|<>()\n#]")
_FILES_KEPT_SECONDS = 7 * 86400


def prompt_for(ref: str) -> str:
    return (
        f"You are taking over {ref} from a session that has stopped. First catch it: run "
        f"`handsoff continue {ref}`, or use the catch tool of the handsoff MCP server. That gives "
        "you its baton. Then say that you have taken over, and carry on from its next action."
    )


def without_password(text: str) -> str:
    """Hides the password in the server's URL, as it is written there and as it is meant."""
    url = urlsplit((settings.load().url or "").strip())
    written = [url.password, *re.findall(r"password=([^&]*)", url.query)]
    for password in filter(None, written):
        text = text.replace(password, "***").replace(unquote(password), "***")
    return text


class Launch(NamedTuple):
    words: list[str]
    env: dict[str, str]
    folder: str

    def by_hand(self) -> str:
        """One line for a person's shell. If it would show the password, it goes in a file."""
        shown = [name for name in _SHOWN if self.env.get(name)]
        shown += ["HANDSOFF_PROMPT"] * any("HANDSOFF_PROMPT" in word for word in self.words)
        variables = " ".join(f"{name}={shlex.quote(self.env[name])}" for name in shown)
        line = f"cd {shlex.quote(self.folder)} && {variables} {shlex.join(self.words)}"
        texts = [*self.words, *(self.env[name] for name in shown)]
        if all(without_password(text) == text for text in texts):
            return line
        return shlex.join(["sh", str(self._keep("sh", f"{line}\n"))])

    def through_a_file(self) -> tuple[list[str], Path]:
        """A command for a new terminal that shows none of the environment, and works only once."""
        file = self._keep("json", json.dumps(self._asdict()))
        return [sys.executable, "-I", str(Path(__file__).with_name("start.py")), str(file)], file

    def _keep(self, kind: str, text: str) -> Path:
        folder = paths.private_dir(paths.home() / "successors")
        for old in folder.iterdir():
            with suppress(FileNotFoundError):
                if old.stat().st_mtime < time.time() - _FILES_KEPT_SECONDS:
                    old.unlink()
        file = folder / f"{self.env['HANDSOFF_SESSION'].partition(':')[2]}.{kind}"
        paths.write_private(file, os.fsencode(text))
        return file


def _split(option: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(
            f"{option} cannot be read.", str(error).lower(), "quote it as you would for a shell"
        ) from None


def _whole(launch: str, prompt: str) -> list[str]:
    """A shell line. A client that is given no prompt in it gets ours."""
    if not launch.strip():
        raise UsageError("There is nothing to launch.", "--launch is empty", "give a command")
    first, *rest = launch.split(maxsplit=1)
    if not (client := CommandLine.read([first])):
        return ["sh", "-c", launch]
    line = client._replace(arguments=_split("--launch", "".join(rest)))
    added = line.alone()[1 : len(line.alone()) - len(line.arguments)]
    if not (line.has_prompt or _SHELL_SYNTAX.search(launch)):
        rest.append(shlex.join(line.asking(prompt)[-2:]))
    return ["sh", "-c", " ".join([first, *added, *rest])]


def _client(
    giver: givers.Giver | None, cli: str | None, flags: str | None, path: str
) -> CommandLine:
    chosen = CommandLine.read([cli]) if cli else giver and giver.line
    if not chosen:
        raise UsageError(
            "It is not known which agent to start.",
            f"--cli is not one of {', '.join(GRAMMARS)}" if cli else "no agent is calling `pass`",
            "give --cli claude, codex or gemini, or a whole command with --launch",
        )
    line = chosen._replace(arguments=[])
    if giver and giver.line.client == chosen.client:
        line = giver.line.afresh()
        if cli and cli != chosen.client:
            line = line._replace(program=[cli])
        elif not shutil.which(line.program[0], path=path):
            line = line._replace(program=[line.client])  # an update has moved it
    return line if flags is None else line._replace(arguments=_split("--flags", flags))


def plan(
    carrier: dict[str, str], *, cli: str | None, flags: str | None, launch: str | None, check: bool
) -> Launch:
    """`carrier` is the successor's identity. With `check`, its program must be on the PATH."""
    if launch is not None and (cli or flags is not None):
        raise UsageError(
            "--launch is the whole command.",
            "it was given with --cli or --flags",
            "give either --launch, or --cli and --flags",
        )
    giver = givers.find()
    inherited = giver.env if giver else os.environ
    env = {name: value for name, value in inherited.items() if not name.startswith("HANDSOFF_")}
    for name, value in os.environ.items():
        if name.startswith("HANDSOFF_") or name in (*_PROFILE, "PATH"):
            env[name] = value
    prompt = prompt_for(carrier["HANDSOFF_REF"])
    env = environment.inheritable(env) | carrier | {"HANDSOFF_PROMPT": prompt}
    folder = giver.folder if giver else os.getcwd()
    if launch is not None:
        return Launch(_whole(launch, prompt), env, os.getcwd())
    path = env.get("PATH", os.defpath)
    words = _client(giver, cli, flags, path).asking(prompt)
    if check and not shutil.which(words[0], path=path):
        error = cannot_start(words[0], "no such program")
        error.fix = "install it, or name another with --cli or --launch"
        raise error
    return Launch(words, env, folder)
