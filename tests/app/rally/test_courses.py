"""Building a course on the map, racing it and keeping it; and making one of a recorded line."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from racing import cross, finish, wait
from support import finish_jobs, flat, person, play, script_user, session_on, shaped, tap, vehicle_named

import sim
from sim.app import main
from sim.app.loop import MainLoop
from sim.rally.courses import lay_course
from sim.rally.field import Field
from sim.rally.importing import course_along
from sim.rally.records import Records
from sim.rally.stored import course_search
from sim.terrain.construction import add_ramp
from sim.terrain.courses import CoursePlan

pytestmark = pytest.mark.usefixtures("quick_start")
CORNERS = (60, 60), (200, 70), (190, 200), (70, 190)


class Author:
    """At the map, with a new course."""

    def __init__(self, terrain=None, user=person):
        profile = user(rivals=0, scenery="plain")
        self.app = MainLoop(session_on(terrain or flat(260), start=(20, 20, 0), profile=profile), None)
        self.session, self.editor = self.app.session, self.app.session.editor
        self.keys("Z B")

    def keys(self, text):
        return tap(self.app, text)

    def point(self, place):
        self.app.user.point(tuple(self.session.map.viewport.to_pixels(place) / self.session.map.size), (0, 0))

    def click(self, *places, button="LeftButton"):
        for place in places:
            self.point(place)
            self.keys(button)
        return self

    def drag(self, place, to):
        self.point(place)
        self.app.user.press("LeftButton")
        self.point(to)
        self.app.user.release("LeftButton")
        finish_jobs(self.session)

    @property
    def gates(self):
        return [(round(each.real), round(each.imag)) for each in self.editor.plan.gates]


def laid(terrain, *gates, laps=0, vehicle="car"):
    plan = CoursePlan("Trial", tuple(complex(*each) for each in gates), laps)
    return lay_course(terrain, vehicle_named(vehicle), plan, lambda *_: None, {})


def raced(terrain, stage, rivals=0):
    field = Field(terrain, stage, rivals)
    while not field.standings.finished.all() and field.clock < 2 * stage.duration:
        field.step(None)
    return field.standings


def with_a_moat(ramp=True):
    """Deep water right across the map, which only a jump clears."""
    terrain = shaped(lambda x, y: -3.0 * (abs(y - 52) < 9), 260)
    terrain.water_level = -0.5
    if ramp:
        add_ramp(terrain, 130 + 152j, 1j)
    return terrain


def test_gates_are_clicked_dragged_put_in_deleted_and_undone():
    author = Author().click(*CORNERS[:3])
    assert author.gates == list(CORNERS[:3])
    assert author.editor.laid.stage.length == pytest.approx(140.4 + 130.4, rel=0.03)
    centre = author.session.map.viewport.centre.copy()
    author.drag(CORNERS[1], (230, 40))
    assert (author.gates[1], *author.session.map.viewport.centre) == ((230, 40), *centre)
    author.click((145, 50))  # on the first leg
    assert author.gates == [CORNERS[0], (145, 50), (230, 40), CORNERS[2]]
    author.click((231, 41), button="RightButton")
    assert author.gates == [CORNERS[0], (145, 50), CORNERS[2]]
    author.keys("Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Y")
    assert author.gates == [CORNERS[0], (230, 40), CORNERS[2]]
    assert author.session.world.terrain.courses == (author.editor.plan,)

    stage = author.keys("G").mode.stage
    assert stage.course.gates[:, :2] == pytest.approx(np.array(author.gates), abs=2)


@pytest.mark.parametrize(
    ("place", "why"), [((130, 177), "cannot stand"), ((-9, 100), "off the map"), ((130, 57), "too near")]
)
def test_a_click_where_no_gate_can_be_says_why(place, why):
    terrain = shaped(lambda x, y: -3.0 * (abs(y - 47) < 20), 260)
    terrain.water_level = -0.5
    author = Author(terrain).click((130, 50), place)
    assert (author.gates, why in author.session.told) == ([(130, 50)], True)


def test_two_gates_that_a_deletion_leaves_on_one_spot_are_named():
    with pytest.raises(sim.InputError, match="two gates of leg 2 are too near"):
        laid(with_a_moat(), (130, 40), (130, 150), (130, 150))


def test_a_leg_follows_a_road_and_its_climb_is_added_up():
    terrain = shaped(lambda x, y: 20 + 0.05 * y, 260)
    road = terrain.add_road([(40, 40), (60, 100), (110, 170), (160, 200), (220, 210)])
    stage = Author(terrain).click((47, 58), (200, 208)).editor.laid.stage
    first, last = stage.gate_points
    driven = shapely.points(stage.route.x[first:last], stage.route.y[first:last])
    assert shapely.distance(driven, shapely.LineString(road.points)).max() < 2
    assert stage.climb == pytest.approx(0.05 * (208 - 58), abs=0.6)


def test_a_click_on_the_start_closes_the_loop_and_every_lap_must_be_driven():
    author = Author().click(*CORNERS, CORNERS[0])
    race = author.keys("L G").mode
    assert (race.course.laps, len(race.course.gates)) == (3, 13)
    assert race.stage.length == pytest.approx(3 * shapely.LinearRing(CORNERS).length, rel=0.04)
    wait(race, 5)
    for gate in range(1, 13):
        assert not race.finished
        cross(race, (gate - 1) % 4 + 1)
    assert race.finished


def test_the_autopilot_keeps_count_of_its_laps_through_a_recovery():
    terrain = flat(130)
    field = Field(terrain, laid(terrain, (30, 30), (85, 35), (55, 80), laps=3).stage, 1)
    while field.standings.next_gate[0] < 8:
        field.step(None)
    field.send_back(np.array([True, False]))
    while field.clock < 150 and (field.fleet.speed.any() or not field.standings.finished.all()):
        field.step(None)
    assert (field.standings.finished.all(), field.standings.recoveries.tolist()) == (True, [1, 0])
    assert abs(field.places - field.stage.points[-1]).max() < 9
    assert field.clock < field.standings.splits[:, -1].max() + 15  # and it drove no further lap


def test_one_who_is_lapped_passes_the_winner_that_has_parked():
    terrain = flat(130)
    field = Field(terrain, laid(terrain, (30, 30), (85, 35), (55, 80), laps=2).stage, 1)
    route, end = field.stage.route, len(field.stage.route) - 1
    field.fleet.place(route.x[end], route.y[end], route.yaw[end], which=np.array([False, True]))
    field.standings = replace(field.standings, next_gate=np.array([1, 7]))
    while field.standings.next_gate[0] < 4 and field.clock < 40:
        field.step(None)
    assert (field.standings.next_gate[0], field.standings.recoveries[0]) == (4, 0)


def test_the_planner_marks_a_leg_that_only_a_jump_can_make_and_the_autopilot_takes_it_flat_out():
    assert "finds no way" in laid(with_a_moat(ramp=False), (130, 40), (130, 110), (130, 220)).faults[0].text
    stage, faults = laid(terrain := with_a_moat(), (130, 40), (130, 110), (130, 220))
    assert ([each.leg for each in faults], stage.course.jumps, stage.course.gold_time) == ([1], (2,), None)
    standings = raced(terrain, stage, rivals=1)
    assert (standings.finished.all(), standings.recoveries.sum()) == (True, 0)


@pytest.mark.parametrize(("crossings", "words"), [(4, "and 1 more leg,"), (5, "and 2 more legs,")])
def test_the_legs_that_are_not_told_are_counted(crossings, words):
    gates = tuple(complex(40 + 30 * k, 200 if k % 2 else 150) for k in range(crossings + 1))
    terrain = shaped(lambda x, y: -3.0 * (abs(y - 45) < 9), 260)
    terrain.water_level = -0.5
    search = course_search(
        terrain, vehicle_named("car"), CoursePlan("Wet", gates, 0), Records(None, print), {}
    )
    assert search(lambda *_: None).faults[-1].startswith(words)


def test_the_authors_own_finish_sets_the_medals_of_a_jump_and_they_are_saved():
    author = Author(with_a_moat()).click((130, 40), (130, 220))
    practice = play(author.keys("G"), "W:0.2 Backspace:0.05").mode
    assert (finish(practice).medal, practice.result()["medal_times_s"]) == (None, {})
    first = finish(author.keys("Shift+G").mode, dawdling=100)
    assert first.medal == "gold"
    assert first.result()["medal_times_s"]["gold"] == pytest.approx(first.clock, abs=0.11)
    assert finish(author.keys("Shift+G").mode, dawdling=140).medal == "bronze"

    author.keys("Z N")
    author.app.user.type("Leap")
    author.keys("Enter Ctrl+S Enter")
    friend = session_on(sim.load_terrain("Leap.hilldrive"), profile=script_user())
    friend.stages.race_course(friend.world.terrain.courses[0])
    assert (friend.mode.course.name, friend.mode.gold_time) == ("Leap", first.gold_time)
    author.drag((130, 40), (130, 20))
    assert author.editor.laid.stage.course.gold_time is None


def test_racing_again_takes_the_course_as_it_is_now():
    author = Author().click(*CORNERS[:2])
    author.keys("G")
    author.keys("Z")
    assert len(author.click(CORNERS[2]).keys("Z Shift+G").mode.course.gates) == 3


def test_a_course_with_a_record_is_raced_on_its_stored_track(monkeypatch):
    author = Author().click(*CORNERS, CORNERS[0])
    first = finish(author.keys("G").mode)
    monkeypatch.setattr("sim.rally.stored.lay_course", None)
    author.session.stages.race_course(replace(author.editor.plan, name="Renamed"))
    again = finish_jobs(author.session).mode
    assert (again.best.time, again.course.name, again.course.laps) == (round(first.clock, 3), "Renamed", 2)
    assert again.stage.length == pytest.approx(first.stage.length, abs=2)


def test_a_person_is_asked_for_a_name_once_and_a_script_never():
    author = Author().click(*CORNERS[:2])
    assert author.keys("Ctrl+S Esc").panel is author.session.map
    assert not list(Path().glob("*.hilldrive"))
    author.keys("Ctrl+S")
    author.app.user.type("../My valley")
    author.keys("Enter")
    assert author.click(CORNERS[2]).keys("Ctrl+S").panel is author.session.map
    assert len(sim.load_terrain("My-valley.hilldrive").courses[0].gates) == 3
    play(session_on(flat()), "Ctrl+S")
    assert {each.name for each in Path().glob("*.hilldrive")} == {"My-valley.hilldrive", "map.hilldrive"}


def test_an_unsaved_course_goes_to_a_recovery_file_and_the_menu_races_or_deletes_it():
    author = Author().click(*CORNERS[:2])
    author.keys("B B")
    author.click(*CORNERS[2:])
    author.session.document.rescue(author.session.drive.place)
    (kept,) = Path("data").rglob("recovered-*")
    assert [each.name for each in sim.load_terrain(kept).courses] == ["Course 1", "Course 2"]
    assert author.keys("Z Tab PageDown PageDown Down Enter Enter").mode.course.name == "Course 1"
    author.keys("Tab PageDown PageDown Down Enter Down Down Enter Down Enter")
    assert [each.name for each in author.session.world.terrain.courses] == ["Course 2"]


def test_two_courses_cannot_share_a_name_and_other_ground_ends_the_building():
    author = Author().click(*CORNERS[:2])
    author.keys("B B")
    author.click(*CORNERS[2:]).editor.rename("Course 1")
    assert (author.editor.plan.name, "already has" in author.session.told) == ("Course 2", True)
    assert author.keys("Z T Z").editor.plan is None


def write_line(points, name="ride.csv"):
    Path(name).write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    return name


def test_a_jittery_ride_beside_a_road_is_raced_on_the_road():
    terrain, random = shaped(lambda x, y: 0.4 * x, 400), np.random.default_rng(1)
    y = np.arange(20.0, 380)
    road = terrain.add_road(np.column_stack([200 + 15 * np.sin(y / 40), y]))
    ride = np.repeat(road.points[30:-40:3], [1] * 40 + [200] + [1] * 56, axis=0)  # with a long rest
    ride = ride @ (1, 1j) + 4 + random.normal(0, 1.5, (len(ride), 2)) @ (1, 1j)
    stage, faults = lay_course(terrain, vehicle_named("car"), course_along(terrain, "Ride", ride), print, {})
    driven = shapely.points(stage.course.track[40:-60])
    assert (faults, shapely.distance(driven, shapely.LineString(road.points)).max() < 1.5) == ([], True)
    assert stage.length == pytest.approx(shapely.LineString(road.points[30:-40]).length, rel=0.03)


def test_a_line_through_a_house_goes_round_it_and_one_through_a_moat_says_where():
    terrain = with_a_moat(ramp=False)
    terrain.add_building([(126, 80), (133, 80), (133, 88), (126, 88)])
    app = MainLoop(session_on(terrain, start=(20, 20, 0)), None)
    app.commands.open_files(write_line([(130, 30), (130, 230)]))
    route = app.session.mode.stage.route
    assert not terrain.solid(route.x, route.y).any()
    assert app.session.told.startswith("ride, leg 3: the car ")
    assert "14" in app.session.told.split(" m from the start, at 130,17")[0][-3:]
    assert [each.name for each in terrain.courses] == ["ride"]


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(10, 10), (60, 10)], "too short: it has 50 m"),
        ([(10, 10), (250, 10), (10, 20)] * 70, "too long"),
        ([(10, 10), (200, 10), (400, 10)], "leaves the map after"),
        ([(-900, 10), (-400, 10)], "is off the map"),
    ],
)
def test_a_line_that_can_be_no_course_gets_a_message(points, cause, capsys):
    np.save("flat.npy", np.zeros((261, 261)))
    assert main(["--headless", "--terrain", "flat.npy", "--track", write_line(points)]) == 2
    assert cause in capsys.readouterr().err


def test_the_track_flag_ends_with_a_races_json_and_leaves_nothing_unsaved(capsys):
    np.save("flat.npy", np.zeros((261, 261)))
    flags = (
        f"--headless --terrain flat.npy --track {write_line([(60, 60), (180, 60)])} --autopilot --rivals 1"
    )
    assert not main(flags.split())
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert [result[each] for each in ("finished", "name", "rivals", "stage")] == [True, "ride", 1, 0]
    assert result["length_m"] == pytest.approx(120, abs=1)
    assert not list(Path().rglob("recovered-*"))
