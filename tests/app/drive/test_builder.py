"""The road, the ramp and the eraser, and features in every part of the program."""

from pathlib import Path

import numpy as np
import pytest
import shapely
from built import box, gaps_to, looks, lumpy, same, slopes_of, village
from support import BUILT_IN, drive, flat, person, play, rising_north, session_on, tap

import sim
from sim.app.drive.recording import recording
from sim.app.loop import MainLoop, ending_safely
from sim.app.modes.replay import Replay
from sim.app.recovery import recovery_files
from sim.runs.reading import read_run

SIZE = 400, 400
ROAD, RAMP, ERASER = ("E" + " Q" * count for count in (4, 5, 6))


def click(session, *places):
    inputs, terrain = MainLoop(session, None).user, session.world.terrain
    for x, y in places:
        view = session.look(SIZE).view
        inputs.point(tuple(view.to_pixels(np.array([x, y, terrain.height(x, y)])) / SIZE), (0, 0))
        inputs.press("LeftButton")
        inputs.release("LeftButton")
    return terrain


def from_above(terrain, keys):
    session = play(session_on(terrain, start=(120, 120, 0)), f"7 {keys}")
    session.view.camera.zoom(-8)
    return play(session, ":1")


def test_clicks_lay_one_smooth_road_which_is_one_step_of_undo():
    session, places = (
        from_above(lumpy(rise=0.1), f"{ROAD} ] -"),
        [(90, 95), (115, 108), (140, 100), (150, 130)],
    )
    terrain = click(session, *places, places[-1])
    (road,) = terrain.features
    assert (road.surface, road.width) == ("gravel", 8) and "Road laid" in session.told
    assert gaps_to(shapely.LineString(road.points), *np.transpose(places)).max() < 1
    assert np.abs(np.diff(np.unwrap(np.angle(np.diff(road.points @ (1, 1j)))))).max() < 0.3
    assert np.abs(slopes_of(terrain, road)[1]).max() < 0.08
    click(session, (115, 110), (110, 140))
    assert (
        len(terrain.features) == 2
        and gaps_to(shapely.LineString(road.points), *terrain.features[1].points[0]) < 0.1
    )
    assert play(session, "Ctrl+Z") and terrain.features == [road]
    assert play(session, "Ctrl+Z") and not terrain.features and not terrain.undo()


def test_an_undo_in_the_middle_of_a_road_costs_no_earlier_work():
    session = from_above(flat(240), ROAD)
    house = session.world.terrain.add_building(box(150, 150, 5))
    terrain = click(session, (90, 95), (115, 100))
    play(session, "Ctrl+Z")
    click(session, (100, 130), (130, 135), (135, 110))
    assert [each.kind for each in terrain.features] == ["building", "road"] and terrain.features[0] == house


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(
    "ground", [lambda: flat(400), lambda: rising_north(-6, 400), lambda: rising_north(4, 400)]
)
def test_a_ramp_makes_a_good_jump_at_the_first_try(name, ground):
    session = play(session_on(ground(), name, (200, 40, 0)), f"{RAMP} :0.1 Enter E")
    states = drive(session.world, 14 if name == "tank" else 9, throttle=1)
    flying = [state for state in states if state.airborne]
    assert 0.5 < len(flying) / 60 < 2.5 and max(abs(state.pose.roll) for state in states) < 0.02
    assert not any(state.pose.scraping for state in states if state.time < flying[0].time)
    assert states[-1].speed > 0.6 * flying[0].speed


def test_a_ramp_on_a_road_is_as_high_as_one_beside_it():
    heights = []
    for x in (200, 20):
        terrain = flat(400)
        terrain.add_road([(x, 10), (x, 390)], 7)
        ramp = play(session_on(terrain, start=(201.5, 40, 0)), f"{RAMP} :0.1 Enter").world.terrain.features[1]
        x, y = np.linspace(*ramp.points).T
        heights.append(terrain.height(x + np.c_[[-2, 0, 2]], y))
        assert set(terrain.surface(x, y)) == {"dirt"}
    assert heights[0] == pytest.approx(heights[1], abs=1e-3) and heights[0].max() > 2.5


def test_the_eraser_takes_the_uppermost_feature_and_says_which():
    session = from_above(village("plain"), ERASER)
    terrain, before = session.world.terrain, session.world.terrain.features
    click(session, (100, 136), (150, 120))
    assert [(each.kind, each.width) for each in before if each not in terrain.features] == [
        ("road", 7),
        ("building", 0),
    ]
    assert "Erased the road" in session.told
    click(session, (150, 150))
    assert "Nothing to erase" in session.told and len(terrain.features) == len(before) - 2


def test_the_default_brush_makes_a_gentle_hill_in_three_seconds():
    session = play(session_on(flat(), start=(100, 60, 0)), "E Enter:3")
    hill = session.world.terrain.height(100, np.arange(60, 100))
    assert 1 < hill.max() < 3 and np.abs(np.diff(hill)).max() < np.tan(np.radians(22))


def test_a_run_shows_features_as_they_came_and_went():
    session, moments = session_on(village(), start=(30, 120, -np.pi / 2)), []
    terrain = session.world.terrain
    with recording(session.playback, session.notices, Path("a.hillrun")):
        for change in (
            lambda: None,
            lambda: terrain.add_road([(40, 60), (40, 200)], 4, "dirt"),
            lambda: terrain.remove(terrain.features[2]),
            lambda: terrain.undo() and terrain.undo(),
        ):
            change()
            play(session, ":0.2")
            moments.append((session.world.state.ticks, looks(terrain)))
    replay = Replay(read_run(Path("a.hillrun")))
    for frame, expected in (*moments, *moments[::-1]):
        replay.seek(frame)
        assert same(looks(replay.terrain), expected)
    assert not same(moments[0][1], moments[1][1]) and not same(moments[1][1], moments[2][1])


def test_a_road_that_was_never_saved_is_in_the_recovery_file():
    session = session_on(flat(240), start=(120, 120, 0), profile=person())
    with ending_safely(session):
        tap(MainLoop(session, None), f"7 {ROAD}")
        terrain = click(session, (115, 116), (126, 124))
    (kept,) = recovery_files()
    assert len(terrain.features) == 1 and same(looks(sim.load_terrain(kept.path)), looks(terrain))
