"""An anchor is stored whole, with the repository that was meant when it was set."""

import pytest

from handsoff.errors import UsageError
from tests.support.repositories import git

BILLING = "git@github.com:acme/billing.git"


@pytest.fixture
def clone(monkeypatch):
    monkeypatch.setenv("HANDSOFF_WORKSPACE", "default")
    git(".", "init")
    git(".", "remote", "add", "origin", BILLING)


def test_open_and_anchor_fix_the_repository_when_they_are_run(clone, server, cli):
    cli("open", "A-1", "--title", "t", "--github", "pr/490")
    git(".", "remote", "set-url", "origin", "https://github.com/other/place")
    assert cli("show", "A-1", "--json").json["github"] == "pr/acme/billing/490"
    assert "project/other/4" in cli("anchor", "A-1", "--github", "project/4").out
    assert cli("show", "A-1", "--json").json["github"] == "project/other/4"


def test_a_name_like_pr_490_implies_its_anchor(clone, relay):
    owner = relay()
    for name in ("PR-490", "pr-7", "PR-env-home", "PR-12-fix", "APR-3"):
        owner.open(name, title="t")
    owner.open("PR-5", title="t", github="project/2")
    assert {work.ref: work.github for work in owner.status() if work.github} == {
        "PR-490": "pr/acme/billing/490",
        "pr-7": "pr/acme/billing/7",
        "PR-5": "project/acme/2",
    }


def test_every_form_reads_as_the_same_anchor(clone, relay):
    forms = {
        "pr/acme/billing/12": (
            *("pr/12", " PR/12\n", "pr/acme/billing/12", "pr/acme/billing#12", "acme/billing#12"),
            "acme/billing/pull/12",
            "github.com/acme/billing/pull/12/",
            "https://github.com/acme/billing/pull/12/files?w=1#diff-0a",
        ),
        "pr/a-b/.c_d.js/1": ("https://www.github.com/a-b/.c_d.js/pull/1#issuecomment-9",),
        "project/acme/3": (
            *("project/3", "project/acme/3", "acme/project/3"),
            "https://github.com/orgs/acme/projects/3/views/1",
            "https://github.com/users/acme/projects/3",
        ),
    }
    owner = relay()
    owner.open("A-1", title="t")
    for whole, spellings in forms.items():
        assert {owner.anchor("A-1", text).github for text in spellings} == {whole}


def test_malformed_anchors_are_refused_and_change_nothing(clone, relay, cli):
    owner = relay()
    owner.open("A-1", title="t", github="pr/1")
    for text in (
        *("", "xyz", "490", "pr/abc", "pr/0", "pr/-1", "pr/1 2", "pr/１", "pr/" + "9" * 30),
        *("pr/-R/x/1", "pr/acme/../1", "pr/acme/1", "project/a/b/1", "pr/a/$(id)/1"),
        "https://github.com/acme/billing/issues/12",
        "https://github.com.example.org/acme/billing/pull/12",
    ):
        with pytest.raises(UsageError):
            owner.anchor("A-1", text)
    assert "pr/490" in cli("open", "A-2", "--title", "t", "--github", "pr/abc", code=2).err
    assert [(work.ref, work.github) for work in owner.status()] == [("A-1", "pr/acme/billing/1")]


def test_the_remote_is_read_in_each_of_its_spellings(clone, relay):
    git(".", "config", "--global", "url.git@github.com:.insteadOf", "hub:")
    owner = relay()
    owner.open("A-1", title="t")
    for url in (
        "https://github.com/acme/billing.js",
        "https://someone:password@GitHub.com/acme/billing.js.git/",
        "ssh://git@ssh.github.com:443/acme/billing.js.git",
        "git@github.com-work:acme/billing.js.git",
        "hub:acme/billing.js",
    ):
        git(".", "remote", "set-url", "origin", url)
        assert owner.anchor("A-1", "pr/1").github == "pr/acme/billing.js/1", url


def test_a_fork_anchors_where_gh_would(clone, relay):
    owner = relay()
    git(".", "remote", "add", "upstream", "https://github.com/parent/billing")
    owner.open("PR-1", title="t")
    git(".", "config", "remote.origin.gh-resolved", "base")
    owner.open("PR-2", title="t")
    git(".", "config", "remote.origin.gh-resolved", "third/billing")
    owner.open("PR-3", title="t")
    owners = [owner.show(f"PR-{n}").github.split("/")[1] for n in (1, 2, 3)]
    assert owners == ["parent", "acme", "third"]


@pytest.mark.parametrize("url", [None, "git@notgithub.com:a/b.git", "/srv/github.com/a/b"])
def test_with_no_github_remote_nothing_is_guessed(url, relay):
    if url:
        git(".", "init")
        git(".", "remote", "add", "origin", url)
    owner = relay()
    owner.open("PR-490", title="t")
    assert owner.show("PR-490").github is None
    with pytest.raises(UsageError, match="pr/OWNER/REPO/490"):
        owner.anchor("PR-490", "pr/490")
