"""One tick of a collision, against momentum and plain geometry: between vehicles, and with trunks."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from support import flat

import sim
from sim.terrain.scenery.biomes import BOULDER
from sim.vehicles.dynamics.collisions import collide
from sim.vehicles.dynamics.motion import Motion
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.dynamics.scenery import outside_solids

CAR = sim.load_vehicle("car")
(_, TAIL, _), (HALF_WIDTH, NOSE, _) = -CAR.mesh().vertices.min(axis=0), CAR.mesh().vertices.max(axis=0)
CORNERS, ROOF = outline_of(CAR).corners.ravel(), outline_of(CAR).height


def moving(places, yaw=0.0, speed=0.0):
    places, yaw, speed = np.broadcast_arrays(np.array(places, complex), yaw, speed)
    return Motion.at_rest(places, yaw * 1.0)._replace(speed=speed * 1.0)


def bumped(motion, z=0.0):
    return collide(CAR, motion, np.outer([1, 0, 0], z + 0 * motion.yaw))


def depth_in_hull(points, point):
    """Metres from the point to the edge of the points' convex hull; negative outside it."""
    hull = ConvexHull(np.column_stack([points.real, points.imag]))
    starts, ends = points[hull.simplices].T
    nearest = starts + (ends - starts) * ((point - starts) / (ends - starts)).real.clip(0, 1)
    inside = (hull.equations @ (point.real, point.imag, 1)).max() < 0
    return abs(nearest - point).min() * (1 if inside else -1)


def shapes(motion):
    return motion.place[:, None] + CORNERS * np.exp(1j * motion.yaw)[:, None]


def overlaps(motion):
    """Of vehicles 0 and 1, 2 and 3, and so on. How deep the origin lies in their Minkowski difference."""
    pairs = shapes(motion).reshape(-1, 2, len(CORNERS))
    return np.array([depth_in_hull((first[:, None] - second).ravel(), 0j) for first, second in pairs])


def test_the_outline_is_the_size_of_the_model():
    assert [CORNERS.real.max(), CORNERS.imag.max(), -CORNERS.imag.min()] == pytest.approx(
        [HALF_WIDTH, NOSE, TAIL], abs=0.02
    )


@pytest.mark.parametrize(("behind", "ahead"), [(10, 0), (9, -4), (3.5, 3), (2, 5)])
def test_a_bump_keeps_momentum_and_gives_back_a_quarter_of_the_speed_above_a_walk(behind, ahead):
    heading = 1j * np.exp(0.7j)
    before = moving([0, (np.ptp(CORNERS.imag) - 0.1) * heading], 0.7, [behind, ahead])
    after, touched = bumped(before)
    closing = behind - ahead
    parting = max(closing - 1, 0) / 4 if closing > 0 else -closing
    assert after.speed == pytest.approx((behind + ahead) / 2 + np.array([-0.5, 0.5]) * parting)
    assert (after.place - before.place) / heading == pytest.approx([-0.0505, 0.0505], abs=2e-4)
    assert touched.all() and abs(after.slip).max() < 1e-9 and abs(after.yaw_rate).max() < 1e-3


@pytest.mark.parametrize("right", [0.6, -0.3])
def test_a_blow_off_centre_turns_both_as_its_moment_does(right):
    before = moving([0, right + 1j * (np.ptp(CORNERS.imag) - 0.1)], 0, [10, 0])
    after, _ = bumped(before)
    # Each is struck halfway between them, and has the inertia of a ring through its furthest corner.
    levers, impulses = np.array([right, -right]) / 2, after.speed - before.speed
    assert after.yaw_rate == pytest.approx(levers * impulses / abs(CORNERS).max() ** 2)
    assert (after.yaw_rate * right < 0).all()


def test_at_any_angle_a_pair_parts_by_just_its_overlap_and_one_that_is_clear_is_left_alone():
    random, count = np.random.default_rng(0), 300
    firsts = (20 * np.arange(count) - 3000) * (1 + 1j) + random.uniform(0, 5, (count, 2)) @ (1, 1j)
    seconds = firsts + random.uniform(2.4, 4.6, count) * np.exp(1j * random.uniform(0, 7, count))
    before = moving(np.column_stack([firsts, seconds]).ravel(), random.uniform(-3, 3, 2 * count))
    after, touched = bumped(before)
    depths, shifts = overlaps(before), (after.place - before.place).reshape(-1, 2)
    hit = (depths > 0.003) & (depths < 0.9)
    assert hit.sum() > 80 and not touched.reshape(-1, 2)[depths < 0.001].any()
    assert abs(shifts.sum(axis=1)).max() < 1e-9
    assert 2 * abs(shifts[hit, 0]) == pytest.approx(depths[hit] + 0.001, abs=3e-4)
    assert overlaps(after)[hit].max() < 3e-4


def test_a_push_gets_through_a_queue_in_one_tick():
    length = np.ptp(CORNERS.imag)
    before = moving(1j * np.cumsum([0, length - 0.3, length + 0.02, length + 0.02, length + 0.02]))
    after, touched = bumped(before)
    assert touched.all() and np.diff(after.place.imag).min() > length - 0.02
    assert after.place.sum() == pytest.approx(before.place.sum())


@pytest.mark.parametrize("upper", [0, 1])
def test_one_passes_over_another_only_above_its_roof(upper):
    for spare, meet in (0.05, False), (-0.05, True):
        _, touched = bumped(moving([0, 3j]), (np.arange(2) == upper) * (ROOF + spare))
        assert touched.tolist() == [meet, meet]


@pytest.fixture(scope="module")
def woods():
    """The land, and its solid things that have no other within 7 m."""
    terrain = flat(500)
    terrain.scenery = "forest"
    solids = terrain.land.solids_in(0, 0, 500, 500)
    centres = solids.x + 1j * solids.y
    alone = np.flatnonzero((abs(centres - centres[:, None]) - solids.radius < 7).sum(axis=1) == 1)
    boulders = alone[solids.kind[alone] == BOULDER][:6]
    chosen = np.append(boulders, alone[solids.kind[alone] != BOULDER][:30])
    assert len(boulders) > 2 and len(chosen) > 30
    return terrain.land, centres[chosen], solids.radius[chosen], solids.height[chosen]


def a_tick_on(land, start, z=0.0):
    free = start._replace(place=start.place + start.velocity * sim.TICK)
    return free, outside_solids(land, CAR, start, free, z + 0 * start.yaw)


def test_a_square_hit_stops_at_the_bark_and_rebounds_a_little(woods):
    land, centres, radii, _ = woods
    speed, yaw = np.linspace(1, 60, len(radii)), np.arange(len(radii))
    touching = centres - (radii + CORNERS.imag.max()) * 1j * np.exp(1j * yaw)
    _, end = a_tick_on(land, moving(touching - 0.3 * speed * sim.TICK * 1j * np.exp(1j * yaw), yaw, speed))
    assert end.place == pytest.approx(touching, abs=1e-6)
    assert end.speed == pytest.approx(-np.clip(0.15 * (speed - 1.5), 0, 1.6), abs=1e-6)


def test_only_what_is_higher_than_a_trunk_or_a_boulder_clears_it(woods):
    land, centres, radii, heights = woods
    start = moving(centres - 1j * (radii + CORNERS.imag.max() + 0.05), 0, 10)
    assert (a_tick_on(land, start, heights + 0.02)[1].speed == 10).all()
    assert (a_tick_on(land, start, heights - 0.02)[1].speed < 0).all()


@pytest.mark.parametrize("side", [-1, 1])
def test_a_graze_slows_a_vehicle_and_turns_it_away_and_a_near_miss_does_nothing(woods, side):
    land, centres, radii, _ = woods
    for spare in (0.01, -0.04):
        end = moving(centres + side * (radii + CORNERS.real.max() + spare) - 3j, 0, 20)
        passing = np.ones(len(radii), bool)
        for _ in range(12):
            free, end = a_tick_on(land, end)
            struck = passing & (end.speed != 20)
            assert (end.yaw_rate[struck] * side < 0).all() and (end.slip[struck] * side > 0).all()
            assert (abs(end.velocity[struck]) < 20).all() and (end.speed[struck] > 5).all()
            assert np.array_equal(end.place[passing & ~struck], free.place[passing & ~struck])
            passing &= ~struck
            assert max(np.array([*map(depth_in_hull, shapes(end), centres)]) + radii) < 0.002
        assert (passing == (spare > 0)).all()


def test_no_speed_is_enough_to_pass_through_a_trunk(woods):
    land, centres, radii, _ = woods
    start = moving(centres - 1j * (radii + CORNERS.imag.max() + 0.05), 0, 360)  # 6 m in a tick
    assert a_tick_on(land, start)[1].place == pytest.approx(start.place + 0.05j, abs=1e-6)


def test_a_vehicle_that_is_caught_between_two_trunks_stays_where_it_was(woods, monkeypatch):
    land = woods[0]
    _, one = land.solids_near(woods[1][-1:].real, woods[1][-1:].imag, 0.0)
    both = type(one)(*np.repeat(one, 2, axis=1))
    half_gap = CORNERS.real.max() - 0.05
    both = both._replace(x=np.array([-1, 1]) * (half_gap + both.radius), y=np.zeros(2))
    monkeypatch.setattr(land, "solids_near", lambda *_: (np.zeros(2, int), both))
    end = moving([-3j], 0, 10)
    for _ in range(20):
        _, end = a_tick_on(land, end._replace(speed=np.full(1, 10.0), slip=np.zeros(1)))
        assert max(depth_in_hull(shapes(end)[0], x + 0j) for x in both.x) + both.radius[0] < 0.002
    assert -3 < end.place[0].imag < 0
