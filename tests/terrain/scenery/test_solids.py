"""What stands where."""

import pickle

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import LANDSCAPES, flat, shaped

import sim
from sim.terrain.scenery.biomes import BOULDER
from sim.terrain.scenery.memo import TileMemo

SCENERIES = ("forest", "alpine", "desert")
TANK_WIDTH = 3.4


def in_order(obstacles):
    return obstacles[np.lexsort(obstacles.T)]


def wooded_flat():
    terrain = flat(400)
    terrain.scenery = "forest"
    return terrain


@pytest.mark.parametrize("scenery", SCENERIES)
@pytest.mark.parametrize("far", [0.0, -1e7])
def test_the_tank_fits_between_any_two_solid_things(scenery, far):
    found = sim.PerlinTerrain(7, "lakeland", scenery=scenery).obstacles(far, far, far + 700, far + 700)
    assert len(found) > 100
    distances, neighbours = KDTree(found[:, :2]).query(found[:, :2], 5)
    assert (distances[:, 1:] - found[neighbours[:, 1:], 2] - found[:, 2:]).min() > TANK_WIDTH + 0.9


def test_scenery_is_the_same_whichever_way_you_arrive():
    box = (1e7, -300.0, 1e7 + 200, -100.0)
    x, y = np.random.default_rng(0).uniform(box[:2], box[2:], (300, 2)).T
    direct, wanderer = (sim.PerlinTerrain(5, "lakeland") for _ in range(2))
    wanderer.scenery, wanderer.water_level = "desert", 40.0
    wanderer.surface(x, y), wanderer.land.solids_near(x, y, 3.0)
    wanderer.scenery, wanderer.water_level = "forest", 0.0
    one_by_one = [wanderer.surface(*point) for point in zip(x[::-1], y[::-1], strict=True)]
    assert one_by_one[::-1] == direct.surface(x, y).tolist()
    strips = [
        wanderer.obstacles(west, box[1], west + 25, box[3]) for west in box[0] + np.arange(175, -1, -25)
    ]
    assert len(direct.obstacles(*box)) > 20
    assert np.array_equal(in_order(np.vstack(strips)), in_order(direct.obstacles(*box)))


def test_a_saved_seed_keeps_its_ground_and_its_trees():
    """Saves hold neither, so these figures must never change."""
    terrain = sim.PerlinTerrain(7, "lakeland")
    heights = terrain.height([0, 1234.5, -8000.25, 1e7], [0, -777.0, 4321.5, -1e7])
    assert heights == pytest.approx([10.8652, 27.9571, 17.1665, -2.0586], abs=1e-3)
    found = terrain.obstacles(0, 0, 400, 400)
    assert (len(found), *found.mean(axis=0)) == pytest.approx((1074, 231.5332, 165.6778, 0.2908), rel=2e-3)


@pytest.mark.parametrize("reach", [1.0, 4.0, 19.0])
def test_the_things_near_points_are_those_that_a_search_of_all_finds(reach):
    terrain = sim.PerlinTerrain(7, "hills", scenery="alpine")
    x, y = np.random.default_rng(1).uniform(-200, 200, (2, 400))
    every = terrain.obstacles(-230, -230, 230, 230)
    points, things = np.nonzero(
        np.hypot(every[:, 0] - x[:, None], every[:, 1] - y[:, None]) - every[:, 2] <= reach
    )
    which, near = terrain.land.solids_near(x, y, reach)
    assert len(points) > 3
    assert sorted(zip(which, near.x, strict=True)) == sorted(zip(points, every[things, 0], strict=True))


def test_no_tree_floats_drowns_or_stands_on_a_cliff_after_sculpting():
    terrain = wooded_flat()
    terrain.water_level = -3.0
    x, y = np.meshgrid(*2 * [np.arange(10.0, 400, 10)])
    _, before = terrain.land.solids_near(x.ravel(), y.ravel(), 7.0)
    for tool, number in (("raise", 0), ("lower", len(before.x) // 2)):
        terrain.sculpt(tool, before.x[number], before.y[number], radius=40, amount=40)
    _, after = terrain.land.solids_near(x.ravel(), y.ravel(), 7.0)
    assert after.z == pytest.approx(terrain.height(after.x, after.y))
    assert after.z.min() > -3.0 and after.z.max() > 0
    assert terrain.normal(after.x, after.y)[:, 2].min() > np.cos(np.radians(37))
    assert before.x[len(before.x) // 2] not in after.x
    assert terrain.surface(before.x[len(before.x) // 2], before.y[len(before.x) // 2]) == "water"
    terrain.undo(), terrain.undo()
    assert np.array_equal(terrain.land.solids_near(x.ravel(), y.ravel(), 7.0)[1], before)


@pytest.mark.parametrize("floor", [-2000.0, 0.0, 4200.0])
def test_an_alpine_valley_has_woods_below_and_snow_above_at_any_altitude(floor):
    terrain = sim.HeightMap(
        floor + np.abs(np.arange(-20, 21.0)) * np.full((8, 1), 30.0), 100, scenery="alpine"
    )
    solids = terrain.land.solids_in(0, 0, 4000, 700)
    trees = solids.z[solids.kind != BOULDER] - floor
    assert np.sum(trees < 200) > 2000 and trees.max() < 530
    assert terrain.surface([2000, 30], 350).tolist() == ["grass", "snow"]


def test_each_scenery_has_boulders_and_several_kinds_of_tree():
    for scenery in SCENERIES:
        kinds = sim.PerlinTerrain(2, "lakeland", scenery=scenery).land.solids_in(0, -800, 800, 0).kind
        assert BOULDER in kinds and len(set(kinds)) >= 4


def test_nothing_is_solid_by_default_off_a_map_or_on_the_course():
    for terrain in (*(sim.PerlinTerrain(7, name) for name in LANDSCAPES), flat(), sim.proving_ground()):
        assert (terrain.scenery, terrain.water_level, terrain.land.plain) == ("plain", None, True)
        assert terrain.obstacles(-1e9, -1e9, 1e9, 1e9).shape == (0, 3)
    course = sim.proving_ground(scenery="forest")
    found = course.obstacles(-1e9, -1e9, 1e9, 1e9)
    assert len(found) > 500 and found[:, :2].min() > 4 and found[:, :2].max() < 508
    assert not len(course.obstacles(*course.GREEN))


def test_a_map_that_is_only_named_course_looks_like_any_other():
    named, other = (sim.HeightMap(shaped(np.hypot).heights, name=name) for name in ("course", "dunes"))
    assert named.land.biome == other.land.biome != sim.proving_ground().land.biome


def test_the_revision_grows_with_every_change_and_a_pickle_stays_small():
    terrain = sim.PerlinTerrain(7, "lakeland")
    seen = [terrain.revision]
    for change in (
        lambda: terrain.sculpt("raise", 0, 0),
        terrain.undo,
        lambda: setattr(terrain, "scenery", "alpine"),
        lambda: setattr(terrain, "water_level", None),
    ):
        change()
        seen.append(terrain.revision)
    assert seen == sorted(set(seen))
    terrain.surface(np.arange(500.0), 0)
    copy = pickle.loads(kept := pickle.dumps(terrain))
    assert len(kept) < 50_000
    assert np.array_equal(copy.obstacles(0, 0, 300, 300), terrain.obstacles(0, 0, 300, 300))


def test_the_memory_of_tiles_is_bounded_and_stays_right():
    memo, random = TileMemo(16, (2,), np.int64, capacity=50), np.random.default_rng(2)
    for _ in range(40):
        a, b = random.integers(-9, 9, (2, 20)) * 100_003
        rows = memo.rows(a, b, lambda a, b: np.column_stack([a, b]))
        assert np.array_equal(memo.values[rows], np.column_stack([a, b])) and len(memo.values) <= 50


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda terrain: setattr(terrain, "scenery", "jungle"), "plain, forest, alpine, desert"),
        (lambda terrain: setattr(terrain, "scenery", None), "unknown scenery"),
        (lambda terrain: setattr(terrain, "water_level", np.nan), "water level"),
        (lambda terrain: terrain.surface(np.inf, 0), "finite"),
        (lambda terrain: terrain.obstacles(10, 0, 0, 10), "west and south"),
        (lambda terrain: terrain.obstacles(0, 0, 1e9, 0), "in parts"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(act, words):
    terrain = sim.PerlinTerrain(7, "lakeland")
    with pytest.raises(sim.InputError, match=words):
        act(terrain)
    assert (terrain.scenery, terrain.water_level) == ("forest", 0.0)
