"""Writes the list of commands in docs/cli.md from the commands themselves."""

from handsoff.cli import app
from handsoff.cli.registry import COMMANDS, GROUPS
from tests.support.servers import REPOSITORY

PAGE = REPOSITORY / "docs" / "cli.md"
MARK = "<!-- From here on, written by `python -m tests.support.reference`. -->\n"


def _entry(name):
    command = app.build(name)
    own = [p for p in command.params if p.name not in ("as_", "workspace", "as_json")]
    own = [p for p in own if not getattr(p, "hidden", False)]

    def spelling(parameter):
        if parameter.param_type_name == "argument":
            return parameter.metavar or parameter.name.upper()
        value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
        return parameter.opts[0] + value

    usage = [spelling(p) for p in own if p.required or p.param_type_name == "argument"]
    lines = [f"### `{' '.join([name, *usage])}`", "", " ".join(command.help.split()), ""]
    lines += [f"- `{spelling(p)}`: {p.help}" for p in own if p.help and spelling(p) != "REF"]
    return "\n".join(lines).rstrip() + "\n"


def page():
    parts = [PAGE.read_text().partition(MARK)[0] + MARK]
    for group in GROUPS:
        parts += [
            f"## {group}\n",
            *(_entry(n) for n in app.commands() if COMMANDS[n].group == group),
        ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page())
