"""A run is recorded, and played again as it was driven."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import flat, person, play, read_trace, session_on, tap

import sim
from sim.app import main
from sim.app.document.destinations import open_file
from sim.app.drive.recording import recording
from sim.app.loop import MainLoop, ending_safely
from sim.app.modes.replay import BAR, Replay
from sim.app.recovery import recovery_files
from sim.runs.reading import read_run

VERSION_1 = Path(__file__).with_name("v1.hillrun")


def recorded(session, script):
    """The states that were driven, from the first, and a replay of their file."""
    states = [session.world.state]
    session.playback.listeners.append(lambda mode: states.append(mode.world.state))
    with recording(session.playback, session.notices, Path("a.hillrun")):
        play(session, script)
    return states, Replay(read_run(Path("a.hillrun")))


def watching(path=VERSION_1):
    session = session_on(flat(), start=(70, 80, 0))
    session.travel.go(open_file(str(path)))
    return session


def repacked(change=lambda manifest: None, **members):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile("bad.hillrun", "w") as new:
        manifest = json.loads(old.read("run.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(
                name, json.dumps(manifest) if name == "run.json" else members.get(name, old.read(name))
            )
    return Path("bad.hillrun")


def test_a_replay_has_every_pose_through_changes_of_vehicle_contact_and_ground():
    session = session_on(sim.proving_ground(), start=(256, 240, 0.1))
    states, replay = recorded(session, "W+A:1.5 V W:0.5 M :0.1 T W:0.3 Backspace:0.1")
    assert replay.last == len(states) - 1 == 150
    for frame, driven in enumerate(states):
        replay.seek(frame)
        shown = replay.frame.first
        assert (shown.vehicle.source, shown.contact) == (driven.vehicle.source, driven.contact)
        for name in (
            "position",
            "rotation",
            "wheel_centers",
            "contact_points",
            "travel",
            "loads",
            "clearance",
        ):
            assert np.abs(getattr(shown.pose, name) - getattr(driven.pose, name)).max() < 1.1e-3, name
        for name in ("speed", "steer_angles", "wheel_spin", "track_travel"):
            assert np.abs(np.subtract(getattr(shown, name), getattr(driven, name))).max() < 1e-3, name
        assert np.array_equal(shown.pose.loads > 0, driven.pose.loads > 0)
        assert shown.pose.skid_loads.any() == driven.pose.skid_loads.any()
    assert replay.terrain.name == "hills"


def test_sculpting_comes_and_goes_with_the_moment_shown():
    session = play(session_on(flat(), start=(100, 100, 0)), "E Enter:0.2")
    spot, before = session.sculptor.spot, session.world.terrain.height(*session.sculptor.spot)
    _, replay = recorded(session, ":0.2 Enter:0.5 :0.2 Ctrl+Z Ctrl+Z :0.2")
    heights = []
    for frame in (0, 50, 66, 50, 5):
        replay.seek(frame)
        heights.append(replay.terrain.height(*spot))
    assert heights == pytest.approx([before, 3.5 * before, 0, 3.5 * before, before], abs=1e-5)


def test_a_minute_of_one_car_would_take_under_300_kb():
    recorded(session_on(sim.PerlinTerrain(2, "dunes")), "W:3 W+A:1 W+D:1")
    with zipfile.ZipFile("a.hillrun") as archive:
        poses = archive.getinfo("poses0.bin").compress_size
    assert Path("a.hillrun").stat().st_size + 11 * poses < 300_000


def test_a_version_1_run_shows_the_drive_of_its_trace_and_ends_by_itself():
    assert main(["--headless", "--replay", str(VERSION_1), "--trace", "t.csv"]) == 0
    expected, rows = read_trace(VERSION_1.with_suffix(".csv")), read_trace("t.csv")
    assert len(rows) == len(expected) == 90
    for row, driven in zip(rows, expected, strict=True):
        assert {name: row[name] for name in driven} == pytest.approx(driven, abs=1e-3)


def test_a_replay_seeks_both_ways_slows_and_is_left_with_escape():
    session = watching()
    replay, user = session.mode, MainLoop(session, None).user
    frames = [
        play(session, keys).mode.number
        for keys in (":0.2", "D:0.1", "P A:0.05", ", , .", "P O :0.5", "O :9", "R")
    ]
    assert frames == [12, 60, 36, 35, 41, 90, 0]
    user.point(((BAR[0] + BAR[1]) / 2, 0.04), (0, 0))
    user.press("LeftButton")
    assert replay.number == 45
    assert not play(session, "E").sculptor.active
    user.press("Esc")
    assert session.playback.frame.pose.position == pytest.approx((70, 80, 0), abs=1e-3)


def test_a_run_on_a_recovered_large_map_outlasts_the_save_that_deletes_the_recovery_file():
    heights = np.tile(np.linspace(0, 9, 1100, dtype=np.float32), (1100, 1))
    with ending_safely(session := session_on(sim.HeightMap(heights), start=(500, 500, 0))):
        play(session, "E Enter:0.2")
    (path,) = (each.path for each in recovery_files())
    session = tap(MainLoop(session_on(flat(), profile=person(scenery="plain")), None), "L")
    _, replay = recorded(session, "W:0.1 Ctrl+S Enter")
    assert not path.exists()
    near = np.s_[400:600, 400:600]  # the run keeps the rest only roughly
    assert replay.terrain.edits and np.array_equal(replay.terrain.heights[near], heights[near])


def test_a_large_map_is_named_found_and_checked(capsys):
    heights = np.random.default_rng(0).normal(0, 0.01, (800, 800)).astype(np.float32)
    for folder in ("maps", "moved"):
        Path(folder).mkdir()
    np.save("maps/big.npy", heights)
    flags = ["--terrain", "maps/big.npy", "--spacing", "2"]
    assert main(["--headless", *flags, "--drive", "W:0.1", "--record", "a.hillrun"]) == 0
    assert Path("a.hillrun").stat().st_size < 20_000
    assert read_run(Path("a.hillrun")).grounds[0].terrain.extent == (1598, 1598)

    Path("maps/big.npy").rename("moved/big.npy")
    assert main(["--headless", "--replay", "a.hillrun"]) == 2
    assert "big.npy" in capsys.readouterr().err
    assert main(["--headless", "--replay", "a.hillrun", "--terrain", "moved/big.npy"]) == 0
    np.save("big.npy", heights + 1)
    assert main(["--headless", "--replay", "a.hillrun"]) == 2
    assert "has changed" in capsys.readouterr().err


def test_a_large_map_replays_with_the_bed_that_its_flat_sea_was_given():
    np.save("coast.npy", np.tile(np.maximum(0.8 * (np.arange(800, dtype=np.float32) - 300), 0), (800, 1)))
    for scenery, bed in (("forest", -5), ("plain", 0)):
        flags = f"--terrain coast.npy --scenery {scenery} --at 400,400 --drive W:0.1 --record a.hillrun"
        assert main(["--headless", *flags.split()]) == 0
        assert Path("a.hillrun").stat().st_size < 20_000
        assert read_run(Path("a.hillrun")).grounds[0].terrain.height(100, 400) == bed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(version=3), "newer"),
        (lambda manifest: manifest.update(format="other"), "not a Hilldrive run"),
        (lambda manifest: manifest["scenes"][0].update(frames=10**9), "too large"),
        (lambda manifest: manifest["scenes"][0].update(frames=7), "damaged"),
        (lambda manifest: manifest["scenes"][0].update(ground=5), "damaged"),
        (lambda manifest: manifest["scenes"][0].update(vehicle_toml="[[wheel]]"), "wheel"),
        (lambda manifest: manifest["grounds"][0].update(edits=10**9), "too large"),
        (
            lambda manifest: manifest["scenes"][0].update(stage={"track": [[0, 0], [9e9, 0]], "gates": []}),
            "stage",
        ),
    ],
)
def test_a_newer_oversized_or_damaged_run_says_so(change, cause):
    with pytest.raises(sim.InputError, match=f"bad.hillrun.*{cause}"):
        read_run(repacked(change))


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(0, 255), st.booleans())
def test_any_damage_gives_a_run_or_an_input_error(place, byte, in_poses):
    with zipfile.ZipFile(VERSION_1) as archive:
        data = bytearray(archive.read("poses0.bin") if in_poses else VERSION_1.read_bytes())
    data[place % len(data)] = byte
    path = repacked(**{"poses0.bin": bytes(data)})
    if not in_poses:
        path.write_bytes(data)
    try:
        replay = Replay(read_run(path))
    except sim.InputError:
        return
    replay.seek(40)
    assert np.isfinite(replay.frame.pose.contact_points).all()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--record a.txt", "must end in"),
        ("--record nowhere/a.hillrun", "does not exist"),
        ("--replay gone.hillrun", "gone.hillrun"),
        (f"--replay {VERSION_1.name} --record {VERSION_1.name}", "overwrite"),
        (f"--replay {VERSION_1.name} --vehicle tank", "--vehicle"),
    ],
)
def test_bad_flags_are_refused_before_the_drive(flags, cause, capsys):
    Path(VERSION_1.name).write_bytes(VERSION_1.read_bytes())
    assert main(["--headless", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
