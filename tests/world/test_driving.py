"""Speed, steering, slopes, jumps, walls and tracks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from support import BUILT_IN, LANDSCAPES, Shifted, drive, flat, rising_north, run, shaped, world_on

import sim
from benchmarks import contact_accuracy as judge
from sim.meshes.belt import belt
from sim.terrain.proving_ground import lane_x
from sim.vehicles.contact.pose import ARRAYS

each_vehicle = pytest.mark.parametrize("name", BUILT_IN)


def positions(states):
    return np.array([state.pose.position for state in states])


class Drive(NamedTuple):
    """What one vehicle did. The arrays have a row for the start, and then one for each tick."""

    vehicle: sim.Vehicle
    terrain: sim.Terrain
    pose: sim.Pose
    position: np.ndarray  # on its own ground, whereas `pose` is on `terrain`
    speed: np.ndarray
    steer_angles: np.ndarray
    wheel_spin: np.ndarray


def at(seconds):
    return round(seconds * 60)


@pytest.fixture(scope="module", params=BUILT_IN)
def drives(request, side_by_side, landscapes):
    """Each case is a ground, a place, and rows of seconds, throttle, steer and brake. Then it brakes."""
    level, middle = flat(2), (100, 100, 0)  # beyond a map the ground goes on as at its edge
    wall, slopes = shaped(lambda x, y: np.clip(3.0 * (y - 20), 0, 30), 300), (-15, 0, 15)
    cases = {
        "flat out": (level, middle, [(14, 1, 0, 0)]),
        "there and back": (level, middle, [(9, 1, 0, 0), (1, 0, 0, 0), (6, -1, 0, 0)]),
        "lock": (level, middle, [(1, 0, 1, 0), (8, 1, 0, 0), (1, 1, 1, 0)]),
        "sway": (level, middle, [(3, 1, 0, 0), (1, 1, 1, 0)]),
        "climb": (rising_north(25), middle, [(3, 1, 0, 0)]),
    }
    for throttle in (1, -1):
        cases["left", throttle] = level, middle, [(1.2, throttle, 1, 0)]
        cases |= {(each, throttle): (rising_north(each), middle, [(2, throttle, 0, 0)]) for each in slopes}
    for degrees in (0, 25, 60):
        script = [(7, 1, 0, 0), (3, 0, 0, 1), (3, -1, 0, 0)]
        cases["wall", degrees] = wall, (150, 150, np.radians(degrees)), script
    cases |= {name: (*landscapes[name], [(12, 1, 0, 0), (6, 1, 0.3, 0)]) for name in LANDSCAPES}

    grounds, places, scripts = zip(*cases.values(), strict=True)
    controls = np.tile([0.0, 0.0, 1.0], (len(cases), at(18), 1))
    for own, script in zip(controls, map(np.array, scripts), strict=True):
        rows = script[:, 1:].repeat([at(seconds) for seconds in script[:, 0]], axis=0)
        own[: len(rows)] = rows
    terrain, (x, y, yaw) = side_by_side(grounds), np.transpose(places)
    fleet = sim.Fleet(terrain, sim.load_vehicle(request.param), x + terrain.offsets, y, yaw)
    states = [fleet.state]
    for each in controls.transpose(1, 2, 0):
        fleet.step(sim.Controls(*each))
        states.append(fleet.state)

    poses = {name: np.array([getattr(state.pose, name) for state in states]) for name in ARRAYS}
    readings = [np.array([getattr(state, name) for state in states]) for name in Drive._fields[-3:]]
    found = {}
    for k, case in enumerate(cases):
        pose = replace(fleet.pose, **{name: array[:, k] for name, array in poses.items()})
        position = pose.position - (terrain.offsets[k], 0, 0)
        found[case] = Drive(fleet.vehicle, terrain, pose, position, *(each[:, k] for each in readings))
    return found


def test_it_reaches_top_speed_coasts_brakes_and_then_reverses(drives):
    speed = drives["there and back"].speed
    top = {"trike": 16, "car": 22, "tank": 11}[drives["flat out"].vehicle.name]
    assert [speed[at(9)], drives["flat out"].speed[at(14)]] == pytest.approx([top, top], rel=0.04)
    assert 0.6 * top < speed[at(10)] < top - 0.5
    assert np.diff(speed[at(10) : at(16) + 1]).max() <= 1e-9
    assert -top < speed[at(16)] < -2
    assert speed[at(18)] == 0


def test_left_is_left_and_reversing_turns_as_a_car_does(drives):
    for throttle in (1, -1):
        assert drives["left", throttle].pose.yaw[at(1.2)] * throttle > 0.1
        assert drives["left", throttle].position[at(1.2), 0] < 100


def test_only_the_tank_turns_on_the_spot_and_its_tracks_run_opposite_ways():
    car, tank = world_on(flat(), "car"), world_on(flat(), "tank")
    drive(car, 1, steer=1), drive(tank, 1, steer=1)
    assert car.pose.yaw == 0
    assert tank.pose.yaw > 0.4
    assert tank.pose.position[:2] == pytest.approx((100, 100))
    assert tank.state.track_travel == pytest.approx(1.35 * tank.pose.yaw * np.array([-1, 1]))


def test_there_is_less_lock_at_speed(drives):
    parked, fast = drives["lock"].steer_angles[[at(1), at(10)]].max(axis=1)
    assert parked == fast == 0 if drives["lock"].vehicle.tracks else 0 < fast < parked / 2


def test_slope_acts_on_the_direction_of_travel(drives):
    def speed_after(degrees, throttle):
        return abs(drives[degrees, throttle].speed[at(2)])

    assert speed_after(15, 1) < speed_after(0, 1) < speed_after(-15, 1)
    assert speed_after(-15, -1) < speed_after(0, -1) <= speed_after(15, -1)


def test_wheel_spin_matches_distance_along_the_surface(drives):
    climb = drives["climb"]
    rolled = climb.wheel_spin[at(3), 0] * climb.vehicle.wheels[0].radius
    assert rolled == pytest.approx(np.linalg.norm(climb.position[at(3)] - climb.position[0]), rel=0.01)


@each_vehicle
@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_a_parked_vehicle_stays_but_too_steep_a_slope_slides_it_back(name, contact):
    world = world_on(rising_north(33), name, yaw=0.7, contact=contact)
    assert not np.ptp(positions(drive(world, 3)), axis=0).any()
    world = world_on(rising_north(54), name, contact=contact)
    while world.pose.position[1] >= 99:
        world.step(sim.Controls(1))
        assert world.time < 3


def test_under_basic_every_tick_is_the_settled_pose():
    terrain = sim.PerlinTerrain(7, "dunes")
    world = sim.World(terrain, sim.load_vehicle("tank"), *terrain.start(), "basic")
    for state in drive(world, 3, 1, 0.3):
        rest = sim.settle(terrain, world.vehicle, *state.pose.position[:2], state.pose.yaw, "basic")
        assert state.pose.wheel_centers == pytest.approx(rest.wheel_centers, abs=1e-9)


@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_flat_out_no_rim_sinks_and_nothing_outfalls_gravity(drives, landscapes, landscape):
    vehicle, _, pose, position, *_ = drives[landscape]
    pose = replace(pose, wheel_centers=pose.wheel_centers + (position - pose.position)[:, None])
    assert judge.rim_depths(landscapes[landscape][0], vehicle, pose).max() < 0.03
    assert (np.diff(position[:, 2], 2) * 60**2).min() > -9.81 * 1.02
    if landscape == "hills":
        assert pose.loads.any(axis=1).mean() > 0.95
        assert np.abs(np.diff(pose.pitch)).max() < np.radians(2.5)


def test_after_a_wild_drive_it_is_recovered_and_its_rest_is_settle(drives):
    vehicle, terrain, *_ = drives["hills"]
    poses = [drives[landscape].pose for landscape in LANDSCAPES]
    fleet = sim.Fleet(
        terrain, vehicle, *np.transpose([(*each.position[-1, :2], each.yaw[-1]) for each in poses])
    )
    fleet.recover()
    run(fleet, 1, throttle=1)
    pose = run(fleet, 7, brake=1)
    rest = sim.settle(terrain, vehicle, *pose.position.T[:2], pose.yaw)
    assert pose.wheel_centers == pytest.approx(rest.wheel_centers, abs=1e-6)


def test_the_hull_squats_dives_and_leans(drives):
    vehicle, _, pose, *_ = drives["sway"]
    least = 0.005 if vehicle.name == "car" else 0.0
    assert pose.pitch[at(1)] > least
    assert pose.roll[at(4)] > 2 * least
    assert pose.pitch[at(4.5)] < -least


def test_a_jump_flies_without_drive_or_steering_and_lands_without_bouncing_as_high():
    world = world_on(sim.proving_ground(), "car", lane_x("jump"), 190)
    while world.pose.loads.any() or world.pose.skid_loads.any():
        drive(world, 1 / 60, throttle=1)
        assert world.time < 10
    drive(world, 2 / 60)
    take_off = world.state
    steered = positions(drive(world, 0.3, throttle=-1, steer=1))
    world.restore(take_off)
    assert np.array_equal(positions(drive(world, 0.3)), steered)

    flying = np.array([not state.pose.loads.any() for state in drive(world, 4)])
    landing = np.argmin(flying)
    assert flying[landing:].sum() < (landing + 20) / 2
    assert not flying[-60:].any()


@pytest.mark.parametrize("degrees", [0, 25, 60])
def test_a_wall_stops_or_turns_a_vehicle_which_can_back_away(drives, degrees):
    path = drives["wall", degrees].position
    assert 165 < path[: at(7) + 1, 1].max() < 171
    assert path[: at(7) + 1, 2].max() < 2
    assert np.linalg.norm(path[at(13)] - path[at(10)]) > 3


@each_vehicle
def test_a_maps_border_stops_a_vehicle_softly(name):
    top = sim.load_vehicle(name).top_speed
    states = drive(world_on(flat(), name, y=200 - 4.5 * top), 9, throttle=1)
    assert max(state.speed for state in states) > 0.9 * top
    assert 190 < positions(states)[:, 1].max() <= 200
    assert np.diff([state.speed for state in states]).min() * 60 > -15
    assert abs(states[-1].speed) < 0.5


def test_the_same_drive_10_000_km_away_gives_the_same_poses():
    terrain = sim.PerlinTerrain(7, "dunes")
    here, there = (
        world_on(terrain, "car", 5, 5),
        world_on(Shifted(terrain, 10**7, -(10**7)), "car", 1e7 + 5, 5 - 1e7),
    )
    assert positions(drive(there, 4, 1, 0.2)) - (1e7, -1e7, 0) == pytest.approx(
        positions(drive(here, 4, 1, 0.2)), abs=1e-3
    )


def test_changes_of_ground_vehicle_and_contact_seat_it_at_once():
    terrain = flat()
    world = world_on(terrain, "car")
    terrain.sculpt("flatten", 100, 100, 20, level=3)
    assert drive(world, 1 / 60)[-1].pose.position[2] == pytest.approx(3, abs=1e-3)
    terrain.undo()
    assert drive(world, 1 / 60)[-1].pose.position[2] == pytest.approx(0, abs=1e-3)
    world.terrain = rising_north(20)
    assert world.pose.pitch == pytest.approx(np.radians(20), abs=1e-3)
    world.vehicle, world.contact = sim.load_vehicle("tank"), "basic"
    assert world.pose.loads == pytest.approx(np.full(12, 1 / 12))


@pytest.mark.parametrize("bad", [{"throttle": 2}, {"steer": np.nan}, {"brake": -0.1}, {"throttle": "full"}])
def test_bad_controls_are_named(bad):
    with pytest.raises(sim.InputError, match=next(iter(bad))):
        sim.Controls(**bad)


def test_a_belt_is_closed_sags_on_top_and_stays_on_the_ground_as_the_tank_moves():
    tank, terrain = sim.load_vehicle("tank"), flat()
    pose = sim.settle(terrain, tank, 100, 100, 0)
    pins, moved = (belt(tank, pose, terrain, (metres, -metres)) for metres in (0.0, 0.05))
    links = np.linalg.norm(np.roll(pins, 1, axis=1) - pins, axis=-1)
    assert links.max() < 1.05 * links.min()
    middle = np.flatnonzero(np.abs(pins[0, :, 0]) < 0.5)
    top, bottom = middle[np.argmax(pins[0, middle, 1])], middle[np.argmin(pins[0, middle, 1])]
    assert pins[0, top, 1] < pins[0, :, 1].max() - 0.05
    assert (moved - pins)[:, bottom, 0] == pytest.approx((-0.05, 0.05), abs=1e-3)


@pytest.mark.parametrize("travel", [np.tile([0.2, 0.2, -0.15, -0.15], 3), np.full(12, 0.5)])
def test_a_belt_goes_round_wheels_that_are_staggered_or_have_risen_to_its_top_run(travel):
    tank, terrain, up = sim.load_vehicle("tank"), flat(), np.eye(3)[2]
    pose = sim.settle(terrain, tank, 100, 100, 0)
    hubs = pose.wheel_centers + np.outer(travel, up)
    in_the_air = replace(pose, position=pose.position + up, wheel_centers=hubs + up)
    pins = belt(tank, in_the_air, terrain, (0.0, 0.0)).reshape(-1, 1, 2)
    gaps = np.linalg.norm(pins - (hubs - pose.position)[:, 1:], axis=-1).min(axis=0)
    assert gaps == pytest.approx(tank.hubs[:, 2] - tank.tracks.thickness / 2, abs=0.6 * tank.tracks.thickness)


@pytest.mark.parametrize(
    "terrain", [judge.saw_tooth(), sim.PerlinTerrain(7, "dunes")], ids=["saw-tooth", "dunes"]
)
def test_a_belt_does_not_cut_into_the_ground(terrain):
    tank = sim.load_vehicle("tank")
    poses = (sim.settle(terrain, tank, *place) for place in judge.placements(terrain, 120).T)
    assert max(judge.belt_depth(terrain, tank, pose) for pose in poses) < 0.05
