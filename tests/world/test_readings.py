"""What a state reports of its motion, against differences of its poses."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import drive, flat, rising_north, run, shaped

import sim

CAR, G = sim.load_vehicle("car"), 9.81


@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_acceleration_and_angular_velocity_are_the_changes_of_the_last_tick(contact):
    terrain = sim.PerlinTerrain(7, "dunes")
    world = sim.World(terrain, CAR, *terrain.start(), contact, "vertical")
    states = [world.state, *drive(world, 5, 1, 0.4)]
    accelerations = np.diff([state.velocity for state in states], axis=0) * 60
    assert [state.acceleration for state in states[1:]] == pytest.approx(accelerations, abs=1e-3)
    rotations = Rotation.from_matrix([state.pose.rotation for state in states])
    turns = (rotations[1:] * rotations[:-1].inv()).as_rotvec() * 60
    assert [state.angular_velocity for state in states[1:]] == pytest.approx(turns, abs=0.05)
    assert abs(turns).max(axis=0).min() > 0.2

    run(world, 7, brake=1)
    assert not world.state.acceleration.any() and not world.state.angular_velocity.any()
    assert world.state.tip_margin == pytest.approx(world.pose.tip_margin)


def test_a_fall_reads_as_gravity():
    world = sim.World(shaped(lambda x, y: np.where(y > 4, -30, 0)), CAR, 100, 100, gravity="vertical")
    run(world, 2.6, throttle=1)
    assert world.state.airborne
    assert world.state.acceleration == pytest.approx((0, 0, -G), abs=0.1)


def test_a_bend_uses_up_the_tip_margin_as_a_side_slope_does():
    fleet = sim.Fleet(flat(300), CAR, 150, 150, np.zeros(4), gravity="vertical")
    at_rest = fleet.state.tip_margin
    run(fleet, 7, throttle=np.array([0.4, 0.7, 0.7, 1]), steer=np.array([0.3, 0.5, -0.5, 1]))
    leaning = np.arctan(np.linalg.norm(fleet.state.acceleration, axis=1) / G)
    assert fleet.state.tip_margin == pytest.approx(at_rest - leaning, abs=np.radians(1))
    assert fleet.state.tip_margin[3] < 0 < fleet.pose.tip_margin[3]


def test_braking_uses_up_the_tip_margin_as_facing_downhill_does():
    trike = sim.load_vehicle("trike")
    world = sim.World(flat(), trike, 100, 100, gravity="vertical")
    run(world, 2, throttle=1)
    run(world, 0.6, brake=0.7)
    slope = rising_north(np.degrees(np.arctan(-world.state.acceleration[1] / G)))
    down, up = sim.settle(slope, trike, 100, 100, [np.pi, 0]).tip_margin
    assert world.state.tip_margin == pytest.approx(down, abs=0.01) and abs(down - up) > 0.05


def test_water_depth_is_over_the_ground_and_follows_the_level():
    terrain = shaped(lambda x, y: -y / 10)
    fleet = sim.Fleet(terrain, CAR, 100, [90, 104.3, 130])
    assert not fleet.state.water_depth.any()
    terrain.water_level = 0.1
    run(fleet, 1 / 60)
    assert fleet.state.water_depth == pytest.approx([0, 0.53, 3.1])
    y = run(fleet, 2, throttle=np.array([1, -1, 0])).position[:, 1]
    assert fleet.state.water_depth == pytest.approx(np.maximum(0.1 + (y - 100) / 10, 0), abs=1e-6)
    assert fleet.state[0].water_depth > 0 == fleet.state[1].water_depth
