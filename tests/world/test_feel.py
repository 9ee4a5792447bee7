"""The handbrake, trim in the air, and what small changes of the controls do."""

import numpy as np
import pytest
from support import BUILT_IN, ROOT, drive, flat, rising_north, run, shaped, world_on

import sim


def slip_angles(fleet):
    """Degrees between the way of travel and the heading; positive with the nose to the left."""
    east, north, _ = fleet.velocity.T
    return np.degrees(np.angle(1j * np.exp(1j * fleet.pose.yaw) / (east + 1j * north)))


@pytest.mark.parametrize("name", ["trike", "car"])
def test_the_handbrake_swings_the_tail_into_a_slide_that_can_be_held_and_caught(name):
    fleet = sim.Fleet(flat(300), sim.load_vehicle(name), np.full(4, 150), 100)
    run(fleet, 3, throttle=1)
    run(fleet, 0.7, steer=[1, 1, 0, 0], handbrake=[1, 0, 1, 0], brake=[0, 0, 0, 1])
    sliding, gripping, _, _ = slip_angles(fleet)
    assert sliding > 25 > 10 > gripping
    assert np.array_equal(fleet.pose.position[2], fleet.pose.position[3])  # straight on, it is a brake
    run(fleet, 1.5, throttle=1, steer=1)
    assert slip_angles(fleet)[0] > 30
    assert np.linalg.norm(fleet.velocity[0]) > 10
    run(fleet, 0.5, throttle=1, steer=-1)
    run(fleet, 0.5, throttle=1)
    assert abs(slip_angles(fleet)[0]) < 3


def test_in_the_air_throttle_raises_the_nose_a_little_and_the_brake_lowers_it():
    fleet = sim.Fleet(shaped(lambda x, y: np.where(y > 10, -30, 0)), sim.load_vehicle("car"), 3 * [100], 100)
    run(fleet, 2.4, throttle=1)
    run(fleet, 1, throttle=[1, 0, 0], brake=[0, 0, 1])
    assert fleet.state.airborne.all()
    assert all(2 < step < 10 for step in -np.degrees(np.diff(fleet.pose.pitch)))
    assert not np.ptp(fleet.pose.position, axis=0).max() > 1e-3


@pytest.mark.parametrize("name", BUILT_IN)
def test_motion_is_continuous_in_every_control(name):
    """Up, down and across a slope, from rest and from speed. Each case has eight near neighbours."""
    nudges = 1e-6 * np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])
    cases = [
        (yaw, run_up, *np.clip(np.add(pedals, nudge), (-1, -1, 0, 0), 1))
        for yaw in (0, np.pi, 1.2)
        for run_up in (0, 1)
        for pedals in ((0, 0, 0, 0), (0, 1, 0, 0), (0.5, 0, 1, 0), (0.1, 0, 0, 1))
        for nudge in nudges
    ]
    yaw, run_up, throttle, steer, brake, handbrake = np.transpose(cases)
    fleet = sim.Fleet(rising_north(20), sim.load_vehicle(name), 100, 100, yaw)
    run(fleet, 1, throttle=run_up)
    run(fleet, 1.5, throttle=throttle, steer=steer, brake=brake, handbrake=handbrake)
    assert np.ptp(fleet.pose.wheel_centers.reshape(24, 9, -1), axis=1).max() < 2e-3


def test_throttle_is_a_share_of_the_top_speed():
    world = world_on(flat(), "trike")
    assert drive(world, 5, throttle=0.25)[-1].speed == pytest.approx(0.25 * 16, rel=0.02)


SKID_STEERED = pytest.mark.parametrize(
    "name", ["tank", ROOT / "examples" / "rover.toml"], ids=["tank", "rover"]
)


@SKID_STEERED
def test_turning_by_the_sides_costs_speed(name):
    vehicle, steer = sim.load_vehicle(name), np.array([0, 0.3, 1, -1])
    fleet = sim.Fleet(flat(400), vehicle, 200, 200, np.zeros(4))
    run(fleet, 8, throttle=1)
    run(fleet, 1, throttle=1, steer=steer)
    before = fleet.state.wheel_spin
    run(fleet, 1, throttle=1, steer=steer)
    fastest = ((fleet.state.wheel_spin - before) * vehicle.hubs[:, 2]).max(axis=1)
    assert fastest == pytest.approx(vehicle.top_speed, rel=0.01)
    assert fleet.speed[0] > fleet.speed[1] > fleet.speed[2] > 0.15 * vehicle.top_speed
    assert fleet.state.yaw_rate[2] > 0.6


@SKID_STEERED
def test_it_turns_at_every_creep(name):
    throttle = np.linspace(-0.08, 0.08, 33)
    fleet = sim.Fleet(flat(), sim.load_vehicle(name), 100, 100, 0 * throttle)
    run(fleet, 1.5, throttle=throttle, steer=0.5)
    assert abs(fleet.state.yaw_rate).min() > 0.45 * fleet.vehicle.handling.turn_rate
    assert (fleet.state.yaw_rate[throttle > -0.015] > 0).all() and (
        fleet.state.yaw_rate[throttle < -0.025] < 0
    ).all()
