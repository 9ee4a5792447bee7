"""A stage that has a record is raced on the track stored with it. The records here are release 1.1's own."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import support
from racing import RELEASED, finish, ghost_path, small_stage, wait
from support import flat, session_on

import sim
from sim.app.loop import MainLoop
from sim.files import user_data_folder
from sim.rally.stage import ground_name
from sim.runs.reading import read_poses
from sim.vehicles.spec.files import parse_vehicle

CAR, TRIKE = "3bc51406409e55b2", "6560183b97646c71"  # the records' keys
OLD_TRIKE = sim.load_vehicle(RELEASED / "v1-trike.toml")
NEW_TRIKE = parse_vehicle(OLD_TRIKE.source.replace("top_speed = 16", "top_speed = 17"))


@pytest.fixture(autouse=True)
def after_an_update(own_folders, monkeypatch):
    """The user has the release's records, and the planner now lays another track."""

    def lay(terrain, vehicle, number, *_):
        return replace(small_stage(), number=number, ground=ground_name(terrain), vehicle=vehicle)

    shutil.copytree(RELEASED / "data", user_data_folder())
    monkeypatch.setattr("sim.rally.field.COUNTDOWN", 4)
    monkeypatch.setattr("sim.rally.stored.lay_stage", lay)


def downs(height=2.0, spacing=10):
    """As given, the ground of the car's record."""
    x, y = np.meshgrid(*2 * [np.arange(0, 140.0, 10)])
    return sim.HeightMap((height * np.sin(x / 19) * np.cos(y / 23)).round(2), spacing, name="downs.asc")


def opened(terrain, vehicle="car", rivals=0, scenery="forest"):
    profile = support.person(rivals=rivals, scenery=scenery)
    app = MainLoop(session_on(terrain, start=(60, 60, 0), profile=profile), None)
    app.session.drive.garage[0] = NEW_TRIKE
    app.session.drive.choose_vehicle(sim.load_vehicle(vehicle) if isinstance(vehicle, str) else vehicle)
    return app


def tap(app, text):
    return support.tap(app, text).mode


def record_rows(app):
    tap(app, "Tab PageDown")
    return [(item.label, item.value) for item in app.session.panel.items[13:]]


def choose_record(app, row, offer="Race it"):
    record_rows(app)
    tap(app, "Down " * (12 + row) + "Enter")
    menu = app.session.panel
    while menu.items[menu.row].label != offer:
        tap(app, "Down")
    return tap(app, "Enter")


def records():
    return json.loads((user_data_folder() / "records.json").read_bytes())


def files():
    return {path.name: path.read_bytes() for path in user_data_folder().rglob("*.*")}


def course_in(key):
    with zipfile.ZipFile(ghost_path(key)) as archive:
        return json.loads(archive.read("run.json"))["scenes"][0]["stage"]


def start_in(key):
    pose = read_poses(ghost_path(key))[0].frame(0).pose
    return [*pose.position[0, :2], pose.yaw[0]]


def add_record(key, change):
    """A later one for the car's stage, whose ghost is a copy with a change to its scene."""
    with zipfile.ZipFile(RELEASED / "data" / "ghosts" / f"{CAR}.hillrun") as old:
        members = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(members["run.json"])
    change(manifest["scenes"][0])
    with zipfile.ZipFile(ghost_path(key), "w") as new:
        for name, data in (members | {"run.json": json.dumps(manifest)}).items():
            new.writestr(name, data)
    (user_data_folder() / "records.json").write_text(json.dumps(records() | {key: records()[CAR]}))


def assert_is_the_record(race, key):
    record, course = records()[key], race.stage.course
    assert {"track": course.track.tolist(), "gates": course.gates.tolist()} == course_in(key)
    assert [*race.frame.first.pose.position[:2], race.frame.first.pose.yaw] == pytest.approx(
        start_in(key), abs=1e-4
    )
    assert (race.best.splits, race.stage.course.gold_time) == (record["splits"], record["gold_time"])
    assert (race.stage.number, ground_name(race.terrain)) == (record["stage"], record["ground"])
    wait(race, 40)
    assert race.ghosts_at(race.frame.time)
    assert not race.practice


@pytest.mark.parametrize(
    "keys",
    ["G", "Shift+G", "Tab PageDown Enter", "G G Tab PageDown Left Enter", "G G Tab PageDown Down Down Enter"],
)
def test_every_way_to_a_stage_gives_the_track_of_its_record(keys):
    app = opened(downs())
    assert_is_the_record(tap(app, keys), CAR)
    assert tap(app, "G").best is None


def test_a_script_lays_its_own_track():
    terrain = downs()
    terrain.scenery = "forest"
    race = session_on(terrain).stages.start_at_once(1)
    assert race.best is None
    assert np.array_equal(race.stage.course.track, small_stage().course.track)


def test_the_autopilot_and_the_rivals_drive_a_stored_track():
    app = opened(downs(), rivals=3)
    app.session.stages.autopilot = True
    race = app.session.stages.start_at_once(1)
    places = race.field.fleet.pose.position @ [1, 1j, 0]
    x, y, yaw, _ = course_in(CAR)["gates"][0]
    assert len(places) == 4
    assert np.sort(abs(places - places[:, None]))[:, 1].min() > 2.5
    assert (((places - complex(x, y)) / np.exp(1j * yaw)).imag < 0).all()
    while not race.field.standings.finished.all() and race.clock < 40:
        wait(race, 1)
    assert race.field.standings.finished.all()
    assert not race.field.standings.recoveries.any()
    assert race.clock == pytest.approx(records()[CAR]["splits"][-1], rel=0.15)  # the autopilot set that too


@pytest.mark.parametrize(("row", "key"), [(0, CAR), (1, TRIKE)])
def test_better_times_replace_the_record_and_never_move_its_track(row, key):
    before, course, start = records(), course_in(key), start_in(key)
    for dawdling in (20, 10, 0):
        time = finish(choose_record(opened(flat()), row), dawdling).clock
        after = records()
        assert after[key]["splits"][-1] == pytest.approx(time, abs=1e-3)
        assert after == before | {
            key: before[key] | {name: after[key][name] for name in ("splits", "variant", "name", "start")}
        }
        assert len(read_poses(ghost_path(key))[0].rows) / 60 == pytest.approx(time, abs=0.15)
        assert (course_in(key), start_in(key)) == (course, start)


def sculpted():
    terrain = downs()
    terrain.sculpt("raise", 65, 65, 3, 0.1)
    return terrain


def flooded():
    terrain = downs()
    terrain.water_level = -1.9
    return terrain


@pytest.mark.parametrize("ground", [lambda: downs(2.1), lambda: downs(spacing=11), sculpted, flooded])
def test_other_ground_of_the_same_name_gets_a_track_of_its_own(ground):
    race = tap(opened(ground()), "G")
    assert race.stage.ground == records()[CAR]["ground"]
    assert race.best is None


def test_ground_whose_sculpting_is_undone_is_the_same_again():
    terrain = sculpted()
    terrain.undo()
    assert_is_the_record(tap(opened(terrain), "G"), CAR)


def test_each_ground_of_one_name_finds_its_own_record():
    key = finish(tap(opened(flooded()), "G"), dawdling=10).stage.key
    assert_is_the_record(tap(opened(downs()), "G"), CAR)
    assert_is_the_record(tap(opened(flooded()), "G"), key)


def test_of_two_tracks_for_one_stage_g_takes_the_later_and_the_menu_either():
    add_record("0" * 16, lambda scene: scene["stage"]["track"].pop())
    app = opened(downs())
    assert_is_the_record(tap(app, "G"), "0" * 16)
    assert_is_the_record(choose_record(app, 0), CAR)
    assert_is_the_record(tap(app, "Shift+G"), CAR)


@pytest.mark.parametrize(
    "change",
    [
        lambda scene: scene.update(stage=None),
        lambda scene: scene["stage"]["gates"].pop(),
        lambda scene: scene["stage"]["gates"].reverse(),
        lambda scene: scene["stage"].update(track=[[1, 1], [1, 1]]),
    ],
)
def test_a_ghost_without_its_track_is_passed_over_with_a_notice(change):
    add_record("0" * 16, change)
    app, before = opened(downs()), files()
    assert_is_the_record(tap(app, "G"), CAR)
    assert "does not hold the track of its record" in app.session.told
    assert files() == before


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:9000])])
@pytest.mark.parametrize("start", [lambda app: tap(app, "G"), lambda app: choose_record(app, 0)])
def test_without_its_ghost_a_record_stays_and_the_race_starts(harm, start):
    harm(ghost_path(CAR))
    record, ghosts = records()[CAR], {data for name, data in files().items() if name.endswith(".hillrun")}
    finish(start(opened(downs())))
    assert records()[CAR] == record
    assert ghosts < set(files().values())


def test_without_its_ghost_a_record_of_other_ground_says_where_to_go():
    ghost_path(TRIKE).unlink()
    app = opened(downs())
    assert app.session.drive.free is choose_record(app, 1)
    assert "go to lakeland 2, forest, and start stage 1" in app.session.told


def test_a_changed_vehicle_gets_its_own_stage_and_the_menu_tells_the_records_apart():
    app = opened(sim.PerlinTerrain(2, "lakeland"), NEW_TRIKE)
    race = tap(app, "G")
    assert (race.best, race.frame.vehicle) == (None, NEW_TRIKE)
    assert "Your record in another version of the trike is in the menu" in app.session.told
    finish(race)
    car, old, new = record_rows(app)
    assert car == ("downs.asc, forest  ·  1  ·  car", "bronze   0:18.51")
    assert old == ("lakeland 2, forest  ·  1  ·  trike", "other version   bronze   1:45.76")
    assert (new[0], new[1].split()[0]) == (old[0], "gold")


def test_the_menu_races_a_record_on_its_ground_in_its_vehicle_and_keeps_the_edits_left_behind():
    app = opened(mine := flat(), "tank", rivals=7, scenery="desert")
    mine.sculpt("raise", 100, 100, 8, 2)
    race = choose_record(app, 1)
    assert_is_the_record(race, TRIKE)
    assert (race.frame.vehicle.source, len(race.field.fleet)) == (OLD_TRIKE.source, 8)
    assert_is_the_record(tap(app, "Shift+G"), TRIKE)
    assert "other version" in record_rows(app)[1][1]
    (kept,) = user_data_folder().rglob("recovered-*.hilldrive")
    assert sim.load_terrain(kept).height(100, 100) == pytest.approx(2)
    assert tap(app, "Esc Esc Down Down Enter").frame.vehicle.source == OLD_TRIKE.source
    assert mine in [tap(app, "T").terrain for _ in range(5)]


@pytest.mark.parametrize(
    ("seed", "landscape", "scenery", "stays"),
    [
        (2, "lakeland", "forest", True),
        (3, "lakeland", "forest", False),
        (2, "lakeland", "alpine", False),
        (2, "hills", "forest", False),
    ],
)
def test_the_menu_changes_ground_only_if_the_record_was_set_on_other(seed, landscape, scenery, stays):
    terrain = sim.PerlinTerrain(seed, landscape)
    terrain.water_level = 0
    race = choose_record(opened(terrain, scenery=scenery), 1)
    assert (race.terrain is terrain, ground_name(race.terrain)) == (stays, "lakeland 2, forest")


def test_the_menu_stays_where_edits_cannot_be_kept(monkeypatch):
    app = opened(mine := flat())
    monkeypatch.setattr(app.session.document, "rescue", lambda _: False)
    assert (choose_record(app, 0).terrain, app.session.stages.race) == (mine, None)


def test_the_menu_also_plays_a_record_or_goes_back():
    app = opened(flat())
    choose_record(app, 1, "Back")
    assert app.session.panel.items[app.session.panel.row].label.startswith("lakeland")
    tap(app, "Esc")
    choose_record(app, 0, "Watch it")
    assert (app.session.mode.driven, app.session.mode.terrain.name) == (False, "downs.asc")


def test_a_record_on_a_large_map_with_a_flat_sea_is_raced_also_once_the_map_has_moved(monkeypatch):
    heights = np.tile(np.maximum(0.02 * (500 - np.arange(800, dtype=np.float32)), 0), (800, 1))
    np.save("coast.npy", heights)
    key = finish(tap(opened(sim.load_terrain("coast.npy")), "G"), dawdling=10).stage.key
    assert ghost_path(key).stat().st_size < 30_000  # it only names the map
    race = choose_record(opened(flat()), 0)
    assert race.terrain.height(700, 400) == -5
    assert_is_the_record(race, key)

    Path("moved").mkdir()
    moved = Path("coast.npy").rename("moved/coast.npy")
    monkeypatch.setattr("sim.rally.stored.lay_stage", lambda *_: replace(small_stage(), key="0" * 16))
    assert tap(opened(sim.load_terrain(moved)), "G").stage.key == key
    assert_is_the_record(choose_record(opened(sim.load_terrain(moved)), 0), key)
    np.save(moved, 1.01 * heights)
    assert tap(opened(sim.load_terrain(moved)), "G").stage.key != key
