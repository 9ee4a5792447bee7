"""Vehicles on the autopilot among each other: passes, crossings and crowds, judged by where they end."""

import copy
import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from support import flat, shaped, vehicle_named

import sim
from sim.navigation.planning.costs import Costs

CAR, TANK = map(vehicle_named, ("car", "tank"))


def drive(fleet, pilot, seconds, watch=lambda: None):
    """Until all have arrived. Returns their places."""
    while fleet.time < seconds and not np.all(pilot.arrived):
        controls = pilot.controls(fleet)
        watch()
        for _ in range(4):  # a driver may be asked less often than each tick, which is quicker
            fleet.step(controls)
    return fleet.pose.position[..., :2]


def check_all_arrive(terrain, vehicle, starts, goals, allowance):
    routes = [sim.plan_route(terrain, vehicle, *ends) for ends in zip(starts, goals, strict=True)]
    fleet, pilot = sim.Fleet(terrain, vehicle, *np.transpose(starts), collide=True), sim.Autopilot(routes)
    ends = drive(fleet, pilot, allowance * max(route.duration for route in routes))
    assert pilot.arrived.all() and np.hypot(*(ends - goals).T).max() < 1.5


@pytest.mark.parametrize(
    ("vehicle", "width", "length", "seed"), [(TANK, 12, 20, 1), (TANK, 12, 20, 2), (CAR, 6, 90, 3)]
)
def test_one_side_yields_at_a_pass(vehicle, width, length, seed):
    terrain, random = (
        shaped(lambda x, y: 8.0 * ((abs(x) > width / 2) & (abs(y) < length / 2)), 300),
        np.random.default_rng(seed),
    )
    side, rank = np.repeat([1, -1], 3), np.tile([-1, 0, 1], 2)
    abreast = seed % 2
    back = length / 2 + random.uniform(45, 55, 2).repeat(3) + 12 * rank * (not abreast)
    starts = np.column_stack([150 + 10 * rank * abreast, 150 - side * back, np.pi * (side < 0)])
    goals = np.column_stack([150 + 12 * rank, 150 + side * (length / 2 + 80)])
    check_all_arrive(terrain, vehicle, starts, goals, 4)


def test_the_one_that_yields_waits_aside_so_that_the_other_keeps_its_line_and_its_time():
    terrain, starts = (
        shaped(lambda x, y: 8.0 * ((abs(x) > 3) & (abs(y) < 15))),
        [(100, 40, 0), (100, 165, np.pi)],
    )
    routes = [
        sim.plan_route(terrain, CAR, start, (100, y)) for start, y in zip(starts, (185, 15), strict=True)
    ]
    fleet, pilot, aside, times = sim.Fleet(terrain, CAR, *np.transpose(starts)), sim.Autopilot(routes), [], []

    def watch():
        aside.append(abs(fleet.pose.position[:, 0] - 100))
        times.extend([fleet.time] * bool(pilot.arrived.any()))

    drive(fleet, pilot, 40, watch)
    kept, left = np.sort(np.max(aside, axis=0))
    assert (
        pilot.arrived.all() and kept < 1 and left > 2.5 and times[0] < 1.15 * max(r.duration for r in routes)
    )


@pytest.mark.parametrize(("vehicle", "count", "seed"), [(TANK, 4, 0), (CAR, 5, 3), (CAR, 6, 1)])
def test_ways_that_all_cross_at_one_point_are_taken_in_turn(vehicle, count, seed):
    random = np.random.default_rng(seed)
    turns = np.arange(count) * 2 * np.pi / count + random.uniform(-0.2, 0.2, count)
    ways = np.column_stack([np.cos(turns), np.sin(turns)])
    starts = np.column_stack([100 + ways * random.uniform(50, 60, (count, 1)), turns + np.pi / 2])
    check_all_arrive(flat(), vehicle, starts, 100 - 80 * ways, 2.6)


def test_it_plans_round_one_that_is_parked_across_its_way_where_no_lane_is_open():
    posts = shaped(lambda x, y: 3.0 * ((abs(abs(x) - 4.7) < 1.2) & (abs(y - 14) < 3)))
    check_all_arrive(posts, TANK, [(100, 60, 0), (100, 100, np.pi / 2)], [(100, 150), (100, 100)], 3)


@pytest.mark.parametrize("routes", ["one", "each", "order"])
def test_a_crowd_gathers_round_its_goal_and_none_arrives_on_the_way(routes):
    terrain, goal = flat(300), (150, 240)
    rows, files = np.divmod(np.arange(24), 1 if routes == "one" else 6)
    starts = np.column_stack([150 + 8 * (files - files.mean()), 10 + 6.5 * rows[::-1], 0 * rows])
    plans = {
        "one": lambda: sim.plan_route(terrain, CAR, (150, 10, 0), goal),
        "each": lambda: [sim.plan_route(terrain, CAR, start, goal) for start in starts],
        "order": lambda: sim.plan_routes(terrain, CAR, starts, goal),
    }
    fleet, pilot = sim.Fleet(terrain, CAR, *starts.T, collide=True), sim.Autopilot(plans[routes]())

    def watch():
        assert (np.hypot(*(fleet.pose.position[pilot.arrived, :2] - goal).T) < 50).all()  # a queue is 130 m

    first = fleet.state
    ends = np.vstack([goal, drive(fleet, pilot, 60 if routes == "one" else 22, watch)]) @ (1, 1j)
    assert pilot.arrived.all() and connected_components(abs(ends - ends[:, None]) < 12)[0] == 1
    fleet.restore(first)
    pilot.controls(fleet)
    assert not pilot.arrived.any() and pilot.progress.max() < 160


def test_a_way_back_is_planned_a_little_in_each_tick_and_alike_in_a_copy(monkeypatch):
    wall = shaped(lambda x, y: 5.0 * ((x == 8) & (abs(y + 45) < 9)))
    pilot, world = (
        sim.Autopilot(sim.plan_route(wall, CAR, (100, 40, 0), (100, 110))),
        sim.World(wall, CAR, 113, 55, 1.5),
    )
    assess, calls = Costs.assess, []
    monkeypatch.setattr(Costs, "assess", lambda *given: calls.append(world.state.ticks) or assess(*given))
    for _ in range(5):
        world.step(pilot.controls(world))
    twins, state = [copy.copy(pilot), pickle.loads(pickle.dumps(pilot))], world.state
    while world.time < 3:
        world.step(pilot.controls(world))
    assert len(calls) > 5 and np.bincount(calls).max() <= 1
    end = world.pose.position
    assert np.hypot(*end[:2] - (113, 55)) > 2
    for twin in twins[:1]:
        world.restore(state)
        while world.time < 3:
            world.step(twin.controls(world))
        assert np.array_equal(world.pose.position, end)
    drive(world, twins[1], 25)
    assert twins[1].arrived


def test_an_order_that_goes_through_a_gap_in_file_does_not_park_in_its_own_way():
    terrain = shaped(lambda x, y: 6.0 * ((abs(y) < 3) & (abs(x - 30) > 5)), 300)
    rows, files = np.divmod(np.arange(20), 5)
    starts = np.column_stack([130 + 8 * files, 50 + 8 * rows, 0 * rows])
    fleet, routes = (
        sim.Fleet(terrain, CAR, *starts.T, collide=True),
        sim.plan_routes(terrain, CAR, starts, (170, 240)),
    )
    ends = drive(fleet, pilot := sim.Autopilot(routes), 4 * max(route.duration for route in routes))
    assert pilot.arrived.all() and np.hypot(*(ends - (170, 240)).T).max() < 45  # a queue is 110 m
