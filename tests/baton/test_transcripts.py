"""The pasted conversations that the content checks refuse."""

import pytest

from tests.baton.support import rule_for


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("roles", "user: fix it\nassistant: done"),
        ("roles", "Human: fix it\n\nAssistant: done"),
        ("roles", "**User:** fix it\n**Assistant**: done"),
        ("roles", "> - USER: fix it\n> - ASSISTANT: done"),
        ("roles", "## User\nfix it\n## Assistant\ndone"),
        ("roles", "[user] fix it\n[assistant] done"),
        ("roles", "<user>fix it</user>\n<assistant>done</assistant>"),
        ("roles", "[2031-01-02T10:00:01Z] user: fix it\n[10:01 AM] assistant: done"),
        ("roles", "👤 User: fix it\n🤖 Claude: done"),
        ("roles", "You said:\nfix it\nChatGPT said:\ndone"),
        ("roles", "Human: fix it\nAI: done"),
        ("roles", "**User**\nfix it\n**Cursor**\ndone"),
        ("roles", "user\nfix it\ncodex\ndone\nuser\nagain\ncodex\ndone"),
        ("roles", "用户：修一下\n助手：好了"),
        ("messages", '[{"role":"user","content":"a"},{"role":"assistant","content":"b"}]'),
        ("messages", '{"type":"user","message":"a"}\n{"type":"assistant","message":"b"}'),
        ("messages", "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb"),
        ("screen", "> fix it\n\n⏺ Looking at the test."),
        ("screen", "● Bash(make test)\n  ⎿  12 passed"),
    ],
)
def test_transcripts_are_refused(kind, text):
    assert rule_for(text) == f"transcript-{kind}"


@pytest.mark.parametrize(
    "text",
    [
        "User：fix it\nAssistant：done",
        "用户：修一下\nAI：好了",
        "ユーザー: 直して\nClaude: はい",
        "Usuario: arregla\nAsistente: hecho",
        "Usuário: oi\nAssistente: olá",
        "Utilisateur : salut\nAssistant : bonjour",
        "Benutzer: hallo\nAssistent: fertig",
        "User: fix it\nClaude Opus 4.1: done",
        "You said: fix it\nClaude responded: done",
        "› fix the tests\n\n• I will look.",
        "> fix the tests\n\n✦ I will look.",
    ],
)
def test_a_pasted_chat_is_refused(text):
    assert rule_for(text).startswith("transcript-")


@pytest.mark.parametrize(
    "text",
    [
        "User: fix the tests Assistant: done, they pass",
        "**User:** fix it **Assistant:** done",
        "Human: fix it\\n\\nAssistant: done",
        'So far: user: "why is it slow?" assistant: "The index is missing."',
        "user: hello | AI: hello | user: bye",
        "Me: can you fix it? Claude: Looking now.",
        "[user] fix it [assistant] done",
        "<user>fix it</user><assistant>done</assistant>",
        "用户：修一下 助手：好了",
    ],
)
def test_a_chat_on_one_line_is_refused(text):
    assert rule_for(text) == "transcript-roles"
