"""A stage is the same every time, can be driven, and suits its ground; or a message says why not."""

from pathlib import Path

import numpy as np
import pytest
from racing import downs, small_stage
from support import ROOT, flat, play, rising_north, session_on, shaped

import sim
from sim.app.document.destinations import apply_scenery
from sim.app.loop import MainLoop
from sim.rally.laying import lay_stage
from sim.vehicles.traversability import passable

CAR = sim.load_vehicle("car")


@pytest.fixture(scope="module")
def lakeland():
    """The trike is the hardest to lay a stage for, and this ground has woods and water."""
    terrain = sim.PerlinTerrain(2, "lakeland")
    apply_scenery(terrain, "auto", own=True)
    return terrain, lay_stage(terrain, sim.load_vehicle("trike"), 6)


def test_a_stage_takes_one_to_two_minutes_with_bends_climbs_and_a_crest(lakeland):
    terrain, stage = lakeland
    route = stage.route
    heights, turns = terrain.height(route.x, route.y)[::25], np.diff(np.unwrap(route.yaw))  # each 10 m
    assert 60 <= stage.duration <= 120
    assert min(turns.clip(0).sum(), -turns.clip(None, 0).sum()) > np.pi
    assert np.diff(heights).clip(0).sum() > 30
    assert np.minimum(heights[5:-5] - heights[:-10], heights[5:-5] - heights[10:]).max() > 1.5


def test_the_track_keeps_the_rule_and_stays_away_from_itself(lakeland):
    terrain, stage = lakeland
    route = stage.route
    assert passable(terrain, stage.vehicle, route.x, route.y, route.yaw).all()
    points, along = (route.x + 1j * route.y)[::5], route.distance[::5]
    assert abs(points - points[:, None])[abs(along - along[:, None]) > 70].min() > 12


def test_the_grid_and_the_gates_are_clear_of_trees_and_water(lakeland):
    terrain, stage = lakeland
    assert len(stage.grid) == 8
    assert passable(terrain, stage.vehicle, *stage.grid.T).all()
    places = stage.grid[:, 0] + 1j * stage.grid[:, 1]
    assert np.sort(abs(places - places[:, None]))[:, 1].min() > 2.5
    x, y, yaw, width = stage.course.gates.T
    assert (((places - complex(x[0], y[0])) / np.exp(1j * yaw[0])).imag < 0).all()
    across = (x + 1j * y + np.linspace(-0.5, 0.5, 25)[:, None] * width * np.exp(1j * yaw)).ravel()
    assert (terrain.height(across.real, across.imag) > terrain.water_level).all()
    assert not len(terrain.land.solids_near(across.real, across.imag, 0.2)[0])


def test_a_small_map_gets_a_loop_with_room_for_three_rivals():
    route = small_stage().route
    assert np.hypot(route.x[-1] - route.x[0], route.y[-1] - route.y[0]) < 50
    assert abs(np.unwrap(np.arctan2(route.y - 65, route.x - 65))[[0, -1]] @ [1, -1]) > 1.5 * np.pi
    assert len(small_stage().grid) >= 4


def test_a_stage_is_the_same_whatever_was_done_before_and_the_next_is_another():
    session = session_on(downs(), start=(30, 90, 2.0))
    session.world.terrain.sculpt("raise", 60, 60, 30, 5)
    session.world.terrain.undo()
    play(session, "W+A:0.2 V V V G")
    stage = session.mode.stage
    assert (stage.number, stage.key) == (1, session_on(downs()).stages.start_at_once(1).stage.key)
    assert np.array_equal(stage.grid, small_stage().grid)
    assert np.array_equal(stage.course.gates, small_stage().course.gates)

    play(session, "G Shift+G")
    assert session.mode.stage.number == 2
    assert np.hypot(*(session.mode.stage.grid[0, :2] - stage.grid[0, :2])) > 5


def test_a_stage_is_never_carried_over_to_other_ground():
    session = play(session_on(downs()), "G T G")
    assert session.mode.stage.ground == "hills 5, plain"


def test_a_stage_is_found_on_the_one_island_of_a_large_map():
    x, y = np.meshgrid(*2 * [20.0 * np.arange(400)])
    terrain = sim.HeightMap(np.clip(6 - np.hypot(x - 6500, y - 1500) / 40, -5, 3), spacing=20)
    terrain.water_level = 0
    route = lay_stage(terrain, sim.load_vehicle("tank"), 1).route
    assert np.hypot(route.x - 6500, route.y - 1500).max() < 240


def flooded():
    terrain = flat(150)
    terrain.water_level = 3
    return terrain


@pytest.mark.parametrize(
    ("ground", "reason"),
    [
        (lambda: flat(40), "40 by 40 m is too small"),
        (lambda: sim.HeightMap(np.zeros((11, 900))), "899 by 10 m is too small"),
        (lambda: rising_north(55, 150), "too steep, rough, wooded or wet for the car"),
        (lambda: shaped(lambda x, y: 3 * np.sin(x) * np.sin(y), 150), "too steep, rough, wooded or wet"),
        (flooded, "too steep, rough, wooded or wet"),
    ],
)
def test_where_there_is_no_stage_a_notice_says_why_and_the_drive_goes_on(ground, reason):
    app = MainLoop(session_on(ground(), start=(5, 5, 0)), None)
    app.session.stages.next_stage()
    assert reason in app.session.told
    assert app.session.drive.is_free


def test_a_slow_robot_has_no_stage():
    with pytest.raises(sim.InputError, match="too slow"):
        lay_stage(downs(), sim.load_vehicle(Path(ROOT, "examples", "rover.toml")), 1)
