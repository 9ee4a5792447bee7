import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from support import LANDSCAPES

import sim

X, Y = np.random.default_rng(0).uniform(-3000, 3000, (2, 2000))


def test_awkward_seeds_give_distinct_repeatable_ground():
    seeds = (-1, 0, 42, 8898, 2**63)
    grounds = [sim.PerlinTerrain(seed).height(X, Y) for seed in seeds]
    for seed, ground in zip(seeds, grounds, strict=True):
        assert ground.std() > 5
        assert np.array_equal(sim.PerlinTerrain(seed).height(X, Y), ground)
    assert all(np.abs(first - second).mean() > 5 for first, second in combinations(grounds, 2))


@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_ground_10_000_km_out_is_as_smooth_as_at_home_and_no_copy(landscape):
    terrain = sim.PerlinTerrain(1, landscape)

    def roughness(offset):
        heights = terrain.height(np.round(X)[:, None] + offset + (-1, 0, 1), np.round(Y)[:, None] - offset)
        return np.median(np.abs(np.diff(heights, 2)))

    assert roughness(1e7) == pytest.approx(roughness(0), rel=0.4)
    for period in (256, 256 * 16, 256 * 256):
        assert np.abs(terrain.height(X + period, Y) - terrain.height(X, Y)).mean() > 1


def test_a_height_does_not_depend_on_what_was_asked_before():
    scattered = sim.PerlinTerrain(4).height(X, Y)
    terrain = sim.PerlinTerrain(4)
    assert [terrain.height(x, y) for x, y in zip(X[:40], Y[:40], strict=True)] == scattered[:40].tolist()


def test_the_tile_cache_is_bounded():
    tracemalloc.start()
    terrain = sim.PerlinTerrain()
    for x in range(0, 100_000, 100):  # 8,000 tiles in all, which would take 16 MB
        terrain.height(x + 8, 16 * np.arange(8) + 8)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 10.5e6  # the 8 MB of a full store, and its index


@pytest.mark.parametrize("landscape", LANDSCAPES)
@pytest.mark.parametrize("seed", range(4))
def test_the_start_is_gentle(landscape, seed):
    terrain = sim.PerlinTerrain(seed, landscape)
    pose = sim.settle(terrain, sim.load_vehicle("car"), *terrain.start())
    assert np.degrees(np.arccos(pose.rotation[2, 2])) < 10


def test_dunes_have_crests_that_fit_between_a_tanks_end_wheels():
    terrain = sim.PerlinTerrain(7, "dunes")
    west, middle, east = terrain.height(X + np.array([[-2.2], [0], [2.2]]), Y)
    assert np.sum(middle - (west + east) / 2 > 0.48) > 10  # its belly's height


def test_bad_names_and_seeds_are_refused():
    with pytest.raises(sim.InputError, match="hills"):
        sim.PerlinTerrain(1, "moon")
    with pytest.raises(sim.InputError, match="seed"):
        sim.PerlinTerrain(1.5)
