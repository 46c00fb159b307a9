"""The secrets that the content checks refuse. Every one here is made up at run time."""

import base64
import string

import pytest

from tests.baton.support import HEX, made_up, rule_for


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


TOKENS = [
    ("cloud-key", "AK" + "IA" + made_up(16, string.ascii_uppercase + "234567")),
    ("cloud-key", "AI" + "za" + made_up(35)),
    ("cloud-key", "ya" + "29." + made_up(80)),
    ("cloud-key", "cf" + "ut_" + made_up(48)),
    ("cloud-key", "nf" + "p_" + made_up(36)),
    ("cloud-key", "fm" + "2_" + made_up(100)),
    ("cloud-key", "HR" + "KU-" + made_up(60)),
    ("cloud-key", "AB" + "SK" + made_up(120)),
    ("cloud-key", made_up(14) + ".atlas" + "v1." + made_up(67)),
    ("github-token", "gh" + "s_1234_" + ".".join([encoded('{"alg":"ES256"}'), made_up(90)])),
    ("service-token", "gl" + "cbt-64_" + made_up(20)),
    ("service-token", "dp" + ".ct." + made_up(43)),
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
        for value in (made_up(24, seed=seed), made_up(32, HEX, seed)):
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
        ("url", "https://team.webhook.office.com/webhookb2/a@b/Incoming" + "Webhook/%s/c"),
        ("url", "https://jobs.example.org/api/run?code=%s" + made_up(30, seed=2)),
        ("connection", "app:%s@tcp(db)/billing"),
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


@pytest.mark.parametrize(
    "spelling",
    [
        "Login: admin / %s",
        "Login: qa@example.org / %s",
        "Login: qa@example.org/%s",
        'Login: qa / "%s".',
        "Staging credentials: admin / %s",
        "redis-cli auth app %s",
        "AUTH %s",
        "sentinel auth-pass main %s",
        "acme_pass: %s",
        "Wrong password: %s was typed",
        "The staging login is `qa` / `%s`.",
        "**Test account:** qa@example.org / %s",
        "creds: admin:%s",
        "Grafana is on admin:%s",
        "user admin, password %s",
        "BASIC_AUTH=ops:%s",
        'source.setPassword("%s");',
        "user `admin`, pass `%s`",
        "| User | Pass |\n|--|--|\n| qa | %s |",
        "Das Passwort lautet %s",
        "La contraseña es %s",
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
    generated = [made_up(length, seed=seed) for length in (12, 20) for seed in range(5)]
    for value in ("Autumn" + "2031!", "Kx9" + "mP2vQ", "7q-Zk" + "2#vR.9x", *generated):
        assert (rule_for(spelling % value) or "").startswith("secret-"), value


@pytest.mark.parametrize(
    "spelling", ["smtp_pass: %s", "ACME_PASS=%s", "--db-pass %s", "Reset password: %s"]
)
def test_a_weak_password_is_refused_under_a_name_that_resembles_a_harmless_one(spelling):
    assert rule_for(spelling % ("hunter" + "2")) == "secret-assignment"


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
    "spelling",
    [
        "app:%s@tcp(db.internal:3306)/billing?parseTime=true",
        'sql.Open("mysql", "root:%s@unix(/run/mysqld.sock)/shop")',
        "DSN=app:%s@/shop",
        "sqlplus -S reports/%s@ledger",
        "jdbc:oracle:thin:reports/%s@//db:1521/ledger",
        "host=db port=5432 user=app password=%s dbname=billing",
        "host=db user=app password='%s on toast'",
        "Server=db;Database=app;User Id=sa;Password=%s;",
        "Driver={ODBC Driver 18};Server=db;Uid=app;Pwd=%s;",
        "jdbc:postgresql://db/app?user=app&password=%s",
        "db.internal:5432:billing:app:%s",
        "machine api.example.org\n  login bot\n  password %s",
        "environment:\n  POSTGRES_PASSWORD: %s\n  POSTGRES_DB: app",
        "username: admin\npassword: %s",
        "spring.mail.password=%s",
        "clickhouse-client --user reports --password %s",
        "The password is `%s`.",
        "create user app@localhost\n  identified by '%s';",
        "ALTER ROLE app WITH PASSWORD '%s';",
        "gh secret set DB_PASSWORD --body %s",
        "kubectl create secret generic db --from-literal=user=app --from-literal=password=%s",
        "htpasswd -Bb users.txt admin %s",
        "echo 'deploy:%s' | sudo chpasswd",
        "ldapsearch -x -D cn=admin -w %s",
        "smbclient //files/share -U qa%%%s",
        "openssl pkcs12 -in site.p12 -passin pass:%s",
        "unzip -P %s dump.zip",
        "twine upload -u bot -p %s dist/*",
        "helm registry login registry.example.org \\\n  -u bot -p %s",
        "masterauth %s",
        "port 6379\nrequirepass %s\nsave 60 1",
        "CONFIG SET masterauth %s",
        "REDISCLI_AUTH=%s",
        "redis-cli -h cache AUTH %s",
        "127.0.0.1:6379> auth %s",
        "ACL SETUSER app on >%s ~app:* +@read",
        "redis-cli acl setuser app on '>%s'",
        "user app on ~* &* >%s",
        "http -a admin:%s example.org",
        'ConvertTo-SecureString "%s" -AsPlainText -Force',
    ],
)
def test_even_a_plain_word_is_refused_where_only_a_password_can_stand(spelling):
    for value in ("plum" + "otter", "Autumn" + "2031!", made_up(24)):
        assert rule_for(spelling % value).startswith("secret-"), value


@pytest.mark.parametrize(
    "spelling",
    [
        'gh secret set DEPLOY --repo team/app --body "%s"',
        "gh secret set DEPLOY -b%s",
        "gh secret set DEPLOY <<< '%s'",
        'echo -n "%s" | gh secret set DEPLOY',
        "printf '%%s' '%s' | npx wrangler secret put SIGNING",
        "echo %s | gcloud secrets create db --data-file=-",
        "aws secretsmanager put-secret-value --secret-id db --secret-string '%s'",
        "aws ssm put-parameter --name /db --value %s --type SecureString",
        "az keyvault secret set --name db --value %s",
        'dotnet user-secrets set "Db:Main" "%s"',
        "pulumi config set --secret main %s",
        "fly secrets set REGION=ams SESSION=%s",
        "vault kv put secret/db value=%s",
        "loader:%s@account.eu-west-1/analytics",
        "the proxy is scraper:%s@10.0.4.12",
        "Server=db;Uid=app;Pwd={%s};",
        'requests.get(url, auth=("admin", "%s"))',
        "smtp.login('bot@example.org', '%s')",
        "WIFI_PSK=%s",
        "cqlsh -u reports -p %s",
        'gh auth login --with-token <<< "%s"',
        "The password for the admin user on the staging box is %s",
    ],
)
def test_a_value_that_looks_secret_is_refused_where_settings_stand_too(spelling):
    for value in ("Autumn" + "2031!", made_up(24), made_up(32, HEX)):
        assert rule_for(spelling % value).startswith("secret-"), value


@pytest.mark.parametrize(
    "spelling",
    [
        "GITHUB_PAT=%s",
        'export AZURE_DEVOPS_EXT_PAT="%s"',
        "azurePat: %s",
        "deploy --pat %s",
        "My PAT is %s",
        "I pushed with the team's PAT (%s).",
        "Here is the token I used: %s",
        "SESSION_COOKIE=%s",
        "I rotated the API key, the new one is %s",
        "Unseal Key 1: %s",
    ],
)
def test_tokens_under_other_names_are_refused(spelling):
    for seed in range(10):
        for value in (made_up(40, HEX, seed), made_up(52, string.ascii_lowercase + "234567", seed)):
            assert rule_for(spelling % value) == "secret-assignment", value


def test_an_app_password_is_refused_with_its_spaces():
    value = " ".join(made_up(4, "bcdfghjkae", seed) for seed in range(4))
    assert rule_for(f"SMTP_PASSWORD={value}") == "secret-assignment"
    assert rule_for(f"App password: {value}") == "secret-assignment"
