"""Writing files without losing any."""

import os
import sys
import threading

import pytest

import sim
from sim.files import atomic_write, unused_path, user_data_folder


def test_an_interrupted_write_changes_nothing(tmp_path):
    path = tmp_path / "kept"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"later")
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and permission bits")
def test_a_write_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink() and target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_write_waits_for_a_reader_that_soon_lets_go(tmp_path):
    path = tmp_path / "read"
    path.touch()
    with atomic_write(path) as file:
        file.write(b"new")
        threading.Timer(0.2, path.open("rb").close).start()
    assert path.read_bytes() == b"new"


def test_a_killed_programs_draft_is_cleared_by_a_later_write_and_no_other_file_is(tmp_path):
    with atomic_write(tmp_path / "slow") as file:
        (in_use,) = tmp_path.iterdir()
        left, young, foreign = (
            tmp_path / name for name in (".a.0123abcd.part", ".b.0123abcd.part", ".c.part")
        )
        for path in left, young, foreign:
            path.touch()
        for path in in_use, left, foreign:
            os.utime(path, (1e9, 1e9))
        with atomic_write(tmp_path / "next"):
            file.write(b"whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == [young.name, foreign.name, "next", "slow"]


def test_a_folder_is_not_written_over(tmp_path):
    with pytest.raises(sim.InputError, match="folder"), atomic_write(tmp_path):
        pass


def test_an_unused_path_is_never_given_twice(tmp_path):
    names = [unused_path(tmp_path / "new", "shot", ".png").name for _ in range(3)]
    assert names == ["shot.png", "shot-2.png", "shot-3.png"]
    with pytest.raises(sim.InputError, match="cannot write in"):
        unused_path(tmp_path / "new" / "shot.png", "shot", ".png")


def test_the_data_folder_follows_xdg_unless_that_is_relative(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert user_data_folder() == tmp_path / "hilldrive"
    monkeypatch.setenv("XDG_DATA_HOME", "here")
    assert user_data_folder().is_absolute()
