"""`handsoff demo --ui`."""

import psutil

from tests.web.dashboards import Dashboard


def test_the_busy_demo_is_live_has_trouble_and_leaves_nothing_behind(scratch):
    temporary = scratch.parent / "t"
    temporary.mkdir()
    with Dashboard(command=("demo", "--ui", "--no-open"), env={"TMPDIR": str(temporary)}) as demo:
        with demo.frames() as frames:
            board = frames.next("board")
            frames.next("event", lambda event: event["act"] in ("save", "catch", "flip", "done"))
        stretches = [one for work in demo.get("timeline")["works"] for one in work["stretches"]]
    assert len(board["handles"]) == 30
    assert 190 <= len(board["rows"]) <= 200
    assert {row.get("need") for row in board["rows"]} >= {"flagged", "dropped", "yours", "overdue"}
    assert len({stretch["handle"] for stretch in stretches} - {None}) == 29

    assert demo.process.returncode == 0
    assert not list(temporary.iterdir())
    commands = [" ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if str(temporary) in command]
