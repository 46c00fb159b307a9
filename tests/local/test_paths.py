import os
import stat
from pathlib import Path

import pytest

from handsoff.local import paths


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_home_is_absolute_read_afresh_and_not_created(own_home, monkeypatch):
    assert paths.home() == own_home
    assert paths.config_file() == own_home / "config.toml"
    monkeypatch.chdir(own_home.parent)
    for spelling in ("other", "~/other", "./other/"):
        os.environ["HANDSOFF_HOME"] = spelling
        assert paths.home() == own_home.parent / "other"
    os.environ["HANDSOFF_HOME"] = ""
    assert paths.home().is_relative_to(Path.home())
    assert paths.config_file().is_relative_to(Path.home())
    assert list(own_home.parent.iterdir()) == []


def test_folders_and_files_are_private_under_any_umask(own_home):
    before = os.umask(0)
    try:
        paths.write_private(own_home / "drafts" / "one", b"first")
        paths.write_private(own_home / "drafts" / "one", b"second")
        (own_home / "open").mkdir()
        paths.private_dir(own_home / "open")
    finally:
        os.umask(before)
    assert [mode(own_home / name) for name in ("", "drafts", "open")] == [0o700] * 3
    [file] = (own_home / "drafts").iterdir()
    assert (mode(file), file.read_bytes()) == (0o600, b"second")


def test_a_failed_write_leaves_no_partial_file(own_home):
    (own_home / "taken").mkdir(parents=True)
    with pytest.raises(IsADirectoryError):
        paths.write_private(own_home / "taken", b"text")
    assert os.listdir(own_home) == ["taken"]
