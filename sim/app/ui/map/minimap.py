"""A small relief map with north up: the surroundings, or all of a small height map."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sim.app.drive.logbook import Breadcrumbs
from sim.app.ui.map.styles import shaded_relief
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, PANEL, WHITE, TextCanvas
from sim.app.ui.units import length_text, round_down
from sim.arrays import Floats
from sim.render.camera.base import clamp
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink, Point
from sim.render.scene import Scene
from sim.render.tiles.store import STEPS, Picture, Tile, TileStore, tiles_over
from sim.render.vehicle.liveries import rival_colours
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose

SIDE = 148  # units
_ARROW = 9  # units in radius
_LEVEL = 2  # of its tiles, on ground that is not shown whole
_REACH = Tile(_LEVEL, 0, 0).side / 2  # m each way
_SMALL_MAP = 640.0  # m a side at most of a map that is shown whole
_FINEST = -5  # level, for a map of a few metres
_UNPAINTED = np.full((STEPS + 1, STEPS + 1, 4), np.multiply(PANEL, 255), np.uint8)
_STEP = 0.25  # pixels
_MOST_POINTS = 150  # of a line
_STAGE: Ink = (0.86, 0.3, 0.1, 1.0)
LINES: dict[str, Ink] = {"track": _STAGE, "guide": _STAGE, "route": (0.3, 0.9, 1.0, 1.0)}
_CORNER = 4  # texels from the atlas's corner to the picture's, within the rows that it reserves


class _Box(NamedTuple):
    centre: Point  # pixels
    half: Point
    middle: Point  # the place that it shows there
    scale: float  # pixels a metre

    def pixel(self, x: float, y: float) -> Point | None:
        """None for a place outside it."""
        right, down = (x - self.middle[0]) * self.scale, (self.middle[1] - y) * self.scale
        inside = abs(right) < 0.97 * self.half[0] and abs(down) < 0.97 * self.half[1]
        return (self.centre[0] + right, self.centre[1] + down) if inside else None


class Minimap:
    def __init__(self, canvas: TextCanvas, tiles: TileStore) -> None:
        self._canvas, self._tiles = canvas, tiles
        self._written: dict[tuple[int, int], Picture] = {}  # into the canvas's atlas, by column and row

    def draw(self, scene: Scene, breadcrumbs: Breadcrumbs, corner: Point, sculpting: bool) -> None:
        """`corner` is its lower right. An edit shows when its stroke ends."""
        pose, terrain, canvas = scene.frame.pose, scene.terrain, self._canvas
        (x, y, _), extent, unit = pose.position.tolist(), _small_extent(terrain), canvas.unit
        reach = (extent[0] / 2, extent[1] / 2) if extent else (_REACH, _REACH)
        scale = SIDE / 2 * unit / max(reach)  # pixels a metre
        # It moves in steps too small to see, so that most frames can keep what the last one laid out.
        here = round(x * scale / _STEP) * _STEP / scale, round(y * scale / _STEP) * _STEP / scale
        middle = reach if extent else here
        half = max(reach[0] * scale, 1.0), max(reach[1] * scale, 1.0)
        box = _Box((corner[0] - half[0], corner[1] - half[1]), half, middle, scale)

        first = self._refresh(terrain, middle, reach, sculpting)
        lines = tuple(scene.ribbons), len(breadcrumbs.points), breadcrumbs.points[-1:], bool(scene.gates)
        key = box, here, first, terrain.extent, lines
        canvas.keep("minimap", key, lambda: self._lay_out(scene, breadcrumbs, box, first))
        draw_spots(canvas, scene, box.pixel)
        arrow = (
            centre + clamp(offset * scale, -(room := max(side - _ARROW * unit, 0.0)), room)
            for centre, side, offset in zip(box.centre, half, (x - middle[0], middle[1] - y), strict=True)
        )
        draw_arrow(canvas, _pair([*arrow]), float(pose.yaw))
        _draw_distance(canvas, 2 * reach[0], corner[0] - 7 * unit, corner[1] - 10 * unit, align=1)

    def _lay_out(self, scene: Scene, breadcrumbs: Breadcrumbs, box: _Box, first: Tile) -> None:
        """The relief, a map's edges, a route or a stage, and the way that was driven."""
        canvas, unit, extent = self._canvas, self._canvas.unit, scene.terrain.extent
        texel = np.subtract(box.middle, first.corner) / first.step * (1, -1)
        texel += (_CORNER + 0.5, _CORNER + 2 * STEPS + 0.5)
        rounding, inner = min(10 * unit, *box.half), np.subtract(box.half, 2 * unit)
        canvas.picture(box.centre, box.half, rounding, _pair(texel), 1 / (first.step * box.scale))
        canvas.box(box.centre, box.half, rounding, FAINT, outline=1.5 * unit)

        def pixels(points: Floats) -> Floats:
            """NaN for those outside."""
            offsets = (points[:, :2] - box.middle) * (box.scale, -box.scale)
            offsets[(abs(offsets) > inner).any(axis=-1)] = np.nan
            return offsets + box.centre

        if extent and not _small_extent(scene.terrain):
            corners = (np.array([(0, 0), extent]) - box.middle) * (box.scale, -box.scale)
            _draw_border(canvas, np.array(box.centre), corners, inner)
        for ribbon in scene.ribbons:
            points = pixels(ribbon.points)
            stride = int(np.isfinite(points[:, 0]).sum()) // _MOST_POINTS + 1
            canvas.path(points[::stride], 3 * unit, LINES[ribbon.style])
        path = pixels(driven_path(breadcrumbs, scene.frame.pose))
        canvas.path(path, (1.0 if scene.gates else 1.8) * unit, WHITE)

    def _refresh(self, terrain: Terrain, middle: Point, reach: Point, sculpting: bool) -> Tile:
        """Keep two by two tiles in the canvas's atlas, with north up. Returns the south-west one."""
        level = max(math.ceil(math.log2(max(reach) / STEPS)), _FINEST) if _small_extent(terrain) else _LEVEL
        (x, y), store = middle, self._tiles
        tiles = tiles_over(level, (x - reach[0], y - reach[1]), (x + reach[0], y + reach[1]))
        wanted = [tile for tile in tiles if not sculpting or store.picture(shaded_relief, tile) is None]
        store.request(terrain, shaded_relief, wanted)
        first = min(tiles)
        for tile in tiles:
            picture = _UNPAINTED if (painted := store.picture(shaded_relief, tile)) is None else painted
            place = column, row = tile.column - first.column, tile.row - first.row
            if picture is not self._written.get(place):
                self._written[place] = picture
                self._canvas.atlas.write(picture[::-1], _CORNER + column * STEPS, _CORNER + (1 - row) * STEPS)
        return first


def mark_overview(canvas: TextCanvas, view: View, pose: Pose, breadcrumbs: Breadcrumbs) -> None:
    """From far above the vehicle is a speck, so show its path, an arrow and a scale as on the minimap."""
    metres_a_unit = 2 * view.half_height / view.size[1] * canvas.unit
    if not view.orthographic or metres_a_unit < 0.25:
        return
    path = view.to_pixels(driven_path(breadcrumbs, pose))
    canvas.path(path, 2 * canvas.unit, WHITE)
    draw_arrow(canvas, _pair(path[-1]), float(pose.yaw))

    metres = round_down(160 * metres_a_unit)
    x, y, half = view.size[0] / 2, 110 * canvas.unit, metres / metres_a_unit * canvas.unit / 2
    for width, ink in ((5, PANEL), (2, WHITE)):
        canvas.line((x - half, y), (x + half, y), width * canvas.unit, ink)
    _draw_distance(canvas, metres, x, y - 11 * canvas.unit, align=0.5)


def _small_extent(terrain: Terrain) -> tuple[float, float] | None:
    return terrain.extent if terrain.extent and max(terrain.extent) <= _SMALL_MAP else None


def _draw_border(canvas: TextCanvas, centre: Floats, corners: Floats, half: Floats) -> None:
    """Those of a map's edges that are in the picture. Two opposite `corners` are pixels from its centre."""
    inside = corners.clip(-half, half)
    for corner, axis in np.argwhere(inside == corners):
        ends = inside.copy()
        ends[:, axis] = corners[corner, axis]
        canvas.path(centre + ends, 2 * canvas.unit, ALARM)


def draw_spots(canvas: TextCanvas, scene: Scene, pixel: Callable[[float, float], Point | None]) -> None:
    """The next gate, and the rivals."""
    spots = [((gate.x, gate.y), GOLD) for gate in scene.gates[scene.next_gate or 0 :][:1]]
    if scene.rivals:
        colours = ((*colour, 1.0) for colour in rival_colours(scene.rivals.vehicle))
        spots += zip(scene.rivals.pose.position[:, :2].tolist(), colours, strict=False)
    for place, ink in spots:
        if at := pixel(*place):
            canvas.dot(at, 4.2 * canvas.unit, PANEL)
            canvas.dot(at, 3 * canvas.unit, ink)


def driven_path(breadcrumbs: Breadcrumbs, pose: Pose) -> Floats:
    """The points driven through, and the vehicle's own last, all at its height."""
    x, y, z = pose.position.tolist()
    return np.array([*((east, north, z) for east, north, _ in breadcrumbs.points), (x, y, z)])


def draw_arrow(canvas: TextCanvas, at: Point, yaw: float) -> None:
    (x, y), unit = at, canvas.unit
    east, south = -math.sin(yaw) * unit, -math.cos(yaw) * unit
    canvas.dot(at, _ARROW * unit, PANEL)
    for side in (-3.4, 3.4):
        tail = x - 3.4 * east + side * south, y - 3.4 * south - side * east
        canvas.line((x + 4.8 * east, y + 4.8 * south), tail, 2.8 * unit, GOLD)


def _draw_distance(canvas: TextCanvas, metres: float, x: float, y: float, align: float) -> None:
    label = length_text(metres)
    canvas.text(label, x + canvas.unit, y + canvas.unit, 11, PANEL, align)
    canvas.text(label, x, y, 11, WHITE, align)


def _pair(values: Floats | Sequence[float]) -> Point:
    return float(values[0]), float(values[1])
