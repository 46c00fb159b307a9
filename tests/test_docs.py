"""The manual's examples run, its links resolve, and the CLI reference is the CLI's own."""

import re
import subprocess
import sys

import pytest

from tests.support import reference
from tests.support.servers import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(console|python|markdown file=\S+)\n(.*?)^```$", re.M | re.S)


def check_session(session):
    """`…` stands for any text in a line, or alone for any lines. `[exit N]` ends a failure."""
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, *lines = step.rstrip("\n").split("\n")
        code = int(lines.pop()[6:-1]) if lines and lines[-1].startswith("[exit ") else 0
        pattern = "".join(
            "(?:.*\n)*" if line == "…" else re.escape(line).replace("…", ".*") + "\n"
            for line in lines
        )
        ran = subprocess.run(
            ["sh", "-c", command],
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert re.fullmatch(pattern, ran.stdout), f"{command}\n{ran.stdout}"
        assert ran.returncode == code, command


@pytest.mark.parametrize(
    "page", [p for p in PAGES if FENCE.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run_as_printed(page, scratch):
    for kind, body in FENCE.findall(page.read_text()):
        if kind == "console":
            check_session(body)
        elif kind == "python":
            subprocess.run([sys.executable, "-c", body], check=True)
        else:
            (scratch / kind.partition("=")[2]).write_text(body)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_cli_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run `python -m tests.support.reference`"
