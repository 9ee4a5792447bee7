"""`World`: speed, steering, slopes, jumps, walls and tracks."""

import numpy as np
import pytest
from support import BUILT_IN, LANDSCAPES, Shifted, drive, flat, rising_north, shaped, world_on

import sim
from benchmarks import contact_accuracy as judge
from sim.meshes.belt import belt
from sim.terrain.course import lane_x

each_vehicle = pytest.mark.parametrize("name", BUILT_IN)


def positions(states):
    return np.array([state.pose.position for state in states])


@pytest.mark.parametrize(("name", "top"), [("trike", 16), ("car", 22), ("tank", 11)])
def test_it_reaches_top_speed_coasts_brakes_and_then_reverses(name, top):
    world = world_on(flat(600), name, y=20)
    drive(world, 14, throttle=1)
    assert world.speed == pytest.approx(top, rel=0.04)
    drive(world, 1)
    assert 0.6 * top < world.speed < top - 0.5
    speeds = [state.speed for state in drive(world, 6, throttle=-1)]
    assert np.diff(speeds).max() <= 1e-9
    assert -top < speeds[-1] < -2
    drive(world, 2, brake=1)
    assert world.speed == 0


@each_vehicle
def test_left_is_left_and_reversing_turns_as_a_car_does(name):
    for throttle in (1, -1):
        world = world_on(flat(), name)
        drive(world, 1.2, throttle, steer=1)
        assert world.pose.yaw * throttle > 0.1
        assert world.pose.position[0] < 100


def test_only_the_tank_turns_on_the_spot_and_its_tracks_run_opposite_ways():
    car, tank = world_on(flat(), "car"), world_on(flat(), "tank")
    drive(car, 1, steer=1), drive(tank, 1, steer=1)
    assert car.pose.yaw == 0
    assert tank.pose.yaw > 0.4
    assert tank.pose.position[:2] == pytest.approx((100, 100))
    assert tank.state.track_travel == pytest.approx(1.35 * tank.pose.yaw * np.array([-1, 1]))


def test_there_is_less_lock_at_speed():
    world = world_on(flat(600), "car", y=20)
    parked = max(drive(world, 1, steer=1)[-1].steer_angles)
    drive(world, 8, throttle=1)
    assert 0 < max(drive(world, 1, throttle=1, steer=1)[-1].steer_angles) < parked / 2


@each_vehicle
def test_slope_acts_on_the_direction_of_travel(name):
    def speed_after(degrees, throttle):
        return abs(drive(world_on(rising_north(degrees), name), 2, throttle)[-1].speed)

    assert speed_after(15, 1) < speed_after(0, 1) < speed_after(-15, 1)
    assert speed_after(-15, -1) < speed_after(0, -1) <= speed_after(15, -1)


@each_vehicle
def test_wheel_spin_matches_distance_along_the_surface(name):
    world = world_on(rising_north(25), name)
    start = world.pose.position
    drive(world, 3, throttle=1)
    rolled = world.state.wheel_spin[0] * world.vehicle.wheels[0].radius
    assert rolled == pytest.approx(np.linalg.norm(world.pose.position - start), rel=0.01)


@each_vehicle
@pytest.mark.parametrize("contact", ["sprung", "basic"])
def test_a_parked_vehicle_stays_but_too_steep_a_slope_slides_it_back(name, contact):
    world = world_on(rising_north(33), name, yaw=0.7, contact=contact)
    assert not np.ptp(positions(drive(world, 3)), axis=0).any()
    world = world_on(rising_north(54), name, contact=contact)
    drive(world, 3, throttle=1)
    assert world.pose.position[1] < 99


def test_under_basic_every_tick_is_the_settled_pose():
    terrain = sim.PerlinTerrain(7, "dunes")
    world = sim.World(terrain, sim.load_vehicle("tank"), *terrain.start(), "basic")
    for state in drive(world, 3, 1, 0.3):
        rest = sim.settle(terrain, world.vehicle, *state.pose.position[:2], state.pose.yaw, "basic")
        assert state.pose.wheel_centers == pytest.approx(rest.wheel_centers, abs=1e-9)


@each_vehicle
@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_flat_out_no_rim_sinks_nothing_outfalls_gravity_and_rest_is_settle(name, landscape):
    terrain = sim.PerlinTerrain(7, landscape)
    world = sim.World(terrain, sim.load_vehicle(name), *terrain.start())
    states = drive(world, 12, 1) + drive(world, 6, 1, 0.3)
    assert max(judge.rim_depths(terrain, world.vehicle, state.pose).max() for state in states) < 0.03
    assert (np.diff(positions(states)[:, 2], 2) * 60**2).min() > -9.81 * 1.02
    if landscape == "hills":
        assert np.mean([state.pose.loads.any() for state in states]) > 0.95
        assert np.abs(np.diff([state.pose.pitch for state in states])).max() < np.radians(2.5)
    world.recover()
    drive(world, 1, 1), drive(world, 7, brake=1)
    rest = sim.settle(terrain, world.vehicle, *world.pose.position[:2], world.pose.yaw)
    assert world.pose.wheel_centers == pytest.approx(rest.wheel_centers, abs=1e-6)


def test_the_hull_squats_dives_and_leans():
    world = world_on(flat(400), "car")
    assert drive(world, 1, throttle=1)[-1].pose.pitch > 0.005
    drive(world, 2, throttle=1)
    assert drive(world, 1, throttle=1, steer=1)[-1].pose.roll > 0.01
    assert drive(world, 0.5, brake=1)[-1].pose.pitch < -0.005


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


@each_vehicle
@pytest.mark.parametrize("degrees", [0, 25, 60])
def test_a_wall_stops_or_turns_a_vehicle_which_can_back_away(name, degrees):
    world = world_on(shaped(lambda x, y: np.clip(3.0 * (y - 20), 0, 30), 300), name, yaw=np.radians(degrees))
    path = positions(drive(world, 7, throttle=1))
    assert 165 < path[:, 1].max() < 171
    assert path[:, 2].max() < 2
    drive(world, 3, brake=1)
    stopped = world.pose.position
    drive(world, 3, throttle=-1)
    assert np.linalg.norm(world.pose.position - stopped) > 3


@each_vehicle
def test_a_maps_border_stops_a_vehicle_softly(name):
    states = drive(world_on(flat(), name), 14, throttle=1)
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


@pytest.mark.parametrize(
    "terrain", [judge.saw_tooth(), sim.PerlinTerrain(7, "dunes")], ids=["saw-tooth", "dunes"]
)
def test_a_belt_does_not_cut_into_the_ground(terrain):
    tank = sim.load_vehicle("tank")
    poses = (sim.settle(terrain, tank, *place) for place in judge.placements(terrain, 120).T)
    assert max(judge.belt_depth(terrain, tank, pose) for pose in poses) < 0.05
