"""Arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

from handsoff.store import records

Ref = Annotated[str, Argument(metavar="REF", help="The work's name, such as BILL-52.")]
BatonFile = Annotated[
    str | None, Option("--baton", metavar="F", help="A baton's file, or - for standard input.")
]
Lease = Annotated[
    str | None, Option(metavar="D", help="The lease's length: 90s, 45m, 2h. By default 30m.")
]
_PHASES = "planning, in-progress or in-review."
Phase = Annotated[records.Phase | None, Option(metavar="P", help=_PHASES)]
FirstPhase = Annotated[
    records.Phase | None, Option("--phase", "--status", metavar="P", help=_PHASES)
]
