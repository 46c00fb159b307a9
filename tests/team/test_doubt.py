"""An error says whether the write that it ends may have landed."""

import pytest

from handsoff import Relay
from handsoff.errors import Unreachable
from tests.support.batons import baton
from tests.support.proxy import LossyProxy
from tests.support.waiting import until
from tests.team.load import in_background

DOUBT = "may or may not have been applied"


@pytest.mark.parametrize("scripts_forgotten", [False, True])
def test_a_refused_retry_keeps_the_doubt_of_the_first_try(server, stack, scripts_forgotten):
    proxy = LossyProxy(server)
    stack.callback(proxy.close)
    relay = stack.enter_context(Relay(handle="build", url=proxy.url))
    leg = relay.open("A-1", title="t", baton=baton())
    proxy.lose_reply_to("offer", then_down=True)
    offer = in_background(leg.offer, "review")
    until(lambda: proxy.lost)
    server.client.config_set("maxmemory", 1)
    if scripts_forgotten:
        server.client.script_flush()
    proxy.down = False
    failure = offer.exception(60)
    assert failure.code == "server_full" and DOUBT in str(failure)
    assert relay.show("A-1").state == "offered"

    with pytest.raises(Unreachable, match="server_full") as plain:
        leg.withdraw()
    assert DOUBT not in str(plain.value)
