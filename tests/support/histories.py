"""What a work's log says happened."""


def acts(relay, ref="A-1"):
    return [event.act for event in relay.log(ref)]
