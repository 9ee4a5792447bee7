"""The four-triangle surface, against a ray cast at its triangles."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import LANDSCAPES

import sim

grids = arrays(np.float64, (4, 4), elements=st.floats(-100, 100))
within = st.floats(0, 3)


def cast_ray(corner_height, x, y):
    """The height and normal of whichever of the cell's triangles a vertical ray passes through."""
    i, j = int(np.floor(x)), int(np.floor(y))
    ring = [
        np.array([a, b, corner_height(a, b)]) for a, b in ((i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1))
    ]
    centre = np.mean(ring, axis=0)
    for first, second in zip(ring, [*ring[1:], ring[0]], strict=True):
        edges = first - centre, second - centre
        u, v, height = np.linalg.solve(np.column_stack([*edges, (0, 0, -1)]), (x, y, 0) - centre)
        if min(u, v, 1 - u - v) >= -1e-9:
            normal = np.cross(*edges)
            return height, normal / np.linalg.norm(normal)
    raise AssertionError("the ray met no triangle")


@pytest.mark.parametrize("landscape", LANDSCAPES)
def test_height_equals_a_ray_cast_everywhere_in_a_cell(landscape):
    terrain = sim.PerlinTerrain(3, landscape)
    random = np.random.default_rng(0)
    anywhere = random.uniform(-40, 40, (150, 2))
    on_edges_and_centres = random.integers(-160, 160, (150, 2)) / 4
    for x, y in np.vstack([anywhere, on_edges_and_centres, [(-0.5, -0.5), (-1e-12, 0)]]):
        expected, _ = cast_ray(lambda i, j: terrain.corners(np.array(i), np.array(j)), x, y)
        assert terrain.height(x, y) == pytest.approx(expected, abs=1e-7)


def test_height_and_normal_on_twisted_cells():
    random = np.random.default_rng(1)
    heights = random.uniform(-3, 3, (9, 9))
    terrain = sim.HeightMap(heights)
    for x, y in random.uniform(0, 8, (300, 2)):
        height, normal = cast_ray(lambda i, j: heights[j, i], x, y)
        assert terrain.height(x, y) == pytest.approx(height, abs=1e-9)
        assert terrain.normal(x, y) == pytest.approx(normal, abs=1e-9)


def test_it_is_not_bilinear():
    assert sim.HeightMap([[0, 0], [0, 4]]).height(0.75, 0.75) == 2.5  # bilinear gives 2.25


@settings(max_examples=60)
@given(grids, within, within)
def test_it_stays_within_its_corners(heights, x, y):
    i, j = min(int(x), 2), min(int(y), 2)
    corners = heights[j : j + 2, i : i + 2]
    assert corners.min() - 1e-9 <= sim.HeightMap(heights).height(x, y) <= corners.max() + 1e-9


@settings(max_examples=60)
@given(grids, st.integers(0, 12), st.integers(0, 12), st.floats(0, 2 * np.pi))
def test_it_is_continuous_across_borders_and_diagonals(heights, quarter_x, quarter_y, angle):
    step = 1e-7 * np.array([-1, 1])
    either_side = sim.HeightMap(heights).height(
        quarter_x / 4 + step * np.cos(angle), quarter_y / 4 + step * np.sin(angle)
    )
    assert np.ptp(either_side) < 1e-4


@settings(max_examples=60)
@given(grids, within, within)
def test_a_quarter_turn_changes_nothing(heights, x, y):
    turned = sim.HeightMap(np.rot90(heights))
    assert turned.height(y, 3 - x) == pytest.approx(sim.HeightMap(heights).height(x, y), abs=1e-9)


def test_every_edge_and_corner_of_a_map_and_beyond():
    terrain = sim.HeightMap([[1, 2, 3], [4, 5, 6]])
    places = {(0, 0): 1, (2, 0): 3, (0, 1): 4, (2, 1): 6, (-0.5, -0.5): 1, (9, 0.5): 4.5, (1.5, 1e300): 5.5}
    assert {place: terrain.height(*place) for place in places} == places


@pytest.mark.parametrize(
    "terrain", [sim.PerlinTerrain(), sim.HeightMap(np.eye(3), 30)], ids=["endless", "map"]
)
def test_any_finite_coordinate_has_a_height_and_no_other_does(terrain):
    assert np.isfinite(terrain.height([-1e308, -1e15, 1e19], [[1e308], [0]])).all()
    assert terrain.height([], []).shape == (0,)
    for bad in (np.nan, np.inf, "east", None, 1j):
        with pytest.raises(sim.InputError, match="x must be"):
            terrain.height(bad, 0)


@pytest.mark.parametrize(
    "heights", [[], [1, 2], [[1, 2]], [[1, 2], [3]], [[1, np.nan], [2, 3]], [["a"] * 2] * 2]
)
def test_a_map_needs_a_grid_of_numbers(heights):
    with pytest.raises(sim.InputError, match="heights"):
        sim.HeightMap(heights)
