"""Best times and ghosts last between runs of the program, and a fault in their files never stops it."""

import json
import zipfile
from functools import cache

import pytest
from racing import RELEASED, downs, finish, ghost_path, new_race, started, wait
from support import script_user, tap

from sim.files import user_data_folder
from sim.runs.reading import read_poses

pytestmark = pytest.mark.usefixtures("quick_start")
VERSION_1 = RELEASED / "data" / "records.json"


@cache
def stage_key():
    return new_race(user=script_user).stage.key


def records_file(content=None):
    path = user_data_folder() / "records.json"
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


def test_the_best_run_comes_back_as_a_ghost_and_only_a_better_one_replaces_it():
    first = new_race()
    assert first.best is None
    wait(first, 50, throttle=1)
    moment, place = first.frame.time, first.frame.first.pose.position
    finish(first, dawdling=2)

    slower = new_race()
    assert slower.best.splits == pytest.approx(first.field.standings.splits[0], abs=1e-3)
    wait(slower, 50)
    assert slower.ghosts_at(moment)[""].pose.position == pytest.approx(place, abs=0.01)
    finish(slower, dawdling=10)

    faster = new_race()
    assert faster.best == slower.best
    finish(faster)
    assert new_race().best.time == pytest.approx(faster.clock, abs=1e-3)


def test_neither_practice_nor_a_scripted_run_keeps_a_record_and_a_script_meets_no_ghost():
    finish(new_race(user=script_user))
    practice = new_race()
    wait(practice, 6)
    practice.go_back()
    finish(practice)
    assert not records_file().exists()

    finish(new_race(), dawdling=40)
    scripted = new_race(user=script_user)
    wait(scripted, 40)
    assert (scripted.best, scripted.ghosts_at(scripted.frame.time)) == (None, {})


def test_records_of_format_1_open_and_stay_beside_new_ones():
    records_file(VERSION_1.read_bytes())
    finish(new_race())
    records = json.loads(records_file().read_bytes())
    assert records.pop(stage_key())["ground"] == "map, plain"
    assert records == json.loads(VERSION_1.read_bytes())


@pytest.mark.parametrize(
    "content",
    [b"\xff\x00", b"[]", VERSION_1.read_bytes()[:90], VERSION_1.read_bytes().replace(b"105.758", b"NaN")],
)
def test_damaged_records_are_set_aside_with_a_notice(content):
    records_file(content)
    app = started()
    assert "set aside as records-damaged.json" in app.session.told
    finish(app.session.mode)
    assert records_file().with_name("records-damaged.json").read_bytes() == content
    assert stage_key() in json.loads(records_file().read_bytes())


def test_newer_records_and_their_ghosts_are_left_alone():
    finish(new_race(), dawdling=10)
    newer, ghost = b'{"format": 2}', ghost_path(stage_key()).read_bytes()
    records_file(newer)
    app = started()
    assert "newer Hilldrive" in app.session.told
    time = finish(app.session.mode).clock
    assert (records_file().read_bytes(), ghost_path(stage_key()).read_bytes()) == (newer, ghost)
    assert app.session.stages.start_at_once(1).best.time == pytest.approx(time, abs=1e-3)


def test_a_damaged_ghost_is_set_aside_and_its_record_stays():
    finish(new_race())
    path = ghost_path(stage_key())
    path.write_bytes(path.read_bytes()[:300])
    app = started()
    assert "set aside" in app.session.told
    assert app.session.mode.best
    assert [each.stem for each in path.parent.iterdir()] == [f"{path.stem}-damaged"]


def test_a_newer_ghost_is_left_alone():
    finish(new_race(), dawdling=10)
    path = ghost_path(stage_key())
    with zipfile.ZipFile(path) as old:
        manifest = json.loads(old.read("run.json"))
    with zipfile.ZipFile(path, "w") as new:
        new.writestr("run.json", json.dumps(manifest | {"version": 99}))
    newer, app = path.read_bytes(), started()
    assert "newer Hilldrive" in app.session.told
    finish(app.session.mode)
    assert path.read_bytes() == newer


def ghost_seconds():
    return len(read_poses(ghost_path(stage_key()))[0].rows) / 60


def test_a_better_ghost_outlasts_a_stray_comma_and_gives_its_record_back():
    best, ghost = finish(new_race()).clock, ghost_path(stage_key()).read_bytes()
    records_file(records_file().read_bytes().replace(b"}", b"},", 1))
    assert finish(new_race(), dawdling=30).best.time == pytest.approx(best, abs=0.005)
    assert ghost_path(stage_key()).read_bytes() == ghost
    assert json.loads(records_file().read_bytes())[stage_key()]["splits"][-1] == pytest.approx(
        best, abs=0.005
    )


def test_of_two_windows_in_one_stage_the_faster_keeps_both_record_and_ghost():
    faster, slower = new_race(), new_race()
    finish(faster), finish(slower, dawdling=30)
    assert new_race().best.time == pytest.approx(faster.clock, abs=1e-3)
    assert ghost_seconds() == pytest.approx(faster.clock, abs=0.15)


def test_a_record_whose_ghost_cannot_be_written_is_not_stored_without_it():
    (user_data_folder()).mkdir(parents=True)
    (user_data_folder() / "ghosts").write_text("a file in the folder's way")
    session = started().session
    finish(session.mode)
    assert "cannot write" in session.told
    assert not records_file().exists()


def test_where_a_ghost_was_deleted_the_next_run_is_kept_and_the_best_time_stays():
    best = finish(new_race()).clock
    ghost_path(stage_key()).unlink()
    slower = finish(new_race(), dawdling=30).clock
    assert ghost_seconds() == pytest.approx(slower, abs=0.15)
    assert new_race().best.time == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("has_ghost", [True, False])
def test_the_menu_forgets_a_record_once_it_has_asked(has_ghost):
    app = started()
    finish(app.session.mode)
    if not has_ghost:
        ghost_path(stage_key()).unlink()
    to_forget = "Enter " + "Down " * (1 + has_ghost) + "Enter"
    tap(app, f"Tab PageDown {'Down ' * 12}{to_forget} Enter")
    assert new_race().best
    tap(app, f"{to_forget} Down Enter")
    assert (new_race().best, ghost_path(stage_key()).exists()) == (None, False)


def test_other_water_or_sculpting_has_other_records_though_the_track_is_the_same():
    flooded, sculpted = downs(), downs()
    flooded.water_level = -1.9
    sculpted.sculpt("flatten", 65, 65, 4)
    for ground in downs(), flooded, sculpted:
        app = started(terrain=ground)
        assert finish(app.session.mode).best is None
    rows = tap(app, "Tab PageDown").panel.items[13:]
    assert [row.value.split("   ")[0] for row in rows] == [
        "no water",
        "water at -1.9 m",
        "no water, sculpted",
    ]
