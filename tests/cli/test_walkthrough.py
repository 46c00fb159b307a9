"""One piece of work from a refused open to a caught drop, line for line."""

import re

from tests.support.batons import secret

TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00"

HEAD = """\
## True now
The nightly job runs on the test cluster.

## Next action
Run it for last year.
Done when: There is a file for each month.

## Traps
It halts on an empty month.

## Evidence
One month ran by hand.

## References
- [required] artifact: jobs/nightly.py -- the job (check: python jobs/nightly.py --dry-run)
"""

ROUGH = """\
## True now
Half the year is exported.

## Next action
<the next step>
Done when: There is a file for each month.

## Traps

## Evidence
There are six files.

## References
- [required] artifact: jobs/nightly.py -- the job
"""


def test_from_a_refused_open_to_a_caught_drop(cli, scratch):
    file, reviewer = scratch / "baton.md", ("--as", "review-agent")
    opening = ("open", "BILL-52", "--title", "Export", *reviewer, "--baton", "baton.md")
    value = secret()[4:20]

    file.write_text(f"{HEAD}- secret: REPORTS_DB_PASSWORD={value}\n")
    refused = cli(*opening, code=4)
    for_person, for_agent = refused.err.splitlines()
    assert for_person == "This field looks like a credential; name where the secret lives instead."
    assert for_agent.startswith(
        "content_refused: field reference target, line 1, pattern secret-assignment; "
    )
    assert "; fix: " in for_agent
    assert value not in refused.err
    assert refused.out == ""

    last = "- secret: env:REPORTS_DB_PASSWORD -- set on the test cluster\n"
    file.write_text(HEAD + last)
    opened = cli(*opening)
    assert re.fullmatch(
        f"Opened BILL-52 at r1 \\(work 1\\)\nLeg 1; lease expires {TIME}\n", opened.out
    )

    printed = HEAD.replace("year.\nDone", "year.\n\nDone").replace("month.\n\n## T", "month.\n## T")
    assert cli("baton", "BILL-52", *reviewer).out == printed + last

    file.write_text(ROUGH)
    assert cli("save", "BILL-52", *reviewer, "--baton", "baton.md")[1:] == ("accepted as r2\n", "")
    assert cli("baton", "BILL-52", "--rev", "1").out == printed + last

    for_person, for_agent = cli(
        "offer", "BILL-52", *reviewer, "--to", "build-agent", code=4
    ).err.splitlines()
    assert for_person == "This baton is not ready to offer; fill the named section."
    assert for_agent.startswith(
        "quality_refused: Next action: empty or unfilled <placeholder>; fix: "
    )

    assert cli("end", "BILL-52", *reviewer, "--reason", "clean").out == "Ended BILL-52: clean\n"
    assert [re.sub(TIME, "T", line) for line in cli("continue", "BILL-52").lines[:8]] == [
        "Caught BILL-52 at r2 from review-agent via drop",
        "",
        "Attention",
        'T refusal: {"act":"offer","detail":"Next action: empty or unfilled <placeholder>",'
        '"rule":null}',
        "Warning: Traps: empty section",
        "Warning: Next action: unfilled <placeholder>",
        "Warning: References: no work reference",
        "This machine has no pending writes.",
    ]
    assert cli("show", "BILL-52", "--json").json["carrier"] == "owner"
