"""The alert tables of the config file: read as people write them, and refused clearly."""

import pytest

from handsoff.client import alerts
from handsoff.errors import UsageError
from handsoff.local import paths

URL = 'url = "http://127.0.0.1/private-path"\n'
SECRET = 'secret = "private-signing-key"\n'
HOOK = f"[webhooks.main]\n{URL}{SECRET}"


def load(text):
    paths.write_private(paths.config_file(), text.encode())
    return alerts.load()


def test_with_no_file_there_is_no_webhook_and_the_desktop_is_on(monkeypatch):
    monkeypatch.delenv("HANDSOFF_DESKTOP", raising=False)
    assert alerts.load().webhooks == {} and alerts.load().desktop.notify
    monkeypatch.setenv("HANDSOFF_DESKTOP", "0")
    assert not alerts.load().desktop.notify


def test_a_file_saved_on_windows_reads_the_same_and_prints_no_secret():
    clean = load(f'handle = "lead"\n{HOOK}on = ["dropped", "flagged"]\n')
    assert load(f'\ufeff{HOOK}on = "dropped, flagged"\n'.replace("\n", "\r\n")) == clean
    assert "private" not in repr(clean) + clean.model_dump_json()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[webhooks.main]\n{URL}", "needs a `secret`"),
        (f'[webhooks.main]\n{URL}secret = "private"', "16 bytes"),
        (f'[webhooks.main]\n{URL}secret = "whsec_privateXY"', "base64"),
        (f'[webhooks.main]\n{SECRET}url = "file:///private-path"', "webhooks.main.url"),
        (f'[webhooks.main]\n{SECRET}url = "private.test/path"', "webhooks.main.url"),
        (f'{HOOK}on = ["drop"]', "'dropped'"),
        (f'{HOOK}format = "teams"', "'slack'"),
        (f'{HOOK}handles = ["@lead"]', "webhooks.main.handles"),
        (f"{HOOK}batons = true", "webhooks.main.batons"),
        (f"{HOOK}[webhooks.MAIN]\n{URL}{SECRET}", "same name"),
        (f"[[webhooks]]\n{URL}{SECRET}", "[webhooks.team-chat]"),
        (f"[webhooks]\n{URL}{SECRET}", "[webhooks.team-chat]"),
        (f"[webhook.main]\n{URL}{SECRET}", "[webhooks.team-chat]"),
        (f'[webhooks."http://private.test"]\n{SECRET}', "a name has"),
        ("[webhooks.main]\nurl = http://private.test", "line 2"),
        ("desktop = false", "under [desktop]"),
    ],
)
def test_a_slip_is_named_without_quoting_a_value(text, cause):
    with pytest.raises(UsageError) as refusal:
        load(text)
    assert cause in refusal.value.detail
    assert "private" not in str(refusal.value).replace(str(paths.config_file()), "")
