"""`raycast` and `mesh`, against triangles that the tests make and intersect for themselves."""

import numpy as np
import pytest
from support import Shifted, flat

import sim
from sim.terrain.landscapes import LANDSCAPES

ROUGH = np.random.default_rng(3).uniform(-1, 1, (13, 17))


def triangles_of(heights):
    """Shape (n, 3, 3)."""
    found = []
    for j, i in np.ndindex(heights[1:, 1:].shape):
        ring = [(a, b, heights[b, a]) for a, b in ((i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1))]
        found += [(ring[k - 1], ring[k], np.mean(ring, axis=0)) for k in range(4)]
    return np.array(found)


def nearest_hits(triangles, origins, directions):
    """By the method of Möller and Trumbore, with every triangle."""
    directions = (directions / np.linalg.norm(directions, axis=1, keepdims=True))[:, None]
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    offset = origins[:, None] - triangles[:, 0]
    p, q = np.cross(directions, second), np.cross(offset, first)
    u, v, t = np.array([offset * p, directions * q, second * q]).sum(axis=-1) / (
        (first * p).sum(axis=-1) + 1e-300
    )
    return np.where((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (t >= 0), t, np.inf).min(axis=1)


def test_rays_meet_the_exact_triangles():
    random = np.random.default_rng(0)
    origins = random.uniform((0, 0, 1), (16, 12, 2), (600, 3))
    directions = random.normal(size=(600, 3)) * (1, 1, 0.2)
    # Along the grid's lines and diagonals, straight up and down, and from off the map.
    origins[:200, :2] = origins[:200, :2].round()
    directions[:200] = random.integers(-1, 2, (200, 3)) + np.array([0, 0, -0.25])
    origins[200:260] += (-20, 0, 20)
    directions[200:260] = random.uniform((0, 0, 1), (16, 12, 1), (60, 3)) - origins[200:260]
    expected = nearest_hits(triangles_of(ROUGH), origins, directions)
    assert 100 < np.isinf(expected).sum() < 400
    terrain = sim.HeightMap(ROUGH)
    assert terrain.raycast(origins, directions) == pytest.approx(expected, abs=1e-7)
    assert [
        terrain.raycast(*ray) for ray in zip(origins[::20], directions[::20], strict=True)
    ] == pytest.approx(expected[::20])
    assert terrain.raycast(origins, directions, 3) == pytest.approx(np.where(expected <= 3, expected, np.inf))


def test_rays_that_graze_bumps_between_the_grid_lines():
    random = np.random.default_rng(5)
    terrain, turn = sim.HeightMap(ROUGH), random.uniform(0, 7, 1500)
    targets = random.uniform((3, 3, 0), (13, 9, 0), (1500, 3))
    targets[:, 2] = terrain.height(targets[:, 0], targets[:, 1]) - 0.001
    directions = np.column_stack([np.cos(turn), np.sin(turn), random.normal(0, 0.5, 1500)])
    assert np.isfinite(
        terrain.raycast(targets - 0.9 * directions, directions, 0.901 * np.linalg.norm(directions, axis=1))
    ).all()


def test_a_level_ray_finds_a_far_spike_by_a_centimetre():
    heights = np.zeros((5, 3000))
    heights[2, 2900] = 50
    origins = np.column_stack([np.arange(40) * 10, np.full(40, 2), np.tile([49.99, 50.01], 20)])
    found = sim.HeightMap(heights).raycast(origins, (1, 0, 0))
    assert found[::2] == pytest.approx(2900 - 0.0002 - origins[::2, 0], abs=1e-6)
    assert np.isinf(found[1::2]).all()


@pytest.mark.parametrize("ground", ["mountains", "coarse map"])
def test_leaping_through_the_air_misses_nothing(ground):
    terrain = sim.PerlinTerrain(7, ground) if ground in LANDSCAPES else sim.HeightMap(40 * ROUGH, 90)
    terrain.sculpt("raise", 500, 400, 30, 100)
    random, eye = np.random.default_rng(1), np.array([400, 400, terrain.height(400, 400) + 60])
    directions = random.normal(size=(100, 3)) * (1, 1, 0.15)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    found = terrain.raycast(eye, directions, 380)
    x, y, z = (eye + directions[:, None] * np.arange(0, 380, 0.25)[:, None]).T
    under = z <= terrain.height(x, y)
    assert under.any(axis=0).sum() > 10
    assert found == pytest.approx(
        np.where(under.any(axis=0), 0.25 * under.argmax(axis=0) - 0.125, np.inf), abs=0.126
    )


@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_no_landscape_comes_near_its_slope_bound(landscape):
    terrain, (x, y) = (
        sim.PerlinTerrain(1, landscape),
        np.random.default_rng(0).uniform(-1e5, 1e5, (2, 30_000)),
    )
    assert abs(terrain.survey(x + 1, y) - terrain.survey(x, y)).max() < 0.7 * terrain.slope_bound


def test_rays_far_from_the_origin_from_high_above_and_from_below():
    home = sim.PerlinTerrain(7)
    eye, slant = np.array([3.3, 4.4, home.height(3.3, 4.4) + 5]), (1, 2, -0.9)
    far = Shifted(home, 10**7, -(10**7))
    assert far.raycast(np.add(eye, (1e7, -1e7, 0)), slant) == pytest.approx(
        home.raycast(eye, slant), abs=1e-6
    )
    assert home.raycast(np.add(eye, (0, 0, 1e5)), (0, 0, -7)) == pytest.approx(1e5 + 5, abs=1e-6)
    assert home.raycast(eye, [(0, 0, 1), (1, 0, 1)]).tolist() == [np.inf, np.inf]
    assert home.raycast(np.add(eye, (0, 0, -6)), (0, 0, 1)) == 0
    assert home.raycast(np.zeros((0, 4, 3)), slant).shape == (0, 4)


@pytest.mark.parametrize(
    "bad", [{"origins": (0, 0)}, {"origins": (0, 0, np.nan)}, {"directions": (0, 0, 0)}, {"max_distance": -1}]
)
def test_bad_rays_are_named(bad):
    with pytest.raises(sim.InputError, match=next(iter(bad))):
        flat(4).raycast(**{"origins": (0, 0, 1), "directions": (0, 0, -1)} | bad)


def test_the_mesh_is_the_cells_own_triangles():
    mesh = sim.HeightMap(ROUGH).mesh(-5, -5, 99, 99)
    corners = mesh.vertices[mesh.triangles]

    def in_order(triangles):
        return np.unique(np.sort(triangles, axis=1).reshape(-1, 9).round(9), axis=0)

    assert in_order(corners) == pytest.approx(in_order(triangles_of(ROUGH)))
    assert np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] == pytest.approx(0.5)


def test_a_meshs_normals_and_colours():
    ramp = sim.HeightMap([[0, 3], [-1, 2]], 10).mesh(0, 0, 10, 10)
    assert ramp.normals == pytest.approx(np.tile(np.array([-0.3, 0.1, 1]) / 1.1**0.5, (221, 1)))
    terrain = sim.PerlinTerrain(7, "mountains", scenery="alpine")
    west, east = terrain.mesh(-9.5, 0, 0, 8), terrain.mesh(0, 0, 9, 8)
    assert west.vertices[:, 0].min() == -10
    for own, other in zip(west[2:], east[2:], strict=True):
        assert own[west.vertices[:, 0] == 0] == pytest.approx(other[east.vertices[:, 0] == 0])
    red, green, blue = flat(8).mesh(0, 0, 8, 8).colours.mean(axis=0)
    assert 1 > green > red > blue > 0


@pytest.mark.parametrize("box", [(5, 0, 1, 9), (0, 0, 1e5, 1e5), (0, 0, np.inf, 1), (-9, 0, -1, 5)])
def test_a_bad_box_is_refused(box):
    with pytest.raises(sim.InputError):
        sim.HeightMap(np.eye(2), 1e4).mesh(*box)
