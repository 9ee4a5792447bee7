"""A small relief map with north up: all of a height map, or the surroundings on endless ground."""

import math

import numpy as np

from sim.app.pen import FAINT, GOLD, PANEL, WHITE, Pen, faded
from sim.app.route import Route
from sim.arrays import Floats, smoothstep
from sim.render.canvas import RESERVED, Point
from sim.render.levels import Levels
from sim.render.palettes import palette_for
from sim.render.relief import HEIGHT
from sim.terrain.ground import Terrain
from sim.vehicles.pose import Pose

SIDE = 148  # units
_REACH = 256.0  # m each way on endless ground, taken from a level of detail that is streamed anyway
_WHOLE_MAP = 192  # samples along a map's longer side
_CORNER = 4, 4  # of the picture in the atlas


class Minimap:
    def __init__(self, pen: Pen) -> None:
        self._pen = pen
        self._shows: object = None
        self._terrain: Terrain | None = None
        self._revision = -1

    def draw(self, levels: Levels, pose: Pose, route: Route, right: float, bottom: float, busy: bool) -> None:
        """While `busy` with a stroke, the picture waits for its end."""
        pen, terrain = self._pen, levels.terrain
        self._refresh(levels, busy)
        here = pose.position[:2]
        middle = reach = np.divide(terrain.extent, 2) if terrain.extent else np.full(2, _REACH)
        if not terrain.extent:
            middle = here
        scale = SIDE / 2 * pen.unit / reach.max()  # pixels a metre
        half = np.maximum(reach * scale, 1.0)
        centre = np.array([right, bottom]) - half

        def to_pixels(points: Floats) -> Floats:
            return centre + (points - middle) * (scale, -scale)

        texel = (middle - self._first) / self._step * (1, -1) + (0.5, self._rows - 0.5) + _CORNER
        rounding = min(10 * pen.unit, *half)
        pen.picture(_pair(centre), _pair(half), rounding, _pair(texel), 1 / (self._step * scale))
        pen.box(_pair(centre), _pair(half), rounding, FAINT, outline=1.5 * pen.unit)
        if route.points:
            path = to_pixels(np.vstack([np.array(route.points)[:, :2], here]))
            path[(np.abs(path - centre) > half - 2 * pen.unit).any(axis=1)] = np.nan
            pen.path(path, 1.8 * pen.unit, WHITE)
        self._draw_arrow(np.clip(to_pixels(here), centre - half, centre + half), float(pose.yaw))
        across = 2 * float(reach[0])
        label = f"{across / 1000:.3g} km" if across >= 1000 else f"{across:.0f} m"
        x, y = right - 7 * pen.unit, bottom - 10 * pen.unit
        pen.text(label, x + pen.unit, y + pen.unit, 10, faded(PANEL, 1.0), align=1)
        pen.text(label, x, y, 10, WHITE, align=1)

    def _draw_arrow(self, at: Floats, yaw: float) -> None:
        (x, y), unit = _pair(at), self._pen.unit
        east, south = -math.sin(yaw) * unit, -math.cos(yaw) * unit
        self._pen.dot((x, y), 9 * unit, PANEL)
        for side in (-3.4, 3.4):
            tail = x - 3.4 * east + side * south, y - 3.4 * south - side * east
            self._pen.line((x + 4.8 * east, y + 4.8 * south), tail, 2.8 * unit, GOLD)

    def _refresh(self, levels: Levels, busy: bool) -> None:
        terrain, level = (
            levels.terrain,
            next(each for each in levels.levels if each.step * levels.reach >= _REACH),
        )
        is_new, self._terrain = terrain is not self._terrain, terrain
        revision = self._revision = self._revision if busy and not is_new else terrain.edits.revision
        shows = revision if terrain.extent else (revision, level.west, level.south)
        if shows == self._shows and not is_new:
            return
        self._shows = shows
        if terrain.extent:
            self._first, self._step = np.zeros(2), max(terrain.extent) / _WHOLE_MAP
            x, y = (
                np.arange(max(math.ceil(side / self._step), 1) + 1) * self._step for side in terrain.extent
            )
            x, y = np.meshgrid(x, y)
            heights: Floats = terrain.survey(x, y, self._step) + terrain.edited_by(
                x.astype(int), y.astype(int)
            )
        else:
            self._first, self._step = np.array([level.west, level.south]) * float(level.step), level.step
            heights = level.vertices[:, :, 0, HEIGHT]
        self._rows = min(len(heights), RESERVED - 2 * _CORNER[1])
        picture = np.pad(
            _relief_colours(terrain, heights[: self._rows], self._step)[::-1],
            ((1, 1), (1, 1), (0, 0)),
            "edge",
        )
        self._pen.atlas.write(picture, _CORNER[0] - 1, _CORNER[1] - 1)


def _relief_colours(terrain: Terrain, heights: Floats, step: float) -> np.ndarray:
    """RGBA, tinted by height and lit from the north-west as maps are."""
    palette = palette_for(terrain)
    north, east = np.gradient(heights, step)
    facing = east - north
    light = 0.92 + 0.3 * np.tanh(facing / max(1.6 * float(facing.std()), 0.02))
    colours = np.array(palette.lush) * np.ones_like(heights)[..., None]
    for colour, share in (
        (palette.dry, smoothstep(*palette.dry_heights, heights)),
        (palette.rock, smoothstep(0.7 * palette.rock_slope, 1.2 * palette.rock_slope, np.hypot(east, north))),
        ((0.92, 0.94, 0.97), smoothstep(palette.snow_line - 20, palette.snow_line + 20, heights)),
    ):
        colours += (colour - colours) * share[..., None]
    rgba = np.full((*heights.shape, 4), 240, np.uint8)
    rgba[..., :3] = np.clip(colours * light[..., None] * 235, 0, 255)
    return rgba


def _pair(values: Floats) -> Point:
    return float(values[0]), float(values[1])
