"""Each of the smaller forces of driving, against a calculation of its own."""

import numpy as np
import pytest
from support import drive, flat, shaped, world_on

import sim
from sim.terrain.proving_ground import lane_x


def is_flying(state):
    return not (state.pose.loads.any() or state.pose.skid_loads.any())


def flight_off(terrain, name="car", y=20):
    """The states of the first flight at full throttle, and those of the 20 ticks after it, coasting."""
    world, flight = world_on(terrain, name, y=y), []
    while len(flight) < 20 or is_flying(world.state):
        world.step(sim.Controls(throttle=0 if flight else 1))
        flight = [*flight, world.state] if is_flying(world.state) else flight if len(flight) >= 20 else []
        assert world.time < 20
    return flight, [world.state, *drive(world, 20 / 60)]


def velocity_between(before, after):
    return (after.pose.position - before.pose.position) / (after.time - before.time)


def test_a_landing_keeps_the_part_of_the_velocity_that_runs_along_the_ground():
    slope = np.radians(25)
    flight, landed = flight_off(shaped(lambda x, y: np.where(y > 0, -y * np.tan(slope), 0)))
    _, north, up = velocity_between(*flight[-2:])
    along = north * np.cos(slope) - up * np.sin(slope)
    assert along > flight[-1].speed + 3
    # The bump stops are hit in the same tick, and a quarter of what they take is lost to scraping.
    assert landed[0].speed + landed[0].impact / 4 == pytest.approx(along, abs=0.5)


def test_a_landing_on_the_bump_stops_costs_speed():
    flight, landed = flight_off(shaped(lambda x, y: np.where(y > 0, -4, 0)))
    fall = -velocity_between(*flight[-2:])[2]
    assert 0.1 * fall < flight[-1].speed - landed[-1].speed < 0.45 * fall


def test_a_flying_hull_turns_to_meet_the_ground():
    ramp = shaped(lambda x, y: np.where(y > 0, 0, np.clip(y + 12, 0, None) * np.tan(np.radians(22))))
    flight, _ = flight_off(ramp)
    assert flight[0].pose.pitch > np.radians(15)
    assert abs(flight[-1].pose.pitch) < np.radians(2)


def test_a_long_descent_is_faster_than_the_flat_but_no_runaway():
    slope = np.radians(30)
    world = world_on(shaped(lambda x, y: -y * np.tan(slope), 500), "car", y=10)
    drive(world, 14, throttle=1)
    handling = world.vehicle.handling
    pull = 9.81 * np.sin(slope) - handling.coasting
    assert world.speed == pytest.approx(22 * np.sqrt(1 + pull / handling.acceleration), rel=0.02)


@pytest.mark.parametrize("steer", [1, -0.6])
def test_every_axle_points_at_the_centre_of_the_turn(steer):
    world = world_on(flat(), "car")
    angles = np.array(drive(world, 1, steer=steer)[-1].steer_angles)
    x, y, _ = world.vehicle.hubs.T
    front = y > 0
    centres = x[front] - (y[front] - y.min()) / np.tan(angles[front])  # where each meets the rear axle's line
    assert centres == pytest.approx(2 * [-2.6 / np.tan(np.radians(34)) / steer])


def test_a_car_that_rears_on_a_ramp_still_drives_along_the_ramp():
    world = sim.World(
        sim.proving_ground(), sim.load_vehicle("car"), lane_x("ramp 35"), 160, 0, gravity="vertical"
    )
    on_ramp = [state for state in drive(world, 7, throttle=1) if 257 < state.pose.position[1] < 260]
    assert max(state.pose.pitch for state in on_ramp) > np.radians(44)
    for state in on_ramp:
        assert state.velocity[1] == pytest.approx(state.speed * np.cos(np.radians(35)), rel=0.03)
