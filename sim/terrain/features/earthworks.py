r"""How features shape the ground. A save stores only the features, so these rules must never change.

natural ....                 A road or a plot fixes the height under it. Beside it, the ground may differ
           ''--._            from that height by an allowance, which grows with the distance and is
      bank   \___'-.___      without limit at the end of the bank. Where several are near, the height
              road '.  \     is a mean in which the nearest count most. So each keeps its own, however
                     ''-\..  close the next one lies.
"""

import numpy as np

from sim.arrays import Floats, Points, clamp
from sim.terrain.features.feature import SHOULDER
from sim.terrain.features.lines import run_starts
from sim.terrain.features.segments import NO_PAIRS, RAMP, STYLES, Pairs, SegmentIndex

ROAD_REACH, PLOT_REACH, WATER_REACH = 19.0, 12.0, 16.0  # m from a feature's edge to the end of its banks
SHORE = 3.0  # m beyond its edge that water may stand, as it does where a ford's road lies low
STREAM_DEPTH = 0.3  # m
LAKE_DEPTH = 4.0  # m
_RIM = 0.2  # m that a shore stands above its water, at least
_BANK, _WATER_BANK = 0.62, 0.45  # rise per metre
_APRON = 1.5  # m of level ground round a building
_BUILDING = STYLES.index("building")


def with_beds(waters: SegmentIndex, places: Points, heights: Floats) -> Floats:
    """Each lake and stream gets a rim that holds its water, and then all of them are dug out."""
    pairs = waters.inside_or_near(places)
    if not len(pairs.point):
        return heights
    level, gap, half_width = waters.heights(pairs), pairs.gap, waters.segments.half_width[pairs.segment]
    inward = np.maximum(-gap, 0.0)
    depth = np.where(
        half_width > 0,
        STREAM_DEPTH * (1 - (1 - inward / np.maximum(half_width, 1e-9)) ** 2),
        LAKE_DEPTH * (1 - (1 - inward / WATER_REACH) ** 2),
    )
    outward = np.maximum(gap, 0.0)
    rim = level + _RIM * np.minimum(outward, 1.0)
    lowest = rim - _allowance(np.maximum(gap - SHORE, 0.0), WATER_REACH - SHORE, _BANK)
    highest = rim - depth + _allowance(outward, WATER_REACH, _WATER_BANK)
    starts = run_starts(pairs.point)
    near, heights = pairs.point[starts], heights.copy()
    heights[near] = clamp(
        heights[near], np.maximum.reduceat(lowest, starts), np.minimum.reduceat(highest, starts)
    )
    return heights


def with_pads(roads: SegmentIndex, solids: SegmentIndex, places: Points, heights: Floats) -> Floats:
    """Level across each road, and all over each plot. Roads win over plots, and ramps lie on top."""
    pairs, plots = roads.pairs(places), solids.inside_or_near(places)
    near = (pairs.gap < ROAD_REACH) & np.isfinite(roads.segments.z[pairs.segment])
    on_top = roads.segments.style[pairs.segment] == RAMP
    plots = plots.some(np.flatnonzero(solids.segments.style[plots.segment] == _BUILDING))
    heights = _padded(roads, pairs.some(np.flatnonzero(near & ~on_top)), solids, plots, heights)
    return _padded(roads, pairs.some(np.flatnonzero(near & on_top)), solids, NO_PAIRS, heights)


def _padded(roads: SegmentIndex, pairs: Pairs, solids: SegmentIndex, plots: Pairs, heights: Floats) -> Floats:
    if not len(pairs.point) + len(plots.point):
        return heights
    allowances = np.append(
        _allowance(np.maximum(pairs.gap - SHOULDER, 0.0), ROAD_REACH - SHOULDER, _BANK),
        _allowance(np.maximum(plots.gap - _APRON, 0.0), PLOT_REACH - _APRON, _BANK),
    )
    off_centre = (1 + pairs.gap / roads.segments.half_width[pairs.segment]).clip(0.0, 2.0) ** 2
    ties = np.append(1e-5 + 2e-4 * off_centre * off_centre, 0.005 + 0.03 * plots.gap.clip(0.0, _APRON))
    points, weights = np.append(pairs.point, plots.point), (allowances + ties) ** -2
    rises = np.append(roads.heights(pairs, beyond=5.0), solids.heights(plots)) - heights[points]

    count = len(heights)
    rise = np.bincount(points, weights * rises, count) / (np.bincount(points, weights, count) + 1e-300)
    allowed = np.full(count, 1e9)
    np.minimum.at(allowed, points, allowances)
    # A soft minimum of the two, so that a bank has no crease where it meets the hillside.
    left = rise * allowed / np.sqrt(np.hypot(allowed * allowed, rise * rise) + 1e-300)
    return np.where(allowed < 1e9, heights + rise - left, heights)


def water_near(waters: SegmentIndex, places: Points) -> tuple[Pairs, Floats]:
    """The points that have a lake or a stream within reach, and the level of the nearest."""
    pairs = waters.inside_or_near(places).nearest()
    return pairs, waters.heights(pairs)


def _allowance(out: Floats, reach: float, slope: float) -> Floats:
    """Metres of height, `out` metres up a bank. It starts level, and steepens without limit at `reach`."""
    share = (out / reach) ** 2
    return slope * out * out / (out + 1.0) / np.maximum(1 - share * share, 1e-9)
