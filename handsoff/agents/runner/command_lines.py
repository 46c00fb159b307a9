"""The command lines of the agent clients, as their `--help` gives them."""

import os
from typing import NamedTuple


class Grammar(NamedTuple):
    """A flag that is in none of the lists takes the next word, if that has no space in it."""

    switches: str
    single: str
    """Flags with one value."""
    several: str = ""
    """Flags that take every word up to the next flag."""
    subcommands: str = ""
    one_shot: str = ""
    """Flags and subcommands with which it does not hold a conversation."""
    this_session: str = ""
    """Flags and subcommands that a successor must not repeat."""
    prompt_flags: str = ""
    """Flags whose value is the prompt."""
    before_prompt: str = "--"


GRAMMARS = {
    "claude": Grammar(
        switches="""-p --print -c --continue --allow-account-switch --ax-screen-reader --bare --bg
            --allow-dangerously-skip-permissions --background --brief --chrome --desktop --ide
            --dangerously-skip-permissions --disable-slash-commands --fork-session --no-chrome
            --exclude-dynamic-system-prompt-sections --forward-subagent-text --restricted --tmux
            --include-hook-events --include-partial-messages --no-session-persistence --verbose
            --replay-user-messages --safe-mode --strict-mcp-config""",
        single="""--agent --agents --append-system-prompt --append-system-prompt-file --debug-file
            --json-schema -n --name --plugin-dir --settings --system-prompt --system-prompt-file
            -r --resume --from-pr""",
        several="""--add-dir --allowedTools --allowed-tools --betas --disallowedTools --file
            --disallowed-tools --mcp-config --tools""",
        one_shot="-p --print",
        this_session="""-c --continue -r --resume --fork-session --session-id --from-pr --teleport
            -n --name -w --worktree --tmux --bg --background --input-format --output-format
            --json-schema --permission-prompt-tool --replay-user-messages --include-hook-events
            --include-partial-messages --forward-subagent-text""",
    ),
    "codex": Grammar(
        switches="""--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --oss
            --dangerously-bypass-hook-trust --ephemeral --ignore-rules --ignore-user-config --json
            --include-non-interactive --last --no-alt-screen --no-daemon --search --strict-config
            --skip-git-repo-check --trust --worktree --yolo --full-auto""",
        single="-c --config -C --cd --add-dir -o --output-last-message --output-schema",
        several="-i --image",
        subcommands="exec e review resume fork app-server",
        one_shot="exec e review app-server",
        this_session="""resume fork --last --all --include-non-interactive --worktree -i --image
            -o --output-last-message --output-schema""",
    ),
    "gemini": Grammar(
        switches="""-d --debug -s --sandbox -y --yolo --screen-reader --skip-trust --raw-output
            --accept-raw-output-risk""",
        single="""-p --prompt -i --prompt-interactive --include-directories --allowed-tools -e
            --extensions --allowed-mcp-server-names --policy --admin-policy --session-file""",
        one_shot="-p --prompt",
        this_session="""-p --prompt -i --prompt-interactive -r --resume -o --output-format
            --session-id --session-file -w --worktree""",
        prompt_flags="-p --prompt -i --prompt-interactive",
        before_prompt="--prompt-interactive",
    ),
}


def _name(part: list[str]) -> str:
    return part[0].partition("=")[0]


def _values(grammar: Grammar, flag: str, rest: list[str]) -> list[str]:
    words = rest[: next((n for n, word in enumerate(rest) if word.startswith("-")), None)]
    if "=" in flag or flag in grammar.switches.split():
        return []
    if flag in grammar.several.split():
        return words
    if flag in grammar.single.split():
        # A text may start with a dash, as a list does.
        return words[:1] or [word for word in rest[:1] if " " in word.partition("=")[0]]
    return [word for word in words[:1] if len(word.split()) < 2]


class CommandLine(NamedTuple):
    client: str
    program: list[str]
    """Its path, after `node` if it is run by that."""
    arguments: list[str]

    @classmethod
    def read(cls, words: list[str]) -> "CommandLine | None":
        """None for a program that is not one of the clients."""
        length = 1
        if words and os.path.basename(words[0]) in ("node", "bun"):
            length += next((n for n, word in enumerate(words[1:], 1) if word[:1] != "-"), 0)
        name = os.path.basename(words[length - 1]).partition(".")[0] if words else ""
        return cls(name, words[:length], words[length:]) if name in GRAMMARS else None

    def _parts(self) -> tuple[list[list[str]], list[str]]:
        """Each subcommand, and each flag with its values; then the words that are left."""
        grammar, rest = GRAMMARS[self.client], list(self.arguments)
        parts: list[list[str]] = []
        left: list[str] = []
        while rest and (word := rest.pop(0)) != "--":
            if word.startswith("-") and word != "-":
                values = _values(grammar, word, rest)
                parts.append([word, *values])
                del rest[: len(values)]
            elif word in grammar.subcommands.split() and not left:
                parts.append([word])
            else:
                left.append(word)
        return parts, left + rest

    def _has(self, names: str) -> bool:
        return any(_name(part) in names.split() for part in self._parts()[0])

    @property
    def is_interactive(self) -> bool:
        return not self._has(GRAMMARS[self.client].one_shot)

    @property
    def reads_its_input(self) -> bool:
        """Whether standard input is sure to become a part of its first prompt."""
        if self.client == "codex":
            return self._has("exec e") and self._parts()[1] in ([], ["-"])
        return not self.is_interactive and not self._has("--input-format")

    @property
    def has_prompt(self) -> bool:
        return self._has(GRAMMARS[self.client].prompt_flags) or bool(self._parts()[1])

    def alone(self) -> list[str]:
        """Interactive Codex would else join a daemon that has some other session's environment."""
        shares = self.client == "codex" and self.is_interactive and not self._has("--no-daemon")
        return [*self.program, *["--no-daemon"] * shares, *self.arguments]

    def afresh(self) -> "CommandLine":
        """The same flags, without the prompt and whatever names or resumes a conversation."""
        dropped = GRAMMARS[self.client].this_session.split()
        # The flags of a daemon or a review are not those of a conversation.
        parts = [] if self._has("app-server review") else self._parts()[0]
        kept = [word for part in parts if _name(part) not in dropped for word in part]
        return self._replace(arguments=kept)

    def asking(self, prompt: str) -> list[str]:
        return [*self.alone(), GRAMMARS[self.client].before_prompt, prompt]
