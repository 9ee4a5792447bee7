"""Keys, rewinding, sculpting and saving, through the keyboard's own path but with no screen."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TRUCK, Blind, finish_jobs, flat, person, play, session_on

import sim
from sim.app.document.destinations import open_file
from sim.app.input import keys
from sim.app.input.script import parse_script
from sim.app.loop import MainLoop, ending_safely
from sim.files import user_data_folder


@pytest.fixture
def session():
    return session_on(flat(400), start=(200, 50, 0))


def recovery_files():
    return sorted(user_data_folder().glob("*.hilldrive"))


def test_a_script_holds_taps_and_waits():
    assert parse_script("W:3 a+w:.5 V 7 :1 s+ctrl") == [
        (("W",), 180), (("A", "W"), 30), (("V",), 0), (("7",), 0), ((), 60), (("Ctrl", "S"), 0),
    ]  # fmt: skip
    assert sum(step.updates for step in parse_script("W:0.01 " * 100)) == 60


@pytest.mark.parametrize("text", ["", "W:", "W:-1", "W:nan", "W:1e9", "W:1:2", "Turbo:1", "W+:1", "W:99999"])
def test_a_bad_script_is_refused(text):
    with pytest.raises(sim.InputError, match="--drive"):
        parse_script(text)


@settings(max_examples=300)
@given(st.text("WAv7F1+:. -e9²\n\0", max_size=12) | st.text(max_size=8))
def test_any_script_gives_steps_or_an_input_error(text):
    try:
        steps = parse_script(text)
    except sim.InputError:
        return
    assert all(step.updates >= 0 and set(step.keys) <= set(keys.SCANCODES) for step in steps)


def test_v_changes_vehicle_on_the_spot_and_comes_back_to_a_custom_one():
    session = session_on(flat(), TRUCK, (70, 80, 1))
    assert [play(session, "V").world.vehicle.name for _ in range(4)] == ["trike", "car", "tank", "truck"]
    assert (*session.world.pose.position[:2], session.world.pose.yaw) == pytest.approx((70, 80, 1))


def test_t_goes_round_the_landscapes_and_n_changes_the_seed():
    session = session_on(sim.PerlinTerrain(5))
    assert [play(session, "T").world.terrain.name for _ in range(4)] == [
        "dunes",
        "mountains",
        "course",
        "hills",
    ]
    assert session.world.terrain.seed == 5
    assert len({5, *(play(session, "N").world.terrain.seed for _ in range(3))}) == 4


def test_ctrl_shortcuts_follow_the_letter_and_do_not_drive(session):
    inputs = MainLoop(session, None).user
    inputs.press("Ctrl")
    inputs.press("S", letter="O")  # as on a Dvorak keyboard
    inputs.release("S")
    inputs.press("W", letter="Z")  # and on a French one
    inputs.press("V")
    session.update(inputs.controls())
    assert session.world.speed == 0
    assert [notice.text for notice in session.notices.showing] == ["Nothing to undo"]
    assert not list(Path().glob("*.hilldrive"))
    inputs.press("Up")  # just before Ctrl is let go
    inputs.release("Ctrl")
    session.update(inputs.controls())
    assert session.world.speed > 0


def test_rewinding_returns_exactly_and_the_drive_goes_on_from_there(session):
    moment = play(session, "W:2").world.state
    assert play(session, "W+A:1 V D:1 Backspace:2").world.state is moment
    straight = play(session_on(flat(400), start=(200, 50, 0)), "W:3")
    assert np.array_equal(play(session, "W:1").world.pose.position, straight.world.pose.position)


def test_rewinding_reaches_back_one_minute(session):
    assert play(session, "W:0.5 :61.5 Backspace:70").world.time == pytest.approx(2)


def test_pause_slow_motion_and_single_ticks(session):
    moment = play(session, "W:1 P W:1").world.state
    assert moment.ticks == 60
    assert play(session, ", , ,").world.state.ticks == 57
    assert play(session, ". . .").world.state is moment
    assert play(session, ". P O :1").world.state.ticks == 61 + 12


def test_drawing_interpolates_evenly_in_slow_motion_too(session):
    for script in ("W:2", "O W:0.1"):
        play(session, script)
        north = []
        for _ in range(10):
            north += [session.playback.between(share).pose.position[1] for share in (0, 0.5)]
            play(session, f"W:{1 / 60:.6f}")
        assert np.diff(north).min() > 0.9 * np.diff(north).max() > 0


def test_the_drive_is_the_same_at_any_frame_rate_and_a_stall_is_not_caught_up():
    def path_at(rate):
        session, path = session_on(sim.PerlinTerrain()), []
        session.playback.listeners.append(lambda mode: path.append(mode.frame.pose.position.tolist()))
        drive, frames = MainLoop(session, Blind(), parse_script("W:1 W+A:1")), 0
        while session.running:
            drive.frame(1 / rate)
            frames += 1
        return path, frames

    (path, _), *others = (path_at(rate) for rate in (60, 30, 144, 0.01))
    assert len(path) == 120
    assert [other for other, _ in others] == [path] * 3
    assert [frames for _, frames in others] == pytest.approx([61, 291, 9], abs=1)


def test_one_press_is_one_stroke_and_a_parked_vehicle_follows_even_when_paused(session):
    play(session, "P E")
    session.sculptor.point((0.5, 0.5))
    session.sculptor.spot = (200, 50)
    assert play(session, "Enter:1").world.pose.position[2] > 0.5
    assert play(session, "Ctrl+Z").world.pose.position[2] == pytest.approx(0, abs=1e-3)
    assert not session.world.terrain.edits
    assert play(session, "Ctrl+Y").world.pose.position[2] > 0.5


def test_a_save_resumes_with_its_ground_vehicle_and_place():
    session = play(session_on(sim.PerlinTerrain(9, "dunes"), TRUCK), "W+A:1 E Enter:1 Ctrl+S")
    (path,) = Path().glob("*.hilldrive")
    resumed, pose = open_file(str(path)), session.world.pose
    assert resumed.vehicle.source == session.world.vehicle.source
    assert resumed.start == (*pose.position[:2], pose.yaw)
    assert resumed.terrain.height(*session.sculptor.spot) == session.world.terrain.height(
        *session.sculptor.spot
    )
    assert str(path.absolute()) in session.notices.showing[-1].text


def test_a_first_save_takes_a_new_name_and_later_ones_keep_it():
    Path("hills.hilldrive").write_text("somebody else's")
    play(session_on(sim.PerlinTerrain()), "Ctrl+S E Enter:0.2 Ctrl+S")
    assert sorted(path.name for path in Path().glob("*.hilldrive")) == [
        "hills-2.hilldrive",
        "hills.hilldrive",
    ]
    assert Path("hills.hilldrive").read_text() == "somebody else's"
    assert sim.load_terrain("hills-2.hilldrive").edits


@pytest.mark.parametrize(
    ("script", "files"),
    [("", 1), ("T", 1), ("T Enter:0.2", 2), ("Ctrl+S", 0), ("Ctrl+Z", 0), ("Ctrl+S Ctrl+Z", 1)],
)
def test_unsaved_edits_and_only_those_go_to_a_recovery_file(session, capsys, script, files):
    with ending_safely(session):
        play(session, f"E Enter:0.2 {script}")
    assert len(recovery_files()) == files
    printed = capsys.readouterr().out.replace('"', "")  # on Windows the path is in quotes
    assert all(f"--terrain {path}" in printed for path in recovery_files())


def test_a_crash_in_mid_stroke_keeps_the_edits(session):
    def crash(mode):
        raise RuntimeError

    session.playback.listeners.append(crash)
    with pytest.raises(RuntimeError), ending_safely(session):
        play(session, "E Enter:1")
    assert sim.load_terrain(*recovery_files()).edits


def test_edits_are_kept_elsewhere_if_the_data_folder_cannot_be_written(session):
    Path("data").write_text("a file in the folder's way")
    play(session, "E Enter:0.2 T")
    assert sim.load_terrain(*Path().glob("recovered-*.hilldrive")).edits


def test_a_dropped_map_is_driven_and_a_bad_one_only_shows_its_message():
    def drop(name):
        session.travel.load(name)
        finish_jobs(session)

    session = session_on(flat(), profile=person())
    Path("bad.csv").write_text("1,2\n3\n")
    terrain = session.world.terrain
    drop("bad.csv")
    assert session.world.terrain is terrain
    assert "bad.csv" in session.notices.showing[-1].text
    np.save("good.npy", np.full((60, 60), 7.0))
    drop("good.npy")
    assert session.world.pose.position[2] == pytest.approx(7, abs=1e-3)


def test_a_pause_and_slow_motion_have_their_banner_and_no_notice_besides(session):
    assert play(session, "P O").notices.showing == []


def test_on_a_full_disk_the_edits_stay_until_the_user_quits_twice(session, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    monkeypatch.setattr("tempfile.gettempdir", full)
    terrain = session.world.terrain
    with pytest.raises(sim.InputError, match="lost"), ending_safely(session):
        play(session, "E Enter:0.2 T Ctrl+S Esc :1 Esc :1")
    assert session.world.terrain is terrain
    assert session.world.state.ticks == 72
    assert not list(Path().rglob("*.hilldrive*"))


def test_a_save_that_cannot_replace_its_file_takes_a_new_name():
    session = play(session_on(sim.PerlinTerrain()), "Ctrl+S")
    Path("hills.hilldrive").chmod(0o444)
    play(session, "E Enter:0.2 Ctrl+S")
    assert not sim.load_terrain("hills.hilldrive").edits
    assert sim.load_terrain("hills-2.hilldrive").edits


def test_a_script_stops_at_esc_and_a_map_has_no_new_seed(session):
    terrain = session.world.terrain
    assert play(session, "N Esc T").world.terrain is terrain


def test_a_click_that_jumps_paints_where_it_lands(session):
    play(session, "E 7").move_camera(1, 0)
    world, inputs = session.world, MainLoop(session, None).user
    view = session.view.camera.view(world.terrain, world.vehicle, world.pose, (400, 400))
    session.sculptor.aim(view)
    inputs.point(tuple(view.to_pixels(np.array([195.0, 45, 0])) / 400), (0, 0))
    inputs.press("LeftButton")
    inputs.release("LeftButton")
    assert world.terrain.height(195, 45) == pytest.approx(0.64 / 60)  # one update of the default brush
