"""Best times and ghosts last between runs of the program, and a fault in their files never stops it."""

import json
import zipfile

import pytest
from racing import RELEASED, finish, notices, small_stage, started, wait

from sim.app.rally.records import ghost_path
from sim.files import user_data_folder

pytestmark = pytest.mark.usefixtures("quick_start")
VERSION_1 = RELEASED / "data" / "records.json"


def records_file(content=None):
    path = user_data_folder() / "records.json"
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


def test_the_best_run_comes_back_as_a_ghost_and_only_a_better_one_replaces_it():
    first = started().rally.attempt
    assert first.best is None
    wait(first, 50, throttle=1)
    moment, place = first.time, first.pose.position
    finish(first, dawdling=2)

    slower = started().rally.attempt
    assert slower.best.splits == pytest.approx(first.standings.splits[0], abs=1e-3)
    wait(slower, 50)
    assert slower.ghost_at(moment).pose.position == pytest.approx(place, abs=0.01)
    finish(slower, dawdling=10)

    faster = started().rally.attempt
    assert faster.best == slower.best
    finish(faster)
    assert started().rally.attempt.best.time == pytest.approx(faster.clock, abs=1e-3)


def test_neither_practice_nor_a_scripted_run_keeps_a_record_and_a_script_meets_no_ghost():
    finish(started(personal=False).rally.attempt)
    practice = started().rally.attempt
    practice.restore(practice.state)
    finish(practice)
    assert not records_file().exists()

    finish(started().rally.attempt, dawdling=40)
    scripted = started(personal=False).rally.attempt
    wait(scripted, 40)
    assert (scripted.best, scripted.ghost_at(scripted.time)) == (None, None)


def test_records_of_format_1_open_and_stay_beside_new_ones():
    records_file(VERSION_1.read_bytes())
    finish(started().rally.attempt)
    records = json.loads(records_file().read_bytes())
    assert records.pop(small_stage().key)["ground"] == "map, plain"
    assert records == json.loads(VERSION_1.read_bytes())


@pytest.mark.parametrize(
    "content",
    [b"\xff\x00", b"[]", VERSION_1.read_bytes()[:90], VERSION_1.read_bytes().replace(b"105.758", b"NaN")],
)
def test_damaged_records_are_set_aside_with_a_notice(content):
    records_file(content)
    app = started()
    assert "set aside as records-damaged.json" in notices(app)
    finish(app.rally.attempt)
    assert records_file().with_name("records-damaged.json").read_bytes() == content
    assert small_stage().key in json.loads(records_file().read_bytes())


def test_newer_records_and_their_ghosts_are_left_alone():
    finish(started().rally.attempt, dawdling=10)
    newer, ghost = b'{"format": 2}', ghost_path(small_stage().key).read_bytes()
    records_file(newer)
    app = started()
    assert "newer Hilldrive" in notices(app)
    time = finish(app.rally.attempt).clock
    assert (records_file().read_bytes(), ghost_path(small_stage().key).read_bytes()) == (newer, ghost)
    assert app.rally.start_at_once(1).best.time == pytest.approx(time, abs=1e-3)


def test_a_damaged_ghost_is_set_aside_and_its_record_stays():
    finish(started().rally.attempt)
    path = ghost_path(small_stage().key)
    path.write_bytes(path.read_bytes()[:300])
    app = started()
    assert "set aside" in notices(app)
    assert app.rally.attempt.best
    assert [each.stem for each in path.parent.iterdir()] == [f"{path.stem}-damaged"]


def test_a_newer_ghost_is_left_alone():
    finish(started().rally.attempt, dawdling=10)
    path = ghost_path(small_stage().key)
    with zipfile.ZipFile(path) as old:
        manifest = json.loads(old.read("run.json"))
    with zipfile.ZipFile(path, "w") as new:
        new.writestr("run.json", json.dumps(manifest | {"version": 99}))
    newer, app = path.read_bytes(), started()
    assert "newer Hilldrive" in notices(app)
    finish(app.rally.attempt)
    assert path.read_bytes() == newer
