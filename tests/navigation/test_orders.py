"""One order for many vehicles. Every point of every route is checked with `settle` and plain geometry."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import flat, shaped, vehicle_named

import sim

CAR, TANK = map(vehicle_named, ("car", "tank"))


def block(x, y, count=36):
    rows, columns = np.divmod(np.arange(count), 6)
    return np.column_stack([x + 9 * columns, y + 9 * rows, np.random.default_rng(0).uniform(-3, 3, count)])


def check(terrain, vehicle, starts, routes):
    """Returns the ends."""
    trunks = terrain.obstacles(0, 0, *terrain.extent)
    for start, route in zip(starts, routes, strict=True):
        assert [route.x[0], route.y[0], route.yaw[0]][: len(start)] == list(start)
        steps = np.diff(route.x + 1j * route.y)
        assert abs(steps).max() <= 0.5 and route.speed[0] == route.speed[-1] == 0
        sideways = (steps * np.exp(-1j * route.yaw[1:])).real
        assert abs(sideways).max() < 0.2 and abs(np.angle(np.exp(1j * np.diff(route.yaw)))).max() < 0.3
        pose = sim.settle(terrain, vehicle, route.x, route.y, route.yaw, gravity="vertical")
        assert not pose.scraping.any() and pose.tip_margin.min() >= np.radians(5)
        assert route.z == pytest.approx(pose.position[:, 2], abs=0.05)
        if len(trunks):
            assert KDTree(trunks[:, :2]).query(pose.position[:, :2])[0].min() > 1
    return np.array([(route.x[-1], route.y[-1]) for route in routes])


@pytest.mark.parametrize("vehicle", [CAR, TANK], ids=["car", "tank"])
@pytest.mark.parametrize("ground", ["level", "pass", "stones", "wood"])
def test_each_gets_a_passable_route_to_a_place_of_its_own_round_the_goal(ground, vehicle):
    stones = 1.1 * (np.random.default_rng(1).random((301, 301)) < 0.004)
    heights = {
        "pass": lambda x, y: 6.0 * ((abs(y) < 8) & (abs(x - 60) > 7)),
        "stones": lambda x, y: stones * (abs(y) < 30),
    }
    terrain = shaped(heights.get(ground, lambda x, y: 0), 300)
    if ground == "wood":
        terrain.add_area([(0, 0), (300, 0), (300, 300), (0, 300)], "clearing")
        terrain.add_area([(0, 120), (300, 120), (300, 170), (0, 170)], "woods")
    starts = block(120, 30)
    ends = check(terrain, vehicle, starts, routes := sim.plan_routes(terrain, vehicle, starts, (150, 240)))
    apart = KDTree(ends).query(ends, 2)[0][:, 1]
    assert apart.min() > 2 * vehicle.reach and np.hypot(*(ends - (150, 240)).T).max() < 11 * vehicle.reach
    if ground == "level":  # they keep their formation
        assert np.corrcoef(starts[:, 0], ends[:, 0])[0, 1] > 0.9
        assert (
            max(
                route.length - np.hypot(*(end - start[:2]))
                for route, start, end in zip(routes, starts, ends, strict=True)
            )
            < 20
        )


def test_those_that_are_shut_in_or_cannot_stand_get_none_and_the_others_need_no_yaw():
    pen = shaped(lambda x, y: 5.0 * (abs(np.hypot(x + 50, y + 50) - 30) < 2))
    starts = np.array([(50, 50), (40, 45), (55, 60), (80, 50), (-9, 20), (120, 30), (130, 30)])
    routes = sim.plan_routes(pen, CAR, starts, (150, 160))
    assert [route is None for route in routes] == [True] * 5 + [False] * 2
    check(pen, CAR, starts[5:], routes[5:])
    assert sim.plan_routes(pen, CAR, starts[5:], (50, 50)) == [None, None]


def test_one_vehicle_ends_at_the_goal_and_a_crowd_may_stand_on_it_already():
    assert check(flat(), CAR, [(30, 30, 2)], sim.plan_routes(flat(), CAR, [(30, 30, 2)], (150, 160)))[
        0
    ] == pytest.approx((150, 160))
    check(flat(), TANK, block(80, 90, 12), sim.plan_routes(flat(), TANK, block(80, 90, 12), (100, 95)))
    assert sim.plan_routes(flat(), CAR, np.zeros((0, 3)), (9, 9)) == []


def test_bad_orders_are_named():
    for words, order in {
        "starts must be rows": ((5, 5, 0), (50, 50)),
        "the limit is 5,000": (np.ones((5001, 2)), (50, 50)),
        "goal must be": ([(5, 5)], (50, 50, 0)),
        "off the map": ([(50, 50)], (500, 50)),
    }.items():
        with pytest.raises(sim.InputError, match=words):
            sim.plan_routes(flat(), CAR, *order)
