"""Under true gravity, wheels stay on the ground: at rest, in a slide, and after any drive."""

import numpy as np
import pytest
from support import BUILT_IN, LANDSCAPES, TALL_TRIKE, flat, plane_of, rising_north, run, shaped, slopes_under

import sim
from benchmarks import contact_accuracy as judge

G = 9.81
HEADINGS = np.arange(8) * np.pi / 4
each_vehicle = pytest.mark.parametrize("name", [*BUILT_IN, TALL_TRIKE], ids=[*BUILT_IN, "tall"])


def fleet_on(terrain, name, x, y, yaw):
    return sim.Fleet(terrain, sim.load_vehicle(name), x, y, yaw, gravity="vertical")


def tilts(pose):
    return np.degrees(np.arccos(pose.rotation[..., 2, 2]))


@each_vehicle
def test_random_drives_that_end_braked_end_on_the_wheels(name, side_by_side, landscapes):
    random, count, leans, cases = np.random.default_rng(5), 100, [], []
    for _, (x, y, _) in landscapes.values():
        places = random.uniform((x - 250, y - 250, -3), (x + 250, y + 250, 3), (count, 3)).T
        throttle, steer = random.choice([1, 1, 0.5, -1], count), random.uniform(-1, 1, count)
        cases.append([*places, throttle, steer * (random.random(count) < 0.7)])
    plain, cases = side_by_side(landscapes[each][0] for each in LANDSCAPES), np.array(cases)
    cases[:-1, 0] += plain.offsets[:, None]

    for terrain, (*places, throttle, steer) in (
        (plain, np.hstack(cases[:-1])),
        (landscapes["lakeland"][0], cases[-1]),
    ):
        fleet = fleet_on(terrain, name, *places)
        run(fleet, 3, throttle=throttle, steer=steer)
        pose = run(fleet, 4, brake=1)

        slopes = slopes_under(terrain, pose)
        pose, slopes = pose[slopes <= 35], slopes[slopes <= 35]
        leans.extend(tilts(pose) - slopes)
        if len(fleet.vehicle.wheels) == 3:
            assert pose.loads.min() > 0
            assert judge.rim_depths(terrain, fleet.vehicle, pose).min() > -0.01
        # A crest or a twist may fall away from a corner, but never from a whole side.
        for side in (np.sign(fleet.vehicle.hubs[:, 0]) == sign for sign in (-1, 1)):
            assert pose.loads[:, side].max(axis=1).min() > 0
    assert len(leans) > 350
    assert np.percentile(leans, 99) < (16 if name == TALL_TRIKE else 8)  # 16 is all that its springs allow


@each_vehicle
def test_a_slide_comes_on_gradually_and_lifts_no_wheel(name, side_by_side):
    climb = sim.load_vehicle(name).handling.climb
    slopes = climb + np.radians([-0.1, 0.1, 1.0, 4.0])
    terrain = side_by_side(rising_north(degrees, 60) for degrees in np.degrees(slopes))
    fleet = fleet_on(terrain, name, 30 + terrain.offsets.repeat(len(HEADINGS)), 40, np.tile(HEADINGS, 4))
    start = fleet.pose.position
    for _ in range(20):
        assert run(fleet, 0.1, brake=1).loads.min() > 0
    for slope, slid in zip(
        slopes, np.linalg.norm(fleet.pose.position - start, axis=1).reshape(4, -1), strict=True
    ):
        coulomb = G * max(np.sin(slope) - np.tan(climb) * np.cos(slope), 0) * 2**2 / 2
        assert slid[::2] == pytest.approx(coulomb, rel=0.05, abs=0.01)
        assert slid.max() <= 2.5 * coulomb  # at an angle, the brakes and the tyres' sides share the friction


def test_a_hull_that_a_bump_has_tipped_up_drops_back_even_past_its_tipping_angle():
    ground = shaped(
        lambda x, y: 0.45 * x + 0.3 * ((y == 0) & (x > 0))
    )  # 24 degrees, and a bump on the high side
    fleet = fleet_on(ground, TALL_TRIKE, 100.3, 80, np.zeros(4))
    throttle = np.array([0.4, 0.5, 0.7, 1.0])
    lifted = np.array([run(fleet, 1 / 60, throttle=throttle).loads.min(axis=1) == 0 for _ in range(360)])
    assert (fleet.pose.position[:, 1] > 104).all() and (fleet.pose.tip_margin < 0).all()
    for ticks in map(np.flatnonzero, lifted.T):
        assert 10 < ticks[-1] - ticks[0] < 45


@each_vehicle
def test_no_bend_and_no_pedal_lifts_a_wheel_off_a_slope_for_long(name):
    terrain, gaps = rising_north(20), []
    fleet = fleet_on(terrain, name, 100, 100, HEADINGS)
    for throttle in [1] * 50 + [-1] * 30:
        gaps.append(-judge.rim_depths(terrain, fleet.vehicle, run(fleet, 0.05, throttle=throttle, steer=1)))
    assert np.max(gaps) < 0.15 and np.mean(np.greater(gaps, 0.01), axis=0).max() < 0.15


def test_the_trike_corners_within_its_limit_and_is_still_the_liveliest():
    worlds = [sim.World(flat(), sim.load_vehicle(name), 100, 100, gravity="vertical") for name in BUILT_IN]
    trike, *others = worlds
    for world in worlds:
        run(world, 0.5, throttle=1, steer=1)
    assert all(trike.speed > other.speed and trike.pose.yaw > other.pose.yaw for other in others)
    for _ in range(100):
        assert run(trike, 0.1, throttle=1, steer=1).loads.min() > 0
        assert trike.state.tip_margin > 0
    tips_at = sim.settle(flat(), trike.vehicle, 100, 100, 0).tip_margin
    assert 0.9 * G < np.linalg.norm(trike.state.acceleration) < G * np.tan(tips_at)


@pytest.mark.parametrize(("surface", "grip"), [("snow", 0.55), ("rock", 1.15)])
def test_what_it_can_climb_and_hold_on_follows_the_grip(surface, grip):
    limit = np.degrees(np.arctan(grip * np.tan(np.radians(42))))
    for degrees in (limit - 1.5, limit + 1.5, *[40] * (surface == "snow")):
        terrain = plane_of(surface, degrees)
        assert terrain.surface(60, 60) == surface
        fleet = fleet_on(terrain, "car", 60, [60, 60], 0)
        climbing, parked = (
            run(fleet, 2, throttle=np.array([1, 0]), brake=np.array([0, 1])).position[:, 1] - 60
        )
        if degrees < limit:
            assert climbing > 0.1 and parked == 0
        else:
            assert climbing < -0.1 and parked < -0.1
        if surface == "snow":
            assert sim.passability(terrain, fleet.vehicle, 60, 60) == (degrees < limit)


def test_no_landing_turns_the_hull_by_six_degrees_in_a_tick():
    terrain, random = sim.PerlinTerrain(3, "dunes"), np.random.default_rng(1)
    fleet = fleet_on(terrain, "car", *random.uniform(-200, 200, (3, 150)))
    ups = np.array([run(fleet, 1 / 60, throttle=1).rotation[..., 2] for _ in range(600)])
    assert 4.5 < np.degrees(np.linalg.norm(np.diff(ups, axis=0), axis=-1)).max() < 6
