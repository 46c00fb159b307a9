"""Pasted conversations. Each form needs turns from both sides, so one quoted line passes."""

import re

from handsoff.baton.patterns import lazy

# These read lowered text, in which every character beyond ASCII (an emoji, say) is a `?`.
_LEAD = r"\n(?P<lead>[^a-z\n]{0,40}+(?:(?:t(?=\d)|[ap]m\b|z\b)[^a-z\n]{0,20}+){0,2}+)"
_LABEL_END = (
    r"(?: \([^()\n]{0,40}+\))?(?: said| responded)?"
    r"(?:[*_]{0,2}+ ?:|(?P<alone>[*_ ]*+\r?(?![^\n]))|\]|\|?>)"
)
_MODELS = (
    r"assistant|ass?istente?|ai(?: assistant)?|chatgpt|gpt(?:-[\w.]{1,8})?|grok|deepseek"
    r"|claude(?: code| (?:opus|sonnet|haiku)(?: [\d.]{1,4})?)?"
    r"|codex|gemini|copilot|github copilot|cursor|model|bot|agent"
)
_MAYBE_MODEL_TURN = re.compile(
    rf"\n[^a-z\n]*+(?:(?:{_MODELS})(?=[^a-z ]| [^a-z]| said| responded|\Z)|t\d|am\b|pm\b|z\b)"
)
_MODEL_TURN = lazy(f"{_LEAD}(?P<role>{_MODELS}){_LABEL_END}")
_PERSON_TURN = lazy(
    _LEAD + r"(?P<role>user|human|you|me|usu[a?]rio|utilisateur|benutzer)" + _LABEL_END
)
_LIST_ITEM = lazy(r"\s*(?:[-*+|]|\d+[.)]) ")
_ONE_WORD = lazy(r""" (?:[\w./:-]++(?<!\.)|["'][^\n]*["'],)(?![^\n])""")

# Both turns on one line. What is said must start as speech does, so that a sentence about the
# labels, a format string and a pair of settings all pass.
_SPEECH = r"""[ *]{0,3}+["']?(?!(?:and|or|vs|to|then|str|string)\b)[a-z][^\n]"""
_MAYBE_MODEL_IN_LINE = re.compile(
    r":(?<=[teix*]:)(?:(?<=assistant:)|(?<=assistant\*\*:)|(?<=\bai:)|(?<=claude:)|(?<=gpt:)"
    r"|(?<=codex:)|(?<=gemini:))"
)
_TURNS_IN_LINE = lazy(
    r"""(?m)(?:^[ >*]{0,6}+|^- (?=user: [^\n]{1,500}assistant:)|\\n|[.:] ["'*]{0,2}+|["(])"""
    rf"(?:user|human|me|you)\*{{0,2}}:{_SPEECH}{{1,500}}?(?:(?<![,;(]) \*{{0,2}}|\\n)(?<!the )"
    # `Me: review it. Codex: fix it.` shares out jobs, so an agent's name needs more of a chat.
    r"(?:assistant|ai|chatgpt"
    r"""|(?<=[?"] )(?:claude|codex|gemini)|(?:claude|codex|gemini)(?=: (?:i|sure|ok|yes)\b))"""
    rf"\*{{0,2}}:{_SPEECH}"
)
_MARKED_TURNS_IN_LINE = lazy(
    rf"[\[<](?:user|human)[\]>]{_SPEECH}{{1,500}}?[\[<]assistant[\]>]{_SPEECH}"
)

_MAYBE_ASSISTANT_RECORD = re.compile(r"""assistant(?:(?<=[:=<>\["'].{9})|(?<=[:=] .{9}))""")
_ROLE_FIELD = r"""(?:role|type|speaker|sender|from)\\?["']? ?[:=] ?\\?["']?"""
_CHAT_MARK = r"<\|(?:im_start|start_header_id|start)\|>"
_PERSON_RECORD = lazy(rf"(?:{_ROLE_FIELD}|{_CHAT_MARK})(?:user|human)\b")
_MODEL_RECORD = lazy(rf"(?:{_ROLE_FIELD}|{_CHAT_MARK})assistant\b|\"role\": ?\"model\"")
_MESSAGE_BODY = lazy(rf"""(?:content|text|parts|message)\\?["']? ?[:=]|{_CHAT_MARK}""")

_TRANSLATED_PEOPLE = ("用户", "用戶", "ユーザー", "사용자", "Пользователь")
_TRANSLATED_MODELS = "助手|アシスタント|어시스턴트|Ассистент"
_LINE_START, _COLON = r"(?m:^)[ \t>*#-]{0,8}+", r"\*{0,2} ?[:：]"
_TRANSLATED_PERSON = lazy(f"{_LINE_START}(?:{'|'.join(_TRANSLATED_PEOPLE)}){_COLON}")
# As in English, a model's name in a list item shares out a job.
_TRANSLATED_MODEL = lazy(
    rf"(?:(?:{_LINE_START}|[ 。？！])(?:{_TRANSLATED_MODELS})|{_LINE_START}"
    rf"(?<![-*] )(?<![-*] \*\*)(?:Assistant|AI|Claude|ChatGPT|Codex|Gemini)){_COLON}"
)
_SCREEN_REPLY = lazy(r"(?m)^ {0,4}(?:⏺|● (?=\w+\())")
_SCREEN_OTHER = lazy(r"(?m)^ {0,8}(?:[>❯] |⎿)")
# Other agents mark replies with what also serves as a bullet, so the prompt must be just above.
_SCREEN_EXCHANGE = lazy(r"(?m)^ {0,4}(?:› .++\n\s{0,9}+•|(?:│ {1,2})?> .++\n(?:╰.*+)?\s{0,9}+✦) ")


def find_transcript(text: str, lowered: str) -> tuple[str, int] | None:
    offset = _labelled_turns("\n" + lowered)
    if offset is not None:
        return "transcript-roles", offset
    if _MAYBE_MODEL_IN_LINE.search(lowered) and (turns := _TURNS_IN_LINE().search(lowered)):
        return "transcript-roles", turns.end() - 1
    if _MAYBE_ASSISTANT_RECORD.search(lowered) or ('"' in text and '"role"' in text):
        if turns := _MARKED_TURNS_IN_LINE().search(lowered):
            return "transcript-roles", turns.start()
        offset = _both(_PERSON_RECORD(), _MODEL_RECORD(), lowered)
        if offset is not None and _MESSAGE_BODY().search(lowered):
            return "transcript-messages", offset
    if text.isascii():
        return None
    if any(role[0] in text and role in text for role in _TRANSLATED_PEOPLE):
        offset = _both(_TRANSLATED_PERSON(), _TRANSLATED_MODEL(), text)
        if offset is not None:
            return "transcript-roles", offset
    if "⏺" in text or "⎿" in text:
        offset = _both(_SCREEN_REPLY(), _SCREEN_OTHER(), text)
        if offset is not None:
            return "transcript-screen", offset
    if ("›" in text or "✦" in text) and (exchange := _SCREEN_EXCHANGE().search(text)):
        return "transcript-screen", exchange.start()
    return None


def _both(one: re.Pattern[str], other: re.Pattern[str], text: str) -> int | None:
    first, second = one.search(text), other.search(text)
    return min(first.start(), second.start()) if first and second else None


def _labelled_turns(lines: str) -> int | None:
    models = list(_MODEL_TURN().finditer(lines)) if _MAYBE_MODEL_TURN.search(lines) else []
    people = list(_PERSON_TURN().finditer(lines)) if models else []
    if not people:
        return None
    # `- Claude: writes the tests` shares out jobs and `Model: small` is a setting, so such labels
    # count only when the two sides take turns.
    asks = [turn for turn in people if not _is_listed(turn)]
    for turn in models:
        if turn["role"] == "assistant" and not (turn["alone"] is not None and _is_listed(turn)):
            return min(people[0].start(), turn.start())
        setting = turn["role"] in ("model", "bot", "agent") or _is_listed(turn)
        if not setting and turn["alone"] is None and asks and asks[0].start() < turn.start():
            return asks[0].start()
        if not setting and "*" in turn["lead"] and asks and "*" in asks[0]["lead"]:
            return asks[0].start()
    models = [turn for turn in models if not _is_a_setting(turn)]
    turns = sorted([(t.start(), "p") for t in people] + [(t.start(), "m") for t in models])
    return people[0].start() if "pmpm" in "".join(side for _, side in turns) else None


def _is_a_setting(turn: re.Match[str]) -> bool:
    """`model: small`, as a list of records repeats it."""
    return turn["role"] == "model" and _ONE_WORD().match(turn.string, turn.end()) is not None


def _is_listed(turn: re.Match[str]) -> bool:
    return _LIST_ITEM().match(turn["lead"]) is not None
