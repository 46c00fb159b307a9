import pytest

from handsoff.errors import Unreachable
from handsoff.local import repair, server
from handsoff.local.layout import layout
from tests.local.support import ask

MULTI = b"*1\r\n$5\r\nMULTI\r\n"
SET = b"*3\r\n$3\r\nSET\r\n$4\r\nnote\r\n$4\r\ntorn\r\n"


@pytest.fixture
def log(own_home):
    """The append-only file of a stopped server that accepted one transaction."""
    server.ensure(own_home)
    ask(own_home, "EVAL", "redis.call('SET', 'note', 'kept') redis.call('SET', 'other', 1)", 0)
    server.stop(own_home)
    [file] = layout(own_home).data.glob("*.incr.aof")
    return file


@pytest.mark.parametrize(
    "tail",
    [SET[:-5], MULTI + SET, bytes(4096), MULTI + SET + SET[:20] + bytes(512), b"\xffnoise\r\n"],
    ids=["half a command", "half a transaction", "zeros", "a transaction into zeros", "noise"],
)
def test_a_torn_tail_costs_only_the_write_that_was_never_accepted(own_home, log, tail):
    log.write_bytes(log.read_bytes() + tail)
    server.ensure(own_home)
    ask(own_home, "SET", "later", "too")
    server.stop(own_home)
    server.ensure(own_home)
    assert ask(own_home, "MGET", "note", "later") == [b"kept", b"too"]


def test_half_a_script_is_never_applied_however_it_was_torn(own_home, log):
    script = MULTI + SET + SET + b"*1\r\n$4\r\nEXEC\r\n"
    for length in range(len(MULTI + SET), len(script), 9):
        log.write_bytes(log.read_bytes() + script[:length])
        server.ensure(own_home)
        ask(own_home, "EVAL", "redis.call('INCR', 'a') redis.call('INCR', 'b')", 0)
        server.stop(own_home)
        server.ensure(own_home)
        assert ask(own_home, "GET", "note") == b"kept"
        server.stop(own_home)


def test_a_write_that_a_running_server_goes_on_to_finish_is_not_cut(own_home, log, monkeypatch):
    whole = log.read_bytes() + SET
    log.write_bytes(whole[:-5])

    def meanwhile(aside, data):
        aside.write_bytes(data)
        with log.open("ab") as file:
            file.write(whole[-5:])

    monkeypatch.setattr(repair, "write_private", meanwhile)
    assert repair.cut_torn_tail(layout(own_home).folder) is None
    assert log.read_bytes() == whole


def test_damage_in_the_middle_is_reported_and_nothing_is_cut(own_home, log):
    damaged = log.read_bytes() + bytes(64) + SET
    log.write_bytes(damaged)
    with pytest.raises(Unreachable, match="Bad file format"):
        server.ensure(own_home)
    assert log.read_bytes() == damaged
    assert not server.is_running(own_home)
