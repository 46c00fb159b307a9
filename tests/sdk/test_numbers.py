"""A number that no revision or leg can have is refused by name, however large."""

import pytest

from handsoff.errors import UsageError
from tests.support.batons import baton


@pytest.mark.parametrize("number", [-1, 10**30])
def test_a_number_out_of_range_is_refused_and_changes_nothing(relay, number):
    builder = relay("build")
    builder.open("A-1", title="Export", baton=baton())
    calls = [
        ("revision", lambda: builder.baton("A-1", number)),
        ("late save", lambda: builder.baton("A-1", late=number)),
        ("revision", lambda: builder.diff("A-1", number)),
        ("revision", lambda: builder.save("A-1", baton("newer"), if_rev=number)),
        ("revision", lambda: builder.offer("A-1", to="review", baton=baton(), if_rev=number)),
        ("leg", lambda: builder.flip("A-1", "review", "Yours.", if_leg=number)),
        ("leg", lambda: builder.release("A-1", if_leg=number)),
        ("leg", lambda: builder.close("A-1", "cancelled", if_leg=number)),
    ]
    for what, call in calls:
        with pytest.raises(UsageError, match=f"no such {what}"):
            call()
    work = builder.show("A-1")
    assert (work.state, work.rev) == ("held", 1)


def test_a_search_may_have_any_limit(relay):
    relay("build").open("A-1", title="Export")
    assert len(relay().search("export", limit=10**30)) == 1


def test_a_piped_baton_is_kept_when_its_if_rev_is_out_of_range(server, cli, home):
    cli("open", "A-1", "--title", "Export")
    cli("save", "A-1", "--if-rev", str(10**30), stdin=baton("Worth keeping."), code=2)
    assert any("Worth keeping." in file.read_text() for file in home.rglob("*.md"))
