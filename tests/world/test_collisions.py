"""Vehicles that meet each other, trunks, boulders, water and soft ground."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from support import BUILT_IN, drive, flat, rising_north, shaped, world_on

import sim

CAR = sim.load_vehicle("car")
(_, TAIL, _), (HALF_WIDTH, NOSE, _) = -CAR.mesh().vertices.min(axis=0), CAR.mesh().vertices.max(axis=0)


def run(fleet, seconds, *controls):
    for _ in range(round(seconds * 60)):
        fleet.step(sim.Controls(*controls))
    return fleet.pose.position


def wheels_inside_others(fleet):
    """The deepest that any wheel's centre lies within another vehicle's wheels, seen from above."""
    centres = fleet.pose.wheel_centers[..., :2]
    sides = [ConvexHull(each).equations for each in centres]
    depths = np.array([-(centres @ side[:, :2].T + side[:, 2]).max(axis=-1).min(axis=-1) for side in sides])
    return depths[~np.eye(len(fleet), dtype=bool)].max()


def test_a_bump_shares_momentum_and_a_push_goes_on():
    fleet = sim.Fleet(flat(), CAR, 100, [60, 75], collide=True)
    while not fleet.state.impact.any():
        before = fleet.speed
        fleet.step(sim.Controls([1, 0]))
    assert fleet.speed.sum() == pytest.approx(before.sum(), abs=0.2)
    assert before[0] / 2 < fleet.speed[1] < 0.7 * before[0]
    behind, ahead = run(fleet, 3, [1, 0])[:, 1]
    assert ahead - behind == pytest.approx(NOSE + TAIL, abs=0.03)
    assert fleet.speed.min() > 10


def test_a_pair_bumps_as_it_would_in_a_large_fleet():
    def after_the_bump(bystanders):
        places = [(100.8, 72, 3), (100, 60, 0), *((20 + 10 * k, 20, 0) for k in range(bystanders))]
        fleet = sim.Fleet(flat(), CAR, *np.transpose(places), collide=True)
        while not fleet.state.impact.any():
            fleet.step(sim.Controls(1))
        return np.hstack([fleet.pose.position, fleet.velocity, fleet.state.angular_velocity])[:2]

    assert after_the_bump(0) == pytest.approx(after_the_bump(13), abs=1e-5)


def test_they_pass_through_each_other_unless_asked_and_pass_close_by_untouched():
    for collide, apart in ((False, 0.0), (True, 2 * HALF_WIDTH + 0.02)):
        fleet = sim.Fleet(flat(), CAR, [100, 100 + apart], [95, 105], [0, np.pi], collide=collide)
        assert run(fleet, 1.8, 1)[:, 1] - 100 == pytest.approx([5.2, -5.2], abs=0.5)


def test_a_heap_spreads_out_and_a_crowd_that_presses_in_stays_apart():
    fleet = sim.Fleet(flat(), CAR, np.full(24, 100), 100, np.arange(24), collide=True)
    run(fleet, 2)
    assert wheels_inside_others(fleet) < -0.1
    for _ in range(12):
        east, north, _ = fleet.pose.position.T - 100
        run(fleet, 0.25, 1, np.sin(np.arctan2(east, -north) - fleet.pose.yaw))
        assert wheels_inside_others(fleet) < 0
    fleet.recover()
    assert wheels_inside_others(fleet) < -0.1


def test_hundreds_on_one_spot_part_in_every_direction():
    fleet = sim.Fleet(flat(), CAR, np.full(200, 100), 100, 0, gravity="vertical", collide=True)
    east, north, _ = run(fleet, 4).T - 100
    assert wheels_inside_others(fleet) < -0.1
    assert np.histogram(np.arctan2(north, east), 8, (-np.pi, np.pi))[0].min() > 10


def test_a_heap_takes_little_more_memory_than_a_spread_fleet():
    def peak(x, y):
        fleet = sim.Fleet(flat(500), CAR, x, y, collide=True)
        tracemalloc.start()
        run(fleet, 3 / 60, 1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    x, y = np.divmod(np.arange(6400), 80)
    assert peak(0 * x + 250, 0 * y + 250) < 2 * peak(5 * x + 50, 5 * y + 50)


def test_one_that_flies_over_another_misses_it_but_on_a_slope_they_still_meet():
    cliff = shaped(lambda x, y: np.where(y > 0, 0, 19))
    fleet, nearest = sim.Fleet(cliff, CAR, 100, [70, 108], gravity="vertical", collide=True), np.inf
    while fleet.pose.position[0, 1] < 115:
        flying, parked = run(fleet, 1 / 60, [1, 0])[:, 1]
        nearest = min(nearest, abs(flying - parked))
        assert parked == 108 and not fleet.state.impact.any()
    assert nearest < 0.5

    fleet = sim.Fleet(rising_north(35), CAR, 100, [110, 100], np.pi, gravity="vertical", collide=True)
    above, below = run(fleet, 3, [1, 0])[:, 1]
    assert above > below + 3 and below < 99


@pytest.mark.parametrize("name", BUILT_IN)
def test_deep_water_stops_a_vehicle_at_any_speed_while_it_can_be_seen(name):
    shores = shaped(lambda x, y: -np.maximum(y, 0) * np.where(x < 0, 0.1, 0.35), 300)
    shores.water_level = -8.0
    fleet = sim.Fleet(
        shores, sim.load_vehicle(name), [75, 75, 225, 225], [160, 210, 152, 165], gravity="vertical"
    )
    run(fleet, 4, 1)
    while fleet.speed.any() and fleet.time < 11:
        run(fleet, 0.1, 1)
    z = run(fleet, 1, 1)[:, 2]
    assert not fleet.speed.any()
    assert -8 - z == pytest.approx(0.85, abs=0.15)


@pytest.mark.parametrize("name", BUILT_IN)
def test_whatever_the_shore_a_vehicle_that_water_has_stopped_backs_out(name):
    """In a hollow the body's origin is above the ground, and so is less deep than the water."""
    shores = shaped(lambda x, y: -0.15 * y + 0.12 * np.sin(0.9 * x) * np.cos(1.1 * y), 300)
    shores.water_level = 0.0
    x, yaw = np.linspace(30, 270, 40), np.linspace(-0.6, 0.6, 40)
    fleet = sim.Fleet(shores, sim.load_vehicle(name), x, 148, yaw, gravity="vertical")
    run(fleet, 3.5, 1)
    assert fleet.state.water_depth.min() > 0.75
    run(fleet, 2, -1)
    assert fleet.state.water_depth.max() < 0.6


def test_trunks_and_boulders_are_solid_at_their_radius_at_any_speed_and_one_can_back_away():
    terrain = flat(400)
    fleet = sim.Fleet(terrain, CAR, 200, np.full(60, 50))
    run(fleet, 3, np.linspace(0.05, 1, 60))
    terrain.scenery = "forest"
    solids = terrain.obstacles(20, 20, 380, 380)
    x, y, radius = solids.T
    in_the_way = (abs(x - x[:, None]) < 2.5) & (y < y[:, None]) & (y > y[:, None] - 9)
    x, y, radius = solids[~in_the_way.any(axis=1)][:60].T

    # The speeds are carried over, so that each meets its own solid from a few metres.
    bodies, start = fleet.state._bodies, x + 1j * (y - radius - NOSE - 1)
    moved = bodies._replace(motion=bodies.motion._replace(place=start, speed=2 * bodies.motion.speed))
    fleet.restore(sim.FleetState(CAR, "sprung", "body", 0, moved))
    assert fleet.speed.max() > 30
    furthest = np.max([run(fleet, 1 / 60, 1)[:, 1] for _ in range(60)], axis=0)
    assert furthest + NOSE == pytest.approx(y - radius, abs=0.005)
    assert (furthest - run(fleet, 1.2, -1)[:, 1]).min() > 1


def test_a_tank_that_turns_beside_a_trunk_never_overlaps_it():
    terrain, tank = flat(), sim.load_vehicle("tank")
    terrain.scenery = "forest"
    x, y, radius = terrain.obstacles(20, 20, 180, 180)[:12].T
    fleet = sim.Fleet(terrain, tank, x + radius + 1.7, y, 0)
    for _ in range(60):
        run(fleet, 1 / 60, 0, 1)
        offsets = (x + 1j * y - fleet.pose.position[:, :2] @ (1, 1j)) * np.exp(-1j * fleet.pose.yaw)
        beside, beyond = np.maximum(abs(offsets.real) - 1.625, 0), np.maximum(abs(offsets.imag) - 3.2, 0)
        assert (np.hypot(beside, beyond) > radius - 0.005).all()
    assert np.median(fleet.pose.yaw) > 0.3


def test_shallows_are_forded_with_drag_and_deep_water_stops_a_vehicle_that_can_back_out():
    terrain = shaped(lambda x, y: -np.clip(0.15 * y, 0, np.where(x < 0, 0.7, 5)), 300)
    terrain.water_level = -0.2
    fleet = sim.Fleet(terrain, CAR, [100, 200, 250], [135, 135, 165], [0, 0, 0])
    _, y, z = run(fleet, 5, 1).T
    assert 3 < fleet.speed[0] < 10
    assert y[0] > 165
    assert fleet.speed[1] == 0
    assert 0.8 < terrain.water_level - z[1] < 1.3
    assert y[2] == 165
    assert run(fleet, 3, -1)[1, 2] > -0.2
    assert fleet.pose.position[2, 1] < 162


def test_sand_grips_less_than_grass_and_drags():
    def speeds(scenery):
        terrain = flat(300)
        terrain.scenery, terrain.clearing = scenery, (0, 0, 300, 300)
        world = world_on(terrain, "car", y=20)
        surface = terrain.surface(150, 30)
        return surface, *(drive(world, 1, *pedals)[-1].speed for pedals in ((1,), (1,), (0,), (0, 0, 1)))

    (_, *plain), (green, *grass), (yellow, *sand) = map(speeds, ("plain", "forest", "desert"))
    assert (green, yellow) == ("grass", "sand")
    assert grass == pytest.approx(plain)
    pulled, _, coasted, braked = np.diff([0, *sand]) / np.diff([0, *plain])
    assert pulled < 0.85
    assert coasted > 1.2
    assert braked < 0.85
