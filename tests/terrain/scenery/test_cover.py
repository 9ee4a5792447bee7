"""What the surface is."""

import numpy as np
import pytest
from support import flat, rising_north

import sim
from sim.terrain.scenery.surfaces import SURFACES


@pytest.mark.parametrize("scenery", ["plain", "forest", "alpine", "desert"])
def test_wheels_get_the_surface_that_the_cover_rule_shows(scenery):
    terrain = sim.PerlinTerrain(7, "lakeland", scenery=scenery)
    x, y = np.random.default_rng(0).integers(-2500, 2500, (2, 250)) * 1.0
    height = terrain.height(x, y)
    east, north = (terrain.height(x + i, y + j) - terrain.height(x - i, y - j) for i, j in ((1, 0), (0, 1)))
    cover = terrain.land.cover(x, y, height, np.hypot(east, north) / 2)
    shares, names = cover.shares(), terrain.surface(x, y)
    assert shares.min() >= 0 and shares.sum(axis=0) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(names == "water", height <= 0)
    clear = (shares.max(axis=0) > 0.6) & (height > 0)
    assert clear.sum() > 100 and len(set(names[clear])) >= 2
    assert np.array_equal(names[clear], np.take(SURFACES, shares.argmax(axis=0))[clear])


def test_cliffs_are_rock_and_shores_are_sand():
    cliff, shore = rising_north(50), rising_north(5)
    cliff.scenery = shore.scenery = "forest"
    shore.water_level = 0.0
    x = np.arange(20.0, 180, 7)
    assert set(cliff.surface(x, 100)) == {"rock"}
    assert set(shore.surface(x, 99.9)) == {"water"}
    assert set(shore.surface(x, 100.2)) == {"sand"}
    assert set(shore.surface(x, 130)) <= {"grass", "dirt"}
    assert shore.surface(50, 50) == "water" and type(shore.surface(50, 50)) is str
    assert shore.surface(x, x[:3, None]).shape == (3, len(x))
    assert shore.surface([], []).shape == (0,)


def test_the_surface_follows_sculpting():
    terrain = flat()
    terrain.scenery = "forest"
    assert terrain.surface(105, 100) == "grass"
    terrain.sculpt("raise", 100, 100, radius=10, amount=20)
    assert terrain.surface(105, 100) == "rock"


def test_on_plain_ground_only_water_feels_different():
    terrain = sim.PerlinTerrain(7, "lakeland", scenery="plain")
    assert not terrain.land.plain
    assert terrain.land.grip[:5].tolist() == [1] * 5 and not terrain.land.drag[:5].any()
    terrain.scenery = "forest"
    assert len(set(zip(terrain.land.grip[:6], terrain.land.drag[:6], strict=True))) == 6


def test_a_coarse_grid_sees_the_same_woods_as_a_fine_one():
    terrain = sim.PerlinTerrain(7, "hills", scenery="forest")
    x, y = np.meshgrid(*2 * [np.arange(0.0, 640, 32)])
    height = terrain.height(x, y)
    woods = terrain.land.cover(x, y, height, np.hypot(*np.gradient(height, 32.0)), 32.0).woods
    trees = np.bincount(terrain.land.solids_near(x.ravel(), y.ravel(), 8.0)[0], minlength=x.size)
    assert trees[woods.ravel() > 0.9].mean() > 2.5 > 0.5 > trees[woods.ravel() < 0.1].mean()
