"""Routes, checked with `settle` and plain geometry rather than with the planner's own parts."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from support import BUILT_IN, flat, rising_north, shaped

import sim
from sim.terrain.georeference import Affine, Georeference

TRIKE, CAR, TANK = (sim.load_vehicle(name) for name in BUILT_IN)
TURNING = {"trike": (0.6, 1.7 / np.tan(np.radians(38))), "car": (1.3, 2.6 / np.tan(np.radians(34)))}
"""From the vehicle files: how far the rear axle is behind the origin, and the radius of its tightest turn."""


def planned(terrain, vehicle, start, goal, tip_margin=np.radians(5), miss=0.05, **options):  # noqa: B008
    """A route, once it has passed the checks that every route must."""
    route = sim.plan_route(terrain, vehicle, start, goal, tip_margin, **options)
    assert (route.x[0], route.y[0], route.yaw[0]) == start
    assert np.hypot(route.x[-1] - goal[0], route.y[-1] - goal[1]) <= miss
    assert np.hypot(np.diff(route.x), np.diff(route.y)).max() <= 0.5
    assert route.speed[0] == route.speed[-1] == 0 and abs(route.speed).max() <= vehicle.top_speed

    pose = sim.settle(terrain, vehicle, route.x, route.y, route.yaw, gravity="vertical")
    assert not pose.scraping.any() and pose.tip_margin.min() >= tip_margin
    assert route.z == pytest.approx(pose.position[:, 2])

    behind, radius = TURNING.get(vehicle.name, (0.0, 0.0))
    facing = 1j * np.exp(1j * route.yaw)
    steps = np.diff(route.x + 1j * route.y - behind * facing) / (facing[1:] + facing[:-1]) * 2
    assert (abs(np.angle(facing[1:] / facing[:-1])) * radius <= abs(steps) + 1e-9).all()
    assert abs(steps.imag).max() < 0.03  # the axle never moves sideways
    assert (steps.real * (route.speed[1:] + route.speed[:-1]) >= 0).all()
    return route


def reason_for(*arguments, **options):
    with pytest.raises(sim.NoRoute) as caught:
        sim.plan_route(*arguments, **options)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (str(again), again.reason) == (str(caught.value), caught.value.reason)
    assert again.reason in str(again)
    return again.reason


def test_on_level_ground_it_is_straight_and_takes_the_time_that_the_engine_and_brakes_need():
    route = planned(flat(), CAR, (100.0, 20.0, 0.0), (100, 180))
    assert abs(route.x - 100).max() < 0.8 and route.length == pytest.approx(160, abs=0.1)
    early = route.time < 4  # v' = 6.5 (1 - (v / 22)²) has the solution below
    assert route.speed[early] == pytest.approx(22 * np.tanh(6.5 / 22 * route.time[early]), abs=0.1)
    assert (np.diff(route.speed) / np.diff(route.time)).min() > -10


@pytest.mark.parametrize("vehicle", [TRIKE, CAR, TANK], ids=BUILT_IN)
def test_any_goal_near_the_start_is_reached_from_any_heading(vehicle):
    random, ground = np.random.default_rng(1), flat()
    for distance in (0.6, 2.0, 5.0, 12.0, 45.0):
        yaw, bearing = random.uniform(-3, 3, 2).tolist()
        goal = 100 + distance * np.cos(bearing), 100 + distance * np.sin(bearing)
        assert planned(ground, vehicle, (100.0, 100.0, yaw), goal).length < distance + 30


@pytest.mark.parametrize("offset", [(0, 1), (0.6, 3), (-2, 9), (0, -1), (0.5, -4)], ids=str)
def test_a_goal_just_ahead_or_behind_is_driven_straight_to(offset):
    route = planned(flat(), CAR, (100.0, 100.0, 0.0), np.add(offset, 100))
    assert route.length < 1.03 * np.hypot(*offset)


def test_a_goal_at_the_start_needs_no_driving():
    route, world = sim.plan_route(flat(), CAR, (50, 50, 1), (50, 50)), sim.World(flat(), CAR, 50, 50, 1)
    assert route.length == route.duration == 0
    pilot = sim.Autopilot(route)
    assert pilot.controls(world).throttle == 0 and pilot.arrived


def test_it_reverses_out_of_a_dead_end():
    alley = shaped(lambda x, y: 6.0 * (((abs(x) > 2) & (y > -10)) | (y > 5)))
    route = planned(alley, CAR, (100.0, 100.0, 0.0), (140, 60))
    assert route.speed[1] < 0 and route.speed[-2] > 0


def test_a_vehicle_in_a_pen_is_told_so():
    pen = shaped(lambda x, y: 1.4 * (np.maximum(abs(x) + 1, abs(y)) == 3))
    with pytest.raises(sim.NoRoute, match="cannot get away from the start"):
        sim.plan_route(pen, CAR, (100, 100, 0), (140, 60))


def test_the_trike_goes_round_what_the_tank_goes_over():
    # A roof that runs along the way: whoever keeps on it is on a side slope of 22 degrees.
    bank = shaped(lambda x, y: 0.4 * np.maximum(np.minimum(14 - abs(x - 7), 45 - abs(y)), 0))
    trike, tank = (planned(bank, each, (100.0, 30.0, 0.0), (100, 100), miss=3) for each in (TRIKE, TANK))
    assert trike.length > tank.length


def test_it_sees_sculpted_walls_and_finds_a_far_gap_in_one_without_changing_the_ground():
    ground = flat(400)
    for x in np.arange(
        0, 300.0
    ):  # one corner thick, and slanting, so that a coarse search could slip through
        ground.sculpt("raise", x, 50 + x, radius=0.9, amount=3)
    revision = ground.revision
    assert planned(ground, CAR, (90.0, 90.0, 0.0), (40, 150)).x.max() > 300
    assert ground.revision == revision


def test_a_greater_tip_margin_is_kept():
    hill = shaped(lambda x, y: 16 * np.exp(-(x * x + y * y) / 1200))
    planned(hill, CAR, (60.0, 20.0, 0.0), (100, 100), tip_margin=np.radians(30))
    assert reason_for(hill, CAR, (60, 20, 0), (100, 100), np.radians(60)) == "start"


def test_it_threads_a_wood_clear_of_every_trunk():
    woods = sim.PerlinTerrain(3, "hills", scenery="forest")
    trees = woods.obstacles(0, 0, 600, 600)
    counts, xs, ys = np.histogram2d(*trees[:, :2].T, bins=6)
    i, j = np.unravel_index(counts.argmax(), counts.shape)
    x, y = np.meshgrid(xs[i] + np.arange(0, 100.0, 9), ys[j] + np.array([0.0, 100.0]))
    (k, *_), (*_, m) = (np.flatnonzero(row == 1) for row in sim.passability(woods, TANK, x, y))
    route = planned(woods, TANK, (x[0, k], y[0, k], 0.0), (x[1, m], y[1, m]))
    offsets = (trees[:, :1] - route.x + 1j * (trees[:, 1:2] - route.y)) * np.exp(-1j * route.yaw)
    gaps = (
        np.hypot(np.maximum(abs(offsets.real) - 1.6, 0), np.maximum(abs(offsets.imag) - 3, 0)) - trees[:, 2:]
    )
    assert gaps.min() > 0 and (gaps.min(axis=1) < 6).sum() > 5


def test_speeds_allow_for_bends_crests_side_slopes_and_grip():
    def speed_in_the_middle(terrain, start=(200.0, 20.0, 0.0), goal=(200, 380)):
        route = planned(terrain, CAR, start, goal)
        return route.speed[len(route) // 2]

    level = speed_in_the_middle(flat(400))
    assert level > 21
    crest = speed_in_the_middle(shaped(lambda x, y: -0.25 * np.hypot(y, 4), 400))
    assert 5 < crest < np.sqrt(9.81 * 4 / 0.25) * 1.1  # faster than this, it leaves a crest of that radius
    assert speed_in_the_middle(rising_north(25, 400), (20.0, 200.0, -np.pi / 2), (380, 200)) < 0.85 * level

    bends = [planned(flat(), CAR, (100.0, 100.0, 0.0), (140, 60))]
    ford = flat()
    ford.water_level = 0.01
    bends.append(planned(ford, CAR, (100.0, 100.0, 0.0), (140, 60)))
    dry, wet = ((np.diff(np.unwrap(each.yaw)) / np.diff(each.time) * each.speed[1:]) for each in bends)
    assert abs(wet).max() < 0.85 * abs(dry).max() and abs(dry).max() < 13  # the car's cornering, in m/s²


def test_no_route_says_why():
    moat = shaped(lambda x, y: -3.0 * (abs(np.hypot(x, y) - 30) < 6))
    moat.water_level = -0.5
    assert reason_for(moat, CAR, (20, 20, 0), (100, 130)) == "water"
    assert reason_for(moat, CAR, (20, 20, 0), (100, 100)) == "cut off"
    assert reason_for(moat, CAR, (100, 100, 0), (20, 20)) == "cut off"
    assert reason_for(moat, CAR, (20, 20, 0), (100, 201)) == "off the map"
    assert reason_for(moat, CAR, (100, 130, 0), (20, 20)) == "start"
    assert reason_for(sim.PerlinTerrain(), CAR, (0, 0, 0), (20_001, 0)) == "too far"


def test_a_goal_that_is_walled_in_on_endless_ground_is_cut_off():
    ground = sim.PerlinTerrain(2)
    x, y, _ = start = ground.start()
    for turn in np.arange(0, 2 * np.pi, 0.05):
        ground.sculpt("raise", x + 150 + 20 * np.cos(turn), y + 20 * np.sin(turn), radius=2, amount=4)
    assert reason_for(ground, TANK, start, (x + 150, y)) == "cut off"


def test_a_goal_where_the_vehicle_cannot_stand_is_approached_if_that_is_allowed():
    spike = shaped(lambda x, y: np.maximum(12 - 2 * np.hypot(x, y), 0))
    assert reason_for(spike, CAR, (40, 40, 0), (100, 100)) == "cut off"
    route = sim.plan_route(spike, CAR, (40, 40, 0), (100, 100), within=12)
    assert 5 < np.hypot(route.x[-1] - 100, route.y[-1] - 100) < 9


def test_planning_reports_progress_can_be_cancelled_and_repeats_on_a_copy_in_a_thread():
    ground, reports = sim.PerlinTerrain(4, "dunes"), []
    x, y, _ = start = ground.start()
    problem = CAR, start, (x - 120, y + 90)
    route = sim.plan_route(ground, *problem, progress=lambda *report: reports.append(report))
    fractions = [fraction for fraction, _ in reports]
    assert len(fractions) > 20 and fractions == sorted(fractions) and fractions[-1] == 1
    with ThreadPoolExecutor() as pool:
        again = pickle.loads(
            pickle.dumps(pool.submit(sim.plan_route, copy.deepcopy(ground), *problem).result())
        )
    assert np.array_equal(again.x, route.x) and np.array_equal(again.speed, route.speed)
    with pytest.raises(ZeroDivisionError):
        sim.plan_route(ground, *problem, progress=lambda fraction, _: 1 / int(fraction < 0.5))


@pytest.mark.parametrize(
    "bad",
    [
        {"start": (1, 2)},
        {"goal": (1, 2, 3)},
        {"goal": (np.nan, 2)},
        {"tip_margin": 5},
        {"within": -1},
        {"progress": 3},
        {"vehicle": "car"},
    ],
    ids=str,
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(sim.InputError, match=next(iter(bad))):
        sim.plan_route(**{"terrain": flat(), "vehicle": CAR, "start": (9, 9, 0), "goal": (50, 50)} | bad)


def test_it_goes_far_round_a_low_ridge_that_is_no_wall_but_scrapes():
    ridge = shaped(lambda x, y: 0.9 * (y == 0) * (x < 20), 400)
    assert planned(ridge, CAR, (40.0, 180.0, 0.0), (40, 220)).x.max() > 220


@pytest.mark.parametrize("vehicle", [TRIKE, CAR, TANK], ids=BUILT_IN)
def test_waypoints_are_passed_in_order_without_a_stop_also_out_and_back(vehicle):
    random, ground = np.random.default_rng(3), flat()
    for via in [np.array([(60, 160)]), *(random.uniform(40, 160, (3, 2)) for _ in range(3))]:
        route = planned(ground, vehicle, (60, 60, 0), (60, 45), via=via)
        apart = np.hypot(route.x - via[:, :1], route.y - via[:, 1:])
        passed = (apart < 1.5).argmax(axis=1)
        assert apart.min(axis=1).max() < 1.5 and (np.diff(passed) > 0).all()
        assert route.speed[passed[0] - 9 : -1].min() > 0 and route.speed[passed].min() > 1.5
    strict = planned(ground, vehicle, (60, 60, 0), (160, 100), via=[(60, 100), (60, 100)], within=0.1)
    assert np.hypot(strict.x - 60, strict.y - 100).min() < 0.1


@pytest.mark.parametrize("apart", [1.0, 4.0, 9.0])
def test_close_waypoints_along_a_winding_line_are_followed_without_loops(apart):
    x = np.arange(50 + apart, 150, apart)
    via = np.column_stack([x, 50 + 5 * np.sin((x - 50) / 9)])
    route = planned(flat(), CAR, (50, 50, -1.1), (155, 50), via=via)
    assert np.hypot(route.x - via[:, :1], route.y - via[:, 1:]).min(axis=1).max() < 3 and route.length < 118


@pytest.mark.parametrize("on_a_road", [False, True])
def test_no_wheel_enters_an_area_to_avoid(on_a_road):
    ground = flat(400)
    if on_a_road:
        ground.add_road([(200, 10), (200, 390)])
    cup = [(120, 150), (130, 150), (130, 220), (270, 220), (270, 150), (280, 150), (280, 221), (120, 221)]
    areas = [cup, [(280, 100), (399, 100), (399, 300), (280, 300)]]
    route = planned(ground, TANK, (200, 60, 0), (200, 340), avoid=areas)
    wheels = sim.settle(ground, TANK, route.x, route.y, route.yaw).wheel_centers
    assert not any(shapely.contains_xy(shapely.Polygon(area), *wheels.T[:2]).any() for area in areas)
    assert 110 < route.x.min() < 120 and route.length < 400
    assert reason_for(ground, TANK, (200, 60, 0), (300, 200), avoid=areas) == "cut off"
    assert reason_for(ground, TANK, (300, 200, 0), (200, 60), avoid=areas) == "start"


def test_a_speed_limit_holds_in_the_route_and_in_the_drive():
    route, world = planned(flat(), CAR, (100, 40, 0), (100, 80), max_speed=4), sim.World(flat(), CAR, 100, 40)
    assert route.speed.max() == 4 and route.duration == pytest.approx(40 / 4 + 0.7, abs=0.2)
    pilot, fastest = sim.Autopilot(route), 0
    while world.time < 3:
        world.step(pilot.controls(world))
        fastest = max(fastest, world.speed)
    assert fastest == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("vehicle", [TRIKE, CAR, TANK], ids=BUILT_IN)
def test_a_goal_just_beside_the_start_is_met_as_closely_as_was_asked(vehicle):
    for goal in (100.3, 100), (99.85, 100.1), (100, 100.3):
        planned(flat(), vehicle, (100, 100, 0), goal, miss=0.1, within=0.1)
    planned(flat(), vehicle, (100, 100, 0), (88, 109), miss=0.002, within=0.001)


def surveyed_lake(west, east):
    """300 m square, with no data from y = 100 to 200."""
    heights = np.zeros((301, 301)) + 0.01 * np.arange(301)
    heights[100:200, west:east] = np.nan
    np.save("survey.npy", heights[::-1])
    return sim.load_terrain("survey.npy", spacing=1)


def test_it_goes_round_a_void_where_it_can_and_else_says_how_much_is_a_guess():
    sim.save_terrain(surveyed_lake(0, 285), "lake.hilldrive")
    route = planned(sim.load_terrain("lake.hilldrive"), CAR, (30, 75, 0), (30, 225))
    assert route.filled == 0 and not route.notes and route.x[abs(route.y - 150) < 45].min() > 284
    with pytest.warns(UserWarning, match="100 m of this route lie where the map has no data"):
        route = planned(surveyed_lake(0, 301), CAR, (30, 75, 0), (30, 225))
    assert pickle.loads(pickle.dumps(route)).filled == pytest.approx(100, abs=0.5)


def test_a_place_in_the_maps_own_coordinates_gets_a_hint():
    ground = flat()
    ground.georeference = Georeference(Affine(c=564_000, f=146_000))
    for ends in ((100, 100, 0), (564_100, 146_100)), ((564_100, 146_100), (100, 100)):
        with pytest.raises(sim.NoRoute, match=r"off the map.*from_map converts"):
            sim.plan_route(ground, CAR, *ends)


def test_bad_waypoints_areas_and_limits_are_named():
    for words, options in {
        "via must be": {"via": (5, 6)},
        "via must be finite": {"via": [(5, np.nan)]},
        "waypoint 2 .* is off the map": {"via": [(50, 60), (500, 60)]},
        "avoid must be a list": {"avoid": 3},
        "avoided area's outline must be rows": {"avoid": [(0, 0), (9, 0), (9, 9)]},
        "crosses or touches itself": {"avoid": [[(0, 0), (9, 9), (9, 0), (0, 5)]]},
        "max_speed must be from": {"max_speed": 0},
    }.items():
        with pytest.raises(sim.InputError, match=words):
            sim.plan_route(flat(), CAR, (100, 100), (100, 150), **options)
