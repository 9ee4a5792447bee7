"""No work is lost: recovery files, two programs at once, and the grounds that T comes back to."""

import os
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from support import (
    PROGRAM,
    Program,
    environment,
    flat,
    person,
    play,
    script_user,
    session_on,
    tap,
)

import sim
from sim.app import recovery
from sim.app.document.destinations import Destination, open_file
from sim.app.loop import MainLoop, ending_safely
from sim.app.recovery import KEPT_FOR, recovery_files
from sim.files import user_data_folder

SCULPT = "E Enter:0.2 E"


def raised(terrain):
    return sum(float(tile.sum()) for tile in terrain.edits.tiles.values())


def files():
    return sorted(path.name for path in user_data_folder().glob("*") if path.suffix != ".toml")


def opened(path):
    return Program(open_file(str(path)), sim.load_vehicle("car"), "sprung", script_user())


def persons_session():
    return session_on(flat(60), profile=person())


def press_l(session):
    return tap(MainLoop(session, None), "L")


def finish_writing(session):
    for job in list(session.jobs._jobs):
        job.result()


def left_behind(terrain, days_ago=0.0):
    """A recovery file of a program that has ended."""
    session = session_on(terrain)
    with ending_safely(session):
        play(session, SCULPT)
    path, then = recovery_files()[0].path, time.time() - days_ago * 86_400
    os.utime(path, (then, then))
    return path


def test_a_killed_program_leaves_fresh_edits_that_no_other_touched_while_it_ran():
    command = [*PROGRAM, "--headless", "--drive", "E Enter:0.2 :30 Enter:0.2 :3000"]
    expected = raised(play(session_on(sim.PerlinTerrain()), "E Enter:0.4 Ctrl+S").world.terrain)
    with subprocess.Popen(command, env=environment()) as process:
        try:
            deadline, kept = time.monotonic() + 60, 0
            while kept < 0.99 * expected and time.monotonic() < deadline:
                time.sleep(0.1)
                whole = [path for path in user_data_folder().glob("*.hilldrive") if path.stat().st_size]
                kept = raised(sim.load_terrain(whole[0])) if whole else 0
            os.utime(whole[0], (0, 0))
            assert "unsaved" not in persons_session().told
            os.utime(whole[0])
        finally:
            process.kill()
    deadline = time.monotonic() + 5  # Windows takes a moment to drop a dead program's locks
    while not recovery_files() and time.monotonic() < deadline:
        time.sleep(0.1)
    session = persons_session()
    assert "Press L to open your unsaved edits: hills" in session.told
    assert raised(press_l(session).world.terrain) == pytest.approx(expected, rel=0.01)


def test_the_file_follows_the_edits_within_5_s_and_is_written_on_another_thread(monkeypatch):
    clock, writers, write = [1000.0], set(), recovery.write_save
    monkeypatch.setattr("sim.app.document.edit_saver.time.monotonic", lambda: clock[0])
    monkeypatch.setattr(
        recovery, "write_save", lambda *a, **k: (writers.add(threading.current_thread()), write(*a, **k))
    )
    session = session_on(flat(60))
    for script in (SCULPT, SCULPT, "Ctrl+Z"):
        play(session, script)
        finish_writing(session)
        clock[0] += 3
        play(session, ":0.02")
        finish_writing(session)
        (path,) = user_data_folder().glob("*.hilldrive")
        assert raised(sim.load_terrain(path)) == raised(session.world.terrain) > 0
    assert threading.main_thread() not in writers
    clock[0] += 3
    play(session, "Ctrl+Z :0.02")
    finish_writing(session)
    assert files() == []


def test_a_large_maps_samples_are_written_once_and_all_goes_after_a_real_save():
    heights = np.random.default_rng(0).random((1100, 1100), np.float32)
    path = left_behind(sim.HeightMap(heights))
    (samples,) = user_data_folder().glob("samples-*")
    written = samples.stat().st_mtime_ns
    session = press_l(persons_session())
    play(session, SCULPT).document.rescue(session.drive.place)
    assert path.stat().st_size < 50_000 and samples.stat().st_mtime_ns == written
    play(session, "Ctrl+S Enter")
    assert files() == []
    saved = sim.load_terrain(*Path().glob("*.hilldrive"))
    assert np.array_equal(saved.heights, heights) and raised(saved) == raised(session.world.terrain)


def test_the_newest_is_offered_first_and_scripted_runs_are_offered_none():
    older, newer = left_behind(sim.PerlinTerrain(1, "dunes"), 2), left_behind(sim.PerlinTerrain(1), 1)
    assert [each.path for each in recovery_files()] == [newer, older]
    scripted = session_on(flat(60))
    assert scripted.told == ""
    assert press_l(scripted).world.terrain.kind == "map"
    session = persons_session()
    assert [press_l(session).world.terrain.name for _ in range(2)] == ["hills", "dunes"]
    assert "Press L" not in session.told
    assert recovery_files() == []


def test_old_files_are_cleared_but_for_those_of_the_first_release():
    stale, kept = (left_behind(flat(size), KEPT_FOR / 86_400 + days) for size, days in ((1100, 1), (60, -1)))
    released, draft = (
        user_data_folder() / name for name in (stale.name.replace("map", "a"), ".samples-a.0123abcd.part")
    )
    for path in released, draft:
        path.write_bytes(stale.read_bytes())
        os.utime(path, (1e9, 1e9))
    persons_session()
    assert files() == sorted([f".{kept.stem}.lock", kept.name, released.name])


def test_two_programs_that_open_one_recovery_file_keep_apart():
    path = left_behind(flat(60))
    first, second = opened(path), opened(path)
    play(second, f"{SCULPT} Ctrl+S")
    assert raised(sim.load_terrain(path)) == raised(first.world.terrain)


def test_a_save_that_another_program_changed_is_not_replaced():
    Path("saves").mkdir()
    sim.save_terrain(flat(60), "saves/mine.hilldrive")
    first, second = opened("saves/mine.hilldrive"), opened("saves/mine.hilldrive")
    for session, script in (first, SCULPT), (second, "E Q Enter:0.2 E"), (first, SCULPT), (second, ""):
        play(session, f"{script} Ctrl+S")
    assert "another program has changed mine.hilldrive" in second.told
    assert {path.name: raised(sim.load_terrain(path)) for path in Path("saves").iterdir()} == {
        "mine.hilldrive": raised(first.world.terrain),
        "mine-2.hilldrive": raised(second.world.terrain),
    }


def test_a_failing_recovery_file_is_reported_once(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    monkeypatch.setattr("sim.app.document.edit_saver.INTERVAL", -1)
    session = session_on(flat(60))
    for _ in range(3):
        play(session, "E Enter:0.05 E")
        finish_writing(session)
    assert session.told.count("No space left") == 1
    assert files() == []


@pytest.mark.parametrize("script", ["", SCULPT, f"{SCULPT} Ctrl+S"])
def test_a_map_comes_round_again_at_the_place_where_it_was_left(script):
    session = play(session_on(flat(), start=(50, 60, 0)), f"W:1 Space:2 {script}")
    terrain, place = session.world.terrain, session.world.pose.position[:2]
    assert play(session, "T T T T T").world.terrain is terrain
    assert session.world.pose.position[:2] == pytest.approx(place)


def test_t_reaches_every_edited_ground_whatever_its_seed():
    session = session_on(flat(60))
    edited = {play(session, f"{keys} {SCULPT}").world.terrain for keys in ("", "T", "N", "N", "T", "T T")}
    ring = [play(session, "T").world.terrain for _ in range(7)]
    assert len(edited) == 6 and edited < set(ring)
    assert play(session, "Ctrl+Z").world.terrain.redo()


def test_a_ground_that_leaves_the_ring_leaves_its_edits_on_offer():
    session = play(session_on(flat(60)), SCULPT)
    for _ in range(9):
        assert recovery_files() == []
        session.travel.go(Destination(flat(20)))
    assert sim.load_terrain(recovery_files()[0].path).edits
