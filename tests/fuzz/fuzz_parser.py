"""Fuzz the parser: `python -m tests.fuzz.fuzz_parser -max_total_time=120` (needs atheris)."""

import atheris

with atheris.instrument_imports(include=["handsoff"]):
    from tests.baton.properties import check_parser
    from tests.fuzz.inputs import run

run(check_parser)
