"""Code and measurements from notes on logins, models and compilers, which hold no secret."""

import pytest

from tests.baton.support import rule_for

LINES = """\
password = models.CharField(max_length=128)
api_key = models.CharField(max_length=64)
password = get_random_string(length=12)
forward_pass: 12.4ms
first_pass=complete
lint_pass: ruff-0.6.9
RESET_PASSWORD = "auth/RESET_PASSWORD"
Forgot password: HTTP500 on submit
password = forms.CharField(min_length=12, widget=forms.PasswordInput)
password = serializers.CharField(write_only=True, min_length=8)
password: str = Field(min_length=12)
password: constr(min_length=8)
password: z.string().min(8).max(72),
password: Joi.string().min(12).required()
password: yup.string().min(8, "Too short")
password = db.Column(db.String(128))
hashed_password: Mapped[str] = mapped_column(String(255))
password = bcrypt.hashpw(raw, bcrypt.gensalt(rounds=12))
const password = faker.internet.password({ length: 16 });
password = generate({length:16})
password = PasswordField(validators=[Length(min=8)])
token = secrets.token_urlsafe(nbytes=32)
token = jwt.encode(payload=claims, algorithm="HS256")
secret = pyotp.random_base32(length=32)
private_key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
access_token = create_access_token(expires_delta=timedelta(minutes=15))
api_key = Column(String(length=64), unique=True)
password = argon2.hash(rawInput2)
password = Faker::Internet.password(min_length: 10)
password = make_password(None, hasher="pbkdf2_sha256")
password = sha256(salt+raw).hexdigest()
password = base64.b64decode(parts[1]).decode()
password = raw[:72]
password = body?.password2
password = form.password1.data
password: VARCHAR(255) NOT NULL
password: char[64]
password: Vec<u8>
password: &'static str
password: &[u8]
password: *string
password: Secret<Vec<u8>>
export const CHANGE_PASSWORD = 'user/changePassword';
FORGOT_PASSWORD = "FORGOT_PASSWORD"
RESET_PASSWORD = "reset-password"
RESET_PASSWORD = "/reset-password"
FORGOT_PASSWORD: '/auth/forgot-password',
REFRESH_TOKEN = "auth/REFRESH_TOKEN"
SET_API_KEY = "settings/SET_API_KEY"
RESET_PASSWORD = "[Auth] Reset Password"
INVALID_PASSWORD = "Invalid password"
WRONG_PASSWORD = "auth/wrong-password"
ACCESS_TOKEN = "access_token"
resetPassword: "resetPassword"
"confirmPassword": "Confirm"
"forgotPassword": "Forgotten?"
Reset password: 500ms at p95
Change password: HTTP-422 when the old one is wrong
Wrong password: 401Unauthorized
Reset password: E2E passes
Forgot password: iOS17 only
Reset password: step2 is broken
Expired token: HTTP401 as expected
Login with a wrong password: ORA-01017
Empty password: TS2345 in the form
Hashing a password: 250ms
hash_password: 212.5ms
verify_password: 0.31s
check_password: 3/12 failing
test_reset_password: FAILED
test_login_wrong_password: 1.24s
reset_password: views.py:212
password: bcrypt(cost=12)
password: 8-64chars
Password: >=12 characters
Reset password: @auth-team owns it
backward_pass: 31.07ms
forward_pass=1.8GB
fwd_pass: 4.2TFLOPs
forward_pass: bfloat16
backward_pass: fp32-only
forward_pass = model(x1)
second_pass=pending
SECOND_PASS=complete
FIRST_PASS=finished
opt_pass: mem2reg
llvm_pass=instcombine
--run-pass=mem2reg
--print-after-pass=instcombine
next_pass = "constant_folding"
inline_pass: O2-only
dce_pass: removed-412
render_pass: gbuffer0
shadow_pass: 2048x2048
tests_pass: 212/214
all_pass=true
ci_pass: run-8841
eval.pass: 0.8125
pass@1: 0.412
pass@10=67.3%
low_pass: 20kHz
high_pass=300Hz
review_pass: round2
compiler.pass = "licm-hoist"
Pass: mem2reg
Pass: Mem2RegPass
proxy_pass: backend1
proxy_pass http://127.0.0.1:8000;
fastcgi_pass=php82:9000
eos_token = "<|endoftext|>"
pad_token = tokenizer.eos_token
bos_token: <|begin_of_text|>
eos_token="<|reserved_special_token_0|>"
time_to_first_token: 182.44ms
first_token=1843.221ms/req
ms_per_token: 12.4ms@batch32
next_token = logits[:, -1].argmax(dim=-1)
next_token = torch.multinomial(probs, num_samples=1)
token = torch.argmax(logits[0,-1],dim=-1)
mask_token = nn.Parameter(torch.zeros(1,1,768))
cls_token = torch.zeros(size=(1,1,768))
key = jax.random.PRNGKey(seed=42)
key = self.k_proj(x).view(B,T,n_head,64)
token = Token(kind=TokenKind.Int32, pos=12)
token = lexer.peek(n=2)
token: TokenKind::Int32Literal
Login: OAuth2 / OpenIDConnect1
Login: LoginFormV2 / useAuth0Session
Login fixed in 7c41e9b / 0d4be1f7a3c95e2860b7d41c9fa03e5b78c2d610
Login: p95 / 1200ms
Login works on Chrome / iOS17.4-beta
Tests pass on py311 / 0d4be1f7a3c95e2860b7d41c9fa03e5b
login image app@sha256:0d4be1f7a3c95e2860b7d41c9fa03e5b78c2d6100d4be1f7a3c95e2860b7d41c
eval_pass: Qwen2.5-7B
AUTH CRAM-MD5 is off
Second pass: main / 0d4be1f7a3c9
admin / 0c7e2a14-55b9-4f03-9d6a-b81e47c2f9d0
Login as qa@example.org / 0c7e2a14-55b9-4f03-9d6a-b81e47c2f9d0
Credentials: admin / $ADMIN_PASSWORD
redis-cli AUTH $REDIS_PASSWORD
redis-cli AUTH app "$REDIS_PASSWORD"
redis-cli AUTH fails with WRONGPASS
redis-cli AUTH <password>
The AUTH command takes a user since Redis 6.
Set masterauth on each replica; masterauth must match requirepass.
masterauth <password>
ACL SETUSER app on >$APP_PASSWORD ~app:* +@read
ACL SETUSER app on nopass > /dev/null
"""


@pytest.mark.parametrize("text", [*LINES.splitlines(), pytest.param(LINES, id="together")])
def test_code_and_measurements_pass(text):
    assert rule_for(text) is None
