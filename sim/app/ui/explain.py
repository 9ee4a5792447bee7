"""The explain overlay: the contact method's own points and lines, drawn over the scene."""

import numpy as np

from sim.app.input.bindings import Bindings
from sim.app.ui.text_canvas import GOLD, MARGIN, MUTED, PANEL, ROW, WHITE, TextCanvas, faded
from sim.arrays import Floats
from sim.meshes.joints import spring_seats
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink
from sim.render.vehicle.interpolation import Snapshot
from sim.terrain.cell import POINTS, TRIANGLES, triangle_at
from sim.terrain.ground import Terrain
from sim.vehicles.contact.basic import construction

_CELL: Ink = (1.0, 1.0, 1.0, 0.9)
_TRIANGLE: Ink = (1.0, 0.84, 0.2, 1.0)
_RAY: Ink = (0.4, 0.95, 1.0, 1.0)
_CONTACT: Ink = (1.0, 0.3, 0.75, 1.0)
_AXES: tuple[Ink, ...] = ((1.0, 0.3, 0.27, 1.0), (0.4, 1.0, 0.35, 1.0), (0.4, 0.58, 1.0, 1.0))
_ORANGE: Ink = (1.0, 0.6, 0.18, 1.0)
_VIOLET: Ink = (0.78, 0.62, 1.0, 1.0)

_COILS = np.array([0, 0, 1, -1, 1, -1, 1, -1, 0, 0])

_SHARED_LEGEND = (
    (_CELL, "cell under each wheel"),
    (_TRIANGLE, "triangle that was hit"),
    (_RAY, "sample ray"),
    (_CONTACT, "contact point"),
    (_AXES[0], "X, right"),
    (_AXES[1], "Y, forward"),
    (_AXES[2], "Z, up"),
)
_BELLY = (_VIOLET, "belly point")
_LEGENDS = {
    "basic": (
        *_SHARED_LEGEND,
        (_ORANGE, "midpoints: Y from B to F, X from L to R"),
        _BELLY,
    ),
    "sprung": (
        *_SHARED_LEGEND,
        (_ORANGE, "spring; its loads sum to 100% at rest"),
        (_VIOLET, "skid; ringed if it bears"),
    ),
}


class _Sketch:
    """The canvas, taking points in the world."""

    def __init__(self, canvas: TextCanvas, view: View) -> None:
        self._canvas, self._view = canvas, view
        self._labels: list[tuple[str, Floats, Ink]] = []

    def lines(self, starts: Floats, ends: Floats, width: float, ink: Ink) -> None:
        starts, ends = self._view.to_pixels(starts), self._view.to_pixels(ends)
        if width > 1.5:
            self._canvas.lines(starts, ends, (width + 2) * self._canvas.unit, faded(PANEL, 0.8))
        self._canvas.lines(starts, ends, width * self._canvas.unit, ink)

    def path(self, points: Floats, width: float, ink: Ink) -> None:
        self.lines(points[..., :-1, :], points[..., 1:, :], width, ink)

    def dots(self, points: Floats, size: float, ink: Ink) -> None:
        self.lines(points, points, size, ink)

    def fill(self, triangles: Floats, ink: Ink) -> None:
        self._canvas.triangles(self._view.to_pixels(triangles), ink)

    def label(self, text: str, point: Floats, ink: Ink) -> None:
        self._labels.append((text, point, ink))

    def write_labels(self) -> None:
        """Over all the lines. One that would cover another moves up."""
        canvas, unit = self._canvas, self._canvas.unit
        taken: list[tuple[float, float, float]] = []
        for text, point, ink in self._labels:
            x, y = self._view.to_pixels(point).tolist()
            if not np.isfinite(x):
                continue
            half = canvas.width_of(text, 12) / 2 + 4 * unit
            for other_y, other_x, other_half in sorted(taken, reverse=True):
                if abs(x - other_x) < half + other_half and abs(y - other_y) < 16 * unit:
                    y = other_y - 17 * unit
            taken.append((y, x, half))
            canvas.panel(x - half, y - 23 * unit, 2 * half, 16 * unit, opacity=1.0)
            canvas.text(text, x, y - 15 * unit, 12, ink, 0.5)

    def is_near_side(self, points: Floats, centre: Floats) -> np.ndarray:
        """In the side view the far wheels stand behind the near ones, and their springs would tangle."""
        if self._view.cut is None:
            return np.ones(len(points), bool)
        return (points - centre) @ self._view.cut[:3] < 0.05


def draw_explanation(
    canvas: TextCanvas,
    view: View,
    terrain: Terrain,
    snapshot: Snapshot,
    contact: str,
    bindings: Bindings,
) -> None:
    sketch = _Sketch(canvas, view)
    (_draw_basic if contact == "basic" else _draw_sprung)(sketch, terrain, snapshot)
    origin, length = snapshot.pose.position, 0.5 + 0.45 * snapshot.vehicle.reach
    for name, axis, ink in zip("XYZ", snapshot.pose.rotation.T, _AXES, strict=True):
        sketch.lines(origin, origin + axis * length, 3, ink)
        sketch.label(name, origin + axis * length, ink)
    sketch.write_labels()
    _draw_legend(canvas, contact, snapshot.vehicle.tracks is not None, bindings)


def _hit_cells(terrain: Terrain, points: Floats) -> tuple[Floats, Floats]:
    """For points (n, 3): the five `POINTS` of each one's cell, (n, 5, 3), and its triangle, (n, 3, 3)."""
    centres = np.floor(points[:, :2]) + 0.5
    flat = centres[:, None] + POINTS
    cells = np.dstack([flat, terrain.height(flat[..., 0], flat[..., 1])])
    vertices = TRIANGLES[triangle_at(*(points[:, :2] - centres).T)]
    return cells, cells[np.arange(len(cells))[:, None], vertices]


def _draw_samples(sketch: _Sketch, terrain: Terrain, points: Floats, sources: Floats) -> None:
    cells, triangles = _hit_cells(terrain, points)
    sketch.fill(triangles, faded(_TRIANGLE, 0.45))
    sketch.lines(cells[:, :4], cells[:, 4:], 1.0, faded(_CELL, 0.6))
    sketch.path(cells[:, [0, 1, 2, 3, 0]], 1.5, _CELL)
    sketch.lines(triangles, np.roll(triangles, 1, axis=1), 1.5, _TRIANGLE)
    sketch.lines(sources, points, 2, _RAY)
    sketch.dots(points, 8, _CONTACT)


def _draw_basic(sketch: _Sketch, terrain: Terrain, snapshot: Snapshot) -> None:
    x, y, _ = snapshot.pose.position
    points = construction(terrain, snapshot.vehicle, x, y, snapshot.pose.yaw)
    samples = points.samples[points.used]
    _draw_samples(sketch, terrain, samples, samples + np.array([0, 0, 1.3]))
    sketch.lines(np.array([points.back, points.left]), np.array([points.front, points.right]), 2, _ORANGE)
    for name, point in zip("FBLR", (points.front, points.back, points.left, points.right), strict=True):
        sketch.dots(point, 8, _ORANGE)
        sketch.label(name, point, _ORANGE)
    if points.belly is not None:
        sketch.dots(points.belly, 11, _VIOLET)


def _draw_sprung(sketch: _Sketch, terrain: Terrain, snapshot: Snapshot) -> None:
    pose, vehicle = snapshot.pose, snapshot.vehicle
    skids, bearing = pose.position + vehicle.skids @ pose.rotation.T, pose.skid_loads > 0
    sketch.dots(skids, 2.5, _VIOLET)
    sketch.dots(skids[bearing], 13, WHITE)
    sketch.dots(skids[bearing], 8, _VIOLET)

    # A wheel in the air is measured to the ground below the nearest point of its rim.
    hits = pose.contact_points.copy()
    hits[:, 2] = terrain.height(hits[:, 0], hits[:, 1])
    _draw_samples(sketch, terrain, hits, pose.wheel_centers)

    seats = np.column_stack([vehicle.hubs[:, :2], spring_seats(vehicle)[:, 2] + 0.15])
    tops, hubs = pose.position + seats @ pose.rotation.T, pose.wheel_centers
    along = np.linspace(0, 1, len(_COILS))[:, None]
    sideways = 0.07 * _COILS[:, None] * (pose.rotation[:, 0] + pose.rotation[:, 1])
    near = sketch.is_near_side(hubs, pose.position)
    sketch.path((hubs[:, None] + (tops - hubs)[:, None] * along + sideways)[near], 2, _ORANGE)
    for wheel in np.flatnonzero(near):
        load = pose.loads[wheel]
        sketch.label(f"{load:.0%}" if load > 0 else "air", tops[wheel], _ORANGE if load > 0 else MUTED)


def _draw_legend(canvas: TextCanvas, contact: str, tracked: bool, bindings: Bindings) -> None:
    unit, rows = canvas.unit, [row for row in _LEGENDS[contact] if tracked or row != _BELLY]
    other = next(name for name in _LEGENDS if name != contact)
    width = max(canvas.width_of(text, 12) for _, text in rows) + 44 * unit
    left, top = canvas.size[0] - MARGIN * unit - width, MARGIN * unit
    canvas.panel(left, top, width, ((len(rows) + 2) * ROW + 18) * unit)
    y = top + 18 * unit
    canvas.text(f"{contact.title()} contact", left + 13 * unit, y, 14)
    for ink, text in rows:
        y += ROW * unit
        canvas.dot((left + 18 * unit, y), 4.5 * unit, ink)
        canvas.text(text, left + 31 * unit, y, 12)
    canvas.text(
        f"{bindings.label('contact')}  switches to {other}", left + 13 * unit, y + (ROW + 2) * unit, 12, GOLD
    )
