"""Maps whose spacing is not the grid's 1 m."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sim


@pytest.mark.parametrize(
    "spacing", [1, 0.1, 0.37, 1.01, 2.5, 92.6, (0.3, 7.7), (1, 0.45), 0.011, 0.1 + 2.4e-11]
)
def test_a_plane_stays_a_plane_to_the_very_edge(spacing):
    dx, dy = np.broadcast_to(spacing, 2)
    j, i = np.mgrid[:24, :31]
    terrain = sim.HeightMap(5 + 0.3 * i * dx - 0.2 * j * dy, spacing)
    x, y = np.meshgrid(np.linspace(0, 30 * dx, 97), np.linspace(0, 23 * dy, 89))
    plane = 5 + 0.3 * x - 0.2 * y
    assert_allclose(terrain.height(x, y), plane, atol=1e-6)
    assert_allclose(terrain.survey(x, y), plane, atol=1e-6)
    assert_allclose(terrain.survey(x[:, -1] + 500, y[:, -1]), plane[:, -1], atol=1e-6)


def test_a_90_m_map_passes_through_its_samples_without_facets():
    samples = np.random.default_rng(3).uniform(0, 30, (8, 8))
    terrain = sim.HeightMap(samples, 90)
    heights = terrain.height(np.arange(631), np.arange(631)[:, None])
    assert_allclose(heights[::90, ::90], samples, atol=1e-9)
    for axis in 0, 1:
        facet_crease = np.abs(np.diff(samples, 2, axis)).max() / 90
        assert np.abs(np.diff(heights, 2, axis)).max() < facet_crease / 10


def test_a_fine_map_is_averaged_and_not_picked_from():
    ripple = np.tile(np.cos(np.arange(41) * np.pi / 2), (41, 1))  # a crest at every whole metre
    assert_allclose(sim.HeightMap(ripple, 0.25).height(np.arange(1, 10), 5), 0, atol=1e-9)


def test_memory_follows_the_samples_and_not_the_area():
    tracemalloc.start()
    try:
        terrain = sim.HeightMap(np.eye(40), 25_000)
        terrain.height(*terrain.start()[:2])
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
