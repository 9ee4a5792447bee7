"""Cliffs, pits, spikes and trenches: no free energy, rest under the brake, and a way out."""

import numpy as np
import pytest
from support import BUILT_IN, ROOT, drive, flat, shaped, world_on

import sim
from sim.vehicles.spec.files import parse_vehicle

G = 9.81
CLIFF = sim.HeightMap(np.where(np.arange(121.0)[:, None] + np.zeros(121) > 75, 30, 0.0))


def broken_ground(random, size=120):
    """Two each of cliffs, pits, spikes and trenches near the middle, with sides of 50 to 88 degrees."""
    y, x = np.mgrid[: size + 1, : size + 1] - size / 2
    heights = np.zeros_like(x)
    for kind in 2 * ["cliff", "pit", "spike", "trench"]:
        east, north, way, rise, degrees = random.uniform((-15, -15, 0, 1, 50), (15, 15, 6.3, 10, 88))
        across = (x - east) * np.cos(way) + (y - north) * np.sin(way)
        out, slope = np.hypot(x - east, y - north), np.tan(np.radians(degrees))
        shapes = {
            "cliff": np.clip(across * slope, 0, rise),
            "pit": -np.clip((6 - out) * slope, 0, rise),
            "spike": np.maximum(rise - out * slope, 0),
            "trench": -np.maximum(rise / 2 - abs(across) * slope, 0),
        }
        heights += shapes[kind]
    return sim.HeightMap(heights)


def any_vehicle(random):
    scale, steers = np.exp(random.uniform(-1.5, 0.4)), random.choice(["true", "false"])

    def pick(low, high):
        return round(float(np.exp(random.uniform(np.log(low), np.log(high)))), 4)

    radius, length, half = (scale * pick(*limits) for limits in ((0.25, 0.6), (0.9, 1.8), (0.7, 1.2)))
    axles = np.linspace(length, -length, random.integers(2, 4))
    wheel = "[[wheel]]\nx = {}\ny = {}\nradius = {}\nwidth = {}\nmirror = true\nsteers = {}\n"
    return parse_vehicle(
        f"name = 'any'\n[drive]\ntop_speed = {pick(3, 40)}\nacceleration = {pick(2, 15)}\n"
        f"braking = {pick(6, 20)}\ncoasting = {pick(0.1, 2)}\nclimb = {pick(25, 54)}\n"
        f"drift = {pick(0.01, 1)}\n[suspension]\ndroop = {pick(0.002, radius)}\n"
        f"bump = {pick(0.002, radius / 2)}\ndamping = {pick(0.1, 2)}\n[hull]\nwidth = {half}\n"
        f"underside = [[{-length - radius}, {radius}], [{length + radius}, {radius}]]\n"
        + "".join(wheel.format(half, y, radius, radius / 2, steers if y > 0.01 else "false") for y in axles)
    )


@pytest.mark.parametrize("seed", [9, 10])
def test_anywhere_energy_comes_from_the_engine_the_brake_brings_rest_and_recovery_frees(seed):
    random, count = np.random.default_rng(seed), 16
    terrain, vehicle = broken_ground(random), any_vehicle(random)
    where = *random.uniform(42, 78, (2, count)), random.uniform(-3, 3, count)
    fleet = sim.Fleet(terrain, vehicle, *where, gravity=("vertical", "body")[seed % 2])

    def energies():
        return (fleet.velocity**2).sum(axis=1) / 2, G * fleet.pose.position[:, 2]

    engine = max(vehicle.handling.acceleration, G * np.sin(vehicle.handling.climb))
    allowed, still = sum(energies()), 0
    springs = G * (vehicle.wheels[0].droop + vehicle.wheels[0].bump) ** 2 / vehicle.wheels[0].droop
    controls = sim.Controls(random.choice([-1, 0, 1, 1], count), random.uniform(-1, 1, count) * (seed % 2))
    for tick in range(150 + 12 * 60):
        before = fleet.pose
        fleet.step(controls := controls if tick < 150 else sim.Controls(brake=1))
        moved = np.linalg.norm(fleet.pose.position - before.position, axis=1)
        turned = abs(fleet.state.yaw_rate * controls.steer) * sim.TICK * vehicle.reach
        allowed += engine * (moved * abs(controls.throttle) + turned)
        kinetic, potential = energies()
        assert (kinetic + potential <= allowed + 0.3 * G).all()
        # What has been lost stays lost, but for what the springs and a rolling hull can hold.
        allowed = np.minimum(allowed, 1.1 * kinetic + potential + springs + 0.3 * G)
        if (still := 0 if moved.any() or tick < 150 else still + 1) > 10:
            break
    assert still > 10

    fleet.recover()
    start = fleet.pose.position
    for _ in range(90):
        fleet.step(sim.Controls(1.0))
    assert np.linalg.norm(fleet.pose.position - start, axis=1).min() > 1.2


def test_a_wall_gives_a_thud_a_dive_and_a_short_rebound_and_cannot_be_climbed():
    world = sim.World(CLIFF, sim.load_vehicle("car"), 100, 55, 0)
    while not world.state.impact:
        speed = world.speed
        world.step(sim.Controls(1.0))
    assert world.state.impact > speed > 12
    after = drive(world, 1, throttle=1)
    assert -2 < min(state.speed for state in after) < -1
    assert min(state.pose.pitch for state in after) < -np.radians(3)
    held = np.array([state.pose.position for state in drive(world, 2, throttle=1)])
    assert abs(held[:, 2]).max() < 0.05
    assert np.ptp(held[-30:], axis=0).max() < 1e-3


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_step_that_is_tall_for_the_wheels_is_a_crash_and_no_leap(name):
    steps, throttles = np.array([0.2, 0.5, 0.7, 0.9, 1.2, 1.4, 1.5]), np.array([0.2, 0.5, 1.0])
    heights = np.zeros((131, 120 * len(steps)))
    heights[70:] = steps.repeat(120)
    lane, throttle, yaw = np.reshape(np.meshgrid(np.arange(len(steps)), throttles, [0, 0.6]), (3, -1))
    step, x, y = steps[lane.astype(int)], 120 * lane + 100, 65 - 45 * throttle**2
    fleet = sim.Fleet(sim.HeightMap(heights), sim.load_vehicle(name), x, y, yaw, gravity="vertical")
    highest = blow = 0
    for _ in range(480):
        fleet.step(sim.Controls(throttle))
        highest, blow = np.maximum(highest, fleet.pose.position[:, 2]), np.maximum(blow, fleet.state.impact)
    over = fleet.pose.position[:, 1] > 70
    assert (highest - step).max() < 1
    assert over[step == 0.2].all() and not blow[step == 0.2].any()
    assert over[(step == 0.5) & (throttle == 1)].all() and not over[step > 1].any()
    assert blow[(step > 0.6) & (throttle == 1)].min() > 0.3 * fleet.vehicle.top_speed


def test_a_tank_that_is_placed_against_a_cliff_slides_off_it():
    world = sim.World(CLIFF, sim.load_vehicle("tank"), 59.3, 74, 4.9)
    start = world.pose.position[2]
    assert max(state.pose.position[2] for state in drive(world, 2)) <= start + 0.01
    assert world.pose.position[2] == pytest.approx(0, abs=0.05)


def test_a_tank_that_crawls_over_an_edge_falls():
    world = sim.World(CLIFF, sim.load_vehicle("tank"), 60, 77, 3.0, gravity="vertical")
    assert drive(world, 4, throttle=0.12)[-1].pose.position[2] < 20


def test_a_braked_tank_rests_in_a_steep_trench():
    trench = shaped(lambda x, y: np.minimum(abs(x) * np.tan(np.radians(68)), 8), 60)
    fleet = sim.Fleet(trench, sim.load_vehicle("tank"), [30, 30.4, 31.5], 30, [0.1, 0.9, 2.0])
    for _ in range(330):
        before = fleet.pose.position
        fleet.step(sim.Controls(brake=1))
    assert np.array_equal(fleet.pose.position, before)
    assert abs(before[:, 1] - 30).max() < 3


@pytest.mark.parametrize("name", BUILT_IN)
def test_recovery_leaves_a_pit_whose_floor_is_level(name):
    world = world_on(shaped(lambda x, y: np.where(np.hypot(x, y) < 22, -10, 0), 100), name)
    world.recover()
    assert world.pose.position[2] == pytest.approx(0, abs=0.01)
    here = world.pose.position
    world.recover()
    assert np.array_equal(world.pose.position, here)


@pytest.mark.parametrize("name", ["car", "tank"])
def test_on_its_belly_it_neither_drives_nor_turns_until_it_is_recovered(name):
    plinth = shaped(lambda x, y: np.where((abs(x) < 0.5) & (abs(y) < 1.5), 3, 0))
    world = world_on(plinth, name)
    start = world.pose
    state = drive(world, 0.5, throttle=1, steer=1)[-1]
    assert not state.pose.loads.any()
    assert (state.beached, state.airborne, state.pose.clearance) == (True, False, 0)
    assert state.pose.matrix == pytest.approx(start.matrix, abs=0.01)
    world.recover()
    assert not drive(world, 0.5, throttle=1)[-1].beached
    assert world.speed > 1


def test_an_edit_lifts_only_what_it_buries():
    terrain = shaped(lambda x, y: np.where(y > 6, -40, 0))
    world = world_on(terrain, "car")
    flying = drive(world, 2.6, throttle=1)[-1]
    x, y, z = flying.pose.position
    flight = [state.pose.position for state in drive(world, 0.2)]
    terrain.sculpt("raise", x, y, 8, 0.01)
    world.restore(flying)
    assert flying.airborne
    assert [state.pose.position for state in drive(world, 0.2)] == pytest.approx(np.array(flight), abs=1e-3)
    terrain.sculpt("flatten", x, y + 2, 40, level=z + 5)
    world.restore(flying)
    assert world.pose.position[2] == pytest.approx(z + 5, abs=1)


@pytest.mark.parametrize("change", [-2.0, 0.01, 2.0])
def test_a_moving_hull_follows_an_edit_at_once_and_keeps_its_bounce(change):
    terrain = flat()
    world = world_on(terrain, "car")
    squatting = drive(world, 0.15, throttle=1)[-1]
    pitches = [state.pose.pitch for state in drive(world, 0.3)]
    world.restore(squatting)
    terrain.sculpt("flatten", 100, 100, 300, level=change)
    world.follow_ground()
    assert world.pose.position[2] - squatting.pose.position[2] == pytest.approx(change, abs=2e-3)
    assert [state.pose.pitch for state in drive(world, 0.3)] == pytest.approx(pitches, abs=1e-3)


def test_a_robot_with_rigid_wheels_crawls_steadily_and_spins_fast():
    text = (ROOT / "examples" / "rover.toml").read_text().replace("top_speed = 0.25", "top_speed = 0.1")
    world = sim.World(shaped(lambda x, y: 0.1 * np.sin(y), 20), parse_vehicle(text), 10, 11.5)
    assert [state.speed for state in drive(world, 1.5, throttle=1)[-30:]] == pytest.approx(
        30 * [0.1], abs=0.005
    )
    assert drive(world, 1, steer=1)[-1].yaw_rate == pytest.approx(2 * np.pi)
