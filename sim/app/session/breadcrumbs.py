"""The path driven, for the minimap. It keeps a bounded number of points by thinning the old ones."""

import math

from sim.world import State

_SPACING = 6.0  # m
_MOST_POINTS = 300


class Breadcrumbs:
    def __init__(self) -> None:
        self.points: list[tuple[float, float, int]] = []  # x, y and tick

    def record(self, state: State) -> None:
        """Call after every tick, forwards or backwards."""
        points = self.points
        while points and points[-1][2] > state.ticks:
            points.pop()
        x, y, _ = state.pose.position.tolist()
        if not points or math.dist((x, y), points[-1][:2]) >= _SPACING:
            points.append((x, y, state.ticks))
        if len(points) > _MOST_POINTS:
            del points[1 : _MOST_POINTS // 2 : 2]
