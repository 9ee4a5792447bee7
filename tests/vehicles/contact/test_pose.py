"""`settle`, by both contact methods."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BUILT_IN, LANDSCAPES, TRUCK, Shifted, shaped

import sim
from benchmarks import contact_accuracy as judge

CONTACTS = ("basic", "sprung")
VEHICLES = pytest.mark.parametrize("name", [*BUILT_IN, TRUCK], ids=[*BUILT_IN, "truck"])
GROUNDS = {**{name: sim.PerlinTerrain(7, name) for name in LANDSCAPES}, "saw-tooth": judge.saw_tooth()}
ROUGH = np.random.default_rng(2).uniform(-0.25, 0.25, (41, 41))


def unit(vector):
    return vector / np.linalg.norm(vector)


def by_the_table(terrain, vehicle, x, y, yaw):
    """The `basic` pose as docs/how-it-works.md states it, one wheel at a time."""

    def under(wheel):
        east = x + wheel.x * np.cos(yaw) - wheel.y * np.sin(yaw)
        north = y + wheel.x * np.sin(yaw) + wheel.y * np.cos(yaw)
        return np.array([east, north, terrain.height(east, north)])

    front_y, back_y = max(w.y for w in vehicle.wheels), min(w.y for w in vehicle.wheels)
    front, back = ([w for w in vehicle.wheels if w.y == end] for end in (front_y, back_y))
    left, right = ([w for w in front + back if w.x * side > 0] for side in (-1, 1))
    front, back, left, right = (
        np.mean([under(w) for w in each], axis=0) for each in (front, back, left, right)
    )
    up = unit(np.cross(right - left, front - back))
    forward = unit(front - back)
    height = back[2] + (front[2] - back[2]) * -back_y / (front_y - back_y)
    if vehicle.name == "tank":
        height = max(height, terrain.height(x, y))
    return (x, y, height), np.column_stack([np.cross(forward, up), forward, up])


@pytest.mark.parametrize("name", BUILT_IN)
def test_basic_follows_the_table(name):
    vehicle = sim.load_vehicle(name)
    for terrain in (GROUNDS["dunes"], GROUNDS["saw-tooth"], sim.HeightMap(4 * ROUGH)):
        for place in judge.placements(terrain, 40).T:
            position, rotation = by_the_table(terrain, vehicle, *place)
            pose = sim.settle(terrain, vehicle, *place, "basic")
            assert pose.position == pytest.approx(position, abs=1e-9)
            assert pose.rotation == pytest.approx(rotation, abs=1e-9)
            assert pose.loads == pytest.approx(1 / len(vehicle.wheels))


def test_a_basic_tank_rides_a_crest_and_bridges_a_hollow():
    tank = sim.load_vehicle("tank")
    for slope, height in ((-0.5, 0.0), (0.5, 0.5 * 2.2)):
        terrain = shaped(lambda x, y, slope=slope: slope * abs(y))
        assert sim.settle(terrain, tank, 100, 100, 0, "basic").position[2] == pytest.approx(height)


@VEHICLES
@pytest.mark.parametrize("contact", CONTACTS)
def test_on_a_plane_up_is_its_normal_at_every_yaw(name, contact):
    yaws = np.radians(np.arange(-180, 180, 7.5))
    for east, north in ((0, 0), (0.1, -0.3), (-0.7, -0.7), (0, 1)):
        terrain = shaped(lambda x, y, east=east, north=north: east * x + north * y, 40)
        pose = sim.settle(terrain, sim.load_vehicle(name), 20, 20, yaws, contact)
        assert np.abs(pose.rotation[..., 2] - unit(np.array([-east, -north, 1]))).max() < 1e-3
        assert np.abs(pose.position - (20, 20, 0)).max() < 2e-3
        assert np.abs(np.exp(1j * pose.yaw) - np.exp(1j * yaws)).max() < 1e-9
        assert np.abs(pose.rotation @ pose.rotation.swapaxes(1, 2) - np.eye(3)).max() < 1e-9


def test_the_signs_of_pitch_and_roll():
    pose = sim.settle(shaped(lambda x, y: 0.2 * y - 0.1 * x), sim.load_vehicle("car"), 100, 100, 0)
    assert pose.pitch > 0.15  # nose up
    assert pose.roll > 0.05  # right side down


@VEHICLES
@pytest.mark.parametrize("ground", GROUNDS)
def test_sprung_wheels_are_on_the_ground(name, ground):
    terrain = GROUNDS[ground]
    errors = judge.errors(terrain, sim.load_vehicle(name), judge.placements(terrain, 600, seed=1), "sprung")
    for fault, limit in (("sunk", 0.01), ("hanging", 0.01), ("hull", 0.05)):
        assert np.sum(errors[fault] > limit) <= 1, fault
    assert np.maximum(errors["sunk"], errors["hanging"])[errors["slope"] <= 45].max() < 0.05


def test_the_judge_finds_the_basic_methods_faults():
    terrain = GROUNDS["saw-tooth"]
    errors = judge.errors(terrain, sim.load_vehicle("tank"), judge.placements(terrain, 100), "basic")
    assert errors["sunk"].max() > 0.1
    assert errors["hanging"].max() > 0.3


@VEHICLES
@pytest.mark.parametrize("ground", ["dunes", "saw-tooth"])
def test_loads_balance_the_weight_within_the_travel_limits(name, ground):
    vehicle, terrain = sim.load_vehicle(name), GROUNDS[ground]
    pose = sim.settle(terrain, vehicle, *judge.placements(terrain, 500))
    loads = np.hstack([pose.loads, pose.skid_loads])
    assert loads.min() >= 0
    assert np.abs(loads.sum(axis=1) - 1).max() < 1e-3
    assert np.percentile(np.abs(loads @ np.vstack([vehicle.hubs, vehicle.skids])[:, :2]), 99) < 0.01
    centres = (pose.wheel_centers - pose.position[:, None]) @ pose.rotation
    assert centres[..., :2] == pytest.approx(np.broadcast_to(vehicle.hubs[:, :2], centres[..., :2].shape))
    travel = centres[..., 2] - vehicle.hubs[:, 2]
    assert -vehicle.wheels[0].droop - 1e-9 <= travel.min() < travel.max() <= vehicle.wheels[0].bump + 1e-9


def test_a_bump_under_one_road_wheel_moves_the_hull_and_unloads_its_neighbours():
    tank = sim.load_vehicle("tank")
    level = sim.settle(shaped(lambda x, y: 0), tank, 99.65, 99.56, 0)
    bumped = sim.settle(shaped(lambda x, y: 0.15 * ((x == 1) & (y == 0))), tank, 99.65, 99.56, 0)
    wheel = [(w.x, w.y) for w in tank.wheels].index((1.35, 0.44))
    assert np.argmax(bumped.loads) == wheel
    assert bumped.position[2] > 0.005
    assert np.all(np.abs(bumped.loads - level.loads) > 1e-5)


@VEHICLES
@pytest.mark.parametrize("contact", CONTACTS)
def test_cliffs_and_spikes_give_a_finite_upright_pose(name, contact):
    spikes = sim.HeightMap(np.where(ROUGH > 0.2, 300.0, 0.0))
    for terrain in (spikes, shaped(lambda x, y: 80.0 * (x > 0), 24)):
        pose = sim.settle(terrain, sim.load_vehicle(name), *judge.placements(terrain, 200), contact)
        assert all(
            np.isfinite(part).all() for part in (pose.position, pose.rotation, pose.wheel_centers, pose.loads)
        )
        assert pose.rotation[:, 2, 2].min() > 0


places = st.tuples(st.floats(10, 30), st.floats(10, 30), st.floats(-3.1, 3.1))


@settings(max_examples=40)
@given(
    places,
    st.sampled_from(BUILT_IN),
    st.sampled_from(CONTACTS),
    st.integers(-(10**7), 10**7),
    st.floats(-900, 900),
)
def test_shifting_the_world_shifts_the_pose(place, name, contact, shift, lift):
    vehicle, (x, y, yaw) = sim.load_vehicle(name), place
    here = sim.settle(sim.HeightMap(ROUGH), vehicle, x, y, yaw, contact)
    there = sim.settle(
        Shifted(sim.HeightMap(ROUGH + lift), shift, -shift), vehicle, x + shift, y - shift, yaw, contact
    )
    assert there.wheel_centers - (shift, -shift, lift) == pytest.approx(here.wheel_centers, abs=2e-3)


@settings(max_examples=40)
@given(places, st.sampled_from(BUILT_IN), st.sampled_from(CONTACTS))
def test_mirroring_the_world_mirrors_the_pose(place, name, contact):
    vehicle, (x, y, yaw) = sim.load_vehicle(name), place
    pose = sim.settle(sim.HeightMap(ROUGH), vehicle, x, y, yaw, contact)
    mirrored = sim.settle(sim.HeightMap(ROUGH[:, ::-1]), vehicle, 40 - x, y, -yaw, contact)
    assert (mirrored.position[2], mirrored.pitch, -mirrored.roll) == pytest.approx(
        (pose.position[2], pose.pitch, pose.roll), abs=2e-3
    )


@pytest.mark.parametrize("contact", CONTACTS)
def test_arrays_broadcast_and_agree_with_single_poses(contact):
    terrain, tank = GROUNDS["dunes"], sim.load_vehicle("tank")
    poses = sim.settle(terrain, tank, np.arange(3)[:, None] * 50, [7, 80], 0.4, contact)
    assert poses.wheel_centers.shape == (3, 2, 12, 3)
    assert poses.rotation[2, 1] == pytest.approx(
        sim.settle(terrain, tank, 100, 80, 0.4, contact).rotation, abs=1e-3
    )
    assert sim.settle(terrain, tank, [], [], [], contact).position.shape == (0, 3)


@pytest.mark.parametrize("gravity", ["body", "vertical"])
def test_those_that_scrape_in_a_long_array_rest_as_they_do_in_short_ones(gravity):
    terrain, tank = sim.HeightMap(1.7 * ROUGH), sim.load_vehicle("tank")
    where = np.random.default_rng(0).uniform(5, 35, (3, 6000))
    poses = sim.settle(terrain, tank, *where, gravity=gravity)
    parts = [sim.settle(terrain, tank, *each, gravity=gravity) for each in np.split(where, 6, axis=1)]
    assert 0.01 < poses.scraping.mean() < 0.5
    for name in ("wheel_centers", "skid_loads", "clearance"):
        assert (
            abs(getattr(poses, name) - np.concatenate([getattr(each, name) for each in parts])).max() < 1e-3
        )


def test_working_memory_does_not_grow_with_the_number_of_poses():
    def beyond_the_result(count):
        where = judge.placements(GROUNDS["saw-tooth"], count)
        tracemalloc.start()
        pose = sim.settle(GROUNDS["saw-tooth"], sim.load_vehicle("trike"), *where)
        result, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert len(pose.position) == count
        return peak - result

    assert beyond_the_result(80_000) < 1.5 * beyond_the_result(20_000)


@pytest.mark.parametrize(
    "bad", [{"contact": "soft"}, {"x": np.nan}, {"vehicle": "car"}, {"terrain": np.eye(3)}]
)
def test_bad_arguments_are_named(bad):
    good = {"terrain": GROUNDS["hills"], "vehicle": sim.load_vehicle("car"), "x": 0, "y": 0, "yaw": 0}
    with pytest.raises(sim.InputError, match=next(iter(bad))):
        sim.settle(**good | bad)
