"""A small relief map with north up: the surroundings, or all of a small height map."""

import math
from collections.abc import Callable

import numpy as np

from sim.app.drive.logbook import Breadcrumbs
from sim.app.ui.map.styles import shaded_relief
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, PANEL, WHITE, TextCanvas
from sim.app.ui.units import length_text, round_down
from sim.arrays import Floats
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
_MOST_POINTS = 150  # of a line
_STAGE: Ink = (0.86, 0.3, 0.1, 1.0)
LINES: dict[str, Ink] = {"track": _STAGE, "guide": _STAGE, "route": (0.3, 0.9, 1.0, 1.0)}
_CORNER = 4  # texels from the atlas's corner to the picture's, within the rows that it reserves


class Minimap:
    def __init__(self, canvas: TextCanvas, tiles: TileStore) -> None:
        self._canvas, self._tiles = canvas, tiles
        self._written: dict[tuple[int, int], Picture] = {}  # into the canvas's atlas, by column and row

    def draw(self, scene: Scene, breadcrumbs: Breadcrumbs, corner: Point, sculpting: bool) -> None:
        """`corner` is its lower right. An edit shows when its stroke ends."""
        (right, bottom), pose, terrain = corner, scene.frame.pose, scene.terrain
        canvas, extent, here = self._canvas, _small_extent(terrain), pose.position[:2]
        reach = np.divide(extent, 2) if extent else np.full(2, _REACH)
        middle = reach if extent else here
        scale = SIDE / 2 * canvas.unit / reach.max()  # pixels a metre
        half = np.maximum(reach * scale, 1.0)
        centre = np.array([right, bottom]) - half

        first = self._refresh(terrain, middle, reach, sculpting)
        texel = (middle - first.corner) / first.step * (1, -1) + (_CORNER + 0.5, _CORNER + 2 * STEPS + 0.5)
        rounding = min(10 * canvas.unit, *half)
        canvas.picture(_pair(centre), _pair(half), rounding, _pair(texel), 1 / (first.step * scale))
        canvas.box(_pair(centre), _pair(half), rounding, FAINT, outline=1.5 * canvas.unit)

        def pixels(points: Floats) -> Floats:
            """NaN for those outside."""
            offsets = (points[..., :2] - middle) * (scale, -scale)
            offsets[(np.abs(offsets) > half - 2 * canvas.unit).any(axis=-1)] = np.nan
            return centre + offsets

        if terrain.extent and not extent:
            corners = (np.array([(0, 0), terrain.extent]) - middle) * (scale, -scale)
            _draw_border(canvas, centre, corners, half - 2 * canvas.unit)
        _draw_marks(canvas, scene, pixels)
        canvas.path(
            pixels(driven_path(breadcrumbs, pose)), (1.0 if scene.gates else 1.8) * canvas.unit, WHITE
        )
        room = np.maximum(half - _ARROW * canvas.unit, 0.0)
        arrow = centre + np.clip((here - middle) * (scale, -scale), -room, room)
        draw_arrow(canvas, _pair(arrow), float(pose.yaw))
        _draw_distance(
            canvas, 2 * float(reach[0]), right - 7 * canvas.unit, bottom - 10 * canvas.unit, align=1
        )

    def _refresh(self, terrain: Terrain, middle: Floats, reach: Floats, sculpting: bool) -> Tile:
        """Keep two by two tiles in the canvas's atlas, with north up. Returns the south-west one."""
        level = max(math.ceil(math.log2(reach.max() / STEPS)), _FINEST) if _small_extent(terrain) else _LEVEL
        store, tiles = self._tiles, tiles_over(level, middle - reach, middle + reach)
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


def _draw_marks(canvas: TextCanvas, scene: Scene, pixels: Callable[[Floats], Floats]) -> None:
    """A route or a stage, and who is on it."""
    for ribbon in scene.ribbons:
        points = pixels(ribbon.points)
        stride = int(np.isfinite(points[:, 0]).sum()) // _MOST_POINTS + 1
        canvas.path(points[::stride], 3 * canvas.unit, LINES[ribbon.style])
    draw_spots(canvas, scene, pixels)


def draw_spots(canvas: TextCanvas, scene: Scene, pixels: Callable[[Floats], Floats]) -> None:
    """The next gate, and the rivals."""
    spots = [((gate.x, gate.y), GOLD) for gate in scene.gates[scene.next_gate or 0 :][:1]]
    if scene.rivals:
        colours = ((*colour, 1.0) for colour in rival_colours(scene.rivals.vehicle))
        spots += zip(scene.rivals.pose.position[:, :2].tolist(), colours, strict=False)
    for place, ink in spots:
        if np.isfinite(at := pixels(np.array(place))).all():
            canvas.dot(_pair(at), 4.2 * canvas.unit, PANEL)
            canvas.dot(_pair(at), 3 * canvas.unit, ink)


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


def _pair(values: Floats) -> Point:
    return float(values[0]), float(values[1])
