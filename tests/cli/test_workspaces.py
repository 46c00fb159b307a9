"""Which workspace a command lands in, and who it is."""

from tests.support.repositories import git, new_repository


def workspace(cli, folder, **more):
    return cli("whoami", "--json", cwd=folder, **more).json["workspace"]


def test_all_worktrees_agree_and_namesake_repositories_do_not(server, cli, scratch):
    main, other = new_repository(scratch / "one" / "api"), new_repository(scratch / "two" / "api")
    git(main, "worktree", "add", "nested/tree")
    git(main, "worktree", "add", "../sibling")
    (main / "deep" / "er").mkdir(parents=True)
    places = [main, main / "deep" / "er", main / "nested" / "tree", main.parent / "sibling"]
    (derived,) = {workspace(cli, place) for place in places}
    assert derived.startswith("api-")
    assert workspace(cli, other) != derived
    assert workspace(cli, scratch) == "default"

    cli("init", cwd=places[3])
    assert workspace(cli, main) == derived
    cli("init", "-w", "billing", cwd=places[3])
    assert {workspace(cli, place) for place in places} == {"billing"}
    assert workspace(cli, main, env={"HANDSOFF_WORKSPACE": "other"}) == "other"


def test_the_worktrees_of_a_bare_repository_agree(server, cli, scratch):
    git(scratch, "clone", "--bare", new_repository(scratch / "source"), "api.git")
    for name in ("a", "b"):
        git(scratch / "api.git", "worktree", "add", f"../{name}")
    assert workspace(cli, scratch / "a") == workspace(cli, scratch / "b") != "default"
    cli("init", "billing", cwd=scratch / "b")
    assert workspace(cli, scratch / "a") == "billing"


def test_a_repository_cannot_name_a_server_or_a_handle(server, cli, scratch):
    (new_repository(scratch) / ".handsoff.toml").write_bytes(
        b'\xef\xbb\xbfworkspace = "Billing"\r\nurl = "unix:///nonexistent"\r\nhandle = "boss"\r\n'
    )
    me = cli("whoami", "--json").json
    assert (me["workspace"], me["server"], me["handle"]) == ("billing", server.url, "owner")


def test_not_found_names_the_workspace_that_has_the_work(server, cli):
    cli("open", "A-1", "--title", "t", "-w", "billing")
    cli("open", "B-1", "--title", "t", "-w", "search")
    assert "workspace billing has it" in cli("continue", "A-1", code=3).err
    everywhere = cli("status", "--all", "--json").json
    assert [(w["workspace"], w["ref"]) for w in everywhere] == [
        ("billing", "A-1"),
        ("search", "B-1"),
    ]


def test_where_a_handle_comes_from(server, cli, home):
    def handle(*args, **more):
        return cli("whoami", *args, **more).lines[0]

    assert handle() == "owner"
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('handle = "lead"\n')
    assert handle() == "lead"
    agent = {"env": {"CLAUDE_CODE_SESSION_ID": "11111111-2222-3333-4444-555555555555"}}
    generated = handle(**agent)
    assert generated.startswith("claude-")
    assert handle(**agent) == generated
    assert handle(env={"CLAUDECODE": "1"}).startswith("claude-")
    assert handle("Build", **agent) == handle(**agent) == "build"
    assert handle() == "lead"
    assert handle(env=agent["env"] | {"HANDSOFF_AS": "given"}) == "given"
    assert handle("--as", "flag", env={"HANDSOFF_AS": "given"}) == "flag"
    cli("open", "A-1", "--title", "t", **agent)
    assert "Holds: A-1" in cli("whoami", **agent).lines
