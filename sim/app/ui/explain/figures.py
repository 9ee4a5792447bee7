"""What the steps of both contact methods have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.app.ui.explain.sketch import AXES, CELL, CONTACT, TRIANGLE, VIOLET, Sketch
from sim.app.ui.text_canvas import WHITE, faded
from sim.arrays import Floats, Ints
from sim.render.gpu.canvas import Ink
from sim.terrain.cell import POINTS, TRIANGLES, triangle_at
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

UP = np.array([0.0, 0.0, 1.0])
_CIRCLE = np.linspace(0, math.tau, 32, endpoint=False)[:, None]
_MOST_SKIDS = 6  # that are marked; a flat belly may rest on a hundred

Row = tuple[str, str, Ink]  # a name, its value, and the ink that it has in the picture


@dataclass(frozen=True)
class Subject:
    """The vehicle that is explained, at one moment."""

    terrain: Terrain
    vehicle: Vehicle
    pose: Pose

    @cached_property
    def samples(self) -> Floats:
        """Where each wheel meets the ground, shape (wheels, 3). In the air, the ground under its rim."""
        x, y, _ = self.pose.contact_points.T
        return np.column_stack([x, y, self.terrain.height(x, y)])

    @property
    def wheel(self) -> int:
        """The one whose cell the inset shows: the front one on the right, which every camera sees."""
        x, y, _ = self.vehicle.hubs.T
        return int(np.lexsort((x, y, x >= 0))[-1])

    @property
    def size(self) -> float:
        """Metres for arrows and rays, in proportion to the vehicle."""
        return min(0.5 + 0.35 * self.vehicle.reach, 1.2 * self.vehicle.reach)


@dataclass(frozen=True)
class Step:
    title: str
    sentence: str
    draw: Callable[[Sketch, Subject], list[Row]]  # it returns the numbers for the card
    shows_cell: bool = False


def metres(value: float | Floats) -> str:
    return f"{value:z.2f} m"


def centimetres(metres: float | Floats) -> str:
    return f"{100 * metres:+z.1f} cm"


def degrees(radians: float | Floats) -> str:
    return f"{math.degrees(radians):z.1f}°"


def pose_rows(pose: Pose) -> list[Row]:
    return [
        ("height of the origin", metres(pose.position[2]), WHITE),
        ("pitch", degrees(pose.pitch), WHITE),
        ("roll", degrees(pose.roll), WHITE),
    ]


def going_round(hubs: Floats) -> Ints:
    """The order of the wheels around the origin."""
    return np.argsort(np.arctan2(hubs[:, 1], hubs[:, 0]))


def cell_around(terrain: Terrain, points: Floats) -> tuple[Floats, Floats]:
    """For points (n, 3): the five `POINTS` of each one's cell, (n, 5, 3), and its triangle, (n, 3, 3)."""
    centres = np.floor(points[:, :2]) + 0.5
    flat = centres[:, None] + POINTS
    cells = np.dstack([flat, terrain.height(flat[..., 0], flat[..., 1])])
    vertices = TRIANGLES[triangle_at(*(points[:, :2] - centres).T)]
    return cells, cells[np.arange(len(cells))[:, None], vertices]


def draw_cells(sketch: Sketch, terrain: Terrain, points: Floats) -> None:
    cells, triangles = cell_around(terrain, points)
    sketch.fill(triangles, faded(TRIANGLE, 0.5))
    sketch.lines(cells[:, :4], cells[:, 4:], 1.0, faded(CELL, 0.6))
    sketch.loop(cells[:, :4], 1.5, CELL)
    sketch.loop(triangles, 1.5, TRIANGLE)


def draw_heights(sketch: Sketch, subject: Subject) -> None:
    """The ground's height at each wheel."""
    sketch.label_wheels([metres(z) for z in subject.samples[:, 2]], subject.samples, WHITE)
    sketch.dots(subject.samples[sketch.near], 8, CONTACT)


def draw_rims(sketch: Sketch, subject: Subject, width: float, ink: Ink) -> None:
    pose, radii = subject.pose, subject.vehicle.hubs[:, 2, None, None]
    circle = np.sin(_CIRCLE) * pose.rotation[:, 1] + np.cos(_CIRCLE) * pose.rotation[:, 2]
    sketch.loop((pose.wheel_centers[:, None] + radii * circle)[sketch.near], width, ink)


def draw_axes(sketch: Sketch, subject: Subject) -> None:
    origin = subject.pose.position
    for name, axis, ink in zip("XYZ", subject.pose.rotation.T, AXES, strict=True):
        sketch.lines(origin, origin + axis * subject.size, 3, ink, arrows=True)
        sketch.label(name, origin + axis * subject.size, ink, below=name == "X")
    sketch.dots(origin, 7, WHITE)


def draw_bearing_skids(sketch: Sketch, subject: Subject) -> None:
    pose, loads = subject.pose, subject.pose.skid_loads
    heaviest = np.argsort(-loads)[: min(np.count_nonzero(loads), _MOST_SKIDS)]
    sketch.dots(pose.position + subject.vehicle.skids[heaviest] @ pose.rotation.T, 9, VIOLET)


def _overview(sketch: Sketch, subject: Subject) -> list[Row]:
    draw_rims(sketch, subject, 1.2, faded(CELL, 0.7))
    draw_cells(sketch, subject.terrain, subject.samples[[subject.wheel]])
    draw_bearing_skids(sketch, subject)
    draw_heights(sketch, subject)
    return pose_rows(subject.pose)


OVERVIEW = Step(
    "Heights in, a pose out",
    "The ground's height under each wheel is all that it takes to find the body's height, pitch and roll.",
    _overview,
    shows_cell=True,
)
