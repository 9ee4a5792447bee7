"""The cache of corner heights, the noise that fills it, and pickles that leave it out."""

import copy
import pickle

import numpy as np
import pytest

import sim
from sim.terrain import gradient_noise, tiles


class Counted:
    """A source of heights that counts the corners asked of it."""

    corners = 0

    def __call__(self, x, y):
        self.corners += x.size
        return 3 * x + 0.001 * y


def patches(count, span, seed=0):
    i, j = np.random.default_rng(seed).integers(-span // 2, span // 2, (2, 1, count)) + np.arange(11)[:, None]
    return i, j[:, None]


@pytest.mark.parametrize(("count", "span"), [(1000, 4000), (10_000, 4000), (3000, 10**6)])
def test_a_scattered_crowd_stops_computing_ground(count, span):
    cache, source, (i, j) = tiles.TileCache(), Counted(), patches(count, span)
    for _ in range(16):
        source.corners = 0
        assert np.array_equal(cache.corners(i, j, source), 3 * i + 0.001 * j)
    assert source.corners == 0


@pytest.mark.parametrize("apart", [1024, 8192])
def test_places_asked_for_in_turn_do_not_evict_each_other(apart):
    cache, source, i = tiles.TileCache(), Counted(), np.arange(5)
    for shift in [0, apart] * 10:
        assert np.array_equal(cache.corners(i + shift, i, source), 3 * (i + shift) + 0.001 * i)
    assert source.corners == 2 * tiles.TILE**2


def test_heights_stay_right_in_a_store_that_is_far_too_small(monkeypatch):
    monkeypatch.setattr(tiles, "FEWEST_TILES", 8)
    monkeypatch.setattr(tiles, "_FIRST_TILES", 2)
    monkeypatch.setattr(tiles, "MOST_TILES", 32)
    cache = tiles.TileCache()
    for seed in range(200):
        i, j = patches(1 + seed % 60, (40, 300, 2**33, 2**40)[seed % 4], seed % 7)
        assert np.array_equal(cache.corners(i, j, Counted()), 3 * i + 0.001 * j)
    assert len(cache._store) == 32
    assert len(cache._slots) <= 32


def test_far_flung_points_do_not_each_cost_a_tile():
    source, (i, j) = Counted(), np.random.default_rng(0).integers(0, 10**6, (2, 5000))
    tiles.TileCache().corners(i, j, source)
    assert source.corners == 5000


def test_numpy_makes_the_noise_packages_values_to_the_bit():
    pytest.importorskip("noise")
    x, y = np.random.default_rng(0).uniform(0, 256, (2, 50_000)).astype(np.float32)
    x[:4], y[:4] = (0, 256, 256, 255), (0, 0, 256, 1)
    assert np.array_equal(gradient_noise.numpy_perlin(x, y), gradient_noise.package_perlin(x, y))


def test_the_ground_is_the_same_to_the_bit_without_the_noise_package(monkeypatch):
    x, y = np.random.default_rng(0).uniform(-1e6, 1e6, (2, 30))
    with_package = sim.PerlinTerrain(11, "dunes").height(x, y)
    monkeypatch.setattr(gradient_noise, "pnoise2", None)
    assert np.array_equal(sim.PerlinTerrain(11, "dunes").height(x, y), with_package)


@pytest.mark.parametrize("make", [sim.PerlinTerrain, lambda: sim.HeightMap(np.eye(10), 30)])
def test_a_used_and_sculpted_terrain_pickles_small(make):
    terrain, (x, y) = make(), np.random.default_rng(0).uniform(0, 200, (2, 3000))
    terrain.scenery = "forest"
    for _ in range(100):
        terrain.sculpt("raise", 50, 50, amount=0.1)
    heights, surfaces = terrain.height(x, y), terrain.surface(x, y)
    pickled = pickle.dumps(terrain)
    assert len(pickled) < 5000
    twin = pickle.loads(pickled)
    assert np.array_equal(twin.height(x, y), heights)
    assert np.array_equal(twin.surface(x, y), surfaces)
    twin.sculpt("raise", 50, 50)
    assert twin.height(50, 50) == pytest.approx(terrain.height(50, 50) + 1, abs=1e-5)
    assert copy.deepcopy(terrain).undo()


def test_masked_coordinates_are_refused():
    terrain, x = sim.PerlinTerrain(), np.ma.array([1.0, 2.0], mask=[False, True])
    for ask in (
        terrain.height,
        terrain.normal,
        lambda x, y: sim.settle(terrain, sim.load_vehicle("car"), x, y, 0),
    ):
        with pytest.raises(sim.InputError, match="x has masked"):
            ask(x, 0)
    assert terrain.height(np.ma.array([1.0]), 0) == terrain.height(1, 0)
