"""Git repositories for tests to work in."""

import subprocess


def git(folder, *args):
    who = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    ran = subprocess.run(["git", *who, *args], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def commit(folder, name, message=None):
    (folder / name).write_text(f"{name}\n")
    git(folder, "add", name)
    git(folder, "commit", "-m", message or f"Add {name}")


def new_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", "main")
    commit(folder, "first.txt")
    return folder
