"""The autopilot, by where its vehicles really go."""

import numpy as np
import pytest
from support import BUILT_IN, TALL_TRIKE, flat, shaped

import sim

TRIKE, CAR, TANK = (sim.load_vehicle(name) for name in BUILT_IN)


def drive(world, pilot, seconds):
    """Each tick's places as east + i north, until all have arrived or the time is up."""
    places, end = [], world.time + seconds
    while world.time < end:
        if len(places) % 3 == 0:  # a driver may be asked less often than each tick, which is quicker
            controls = pilot.controls(world)
        world.step(controls)
        places.append(world.pose.position[..., :2] @ [1, 1j])
        if np.all(pilot.arrived):
            break
    return np.array(places)


def off(route, places):
    return abs(places[..., None] - (route.x + 1j * route.y)).min(axis=-1)


def miss(route, place):
    return abs(place - complex(route.x[-1], route.y[-1]))


def north(metres, ground=None, vehicle=CAR):
    return sim.plan_route(ground or flat(), vehicle, (100, 40, 0), (100, 40 + metres))


@pytest.mark.parametrize("vehicle", [TRIKE, CAR, TANK], ids=BUILT_IN)
def test_it_backs_out_of_an_alley_follows_the_route_and_stops_at_the_goal_in_time(vehicle):
    alley = shaped(lambda x, y: 6.0 * (((abs(x) > 2) & (y > -5)) | (y > 4)) + 0.15 * np.sin(x / 3))
    route = sim.plan_route(alley, vehicle, (100, 100, 0), (115, 82))
    world, pilot = sim.World(alley, vehicle, 100, 100, gravity="vertical"), sim.Autopilot(route)
    assert not pilot.arrived
    places = drive(world, pilot, 1.25 * route.duration)
    assert pilot.arrived is True and world.speed == 0 and pilot.progress == route.length
    assert (
        world.time > 0.8 * route.duration and off(route, places).max() < 0.7 and miss(route, places[-1]) < 0.5
    )


@pytest.mark.parametrize("name", [TALL_TRIKE, "car"], ids=["tall", "car"])
def test_a_route_and_its_autopilot_keep_a_vehicle_within_its_own_tipping_limit(name):
    terrain, vehicle = sim.PerlinTerrain(7, "hills"), sim.load_vehicle(name)
    x, y, yaw = terrain.start()
    routes = [sim.plan_route(terrain, vehicle, (x, y, yaw), (x + east, y + 40)) for east in (70, -70)]
    limit = 9.81 * np.tan(sim.settle(flat(), vehicle, 9, 9, 0).tip_margin)  # m/s² on the level
    for route in routes:
        sideways = np.diff(np.unwrap(route.yaw)) / np.diff(route.time) * route.speed[1:]
        assert 0.3 * limit < np.percentile(abs(sideways), 99) < 1.2 * limit  # a bank may lean into a bend

    fleet = sim.Fleet(terrain, vehicle, [x, x], y, yaw, gravity="vertical")
    pilot, least = sim.Autopilot(routes, keep_distance=False), np.inf
    while not np.all(pilot.arrived):
        fleet.step(pilot.controls(fleet))
        least = min(least, fleet.state.tip_margin.min())
        assert fleet.time < 1.25 * max(route.duration for route in routes)
    assert least > 0


def test_it_regains_the_route_from_beside_it_from_behind_a_wall_and_from_beyond_the_goal():
    ground = shaped(lambda x, y: 5.0 * ((x == 8) & (abs(y + 45) < 9)))
    route = north(50, ground)
    fleet = sim.Fleet(ground, CAR, [97, 100, 113, 100, 103], [50, 50, 55, 99, 91], [1, 3, 1.5, 0, 0])
    pilot = sim.Autopilot(route, keep_distance=False)
    places = drive(fleet, pilot, 25)
    assert pilot.arrived.all() and miss(route, places[-1]).max() < 1.5
    assert (off(route, places[:, :2])[places[:, :2].imag > 80] < 0.5).all()


def test_it_copes_with_being_rewound_and_moved():
    route, world = north(60), sim.World(flat(), CAR, 100, 40)
    pilot = sim.Autopilot(route)
    drive(world, pilot, 1)
    early = world.state
    first = drive(world, pilot, 1.5)
    world.place(100, 95, 0)
    pilot.controls(world)
    assert pilot.progress == pytest.approx(55, abs=0.4)
    drive(world, pilot, 3)
    assert pilot.arrived
    world.restore(early)
    assert np.array_equal(drive(world, pilot, 1.5), first) and not pilot.arrived


def test_it_backs_away_from_a_new_wall_and_goes_round():
    ground = flat()
    route = north(45, ground)
    for x in range(96, 105):
        ground.sculpt("raise", x, 52, radius=1.2, amount=3)
    world = sim.World(ground, CAR, 100, 40)
    places = drive(world, pilot := sim.Autopilot(route), 25)
    assert pilot.arrived and np.diff(places.imag).min() < 0


def test_it_says_when_it_is_hopelessly_stuck_until_it_is_recovered(monkeypatch):
    monkeypatch.setattr("sim.navigation.piloting.unsticking._HOPELESS", 3.0)  # to keep the test short
    ground = flat()
    route = north(45, ground)
    ground.sculpt("lower", 100, 40, radius=4, amount=9)
    world, pilot = sim.World(ground, CAR, 100, 40), sim.Autopilot(route)
    while not pilot.stuck and world.time < 12:
        world.step(pilot.controls(world))
    assert pilot.stuck and world.time > 3
    world.recover()
    pilot.controls(world)
    assert not pilot.stuck


def test_a_convoy_keeps_its_distance_and_queues_at_the_goal():
    route, fleet = north(60), sim.Fleet(flat(), CAR, 100, [56, 48, 40], 0)
    pilot = sim.Autopilot(route, pace=[0.5, 1, 1])
    places = drive(fleet, pilot, 15)
    gaps = -np.diff(places.imag)
    assert pilot.arrived.all() and miss(route, places[-1, 0]) < 0.5
    assert gaps.min() > 4.5 and gaps[-1].max() < 8  # the car is 4 m long


def test_vehicles_that_meet_head_on_or_cross_pass_without_touching():
    starts, goals = (
        [(100, 75, 0), (100, 125, np.pi), (75, 100, -np.pi / 2)],
        [(100, 135), (100, 65), (135, 100)],
    )
    routes = [sim.plan_route(flat(), CAR, *ends) for ends in zip(starts, goals, strict=True)]
    fleet, pilot = sim.Fleet(flat(), CAR, *np.transpose(starts)), sim.Autopilot(routes)
    places = drive(fleet, pilot, 25)
    assert pilot.arrived.all() and abs(places[-1] - np.array(goals) @ [1, 1j]).max() < 1.5
    assert abs(places - np.roll(places, 1, axis=1)).min() > 2.2


@pytest.mark.parametrize("room", [True, False])
def test_it_overtakes_only_where_there_is_room(room):
    ground = flat() if room else shaped(lambda x, y: 5.0 * (abs(x) > 3))
    fleet = sim.Fleet(ground, CAR, 100, [52, 40], 0, collide=True)
    pilot = sim.Autopilot(north(150, ground), pace=[0.3, 1], overtake=True)
    places = drive(fleet, pilot, 7 if room else 4)
    assert (pilot.progress[1] > pilot.progress[0] + 4) == room
    assert abs(np.diff(places)).min() > 2.4 and abs(places[:, : 2 - room].real - 100).max() < 0.5


def test_a_vehicle_that_someone_else_drives_is_left_alone_but_watched():
    fleet = sim.Fleet(flat(), CAR, 100, [70, 40], 0)
    pilot = sim.Autopilot(north(60), active=[False, True])
    assert pilot.controls(fleet).throttle.tolist() == [0, 1]
    assert pilot.progress == pytest.approx([30, 0], abs=0.4)


def test_bad_arguments_are_named():
    route, fleet = north(20), sim.Fleet(flat(), CAR, 100, [70, 55, 40], 0)
    for words, mistake in {
        "needs a route": lambda: sim.Autopilot([(0, 0), (1, 1)]),
        "pace": lambda: sim.Autopilot(route, pace=0),
        "2 routes for 3 vehicles": lambda: sim.Autopilot([route, route]).controls(fleet),
        "one for each vehicle": lambda: sim.Autopilot(route, pace=[1, 1]).controls(fleet),
        "World or a Fleet": lambda: sim.Autopilot(route).controls(fleet.state),
    }.items():
        with pytest.raises(sim.InputError, match=words):
            mistake()
