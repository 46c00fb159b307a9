"""What the content checks let through, and how they refuse."""

import pytest

from handsoff.baton import Baton, Parts, Reference, check_text, for_terminal
from handsoff.errors import ContentRefused, FormatRefused, SizeRefused
from tests.baton.support import made_up, rule_for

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
user:password@tcp(host:3306)/db or app:${DB_PASSWORD}@tcp(db)/shop or root:@tcp(db)/shop
fmt.Sprintf("%s:%s@tcp(%s)/%s", user, word, host, name)
mailto:qa2031@example.org npm:lodash4@4.17.21 git@github.com:team/app.git
node:20-alpine@sha256:0d4be1f7a3c95e2860b7d41c9fa03e5b78c2d610
--member=serviceAccount:deploy2031@billing.iam.example.org
host=db user=app password=$PGPASSWORD; host=db user=app password=secret
connect(host=host, user=user, password=hashed)
Server=db;User Id=sa;Password={DbPassword};
db:5432:billing:app:$PW and src/a.py:120:14:error:E501
GITHUB_PAT=$GH_TOKEN; the PAT expires on 2031-02-01. PAT: read:packages
NAME_PAT = r"[A-Za-z0-9]+x[0-9A-F]+"
compat: ES2020AndLater2
gh secret set DEPLOY --body "$KEY"; gh secret set REGION --body eu-west-1
gh variable set BUILD --body 0d4be1f7a3c95e2860b7d41c9fa03e5b
kubectl create secret generic db --from-literal=username=billing --from-file=word.txt
Run docker login then mkdir -p build2031.
docker run --name mongo -p 27017:27017 mongo; docker run --name mysql -p3306:3306 mysql
Set up the machine to login with password auth.
Moved the password to `bitwarden`.
The password for staging is kept under: billing-db-2031
existingSecret: pg-credentials-v2
admin:ViewLogs2 is the new scope
password = Column(String(128), nullable=False)
The --password argument is gone; docker run -u app -p 8080:80 web
password: !vault |
Rows are identified by 'name' in the export.
DB_PASSWORD: configured
The password is `required`.
token: 'my-auth-token-here'
Roles: admin / editor2031
It refuses lines from both user: and assistant: labels.
Counts: user: 12, assistant: 14
const colours = {user: "blue", assistant: "green"}
The format is "User: <text> Assistant: <text>".
For the user: keep it short. For the assistant: keep the log.
Me: review the plan. Codex: fix the tests.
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
        "user: 1\nmodel: small\nuser: 2\nmodel: large",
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
def test_text_that_only_resembles_a_login_or_a_chat_passes(text):
    assert rule_for(text) is None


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
