"""Logins, chats and notes as people paste them, in several languages. No secret here is real."""

import pytest

from tests.baton.test_content_checks import made_up, rule_for
from tests.baton.test_import import imported

HEX = "0123456789abcdef"


@pytest.mark.parametrize(
    "spelling",
    [
        "Login: admin / %s",
        "The staging login is `qa` / `%s`.",
        "**Test account:** qa@example.org / %s",
        "creds: admin:%s",
        "user/pass: admin/%s",
        "user: admin, pass: %s",
        "Username: admin\nPass: %s",
        "sign in with password %s",
        "| Mail | Password (staging) |\n|--|--|\n| qa | %s |",
        "| 账号 | 密码 |\n|--|--|\n| qa | %s |",
        "Contraseña: %s",
        "Senha: %s",
        "Passwort: %s",
        "Mot de passe : %s",
        "口令：%s",
        "비밀번호는 %s",
        "пароль от базы: %s",
        "sqlcmd -U sa -P %s",
        'echo "%s" | sudo -S make install',
        "echo %s | docker login --password-stdin",
    ],
)
def test_a_pasted_login_is_refused(spelling):
    assert rule_for(spelling % ("Autumn" + "2031!")).startswith("secret-")


@pytest.mark.parametrize(
    "spelling",
    [
        "токен: %s",
        "Ключ API: %s",
        "トークン: %s",
        "APIキー: %s",
        "토큰: %s",
        "令牌：%s",
        "AWS Secret Access Key [None]: %s",
        'process.env.JWT_SECRET || "%s"',
    ],
)
def test_a_pasted_token_is_refused(spelling):
    assert rule_for(spelling % made_up(32)) == "secret-assignment"


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        ("re_", f"{made_up(8)}_{made_up(24)}"),
        ("tvly-", made_up(32)),
        ("nvapi-", made_up(64)),
        ("figd_", made_up(40)),
        ("pscale_pw_", made_up(43)),
        ("lsv2_pt_", made_up(32, HEX)),
        ("dp.st.prd.", made_up(42)),
        ("PMAK-", f"{made_up(24, HEX)}-{made_up(34, HEX)}"),
        ("ops_eyJ", made_up(80)),
    ],
)
def test_a_service_token_is_refused_with_no_name_beside_it(prefix, rest):
    assert rule_for(f"Use {prefix}{rest} there.") in ("secret-service-token", "secret-model-key")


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
        "Login: email / password",
        "Login: OAuth2 / OpenID2031",
        "Ask qa@example.org / buildbot2031",
        "Releases: Spring2031 / Autumn2031",
        "Second pass: Sprint2031",
        "Password: SHA-256+salt, min8chars",
        "| password | varchar255 |",
        "DB_PASSWORD=from-1password API_KEY=tu_clave_aqui SECRET=generate-with-openssl",
        "キャッシュキー: 0d4be1f7a3c95e2860b7d41c9fa03e5b",
        "トークン: 128000",
        'echo "$PASSWORD" | sudo -S true',
        "- 用户：确认方案\n- Claude：写测试",
        "Settings › Billing\n\n• invoices",
    ],
)
def test_text_that_only_resembles_those_passes(text):
    assert rule_for(text) is None


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Completed TODOs", "true_now"),
        ("Resolved questions", "true_now"),
        ("已完成的待办", "true_now"),
        ("Things not to do next", "traps"),
        ("Not verified", "traps"),
        ("未検証", "traps"),
        ("Points d'attention", "traps"),
        ("유의사항", "traps"),
        ("Was noch zu tun ist", "next_action"),
        ("Qué sigue", "next_action"),
        ("O que fazer agora", "next_action"),
        ("还差什么", "next_action"),
        ("これからやる作業", "next_action"),
        ("해야 할 것", "next_action"),
        ("Cómo probar", "evidence"),
    ],
)
def test_a_heading_is_read_by_what_it_means(heading, section):
    baton = imported(f"## Status\nHalf built.\n## Next\nShip it.\n## {heading}\nThe mailing.")
    assert "The mailing." in getattr(baton, section)


@pytest.mark.parametrize(
    "note",
    [
        "```markdown\n## Status\nHalf built.\n## Next steps\nShip it.\n```\n",
        "    ## Status\n    Half built.\n    ## Next steps\n    Ship it.\n",
        "*Status*\nHalf built.\n\n*Next steps*\nShip it.",
        "<details>\n<summary>Next steps</summary>\n\nShip it.\n</details>\n\nHalf built.",
        "## 02.03.2031\nHalf built.\n### Next\nShip it.\n## 27.02.2031\n### Next\nStart.",
    ],
)
def test_a_note_is_read_however_it_was_copied(note):
    baton = imported(note)
    assert baton.next_action == "Ship it."
    assert "Half built." in baton.true_now
