"""Rays that stop at solid things, against a walk along each in steps of a centimetre."""

import numpy as np
import pytest
import shapely
from support import flat

import sim

BARN = [(90, 110), (130, 110), (130, 120), (110, 120), (110, 150), (90, 150)]
STEPS = np.arange(0, 80, 0.01)


def test_trunks_and_boulders_stop_level_rays_where_their_circles_are():
    terrain = flat(400)
    terrain.scenery = "forest"
    terrain.add_area([(0, 0), (400, 0), (400, 400), (0, 400)], "woods")
    random = np.random.default_rng(0)
    starts, ways = random.uniform(100, 300, (200, 2)) @ [1, 1j], np.exp(1j * random.uniform(0, 7, 200))
    x, y, radius = terrain.obstacles(0, 0, 400, 400).T
    starts[0] = x[0] + 1j * y[0]
    origins = np.column_stack([starts.real, starts.imag, np.full(200, 0.3)])
    directions = np.column_stack([ways.real, ways.imag, np.zeros(200)])
    found = terrain.raycast(origins, directions, 80, solids=True)

    for start, way, distance in zip(starts, ways, found, strict=True):
        near = abs(((x + 1j * y - start) / way).imag) < radius
        inside = (abs((start + way * STEPS)[:, None] - (x + 1j * y)[near]) < radius[near]).any(axis=1)
        assert distance == pytest.approx(STEPS[inside].min(initial=np.inf), abs=0.011)
    assert found[0] == 0 and 40 < np.isfinite(found).sum() < 190
    assert np.isinf(terrain.raycast(origins, directions, 80)).all()
    assert np.isinf(terrain.raycast(np.add(origins, (0, 0, 20)), directions, solids=True)).all()  # over them
    assert 3 < 100 - terrain.raycast((x[0], y[0], 100), (0, 0, -1), solids=True) < 18


@pytest.mark.parametrize("height", [9, 70])
def test_a_building_stops_rays_at_its_walls_and_at_the_height_of_its_ridge(height):
    terrain, random = flat(), np.random.default_rng(1)
    terrain.add_building(BARN, height)
    origins = random.uniform((70, 90, 0.5), (150, 170, height + 25), (300, 3))
    directions = random.uniform((85, 105, 0), (135, 155, height + 3), (300, 3)) - origins
    directions[:20] = 0, 0, -1
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    x, y, z = origins.T[..., None] + directions.T[..., None] * STEPS
    met = ((z <= 0) & (abs(x - 100) < 100) & (abs(y - 100) < 100)) | (
        shapely.contains_xy(shapely.Polygon(BARN), x, y) & (z <= height)
    )
    walked = np.where(met, STEPS, np.inf).min(axis=1)
    found = terrain.raycast(origins, directions, STEPS[-1], solids=True)
    assert found == pytest.approx(walked, abs=0.011)
    assert (found < terrain.raycast(origins, directions, STEPS[-1])).sum() > 100


def test_a_hill_hides_what_stands_behind_it_and_a_ray_may_come_from_beyond_the_map():
    terrain = flat()
    terrain.add_building(BARN, 9)
    assert terrain.raycast((100, -500, 2), (0, 1, 0), solids=True) == pytest.approx(610)
    terrain.sculpt("raise", 100, 60, radius=10, amount=5)
    assert 550 < terrain.raycast((100, -500, 2), (0, 1, 0), solids=True) < 560
    with pytest.raises(sim.InputError, match="solids must be True or False"):
        terrain.raycast((0, 0, 1), (0, 0, 1), solids="yes")
