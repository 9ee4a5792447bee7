"""Ground with features on it, and judges of them that use only the public interface and Shapely."""

from functools import cache

import numpy as np
import shapely
from support import shaped

import sim


def box(x, y, half_east, half_north=None):
    half_north = half_north or half_east
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (half_east, half_north) + (x, y)


def lumpy(size=240, rise=0.25):
    """It rises northwards, with lumps on it that are far too rough for a road."""
    return shaped(
        lambda x, y: rise * y + 2.5 * np.sin(x / 13) * np.cos(y / 17) + 0.3 * np.sin(x + y / 2), size
    )


@cache
def countryside(seed=7):
    """Shared, so leave it as it is."""
    return sim.PerlinTerrain(seed, "countryside")


def made(terrain, kind, reach=1300):
    return [each for each in terrain.features_in(-reach, -reach, reach, reach) if each.kind == kind]


def stations(feature, step=1.0, trim=1.0):
    """Places along a line, as east + i north, and the direction at each."""
    line = shapely.LineString(feature.points)
    along = np.arange(trim, line.length - trim, step)
    before, here, after = (
        shapely.get_coordinates(shapely.line_interpolate_point(line, along + by)) @ (1, 1j)
        for by in (-0.5, 0, 0.5)
    )
    return here, (after - before) / abs(after - before)


def heights_at(terrain, places):
    return terrain.height(places.real, places.imag)


def slopes_of(terrain, road, track=2.0):
    """For each metre, the grade over 2 m, and the cross slope between wheels so far apart."""
    middle, ahead = stations(road)
    front, back, left, right = heights_at(
        terrain, middle + ahead * np.c_[[1, -1, 0.5j * track, -0.5j * track]]
    )
    return (front - back) / 2, (left - right) / track


def grid_over(terrain, step=1.0):
    return np.meshgrid(*(np.arange(0, side + 0.01, step) for side in terrain.extent))


def gaps_to(shape, x, y):
    return shapely.distance(shape, shapely.points(x, y))


def village(scenery="forest"):
    """One of everything, on a map 240 m wide."""
    terrain = lumpy(rise=0.04)
    terrain.scenery = scenery
    terrain.add_area(box(40, 40, 25), "field")
    terrain.add_area(box(200, 40, 25), "woods")
    terrain.add_lake(box(190, 120, 22, 30))
    terrain.add_stream([(70, 230), (75, 150), (70, 75)])
    terrain.add_road([(10, 120), (230, 120)], 7)
    terrain.add_road([(120, 10), (120, 170), (100, 190), (20, 190)], 5, "gravel")
    terrain.add_building(box(100, 136, 6, 4), 8)
    terrain.add_building([(130, 90), (150, 90), (150, 98), (138, 98), (138, 110), (130, 110)], 7)
    return terrain


def looks(terrain):
    """All that a user can ask about each place of a map."""
    x, y = grid_over(terrain, 1.7)
    return [terrain.height(x, y), terrain.surface(x, y), terrain.solid(x, y), terrain.water_depth(x, y)]


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))
