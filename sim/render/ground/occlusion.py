"""Which ground is hidden behind hills, found along rays that fan out from the eye."""

import math
from functools import cache

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.render.camera.view import View
from sim.render.ground.clipmap import BLOCK, STRIP, Level

_RAYS = 40  # across the view; they lie closer together than the cells that they cross
_NEAREST, _GROWTH = 6.0, 1.06  # m to a ray's first sample, and each distance as a multiple of the last
_PAST_THE_CUT = 2.0  # m, by which the cut may move while an answer lasts
_CORNERS = np.array([(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1)])


class Horizon:
    """For each ray and distance, the steepest rise per metre from the eye to any ground up to there."""

    def __init__(
        self, levels: list[Level], floors: Floats, view: View, heading: float, spread: float
    ) -> None:
        """`floors` has the lowest point of each cell. The rays lie `spread` rad either side of `heading`."""
        self._heading, self._spread = heading, spread
        x, y, self._eye_height = (view.origin + view.eye).tolist()
        self._windows = np.array(
            [(each.west * each.step - x, each.south * each.step - y, each.step) for each in levels],
            np.float32,
        ).T
        cells, off_centre = levels[0].cells, math.hypot(*view.eye[:2])
        distances = _distances(levels[-1].reach * levels[-1].step - off_centre)
        bearings = np.linspace(heading - spread, heading + spread, _RAYS, dtype=np.float32)
        east, north = distances[:, None] * np.cos(bearings), distances[:, None] * np.sin(bearings)
        x, y = east + np.float32(view.eye[0]), north + np.float32(view.eye[1])  # from the origin
        # The finest level whose window holds the sample.
        level = np.searchsorted(self._windows[2] * (cells // 2 - STRIP - 1), np.maximum(abs(x), abs(y)))
        west, south, step = self._windows.take(level, axis=1)
        i, j = ((east - west) / step).astype(np.int64), ((north - south) / step).astype(np.int64)
        heights = floors.take((level * cells + j) * cells + i)
        if view.cut is not None:  # ground that is cut away hides nothing
            heights[view.cut[0] * x + view.cut[1] * y + view.cut[3] < _PAST_THE_CUT] = -1e6
        rise = np.maximum.accumulate((heights - np.float32(self._eye_height)) / distances[:, None])
        # A gap between two rays may let more through, so each takes its neighbours' value if that is lower.
        self._rise = rise.copy()
        np.minimum(np.minimum(rise[:, :-2], rise[:, 2:]), rise[:, 1:-1], out=self._rise[:, 1:-1])
        self.skyline = float(rise[-1].min())
        """The rise per metre below which no sky shows."""

    def hides(self, levels: Ints, rows: Ints, columns: Ints, tops: Floats) -> Bools:
        """For each of these blocks, whose highest points are `tops`."""
        west, south, step = self._windows[:, levels]
        size = step * BLOCK
        east, north = west + (columns + 0.5) * size, south + (rows + 0.5) * size
        distance, radius, up = np.hypot(east, north), 0.71 * size, tops - self._eye_height
        nearest = np.maximum(distance - radius, 0.1)
        rise = np.maximum(up / nearest, up / (distance + radius))

        sample = np.minimum(np.log(nearest / _NEAREST) / math.log(_GROWTH), len(self._rise) - 1)
        bearing = (np.arctan2(north, east) - self._heading + math.pi) % math.tau - math.pi
        bearings = bearing + radius / nearest * np.array([[-1], [0], [1]])
        rays = np.clip((bearings / self._spread + 1) * ((_RAYS - 1) / 2) + 0.5, 0, _RAYS - 1).astype(np.int64)
        in_front = self._rise.take(np.maximum(sample, 0).astype(np.int64) * _RAYS + rays).min(axis=0)
        narrow = radius / nearest < 7 * self._spread / _RAYS  # or else three rays do not stand for all of it
        return (rise < in_front) & (sample >= 0) & narrow


def horizon_for(levels: list[Level], floors: Floats, view: View) -> Horizon | None:
    """None for a view that looks steeply down or up, where hills hide little."""
    if view.orthographic:
        return None
    east, north, _ = ((_CORNERS / (*view.projection.diagonal()[:2], 1.0)) @ view.axes).T
    heading = math.atan2(-view.axes[2, 1], -view.axes[2, 0])
    spread = float(np.abs((np.arctan2(north, east) - heading + math.pi) % math.tau - math.pi).max())
    return Horizon(levels, floors, view, heading, spread) if spread < 1.2 else None


def _distances(furthest: float) -> Floats:
    return _growing(max(int(math.log(max(furthest, 1.0) / _NEAREST, _GROWTH)), 1))


@cache
def _growing(count: int) -> Floats:
    return (_NEAREST * _GROWTH ** np.arange(count)).astype(np.float32)
