"""What the tests of alerts share."""

import tomlkit

from handsoff.local import paths
from tests.support.batons import baton
from tests.support.waiting import until

KEY = "signing-key-of-the-tests"


def flip(agent, ref, to="owner", title="Export the invoices"):
    agent.open(ref, title=title, baton=baton())
    agent.flip(ref, to, "which currency?")


def hook(receiver, **more):
    return {"url": receiver.url, "secret": KEY, **more}


def configure(**webhooks):
    paths.write_private(paths.config_file(), tomlkit.dumps({"webhooks": webhooks}).encode())


def hears(receiver, ref, seconds=30):
    until(lambda: ref in [ref for _, ref in receiver.news], seconds)
