"""What the content checks refuse and let through. Every secret here is made up at run time."""

import base64
import random
import string

import pytest

from handsoff.baton import Baton, Parts, Reference, check_text, for_terminal, is_clean
from handsoff.errors import ContentRefused, FormatRefused, SizeRefused

BASE62 = string.ascii_letters + string.digits


def made_up(length, alphabet=BASE62, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def rule_for(text):
    try:
        check_text("note", text, 100_000)
    except ContentRefused as error:
        assert not is_clean(text)
        return error.rule
    assert is_clean(text)
    return None


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


TOKENS = [
    ("cloud-key", "AK" + "IA" + made_up(16, string.ascii_uppercase + "234567")),
    ("cloud-key", "AI" + "za" + made_up(35)),
    ("cloud-key", "ya" + "29." + made_up(80)),
    ("github-token", "gh" + "p_" + made_up(36)),
    ("github-token", "github" + "_pat_" + made_up(22) + "_" + made_up(59)),
    ("slack-token", "xo" + "xb-" + made_up(12, string.digits) + "-" + made_up(24)),
    ("stripe-key", "sk" + "_live_" + made_up(24)),
    ("stripe-key", "wh" + "sec_" + made_up(32)),
    ("model-key", "sk" + "-ant-api03-" + made_up(90)),
    ("model-key", "sk" + "-ant-" + made_up(40)),
    ("model-key", "sk" + "-proj-" + made_up(60)),
    ("model-key", "sk" + "-" + made_up(48)),
    ("model-key", "hf" + "_" + made_up(34)),
    ("jwt", ".".join([encoded('{"alg":"HS256"}'), encoded('{"sub":"7"}'), made_up(43)])),
    ("service-token", "gl" + "pat-" + made_up(20)),
    ("service-token", "np" + "m_" + made_up(36)),
    ("service-token", "S" + "G." + made_up(22) + "." + made_up(43)),
    ("private-key", encoded("-----BEGIN " + "PRIVATE KEY-----\n" + made_up(40))),
    ("private-key", encoded("-----BEGIN " + "RSA PRIVATE KEY-----\n" + made_up(40))),
    ("private-key", encoded("-----BEGIN " + "EC PRIVATE KEY-----\n" + made_up(40))),
    ("private-key", encoded("-----BEGIN " + "OPENSSH PRIVATE KEY-----\n" + made_up(40))),
]


@pytest.mark.parametrize("place", ["%s", "Use `%s`.", '{"a":"x\\n%s"}', "密钥是%s。", "_%s_"])
@pytest.mark.parametrize(("kind", "token"), TOKENS, ids=[kind for kind, _ in TOKENS])
def test_tokens_are_known_by_their_shape(kind, token, place):
    assert rule_for(place % token) == f"secret-{kind}"


ASSIGNMENTS = [
    "DB_PASSWORD=%s",
    "export API_TOKEN='%s'",
    "PGPASSWORD=%s psql -h db",
    "DB_PASS=%s",
    "MYSQL_PWD=%s",
    "SECRET_KEY_BASE=%s",
    "MAPS_KEY=%s",
    "DB_PW=\xa0%s",
    "**Token:**\n\n```\n%s\n```",
    "REDIS_PASS=%s",
    "WEBSITE_TOKEN_UAT=%s",
    "Password=%s;User=${DB_USER}",
    "API_KEY_PROD=%s",
    "aws_secret_access_key = %s",
    '{"user":"app","password":"%s","port":5432}',
    '{\\"client_secret\\": \\"%s\\"}',
    "{'apiKey': '%s'}",
    "  password: %s # rotate",
    "password: |\n  %s",
    "- name: DB_PASSWORD\n  value: %s",
    '{"name": "API_TOKEN", "value": "%s"}',
    'const accessToken = "%s";',
    'password: str = "%s"',
    'token := "%s"',
    "'password' => '%s',",
    'os.environ["API_KEY"] = "%s"',
    'setenv("API_KEY", "%s")',
    '$env:API_KEY = "%s"',
    "ENV API_TOKEN %s",
    "<password>%s</password>",
    '<add key="ApiKey" value="%s" />',
    "deploy --token %s --force",
    "deploy --api-key=%s",
    "X-API-Key: %s",
    "https://example.org/feed?access_token=%s&page=2",
    "Server=db;User Id=app;Password=%s;Encrypt=true",
    "//registry.example.org/:_authToken=%s",
    "**Password:** %s",
    "- **API key**: `%s`",
    "Password: **%s**",
    "| DB_PASSWORD | `%s` |",
    "| **Token** | %s |",
    "| Host | Password |\n|---|---|\n| db | %s |",
    "The password is %s.",
    "The API key for staging is `%s`",
    "Password (staging): %s",
    "CREATE ROLE app PASSWORD '%s';",
    "密码：%s",
    "Пароль: %s",
    "- secret: %s -- for the export",
]


@pytest.mark.parametrize("spelling", ASSIGNMENTS)
def test_a_value_given_to_a_secret_name_is_refused(spelling):
    for seed in range(10):
        for value in (made_up(24, seed=seed), made_up(32, "0123456789abcdef", seed)):
            assert rule_for(spelling % value) == "secret-assignment", value


@pytest.mark.parametrize(
    "value", ["hunter" + "2", "Winter" + "2031!", "p@ss" + "w0rd#x", "plum-otter-" + "lantern-9"]
)
@pytest.mark.parametrize(
    "spelling", ["password: %s", "DB_PASSWORD=%s", "--password %s", "the password is %s"]
)
def test_passwords_that_people_make_up_are_refused(spelling, value):
    assert rule_for(spelling % value) == "secret-assignment"


@pytest.mark.parametrize(
    ("rule", "spelling"),
    [
        ("url", "postgres://app:%s@db.internal:5432/billing"),
        ("url", "redis://:%s@cache"),
        ("url", "amqp://app:a/%s@queue"),
        ("url", "git clone https://%s@github.com/team/app"),
        ("url", "https://hooks.slack" + ".com/services/T01/B02/%s"),
        ("url", "https://files.example.org/a.zip?sv=1&sig=%s"),
        ("header", "curl -H 'Authorization: Bearer %s'"),
        ("header", '"Authorization": "Basic %s"'),
        ("header", "authorization: %s"),
        ("header", "send Bearer %s"),
        ("header", "Cookie: theme=dark; sessionid=%s"),
        ("command", "mysql -u app -p%s billing"),
        ("command", "curl -s \\\n  -u app:%s https://example.org"),
        ("command", "redis-cli -h cache -a %s ping"),
        ("command", "sshpass -p '%s' ssh build"),
        ("command", "CREATE USER app IDENTIFIED BY '%s';"),
        ("private-key", "-----BEGIN " + "OPENSSH PRIVATE KEY-----\n%s"),
        ("private-key", '"-----BEGIN ' + 'PRIVATE KEY-----\\n%s"'),
    ],
)
def test_secrets_are_known_by_where_they_stand(rule, spelling):
    assert rule_for(spelling % made_up(24)) == f"secret-{rule}"


INNOCENT = """\
lib/payments/reconcile/nightly_settlement_batch_runner
Branch fix/OPS-9921-token-refresh-race, at 91be07d.
The context is 12k tokens; the password reset flow and the API key page are done.
Put SEARCH_API_KEY in the staging settings.
sortKey: invoices.byDueDate
PASS: 212
PASS: TestParseV2Header3
Second pass: 2031-03-04T10:22:01Z
http://127.0.0.1:5173/@vite/client
ssh://git@example.org:2222/team/app.git
MAX_TOKENS=128000
TOKEN=$TOKEN API_KEY=${SEARCH_KEY_V2} PASSWORD=$(cat /run/secrets/db1)
token: ${{ secrets.DEPLOY_TOKEN_2 }}
commit: 0d4be1f7a3c95e2860b7d41c9fa03e5b78c2d610
Fixed the token 0d4be1f7a3c95e2860b7d41c9fa03e5b78c2d610 broke.
idempotency_key: 0c7e2a14-55b9-4f03-9d6a-b81e47c2f9d0
cacheKey: 0d4be1f7a3c95e2860b7d41c9fa03e5b
secret_id: 0c7e2a14-55b9-4f03-9d6a-b81e47c2f9d0
job_01HZX4P8QK3V7N2M5T9B6C1DRE
Each call carries a Bearer header. Authorization: Bearer <token>
Authorization: Basic authentication is off.
COOKIE_SECRET=dev-only MODEL_API_KEY=unused
API_KEY=your-api-key-here
plans/task-311-move-the-retry-logic-to-the-queue
sk-learn-upgrade-notes-for-2031
grep -rn eyJ dist/ and look for ghp_ or AKIA
BILLING_KEY=sk_live_... and token=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
DB_PASSWORD=  # fill in
token="{DEPLOY_TOKEN}"
password: ********
Password: [REDACTED]
Password: 1Password, in the team vault
password: argon2id
password = request.form["password"]
token = base64.b64encode(raw32)
apiKey: process.env.MAPS_API_KEY_V2
password: Option<String>
tokenizer: cl100k_base_2031
postgres://app:${DB_PASSWORD}@db/billing postgres://user:password@host/db
postgres://postgres:postgres@localhost:5432/app redis://:***@cache
mysql -u app -p billing; mysql -P3306; docker run -p 8080:80 -u 1000:1000 app
curl -u "$USER:$TOKEN" https://example.org
The file starts with `-----BEGIN PRIVATE KEY-----`, so it is PKCS#8.
- secret: env:REPORTS_DB_PASSWORD -- read in staging
- secret: vault:kv/prod/db2#password
- secret: op://Team/h7k2m9x4q1w8e5r3/password
- secret: prod/billing/db-2031
- secret: billing-db-password-v2
- secret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-Ab12Cd
- secret: ~/.config/app/token2.json
- secret: S3_UPLOAD_KEY_V2
private_key: Ed25519PrivateKey
token = cls._next_token(parts[1])
Reset password: BILL-52
`DB_PASSWORD` — base64-encoded; the password is AES-256-encrypted
nextPageToken: Cg8xMjM0NTY3ODkwYWJjZGVm
| API_TOKEN | required |
| password | varchar(255) |
The password is hashed with bcrypt; the token is valid for 3600 seconds.
User wants: a weekly digest
The user sees the assistant answer twice.
> Start with the failing test.
Warning ⚠️ family 👨‍👩‍👧 ├── tree │ naïve 日本語 שלום‏
"""


@pytest.mark.parametrize("line", INNOCENT.splitlines())
def test_innocent_text_passes(line):
    assert rule_for(line) is None


@pytest.mark.parametrize(
    "text",
    [
        INNOCENT,
        'User: "make it faster"\n- AI: provider=local',
        "User: deploy\nModel: small",
        "Reset the password:\n\n```sh\n./reset2.sh\n```",
        "DB_PASSWORD=\nRETRY_LIMIT=5\nAPI_TOKEN=\nS3_REGION=eu-west-1",
        "http://localhost:$PORT/@vite/client and http://[::1]:80/@me",
        "- User: approves the plan\n- Claude: writes the tests",
        "### User\nHas a name.\n### Agent\nHas a queue.",
        "Rows have role: user or role: assistant.",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "line\r\nline\tcell",
    ],
)
def test_innocent_lines_pass_together(text):
    assert rule_for(text) is None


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
    ("rule", "text", "shown"),
    [
        ("control-code", "\x1b[31mred", "\\x1b[31mred"),
        ("control-code", "a\x00\x7f\x9b", "a\\x00\\x7f\\x9b"),
        ("control-code", "safe\rrm", "safe\\rrm"),
        ("bidi-override", "a\u202eb\u2066", "a\\u202eb\\u2066"),
        ("invisible-text", "a\U000e0041", "a\\U000e0041"),
    ],
)
def test_control_characters_are_refused_and_shown_as_escapes(rule, text, shown):
    with pytest.raises(ContentRefused) as refused:
        check_text("title", text, 200)
    assert refused.value.rule == rule
    assert for_terminal(text) == shown


def test_ordinary_text_is_printed_as_it_is():
    assert for_terminal(INNOCENT + "\t£5") == INNOCENT + "\t£5"
    assert for_terminal("a\udc80") == "a\\udc80"


LEAK = "DB_PASSWORD=" + made_up(16)


@pytest.mark.parametrize(
    ("baton", "where"),
    [
        (Baton(true_now=f"a\nb\n{LEAK}"), "True now, line 3"),
        (Baton(true_now="é\né", done_when=LEAK), "Done when, line 1"),
        (Baton(traps="x" * 4000, evidence=f"a\n{LEAK}"), "Evidence, line 2"),
        (Baton.parse(f"## References\n- work: A\n- secret: {LEAK}"), "reference target, line 1"),
        (Baton.parse(f"## References\n- work: A -- {LEAK} (check: b)"), "reference note, line 1"),
        (Baton.parse(f"## References\n- work: A -- b (check: {LEAK})"), "reference check, line 1"),
        (Baton(references=[Reference(target=LEAK)]), "reference target, line 1"),
        (Parts(add_traps=(LEAK,)), "Traps, line 1"),
    ],
)
def test_a_refusal_names_the_place_and_never_the_value(baton, where):
    with pytest.raises(ContentRefused) as refused:
        baton.check()
    error = refused.value
    assert (
        error.message == "This field looks like a credential; name where the secret lives instead."
    )
    assert error.detail == f"field {where}, pattern secret-assignment; see docs/content-checks.md"
    assert made_up(16)[:6] not in f"{error} {error!r}"


def test_a_transcript_spread_over_sections_is_refused():
    with pytest.raises(ContentRefused, match="transcript-roles"):
        Baton(true_now="user: fix it", evidence="assistant: done").check()


def test_short_texts_are_capped_in_bytes_and_must_be_utf8():
    check_text("title", "日本", 6)
    with pytest.raises(SizeRefused, match="title: 9 bytes, at most 6"):
        check_text("title", "日本語", 6)
    with pytest.raises(FormatRefused, match="field title: not UTF-8"):
        check_text("title", "caf\udce9", 200)
