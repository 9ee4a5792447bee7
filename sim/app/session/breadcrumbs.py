"""The path driven, for the minimap. It keeps a bounded number of points by thinning the old ones."""

import math

from sim.world import State

_SPACING = 6.0  # m
_JUMP = 50.0  # m from the last point; further was not driven
_MOST_POINTS = 300


class Breadcrumbs:
    def __init__(self) -> None:
        self.points: list[tuple[float, float, int]] = []  # x, y and tick; NaN breaks the line

    def record(self, state: State) -> None:
        """Call after every tick, forwards or backwards."""
        points = self.points
        while points and points[-1][2] > state.ticks:
            points.pop()
        x, y, _ = state.pose.position.tolist()
        moved = math.dist((x, y), points[-1][:2]) if points else _SPACING
        if moved > _JUMP:
            points.append((math.nan, math.nan, state.ticks))
        if moved >= _SPACING:
            points.append((x, y, state.ticks))
        if len(points) > _MOST_POINTS:
            half = _MOST_POINTS // 2
            old = [
                point for number, point in enumerate(points[:half]) if number % 2 == 0 or math.isnan(point[0])
            ]
            points[:half] = old[-(half - 1) :]
