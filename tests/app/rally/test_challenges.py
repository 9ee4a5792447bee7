"""From the finish card to a friend's machine."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from racing import RELEASED, cross, downs, finish, started, wait
from support import finish_jobs, flat, person, play, session_on, tap, vehicle_named

import sim
from sim.app import main
from sim.app.loop import MainLoop
from sim.files import user_data_folder
from sim.rally.challenge import challenge_in, write_challenge
from sim.runs.reading import read_poses, read_run
from sim.runs.recorder import Recorder
from sim.terrain.courses import CoursePlan
from sim.world.frame import Frame

NAME = '=Zoë/../"<b>'


def at_the_card(app, dawdling=30):
    finish(app.session.mode, dawdling)
    for _ in range(100):
        app.session.update(sim.Controls())
    return app


def saved(app, name=NAME):
    tap(app, "Right Right Enter")
    app.user.type(name)
    tap(app, "Enter")
    (path,) = Path().glob("*.hillrun")
    return path


def on_another_machine(path, terrain=None):
    shutil.rmtree(user_data_folder(), ignore_errors=True)
    app = MainLoop(session_on(terrain or flat(), "tank", profile=person(rivals=0)), None)
    app.commands.open_files(str(path))
    finish_jobs(app.session)
    return app


def texts_in(path):
    with zipfile.ZipFile(path) as run, zipfile.ZipFile(run.open("ground0.hilldrive")) as ground:
        return (run.read("run.json") + ground.read("manifest.json")).decode()


def test_a_friend_races_the_ghost_by_its_name_and_its_splits(quick_start):
    author = at_the_card(started(rivals=3))
    theirs = author.session.mode
    theirs.terrain.sculpt("raise", 65, 65)  # after the finish, so it is no part of the challenge
    path = saved(author)
    assert (path.name, author.session.settings.driver) == ("Winding-circuit-Zoë-b.hillrun", NAME)

    app = on_another_machine(path)
    assert NAME in app.session.panel.items[0].label
    race = tap(app, "Enter").mode
    assert (race.stage.vehicle.name, race.gold_time) == ("car", theirs.gold_time)
    assert not race.terrain.edits
    assert race.course.gates == pytest.approx(theirs.course.gates, abs=1e-3)
    wait(race, 4 + 90)
    cross(race, 1)
    assert race.behind_at(1) == pytest.approx(1.0, abs=0.01)
    finish(race)
    again = tap(app, "Shift+G").mode
    wait(again, 40)
    assert list(again.ghosts_at(again.frame.time)) == ["", NAME]
    assert again.behind_at(0) == 0


def test_a_challenge_on_ground_that_was_sculpted_since_is_practice_in_its_own_vehicle(quick_start):
    app = on_another_machine(saved(at_the_card(started())))
    tap(app, "Enter").mode.terrain.sculpt("flatten", 65, 65, 30)
    race = finish(tap(app, "V Shift+G Shift+G").mode)
    assert (race.practice, app.session.world.vehicle.name, app.session.profile.records.all()) == (
        True,
        "car",
        {},
    )


def test_a_dropped_challenge_may_be_watched_instead(quick_start):
    session = tap(on_another_machine(saved(at_the_card(started()))), "Down Enter")
    assert (session.mode.driven, session.view.camera.name) == (False, "trackside")


def test_the_card_watches_the_race_with_its_rivals_and_clock_and_comes_back(quick_start):
    app = at_the_card(started(rivals=3))
    session, race = app.session, app.session.mode
    replay = tap(app, "Enter").mode
    replay.seek(34)
    assert (replay.frame.count, replay.clock, replay.next_gate) == (4, pytest.approx(0.5), 1)
    replay.seek(replay.last)
    assert (replay.clock, replay.finished) == (pytest.approx(race.clock, abs=0.002), True)
    assert read_poses(session.profile.records.ghost_file(race.stage.key))[0].frame(0).count == 4
    tap(app, "Esc").update(sim.Controls())
    assert (session.mode, session.view.camera.name, next(iter(session.panel.choices))) == (
        race,
        "chase",
        "Watch",
    )
    assert tap(app, "Right Enter").mode.frame.ticks == 0


def test_over_the_line_the_chase_camera_comes_round_to_the_front(quick_start):
    session = started().session

    def ahead(seconds):
        shot = session.look((640, 360), seconds=seconds)
        return shot.view.eye @ shot.frame.pose.rotation[:, 1]

    assert ahead(0.0) < -5
    finish(session.mode)
    assert ahead(9.0) > 3
    session.stages.restart()
    assert ahead(0.0) < -5


def test_the_card_takes_the_mouse_and_lets_other_keys_through(quick_start):
    app = at_the_card(started())
    assert tap(app, "7").view.camera.name == "top"
    x, y, *_ = app.session.panel.buttons()[-1]
    app.user.point((x / 1280, y / 720), (0, 0))
    assert (tap(app, "LeftButton").drive.is_free, app.session.panel) == (True, None)


def test_practice_is_watched_without_what_was_rewound_and_is_no_challenge(quick_start):
    app = started()
    play(app.session, "W:1 Backspace:0.5").running = True
    assert "Save challenge" not in at_the_card(app).session.panel.choices
    race = app.session.mode
    assert tap(app, "Enter").mode.last == pytest.approx(4 + 60 * (race.clock + 1.6), abs=2)


@pytest.fixture(scope="module")
def large_map(tmp_path_factory):
    """A metre apart, and as hard to compress as real heights."""
    x, y = np.meshgrid(*2 * [np.arange(2600, dtype=np.float32)])
    heights = (
        500
        + 0.03 * x
        + 9 * np.sin(x / 90) * np.cos(y / 70)
        + np.random.default_rng(1).normal(0, 0.004, x.shape)
    )
    path = tmp_path_factory.mktemp("secret-folder") / "valley.npy"
    np.save(path, heights.astype(np.float32))
    return path


def race_on(terrain, *gates):
    app = MainLoop(session_on(terrain, start=(900, 900, 0), profile=person(rivals=0, scenery="alpine")), None)
    app.session.stages.race_course(CoursePlan("Far", gates))
    finish_jobs(app.session)
    return app


def test_of_a_large_map_a_challenge_holds_the_same_ground_and_trees_near_the_track(quick_start, large_map):
    terrain = sim.load_terrain(large_map, spacing=1)
    terrain.add_building([(720, 900), (730, 900), (730, 910), (720, 910)])
    terrain.sculpt("raise", 680, 1000, 20, 3)
    terrain.sculpt("raise", 2400, 2400, 20, 3)
    app = at_the_card(race_on(terrain, 700 + 800j, 700 + 1500j))
    path, track = saved(app), app.session.mode.course.track
    assert path.stat().st_size < 1_200_000 < terrain.heights.nbytes / 20
    assert "secret" not in texts_in(path)

    copy = read_run(path).grounds[0].terrain
    x, y = (track[:, None] + np.random.default_rng(2).uniform(-42, 42, (40, 2))).T
    assert np.array_equal(copy.height(x, y), terrain.height(x, y))
    assert np.array_equal(
        copy.obstacles(645, 800, 755, 1500), trees := terrain.obstacles(645, 800, 755, 1500)
    )
    assert (len(trees) > 50, copy.solid(725, 905), copy.height_range) == (True, True, terrain.height_range)
    assert abs(copy.heights - terrain.heights).max() < 0.1
    assert len(copy.edits.tiles) < len(terrain.edits.tiles)


def test_a_ghost_on_a_large_map_with_no_file_is_small_and_still_knows_its_ground(quick_start, large_map):
    terrain = sim.HeightMap(np.load(large_map))
    app = race_on(terrain, 700 + 800j, 700 + 1000j)
    key, records = finish(app.session.mode, 60).stage.key, app.session.profile.records
    assert records.ghost_file(key).stat().st_size < 1_200_000

    elsewhere = MainLoop(session_on(flat(), profile=person()), None).session
    elsewhere.stages.race_record(key, records.all()[key])
    faster = finish(finish_jobs(elsewhere).mode).clock
    app.session.stages.race_record(key, records.all()[key])
    assert (finish_jobs(app.session).mode.terrain, app.session.mode.best.time) == (terrain, round(faster, 3))


def test_a_minute_of_the_tank_takes_under_300_kb():
    terrain, recorder = sim.PerlinTerrain(2), Recorder()
    world = sim.World(terrain, vehicle_named("tank"), 0, 0, gravity="vertical")
    for tick in range(1200):
        world.step(sim.Controls(1, 0.4 * np.sin(tick / 90)))
        recorder.record(terrain, Frame.of(world.state))
    write_challenge(recorder.run, "Ann", path := Path("third.hillrun"))
    assert 3.3 * path.stat().st_size < 300_000  # with the countdown and the finish


@pytest.mark.parametrize("name", ["v1-rally.hillrun", "data/ghosts/3bc51406409e55b2.hillrun"])
def test_a_run_of_release_1_1_is_a_challenge(name, capsys):
    assert not main(["--headless", "--challenge", str(RELEASED / name), "--autopilot", "--rivals", "0"])
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (result["finished"], result["recoveries"], result["medal"] is not None) == (True, 0, True)


def test_the_splits_of_a_released_ghost_are_those_of_its_record():
    for key, record in json.loads((RELEASED / "data/records.json").read_text()).items():
        if key != "format":
            splits = challenge_in(read_run(RELEASED / f"data/ghosts/{key}.hillrun")).splits
            assert splits == pytest.approx(record["splits"], abs=0.002)


def test_of_several_tries_in_one_recording_the_finished_one_is_raced(quick_start, capsys):
    np.save("downs.npy", downs().heights[::-1])
    flags = ["--headless", "--terrain", "downs.npy", "--rivals", "0", "--record", "tries.hillrun"]
    assert not main([*flags, "--drive", "W:0.2 G W:1 Shift+G I :32"])
    assert not main([*flags[:-2], "--rally", "1", "--autopilot"])
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert challenge_in(read_run(Path("tries.hillrun"))).time == pytest.approx(result["time_s"], abs=0.003)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--challenge free.hillrun", "holds no race"),
        ("--challenge free.hillrun --vehicle tank", "leave out --vehicle"),
        ("--challenge free.hillrun --rally 1", "give one"),
        ("--challenge free.hillrun --record free.hillrun", "overwrite"),
        ("--camera trackside", "needs --replay"),
    ],
)
def test_flags_that_cannot_work_are_refused(flags, cause, capsys):
    assert not main(["--headless", "--drive", ":0.1", "--record", "free.hillrun"])
    assert main(["--headless", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
