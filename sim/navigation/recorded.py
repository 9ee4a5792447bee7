"""Tidying a line that a GPS receiver recorded."""

import numpy as np

from sim.arrays import Floats, Points
from sim.navigation.planning.smoothing import PINNED, eased
from sim.terrain.construction import onto_road
from sim.terrain.features.lines import blurred, directions, resampled
from sim.terrain.ground import Terrain

_STEP = 4.0  # m between the points that are moved onto roads
_OFF_ROAD = 9.0  # m from a road's edge, within which a line that runs along it is taken to be on it
_STEADY, _WILDEST = (
    0.08,
    8.0,
)  # m of jitter. Less is rounding, and more is the corners of a line that was drawn
_WINDOW = 15  # points over which it is measured


def jitter_of(points: Points) -> Floats:
    """About how many metres each point is off, by chance; 0 along an exact line."""
    from scipy.ndimage import median_filter

    if len(points) < _WINDOW:
        return np.zeros(len(points))
    # A fourth difference is blind to any gentle curve. Of noise, its median size is 9.85 standard deviations.
    sizes = np.pad(abs(np.diff(points, 4)), 2, "reflect")
    jitter = median_filter(sizes, _WINDOW, mode="mirror") / 9.85
    return np.where((jitter > _STEADY) & (jitter < _WILDEST), jitter, 0.0)


def steadied(points: Points, jitter: Floats) -> Points:
    """Averaged over as many points as it takes to outrun the jitter, and without the knots made at rest."""
    if not jitter.any():
        return points
    ahead, behind = (np.clip(np.arange(len(points)) + way * _WINDOW, 0, len(points) - 1) for way in (1, -1))
    stride = abs(points[ahead] - points[behind]) / (ahead - behind)
    span = np.clip(4 * jitter / np.maximum(stride, 1e-9), 1e-3, _WINDOW)
    return thinned(eased(points, np.minimum(span**-4, PINNED)), 3 * jitter)


def thinned(points: Points, apart: Floats | float) -> Points:
    """Without the points that are so near to the last one kept. Both ends stay."""
    kept = [complex(points[0])]
    for point, least in zip(points.tolist(), np.broadcast_to(apart, len(points)).tolist(), strict=True):
        if abs(point - kept[-1]) > least:
            kept.append(point)
    return np.append(kept[: max(len(kept) - 1, 1)], points[-1])


def along_roads(terrain: Terrain, points: Points) -> Points:
    """Smoothed a little, and in the middle of each road that it runs beside and does not just cross."""
    line = blurred(resampled(points, _STEP), 1.0)
    moved, ways = onto_road(terrain, line, _OFF_ROAD)
    along = abs((ways * directions(line).conj()).real) > 0.7
    return blurred(np.where((blurred(1.0 * along, 3.0) > 0.6) & (ways != 0), moved, line), 0.8)
