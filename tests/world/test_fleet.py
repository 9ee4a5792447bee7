"""`Fleet`: the one step for many vehicles, its states, and bad input."""

import pickle

import numpy as np
import pytest
from support import BUILT_IN, drive, flat, rising_north, shaped, world_on

import sim

CAR = sim.load_vehicle("car")
MEMBERS = (
    "speed velocity yaw_rate slip steer_angles wheel_spin track_travel effort airborne beached impact "
    "acceleration angular_velocity tip_margin water_depth"
)


def run(fleet, ticks, controls):
    for _ in range(ticks):
        fleet.step(controls)
    return fleet.pose.position


@pytest.mark.parametrize(
    ("name", "contact", "gravity", "landscape"),
    [
        ("trike", "sprung", "vertical", "lakeland"),
        ("car", "sprung", "body", "mountains"),
        ("tank", "basic", "body", "dunes"),
    ],
)
def test_a_vehicle_drives_the_same_alone_as_in_a_fleet(name, contact, gravity, landscape):
    terrain, vehicle, random = (
        sim.PerlinTerrain(7, landscape),
        sim.load_vehicle(name),
        np.random.default_rng(1),
    )
    where, pedals = (
        random.uniform(-80, 80, (3, 20)),
        random.uniform((0.5, -1, 0, 0), (1, 1, 0.1, 0.1), (20, 4)),
    )
    pedals[5:9] = 0.0  # some stay parked
    fleet = sim.Fleet(terrain, vehicle, *where, contact, gravity)
    run(fleet, 120, sim.Controls(*pedals.T))
    world = sim.World(terrain, vehicle, *where[:, 11], contact, gravity)
    run(world, 120, sim.Controls(*pedals[11]))
    assert np.hypot(*(world.pose.position[:2] - where[:2, 11])) > 1
    assert fleet.pose.wheel_centers[11] == pytest.approx(world.pose.wheel_centers, abs=1e-3)
    for member in MEMBERS.split():
        assert getattr(fleet.state, member)[11] == pytest.approx(getattr(world.state, member), abs=1e-2)
        # The margin comes from a matrix product, whose last bit depends on the number of rows.
        rounding = 1e-14 if member == "tip_margin" else 0
        of_all, of_one = getattr(fleet.state, member)[11], getattr(fleet.state[11], member)
        assert np.allclose(of_all, of_one, rtol=0, atol=rounding)


def test_a_pickled_state_is_small_and_replays_exactly_in_another_fleet():
    def colliding():
        return sim.Fleet(sim.PerlinTerrain(7, "dunes"), CAR, *where, gravity="vertical", collide=True)

    where, controls = np.random.default_rng(2).uniform(0, 30, (3, 40)), sim.Controls(1.0, 0.3)
    fleet, other = colliding(), colliding()
    run(fleet, 30, controls)
    state, saved = fleet.state, pickle.dumps(fleet.state)
    end = run(fleet, 30, controls)
    assert state.pose.position.shape == (40, 3)
    assert len(pickle.dumps(state)) == len(saved) < 8000 + 40 * 500
    assert len(pickle.dumps(state[3])) < 8000
    other.restore(pickle.loads(saved))
    fleet.restore(state)
    for each in (other, pickle.loads(pickle.dumps(fleet)), fleet):
        assert np.array_equal(run(each, 30, controls), end)


def test_velocity_is_how_the_origin_moves_also_in_a_bend_and_a_fall():
    world = world_on(shaped(lambda x, y: np.where(y > 8, -20, 0)), "car")
    states = drive(world, 1.2, 1, 0.3) + drive(world, 2.2, 1)
    moved = np.diff([state.pose.position for state in states], axis=0) / sim.TICK
    assert np.array([state.velocity for state in states[1:]]) == pytest.approx(moved, abs=0.25)
    assert states[-1].airborne
    assert world.velocity[2] < -10


def test_only_the_chosen_vehicles_are_placed_or_recovered():
    fleet = sim.Fleet(flat(), CAR, [50, 100, 150], 50, 0)
    run(fleet, 20, sim.Controls(1.0))
    fleet.place([1, 20, 3], 30, 1.0, which=[False, True, False])
    fleet.place([70], [80], 0.0, which=np.array([False, False, True]))
    assert fleet.pose.position[1:, :2].tolist() == [[20, 30], [70, 80]]
    assert fleet.speed[0] > 1
    fleet.recover(which=fleet.speed < 0)
    assert fleet.speed[0] > 1
    fleet.recover(which=fleet.speed > 0)
    assert not fleet.velocity.any()


@pytest.mark.parametrize(
    ("named", "call"),
    [
        ("steer", lambda fleet: fleet.step(sim.Controls(1, [0, 1]))),
        ("throttle", lambda fleet: fleet.step(sim.Controls(np.zeros((3, 1))))),
        (r"handbrake\[2\]", lambda fleet: fleet.step(sim.Controls(handbrake=[0, 0, -1]))),
        ("brake", lambda fleet: fleet.step(sim.Controls(brake=[0, np.nan, 0]))),
        ("steer", lambda fleet: fleet.step(sim.Controls(steer=np.ma.array([0, 0, 0], mask=[0, 1, 0])))),
        ("yaw", lambda fleet: fleet.place(1, 2, [0, 1])),
        ("y", lambda fleet: fleet.place(1, [1, 2, 1e13], 0)),
        ("which", lambda fleet: fleet.place(1, 2, 0, which=[0, 1, 2])),
        ("which", lambda fleet: fleet.recover(which=[True])),
        ("state", lambda fleet: fleet.restore(fleet.pose)),
        ("state", lambda fleet: fleet.restore(sim.Fleet(flat(), CAR, 9, 9).state)),
        ("gravity", lambda fleet: setattr(fleet, "gravity", "moon")),
        ("y", lambda fleet: sim.Fleet(flat(), CAR, [1, 2], [1, 2, 3])),
        ("x", lambda fleet: sim.Fleet(flat(), CAR, [[1, 2]], 1)),
        ("empty", lambda fleet: sim.Fleet(flat(), CAR, [], [])),
        ("collide", lambda fleet: sim.Fleet(flat(), CAR, 1, 1, collide="yes")),
    ],
)
def test_bad_input_is_named_and_changes_nothing(named, call):
    fleet = sim.Fleet(flat(40), CAR, [10, 20, 30], 20)
    state = fleet.state
    with pytest.raises(sim.InputError, match=rf"\b{named}"):
        call(fleet)
    assert fleet.state is state


def test_arrays_that_go_in_or_come_out_cannot_change_a_state():
    x, throttle = np.array([50.0, 60.0]), np.ones(2)
    fleet, controls = sim.Fleet(flat(), CAR, x, 50), sim.Controls(throttle)
    x[:] = throttle[:] = 0
    assert run(fleet, 5, controls)[:, 0].tolist() == [50, 60]
    assert controls == sim.Controls([1, 1]) != sim.Controls(1)
    for array in (fleet.speed, fleet.pose.travel, fleet.pose.clearance, fleet.state[0].pose.loads):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


@pytest.mark.parametrize("name", BUILT_IN)
def test_under_vertical_gravity_a_drive_across_a_slope_leans_as_settle_does(name):
    terrain = rising_north(12)
    fleet = sim.Fleet(terrain, sim.load_vehicle(name), 100, 100, -np.pi / 2, gravity="vertical")
    x, y, _ = run(fleet, 120, sim.Controls(0.1)).T
    rest = sim.settle(terrain, fleet.vehicle, x, y, -np.pi / 2, gravity="vertical")
    assert fleet.pose.roll > np.radians(12.5)
    assert fleet.pose.roll == pytest.approx(rest.roll, abs=0.005)
    assert fleet.pose.loads == pytest.approx(rest.loads, abs=0.02)


def test_off_the_map_it_warns_and_can_drive_on_but_not_off_again():
    with pytest.warns(UserWarning, match="x runs from 0 to 20 m"):
        fleet = sim.Fleet(flat(20), CAR, [564500, 10], [146500, -3])
    y = run(fleet, 200, sim.Controls(1.0))[:, 1]
    assert y[0] > 146520
    assert y[1] == pytest.approx(20 - CAR.reach, abs=0.2)
    fleet.recover()
    assert sim.passability(fleet.terrain, CAR, *fleet.pose.position.T[:2]).all()


def test_every_vehicle_rolls_out_from_one_state_as_that_vehicle_would():
    terrain = sim.PerlinTerrain(7, "dunes")
    world = sim.World(terrain, CAR, 30, 40, 1.0, gravity="vertical")
    for _ in range(90):
        world.step(sim.Controls(1.0, 0.2))
    present, steering = world.state, np.array([-1.0, 0.0, 0.6])
    fleet = sim.Fleet(terrain, sim.load_vehicle("tank"), [0, 900, -500], 0)
    fleet.restore(present)
    assert (fleet.vehicle, fleet.gravity, fleet.time) == (CAR, "vertical", present.time)
    for _ in range(40):
        fleet.step(sim.Controls(1.0, steering))
    for steer, position in zip(steering, fleet.pose.position, strict=True):
        world.restore(present)
        for _ in range(40):
            world.step(sim.Controls(1.0, steer))
        assert world.pose.position == pytest.approx(position, abs=1e-4)
    assert np.ptp(fleet.pose.yaw) > 0.5


@pytest.mark.parametrize("index", [[3, 0, 3], slice(1, None, 2), np.arange(5) > 2, np.zeros(5, bool), [-1]])
def test_a_state_is_indexed_as_an_array_is(index):
    fleet = sim.Fleet(flat(), CAR, 20 + 9 * np.arange(5), 50)
    fleet.step(sim.Controls(np.linspace(0.2, 1, 5)))
    part = fleet.state[index]
    assert isinstance(part, sim.FleetState) and part.ticks == 1
    assert np.array_equal(part.pose.position, fleet.pose.position[index])
    assert np.array_equal(part.tip_margin, fleet.state.tip_margin[index])
    if len(part):
        smaller = sim.Fleet(flat(), CAR, np.full(len(part), 9), 9)
        smaller.restore(part)
        assert np.array_equal(smaller.speed, fleet.speed[index])
    with pytest.raises(IndexError):
        fleet.state[[5]]
    with pytest.raises(sim.InputError, match="flat array"):
        fleet.state[np.zeros((2, 2), int)]
