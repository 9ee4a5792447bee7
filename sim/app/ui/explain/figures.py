"""A vehicle on its ground: the figure that X draws over it, and its numbers as words."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.app.ui.explain.sketch import CELL, CONTACT, TRIANGLE, VIOLET, Sketch
from sim.app.ui.text_canvas import WHITE, faded
from sim.arrays import Floats
from sim.render.gpu.canvas import Ink
from sim.terrain.cell import POINTS, TRIANGLES, triangle_at
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

UP = np.array([0.0, 0.0, 1.0])
_CIRCLE = np.linspace(0, math.tau, 64, endpoint=False)[:, None]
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


def metres(value: float | Floats) -> str:
    return f"{value:z.2f} m"


def centimetres(metres: float | Floats) -> str:
    return f"{100 * metres:z.0f} cm"


def degrees(radians: float | Floats) -> str:
    return f"{math.degrees(radians):z.1f}°"


def pose_rows(pose: Pose) -> list[Row]:
    return [
        ("height", metres(pose.position[2]), WHITE),
        ("pitch (nose up)", degrees(pose.pitch), WHITE),
        ("roll (right side down)", degrees(pose.roll), WHITE),
    ]


def spring_rows(pose: Pose) -> list[Row]:
    return [
        ("wheels that touch", f"{np.count_nonzero(pose.loads)} of {len(pose.loads)}", CONTACT),
        ("they slide up by", f"{100 * pose.travel.min():z.0f} to {centimetres(pose.travel.max())}", WHITE),
        ("the most that one carries", f"{pose.loads.max():.0%}", WHITE),
        ("further tilt before it tips", degrees(pose.tip_margin), WHITE),
    ]


def cell_around(terrain: Terrain, points: Floats) -> tuple[Floats, Floats]:
    """For points (n, 3): the five `POINTS` of each one's cell, (n, 5, 3), and its triangle, (n, 3, 3)."""
    centres = np.floor(points[:, :2]) + 0.5
    flat = centres[:, None] + POINTS
    cells = np.dstack([flat, terrain.height(flat[..., 0], flat[..., 1])])
    vertices = TRIANGLES[triangle_at(*(points[:, :2] - centres).T)]
    return cells, cells[np.arange(len(cells))[:, None], vertices]


def rims(subject: Subject) -> Floats:
    """Points round each wheel, shape (wheels, n, 3)."""
    pose, radii = subject.pose, subject.vehicle.hubs[:, 2, None, None]
    circle = np.sin(_CIRCLE) * pose.rotation[:, 1] + np.cos(_CIRCLE) * pose.rotation[:, 2]
    return np.asarray(pose.wheel_centers[:, None] + radii * circle)


def draw_contact(sketch: Sketch, subject: Subject) -> None:
    """The rims, the front wheel's cell, the skids that bear weight, and the ground's height at each wheel."""
    vehicle, pose, samples = subject.vehicle, subject.pose, subject.samples
    near = sketch.near(vehicle)
    sketch.loop(rims(subject)[near], 1.2, faded(CELL, 0.7))

    cells, triangles = cell_around(subject.terrain, samples[[subject.wheel]])
    sketch.fill(triangles, faded(TRIANGLE, 0.5))
    sketch.lines(cells[:, :4], cells[:, 4:], 1.0, faded(CELL, 0.6))
    sketch.loop(cells[:, :4], 1.5, CELL)
    sketch.loop(triangles, 1.5, TRIANGLE)

    heaviest = np.argsort(-pose.skid_loads)[: min(np.count_nonzero(pose.skid_loads), _MOST_SKIDS)]
    sketch.dots(pose.position + vehicle.skids[heaviest] @ pose.rotation.T, 9, VIOLET)
    sketch.label_wheels(vehicle, pose, [metres(z) for z in samples[:, 2]], samples)
    sketch.dots(samples[near], 8, CONTACT)
