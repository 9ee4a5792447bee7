"""A small relief map with north up: the surroundings, or all of a small height map."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.app.drive.logbook import Breadcrumbs
from sim.app.ui.relief import Relief, relief_colours, surveyed
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, PANEL, WHITE, TextCanvas
from sim.app.ui.units import length_text, round_down
from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink, Point
from sim.render.ground.clipmap import STRIP, Clipmap
from sim.render.ground.relief import HEIGHT
from sim.render.scene import Scene
from sim.render.vehicle.colours import rival_colours
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose

SIDE = 148  # units
_ARROW = 9  # units in radius
_REACH = 256.0  # m each way, taken from a level of detail that is streamed anyway
_SMALL_MAP = 640.0  # m a side at most of a map that is shown whole
_WHOLE_MAP = 192  # samples along a map's longer side
_MOST_POINTS = 150  # of a line
LINES: dict[str, Ink] = {"track": (0.36, 0.2, 0.08, 0.95), "route": (0.3, 0.9, 1.0, 1.0)}
_CORNER = 4  # texels from the atlas's corner to the picture's, within the rows that it reserves


class _Survey(NamedTuple):
    heights: Floats  # row 0 is south
    first: Floats  # x and y of the south-west sample
    step: float  # m


class Minimap:
    def __init__(self, canvas: TextCanvas) -> None:
        self._canvas = canvas
        self._survey = _Survey(np.zeros((2, 2)), np.zeros(2), 1.0)
        self._shows: object = None
        self._revision = -1

    def draw(
        self, clipmap: Clipmap, scene: Scene, breadcrumbs: Breadcrumbs, corner: Point, busy: bool
    ) -> None:
        """`corner` is its lower right. While `busy` with a stroke, the picture waits for its end."""
        (right, bottom), pose = corner, scene.frame.pose
        canvas, extent, here = self._canvas, _small_extent(clipmap.terrain), pose.position[:2]
        self._refresh(clipmap, busy)
        reach = np.divide(extent, 2) if extent else np.full(2, _REACH)
        middle = reach if extent else here
        scale = SIDE / 2 * canvas.unit / reach.max()  # pixels a metre
        half = np.maximum(reach * scale, 1.0)
        centre = np.array([right, bottom]) - half

        heights, first, step = self._survey
        texel = (middle - first) / step * (1, -1) + (_CORNER + 0.5, _CORNER + len(heights) - 0.5)
        rounding = min(10 * canvas.unit, *half)
        canvas.picture(_pair(centre), _pair(half), rounding, _pair(texel), 1 / (step * scale))
        canvas.box(_pair(centre), _pair(half), rounding, FAINT, outline=1.5 * canvas.unit)

        def pixels(points: Floats) -> Floats:
            """NaN for those outside."""
            offsets = (points[..., :2] - middle) * (scale, -scale)
            offsets[(np.abs(offsets) > half - 2 * canvas.unit).any(axis=-1)] = np.nan
            return centre + offsets

        if clipmap.terrain.extent and not extent:
            corners = (np.array([(0, 0), clipmap.terrain.extent]) - middle) * (scale, -scale)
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

    def _refresh(self, clipmap: Clipmap, busy: bool) -> None:
        terrain, extent = clipmap.terrain, _small_extent(clipmap.terrain)
        level = next(each for each in clipmap.levels if each.step * (each.cells / 2 - STRIP) >= _REACH)
        if not busy:
            self._revision = terrain.revision
        shows = terrain, self._revision, None if extent else (level.west, level.south)
        if shows == self._shows:
            return
        self._shows = shows
        if extent:
            self._survey = _whole_map(terrain, extent)
        else:
            first = np.array([level.west, level.south], float) * level.step
            self._survey = _Survey(level.vertices[:, :, 0, HEIGHT], first, level.step)
        picture = _picture(terrain, self._survey)[::-1]
        self._canvas.atlas.write(np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), _CORNER - 1, _CORNER - 1)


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


def _whole_map(terrain: Terrain, extent: tuple[float, float]) -> _Survey:
    step = max(extent) / _WHOLE_MAP
    x, y = np.meshgrid(*(np.arange(math.ceil(side / step) + 1) * step for side in extent))
    return _Survey(surveyed(terrain, x, y, step), np.zeros(2), step)


def _picture(terrain: Terrain, survey: _Survey) -> NDArray[np.uint8]:
    heights, first, step = survey
    north, east = np.array(np.gradient(heights, step))
    steep = max(1.6 * float((east - north).std()), 0.02)
    colours = relief_colours(terrain, Relief(heights, east, north, _pair(first), step), steep)
    if terrain.extent and not _small_extent(terrain):  # nobody can drive beyond the edge, so it is dark there
        rows, columns = np.indices(heights.shape)
        colours[~terrain.land.on_map(first[0] + step * columns, first[1] + step * rows)] *= 0.35
    rgba = np.full((*heights.shape, 4), 240, np.uint8)
    rgba[..., :3] = np.clip(colours * 250, 0, 255)
    return rgba


def _pair(values: Floats) -> Point:
    return float(values[0]), float(values[1])
