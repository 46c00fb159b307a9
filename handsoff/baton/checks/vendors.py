"""Keys and tokens that their issuers give a shape of their own."""

import re
import string

from handsoff.baton.checks import values
from handsoff.baton.patterns import lazy

# A length here is the least that is taken for a token. Most real ones are longer.
_SHAPES = {
    "cloud-key": (
        r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
        r"ABSK[A-Za-z0-9]{20}",
        r"bedrock-api-key-[A-Za-z0-9]{24}",
        r"cf(?:k|ut|at)_[A-Za-z0-9]{40}",
        r"HRKU-[\w-]{30}",
        r"nfp_\w{36}",
        r"fm(?:2|1[ar])_[\w-]{20}",
        r"sha256~[\w-]{43}",
        r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40}",
        r"pul-[a-f0-9]{40}",
        r"AIza[\w-]{35}",
        r"ya29\.[\w.-]{20}",
        r"GOCSPX-[\w-]{20}",
        r"do[opr]_v1_[a-f0-9]{40}",
        r"[\w.~-]{3}\dQ~[\w.~-]{31}",
        r"hv[sb]\.[\w-]{24}",
    ),
    "github-token": (r"gh[pousr]_[A-Za-z0-9]{30}", r"ghs_\d{1,20}_eyJ\w{8}", r"github_pat_\w{30}"),
    "slack-token": (r"(?:xox[abeoprs]|xapp)-\d[\w-]{14}", r"xox[abeprs]-[\w-]{20}"),
    "stripe-key": (r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16}", r"whsec_[A-Za-z0-9]{24}"),
    "model-key": (
        r"sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin|or-v1)-[\w-]{20}",
        r"sk-[A-Za-z0-9]{20}",
        r"(?:hf|gsk|r8)_[A-Za-z0-9]{30}",
        r"(?:xai|pplx)-[A-Za-z0-9]{40}",
        r"nvapi-[\w-]{40}",
    ),
    "jwt": (r"eyJ[\w-]{8,400}+\.[\w-]{2,8000}+\.[\w-]{8}",),
    "private-key": (
        r"AGE-SECRET-KEY-1[A-Z0-9]{20}",
        r"LS0tLS1CRUdJTi[\w]{0,16}?(?:UFJJVkFU|BQUklWQVRF|IFBSSVZB)",
    ),
    "service-token": (
        r"gl(?:pat|rt|dt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-[\w-]{20}",
        r"npm_[A-Za-z0-9]{36}",
        r"pypi-Ag[\w-]{40}",
        r"dckr_[po]at_[\w-]{20}",
        r"rubygems_[a-f0-9]{48}",
        r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
        r"SG\.[\w-]{16,32}\.[\w-]{20}",
        r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
        r"(?:lin_api|sbp|ntn|glsa|glc|sntry[su])_[A-Za-z0-9]{30}",
        r"sb_secret_[\w-]{20}",
        r"dapi[a-f0-9]{32}",
        r"ATATT3[\w-]{30}",
        r"tskey-[a-z]+-[\w-]{20}",
        r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}",
        r"tvly-(?:dev-|prod-)?[A-Za-z0-9]{30}",
        r"(?:figd|pcsk|pscale_(?:pw|tkn|oauth))_[\w-]{32}",
        r"lsv2_(?:pt|sk)_[a-f0-9]{32}",
        r"dp\.(?:[cps]t|sa|said|scim|audit)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40}",
        r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}",
        r"ops_eyJ\w{40}",
        r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    ),
}
# A token starts a word, or follows an escaped newline or `%3D`.
_START = r"(?<![A-Za-z0-9])(?:n(?<=\\n)|3D(?<=%3D)|20(?<=%20))?"
_TOKEN = lazy(
    _START
    + "(?:"
    + "|".join(f"({'|'.join(shapes)})" for shapes in _SHAPES.values())
    + r"|(sk-[\w-]{20,200}))",
    re.A,
)
_RULES = [f"secret-{name}" for name in (*_SHAPES, "model-key")]

_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-.:~").encode()
_RUNS = bytes(ord("x") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_SHORTEST = b"x" * 20
_IN_NAMES = string.ascii_lowercase + "_-.:~"


def find_vendor_token(text: str) -> tuple[str, int] | None:
    # Only a long unbroken run can hold a token, and `find` is far quicker at those than `re`.
    runs = text.encode("ascii", "replace").translate(_RUNS) + b" "
    start = runs.find(_SHORTEST)
    while start >= 0:
        end = runs.find(b" ", start)
        # Most runs are names in lower case, and no token is without a digit or a capital.
        is_name = not text[start:end].strip(_IN_NAMES)
        for token in () if is_name else _TOKEN().finditer(text, start, end):
            if _is_real(token):
                return _RULES[(token.lastindex or 1) - 1], token.start()
        start = runs.find(_SHORTEST, end)
    return None


def _is_real(token: re.Match[str]) -> bool:
    if token.lastindex == len(_RULES):  # a bare `sk-` also starts ordinary slugs
        return values.is_random(token[0])
    tail = token[0][-14:].lower()
    return bool(tail.strip("x-_")) and not any(map(tail.__contains__, ("your", "-here", "example")))
