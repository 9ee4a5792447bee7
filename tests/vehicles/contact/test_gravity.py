"""`settle` under vertical gravity, judged in the world's frame, and the margin to tipping."""

import numpy as np
import pytest
from support import BUILT_IN, TALL_TRIKE, TRUCK, shaped, slopes_under

import sim
from benchmarks import contact_accuracy as judge
from sim.vehicles.spec.files import parse_vehicle

VEHICLES = pytest.mark.parametrize("name", [*BUILT_IN, TRUCK, TALL_TRIKE], ids=[*BUILT_IN, "truck", "tall"])
YAWS = np.radians(np.arange(0, 360, 15))
DUNES = sim.PerlinTerrain(7, "dunes")
ROBOT = """
mass_height = 0.06
drive = { top_speed = 0.1, reverse_speed = 0.1, acceleration = 0.2, braking = 0.5, turn_rate = 360 }
suspension = { droop = 0.001, bump = 0.001 }
wheel = [
    { x = 0.08, y = 0.03, radius = 0.033, mirror = true },
    { x = 0.03, y = -0.1, radius = 0.012, mirror = true },
]
"""


def rising_east(degrees):
    return shaped(lambda x, y: x * np.tan(np.radians(degrees)), 24)


def on_slope(vehicle, degrees, yaw=0.0, **keywords):
    return sim.settle(rising_east(degrees), vehicle, 12, 12, yaw, **{"gravity": "vertical"} | keywords)


def moment_left(vehicle, pose):
    """About the centre of mass, of upright forces under the hubs and at the skids; in weight-metres."""
    up = pose.rotation[:, None, :, 2]
    feet = pose.wheel_centers - up * vehicle.hubs[:, 2:]
    arms = (
        np.hstack([feet, judge.in_world(pose, vehicle.skids)])
        - pose.position[:, None]
        - up * vehicle.mass_height
    )
    forces = np.hstack([pose.loads, pose.skid_loads])[..., None] * (0, 0, 1)
    assert forces.sum(axis=1)[:, 2] == pytest.approx(1)
    return np.linalg.norm(np.cross(arms, forces).sum(axis=1), axis=1)


@VEHICLES
def test_forces_and_moments_balance_in_the_worlds_frame(name):
    vehicle = sim.load_vehicle(name)
    for terrain in (DUNES, judge.saw_tooth(), rising_east(12)):
        where = judge.placements(terrain, 300)
        pose = sim.settle(terrain, vehicle, *where, gravity="vertical")
        # On a steeper slope the true moment could lift a corner of a long vehicle, and is held back.
        pose = pose[(pose.tip_margin > np.radians(2)) & (pose.rotation[:, 2, 2] > np.cos(np.radians(30)))]
        assert len(pose) > 100
        assert np.percentile(moment_left(vehicle, pose), 99) < 0.004
    square = moment_left(vehicle, sim.settle(terrain, vehicle, *where))  # the judge sees body gravity
    assert square == pytest.approx(vehicle.mass_height * np.sin(np.radians(12)), abs=1e-3)


def test_a_spring_bears_its_loads_share_along_the_bodys_z():
    car = sim.load_vehicle("car")
    pose = on_slope(car, 25, YAWS)
    spring_forces = (pose.travel + 0.22) / 0.22 / 4  # each sags by its droop under a quarter of the weight
    assert spring_forces == pytest.approx(pose.loads * pose.rotation[:, 2, 2:], abs=1e-3)


@pytest.mark.parametrize(("name", "degrees"), [(TALL_TRIKE, 16), ("car", 43), ("tank", 46)])
def test_it_tips_just_before_mujoco_does(name, degrees):
    """MuJoCo's tyres stick, and so resist the lean a little."""
    vehicle = sim.load_vehicle(name)
    for slope in (0, 15, 30, degrees + 5):
        for method in ({}, {"gravity": "body"}, {"contact": "basic"}):
            margin = np.degrees(on_slope(vehicle, slope, **method).tip_margin)
            assert degrees - 1.5 < margin + slope < degrees + 0.5
    high = vehicle.hubs[:, 0] > 0
    assert on_slope(vehicle, degrees - 3).loads[high].sum() > 0.015
    assert on_slope(vehicle, degrees + 0.3).loads[high].sum() < 0.005


def test_a_rigid_vehicle_tips_where_geometry_says():
    wheels = "wheel = [{x=0.3, y=0.5, radius=0.1, mirror=true}, {x=0.3, y=-0.5, radius=0.1, mirror=true}]"
    cart = parse_vehicle("mass_height = 0.6\nsuspension = {droop=0.001, bump=0.001}\n" + wheels)
    margins = on_slope(cart, 25, [0, np.pi / 2]).tip_margin
    assert margins == pytest.approx(np.arctan([0.3 / 0.6, 0.5 / 0.6]) - np.radians(25), abs=0.005)


def test_on_rough_ground_the_margin_runs_out_as_the_weight_leaves_the_wheels():
    terrain, car = sim.PerlinTerrain(7, "mountains"), sim.load_vehicle("car")
    pose = sim.settle(terrain, car, *judge.placements(terrain, 1500), gravity="vertical")
    pose = pose[~pose.scraping]
    centre = pose.position + pose.rotation[..., 2] * car.mass_height
    to_wheels = pose.contact_points - centre[:, None]
    bearings = np.sort(np.arctan2(to_wheels[..., 1], to_wheels[..., 0]))
    outside = np.diff(bearings, append=bearings[:, :1] + 2 * np.pi).max(axis=1) > np.pi
    assert outside.sum() > 20
    assert pose.tip_margin[outside].max() < np.radians(0.5)
    # On twisted ground it warns a little early. Past the limit the hull leans no more, which adds a degree.
    assert pose.tip_margin[~outside].min() > np.radians(-6)


@VEHICLES
def test_rims_stay_on_the_ground_past_the_tipping_angle(name):
    vehicle = sim.load_vehicle(name)
    for degrees in (30, 45, 52, 60):
        pose = on_slope(vehicle, degrees, YAWS)
        depths = judge.rim_depths(rising_east(degrees), vehicle, pose)
        assert depths.max() < 0.002
        assert depths.min() > -0.002
        assert pose.loads.min() > 0
    assert pose.tip_margin[[0, 12]].max() < 0


@VEHICLES
def test_rims_keep_their_accuracy_on_rough_ground(name):
    for terrain in (sim.PerlinTerrain(7, "mountains"), judge.saw_tooth()):
        errors = judge.errors(
            terrain, sim.load_vehicle(name), judge.placements(terrain, 200), "sprung", "vertical"
        )
        assert max(errors["sunk"].max(), errors["hanging"].max()) < 0.01
        assert errors["hull"].max() < 0.05


@pytest.mark.parametrize("gravity", ["body", "vertical"])
def test_a_small_rigid_robot_stands_on_the_ground(gravity):
    robot, terrain = parse_vehicle(ROBOT), judge.saw_tooth(8)
    assert (robot.top_speed, robot.handling.turn_rate) == (0.1, pytest.approx(2 * np.pi))
    errors = judge.errors(terrain, robot, judge.placements(terrain, 300), "sprung", gravity)
    assert max(errors["sunk"].max(), errors["hanging"].max()) < 0.0005
    level = on_slope(robot, 0, gravity=gravity)
    assert not level.scraping
    assert level.clearance == pytest.approx(0.033, abs=1e-5)


@pytest.mark.parametrize("landscape", ["lakeland", "hills"])
def test_the_trike_follows_the_ground_at_least_as_the_car_does(landscape):
    terrain, leans, tipping = sim.PerlinTerrain(2, landscape), {}, {}
    for name in ("trike", "car"):
        pose = sim.settle(
            terrain, sim.load_vehicle(name), *judge.placements(terrain, 1000), gravity="vertical"
        )
        leans[name] = np.median(np.degrees(np.arccos(pose.rotation[:, 2, 2])) - slopes_under(terrain, pose))
        tipping[name] = np.mean(pose.tip_margin < 0)
    assert tipping["trike"] <= tipping["car"] < 0.03
    assert 0 < leans["trike"] < leans["car"] < 3


def test_the_heights_of_the_centres_of_mass():
    assert [sim.load_vehicle(name).mass_height for name in BUILT_IN] == [0.4, 0.7, 1.15]
    assert parse_vehicle(ROBOT.replace("mass_height", "#")).mass_height == 0.066
    with pytest.raises(sim.InputError, match="mass_height"):
        parse_vehicle(ROBOT.replace("0.06\n", "-1\n"))
    with pytest.raises(sim.InputError, match="gravity"):
        on_slope(sim.load_vehicle("car"), 0, gravity="down")
