"""What is drawn over a vehicle in each pane of its page. Each figure returns its numbers for the card."""

import math
from collections.abc import Callable

import numpy as np

from sim.app.ui.explain import figures
from sim.app.ui.explain.figures import UP, Row, Subject, centimetres, degrees, metres
from sim.app.ui.explain.sketch import CELL, CONTACT, GREEN, ORANGE, RAY, TRIANGLE, VIOLET, Sketch
from sim.app.ui.lesson.vehicles import EAST
from sim.app.ui.text_canvas import ALARM, WHITE, faded
from sim.arrays import Floats, Ints
from sim.meshes.joints import spring_seats
from sim.vehicles.contact.basic import Construction, construction, plane_height

Figure = Callable[[Sketch, Subject], list[Row]]

_COILS = np.array([0, 0, 1, -1, 1, -1, 1, -1, 0, 0])[:, None]
_TOUCHING = 0.01  # m; a smaller gap cannot be seen


def _three_points(sketch: Sketch, subject: Subject) -> list[Row]:
    points, middle = subject.samples, subject.samples.mean(axis=0)
    sketch.fill(points[None], faded(TRIANGLE, 0.45))
    sketch.loop(points, 2.5, TRIANGLE)
    top = middle + subject.pose.rotation[:, 2] * 1.7
    sketch.lines(middle, top, 3, RAY, arrows=True)
    sketch.label("up, square to the plane", top, RAY)
    sketch.dots(points, 11, CONTACT)
    for point in points:
        sketch.label(metres(point[2]), point, CONTACT, below=True)
    return figures.pose_rows(subject.pose)


def _midpoints(sketch: Sketch, subject: Subject) -> list[Row]:
    points = _construction(subject)
    x, y, _ = subject.vehicle.hubs.T
    sketch.loop(points.samples[np.argsort(np.arctan2(y, x))], 1.5, CELL)
    sketch.dots(points.samples, 9, CONTACT)
    for sample, on_right in zip(points.samples, x > 0, strict=True):
        sketch.label(metres(sample[2]), sample, CONTACT, below=on_right)
    for names, ends, ink in (
        (("back", "front"), (points.back, points.front), ORANGE),
        (("left", "right"), (points.left, points.right), RAY),
    ):
        sketch.lines(*ends, 3, ink)
        for name, point in zip(names, ends, strict=True):
            sketch.dots(point, 11, ink)
            sketch.label(f"{name} {metres(point[2])}", point, ink, below=name in ("back", "right"))
    sketch.dots(subject.pose.position, 9, WHITE)
    return figures.pose_rows(subject.pose)


def _sunk_belly(sketch: Sketch, subject: Subject) -> list[Row]:
    line, ground = _draw_belly(sketch, subject)
    if ground - line > _TOUCHING:
        sketch.label(f"sinks {centimetres(ground - line)}", subject.pose.position, ALARM, below=True, gap=26)
    return [
        ("line from back to front", metres(line), ORANGE),
        ("ground under the belly", metres(ground), VIOLET),
    ]


def _lifted_belly(sketch: Sketch, subject: Subject) -> list[Row]:
    _draw_belly(sketch, subject)
    return [("the rule takes the higher", metres(subject.pose.position[2]), WHITE)]


def _gaps(sketch: Sketch, subject: Subject) -> list[Row]:
    rims, gaps = _rim_gaps(subject)
    for wheel in _near_wheels(subject):
        gap, lowest = gaps[wheel].min(), rims[wheel, gaps[wheel].argmin()]
        if abs(gap) < _TOUCHING:
            sketch.label("touches", lowest, GREEN, below=True, gap=8)
        else:
            sketch.loop(rims[wheel], 1.5, ALARM)
            sketch.lines(lowest, lowest - gap * UP, 4, ALARM)
            words = f"{'floats' if gap > 0 else 'sinks'} {centimetres(abs(gap))}"
            sketch.label(words, lowest - max(gap, 0) * UP, ALARM, below=True, gap=8)
    return [("simple pose: worst miss", centimetres(abs(gaps.min(axis=1)).max()), ALARM)]


def _springs(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, vehicle, near = subject.pose, subject.vehicle, _near_wheels(subject)
    seats = np.column_stack([vehicle.hubs[:, :2], spring_seats(vehicle)[:, 2] + vehicle.hubs[:, 2]])
    tops, hubs = (pose.position + seats @ pose.rotation.T)[near], pose.wheel_centers[near]
    along, sideways = np.linspace(0, 1, len(_COILS))[:, None], 0.12 * _COILS * pose.rotation[:, 1]
    sketch.path(hubs[:, None] + (tops - hubs)[:, None] * along + sideways, 2.5, ORANGE)
    sketch.dots(np.array([hubs, tops]), 7, ORANGE)
    sketch.dots(pose.contact_points[near], 7, CONTACT)
    for travel, point in zip(pose.travel[near], pose.contact_points[near], strict=True):
        words = f"slides {'up' if travel > 0 else 'down'} {centimetres(abs(travel))}"
        sketch.label(words, point, ORANGE, below=True, gap=8)
    return [_worst_sprung_miss(subject)]


def _straight_down(sketch: Sketch, subject: Subject) -> list[Row]:
    hubs = subject.pose.wheel_centers[_near_wheels(subject)]
    rows = _gaps(sketch, subject)
    _draw_spokes(sketch, hubs, np.column_stack([hubs[:, :2], subject.terrain.height(*hubs.T[:2])]))
    return rows


def _rims(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, near = subject.pose, _near_wheels(subject)
    sketch.loop(figures.rims(subject)[near], 1.5, RAY)
    _draw_spokes(sketch, pose.wheel_centers[near], pose.contact_points[near])
    for hub, point in zip(pose.wheel_centers[near], pose.contact_points[near], strict=True):
        ahead = point[0] - hub[0]
        words = f"touches {centimetres(abs(ahead))} {'ahead' if ahead > 0 else 'behind'}"
        sketch.label(words, point, CONTACT, below=True, gap=14)
    return [_worst_sprung_miss(subject)]


def _weightless(sketch: Sketch, subject: Subject) -> list[Row]:
    return [("simple pose: leans", _draw_lean(sketch, subject), RAY)]


def _balance(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, on_right = subject.pose, subject.vehicle.hubs[:, 0] > 0
    rows = [("with springs: leans", _draw_lean(sketch, subject), RAY)]
    centre = pose.position + subject.vehicle.mass_height * pose.rotation[:, 2]
    foot = np.append(centre[:2], subject.terrain.height(*centre[:2]))
    sketch.lines(centre, foot, 4, TRIANGLE, arrows=True)
    sketch.dots(centre, 14, TRIANGLE)
    sketch.label("weight", centre, TRIANGLE)
    for side in (on_right, ~on_right):  # the two arrows together are as long as the weight's
        point, load = pose.contact_points[side].mean(axis=0), pose.loads[side].sum()
        sketch.lines(point, point + load * (centre - foot), 4, GREEN, arrows=True)
        sketch.label(f"push {load:.0%}", point, GREEN, below=True, gap=14)
    return [*rows, ("the low wheels carry", f"{pose.loads[on_right].sum():.0%}", GREEN)]


def _construction(subject: Subject) -> Construction:
    x, y, _ = subject.pose.position
    return construction(subject.terrain, subject.vehicle, x, y, EAST)


def _near_wheels(subject: Subject) -> Ints:
    return np.flatnonzero(subject.vehicle.hubs[:, 0] >= 0)


def _rim_gaps(subject: Subject) -> tuple[Floats, Floats]:
    """Points round each rim, and how far each is above the ground."""
    rims = figures.rims(subject)
    return rims, rims[..., 2] - subject.terrain.height(rims[..., 0], rims[..., 1])


def _worst_sprung_miss(subject: Subject) -> Row:
    return "with springs: worst miss", centimetres(abs(_rim_gaps(subject)[1].min(axis=1)).max()), GREEN


def _draw_spokes(sketch: Sketch, hubs: Floats, points: Floats) -> None:
    sketch.lines(hubs, points, 2, RAY)
    sketch.dots(hubs, 6, RAY)
    sketch.dots(points, 8, CONTACT)


def _draw_belly(sketch: Sketch, subject: Subject) -> tuple[float, float]:
    """Returns the heights, under the middle, of the line from back to front and of the ground."""
    points = _construction(subject)
    assert points.belly is not None
    x, y, ground = points.belly
    line = float(plane_height(points.back, subject.pose.rotation[:, 2], x, y))
    sketch.lines(points.back, points.front, 2.5, ORANGE)
    sketch.lines(np.array([x, y, line]), points.belly, 2.5, VIOLET)
    for name, point in (("back", points.back), ("front", points.front)):
        sketch.dots(point, 9, ORANGE)
        sketch.label(name, point, ORANGE, below=True)
    sketch.dots(points.belly, 11, VIOLET)
    sketch.label("belly point", points.belly, VIOLET, gap=40)
    return line, float(ground)


def _draw_lean(sketch: Sketch, subject: Subject) -> str:
    """The body's own up, beside the true one. Returns the angle between them."""
    start, up = subject.pose.position, subject.pose.rotation[:, 2]
    lean = degrees(math.acos(min(up[2], 1.0)))
    sketch.lines(start, start + 2.2 * UP, 1.2, CELL)
    sketch.lines(start, start + 2.2 * up, 2, RAY, arrows=True)
    sketch.label(f"leans {lean}", start + 2.2 * up, RAY)
    return lean


FIGURES: dict[str, tuple[Figure, ...]] = {
    "trike": (_three_points,),
    "car": (_midpoints,),
    "tank": (_sunk_belly, _lifted_belly),
    "springs": (_gaps, _springs),
    "rims": (_straight_down, _rims),
    "weight": (_weightless, _balance),
}
