"""Traversability, a clause at a time, against plain geometry."""

import numpy as np
import pytest
from PIL import Image
from support import BUILT_IN, TALL_TRIKE, flat, rising_north, shaped

import sim
from examples import hazards
from sim.terrain.proving_ground import lane_x
from sim.vehicles.places import start_for
from sim.vehicles.traversability import Hazard, assess, passable

TRIKE, CAR, TANK = (sim.load_vehicle(name) for name in BUILT_IN)
WEST = np.pi / 2


def broken(terrain, vehicle, x, y, yaw, **options):
    return Hazard(int(assess(terrain, vehicle, x, y, yaw, **options).hazards))


@pytest.mark.parametrize("vehicle", [CAR, TANK], ids=lambda vehicle: vehicle.name)
def test_the_climb_is_that_of_the_ground_and_not_of_the_leaning_hull(vehicle):
    limit = np.degrees(vehicle.handling.climb)
    assert Hazard.STEEP not in broken(rising_north(limit - 0.3), vehicle, 100, 100, 0.4)
    assert Hazard.STEEP in broken(rising_north(limit + 0.3), vehicle, 100, 100, 0.4)


def test_a_side_slope_uses_up_the_tip_margin():
    tall = sim.load_vehicle(TALL_TRIKE)
    tips_at = np.degrees(sim.settle(flat(), tall, 100, 100, 0.0).tip_margin)
    slope = rising_north(tips_at)
    assert broken(slope, tall, 100, 100, WEST) == Hazard.TIP
    assert not broken(slope, tall, 100, 100, 0.0)
    assert 0 < sim.passability(slope, tall, 100, 100) < 1
    assert sim.passability(rising_north(tips_at - 6), tall, 100, 100) == 1
    assert sim.passability(rising_north(tips_at - 6), tall, 100, 100, tip_margin=np.radians(12)) < 1


def test_a_ridge_scrapes_only_if_it_is_higher_than_the_belly():
    for height, expected in ((0.25, 0), (0.45, Hazard.SCRAPE)):  # the car's belly is 0.32 m up
        assert broken(shaped(lambda x, y, h=height: h * (y == 0)), CAR, 100, 100, 0.0) == expected


def test_a_wheel_may_not_lean_on_a_wall():
    wall = shaped(lambda x, y: 9.0 * (y > 0))
    front = 1.1 + 0.36  # of the trike's front wheel
    assert not broken(wall, TRIKE, 100, 99.95 - front, 0.0)
    assert broken(wall, TRIKE, 100, 100.1 - front, 0.0) & Hazard.WALL


def test_a_wheel_may_not_lean_on_a_step_that_would_stop_it():
    for height, expected in ((0.7, 0), (1.2, Hazard.WALL)):  # 50 degrees, so less than a wall of ground
        assert (
            broken(shaped(lambda x, y, h=height: h * (y > 0)), CAR, 100, 98.75, 0.0) & Hazard.WALL == expected
        )


def test_water_may_be_forded_until_it_is_deep():
    beach = shaped(lambda x, y: -y / 10)
    beach.water_level = 0.0
    assert not broken(beach, CAR, 100, 107.5, WEST)
    assert broken(beach, CAR, 100, 108.5, WEST) == Hazard.WATER


def test_a_trunk_is_met_by_the_outline_at_its_heading():
    woods = flat(400)
    woods.scenery = "forest"
    x, y, radius = woods.obstacles(100, 100, 300, 300).T
    assert len(x) > 10
    beside = x + radius + 1.4  # more than half the car's width, and less than half its length
    assert passable(woods, CAR, beside, y, 0.0).all()
    assert (assess(woods, CAR, beside, y, WEST).hazards == Hazard.SOLID).all()
    assert not sim.passability(woods, CAR, x, y).any()


def test_passability_broadcasts_and_ends_at_the_edge_of_a_map():
    shares = sim.passability(flat(), CAR, [[-5.0], [1.0], [100.0]], [50.0, 201.0])
    assert shares.tolist() == [[0, 0], [0, 0], [1, 0]]
    assert sim.passability(flat(), CAR, [], []).shape == (0,)
    for bad in ({"x": np.nan}, {"tip_margin": 5}, {"vehicle": "car"}):
        with pytest.raises(sim.InputError, match=next(iter(bad))):
            sim.passability(**{"terrain": flat(), "vehicle": CAR, "x": 1, "y": 1} | bad)


def test_a_start_moves_only_if_the_vehicle_cannot_be_there():
    ground = sim.HeightMap(np.zeros((201, 201)), start=(100.0, 100.0, 1.0))
    assert start_for(ground, CAR) == (100, 100, 1)
    ground.sculpt("lower", 100, 100, radius=12, amount=3)
    ground.water_level = -0.5
    x, y, yaw = start_for(ground, CAR)
    assert ground.height(x, y) > -1.3 and np.hypot(x - 100, y - 100) < 15 and passable(ground, CAR, x, y, yaw)


def test_the_hazards_example_marks_the_steepest_ramp_and_leaves_the_gentlest_open():
    hazards.main("out.png", pixels=66)  # so they lie 2 m apart, from (205, 300)
    for panel in np.split(np.array(Image.open("out.png")), 3, axis=1):
        gentle, steep = (panel[20, 2 + round((lane_x(f"ramp {degrees}") - 205) / 2)] for degrees in (20, 46))
        assert np.ptp(gentle) == 0 and tuple(steep) in (hazards.YELLOW, hazards.RED)
        assert (panel == hazards.RED).all(axis=-1).any()
