"""The steps of `basic` contact."""

import numpy as np

from sim.app.ui.explain import figures
from sim.app.ui.explain.figures import UP, Row, Step, Subject, centimetres, metres
from sim.app.ui.explain.sketch import AXES, CELL, CONTACT, ORANGE, RAY, VIOLET, Sketch
from sim.app.ui.text_canvas import WHITE
from sim.arrays import Floats
from sim.vehicles.contact.basic import Construction, construction, plane_height


def _construction(subject: Subject) -> Construction:
    x, y, _ = subject.pose.position
    return construction(subject.terrain, subject.vehicle, x, y, subject.pose.yaw)


def _midpoints_of(points: Construction) -> dict[str, Floats]:
    return {"F": points.front, "B": points.back, "L": points.left, "R": points.right}


def _rays(sketch: Sketch, subject: Subject) -> list[Row]:
    hits, heights = subject.samples[sketch.near], subject.samples[:, 2]
    sketch.lines(hits + UP * subject.size, hits, 2, RAY, arrows=True)
    figures.draw_heights(sketch, subject)
    return [("highest", metres(heights.max()), CONTACT), ("lowest", metres(heights.min()), CONTACT)]


def _triangles(sketch: Sketch, subject: Subject) -> list[Row]:
    figures.draw_cells(sketch, subject.terrain, subject.samples[sketch.near])
    figures.draw_heights(sketch, subject)
    return []


def _midpoints(sketch: Sketch, subject: Subject) -> list[Row]:
    points = _construction(subject)
    corners = points.samples[points.used][figures.going_round(subject.vehicle.hubs[points.used])]
    sketch.loop(corners, 1.5, CELL)
    sketch.dots(corners, 7, CONTACT)
    for name, point in _midpoints_of(points).items():
        sketch.dots(point, 10, ORANGE)
        sketch.label(f"{name}  {metres(point[2])}", point, ORANGE, below=name in "BR")
    names = "F, front", "B, back", "L, left", "R, right"
    return [(name, metres(_midpoints_of(points)[name[0]][2]), ORANGE) for name in names]


def _axes(sketch: Sketch, subject: Subject) -> list[Row]:
    points = _construction(subject)
    sketch.lines(np.array([points.back, points.left]), np.array([points.front, points.right]), 1.5, ORANGE)
    figures.draw_axes(sketch, subject)
    for name, point in _midpoints_of(points).items():
        sketch.dots(point, 7, ORANGE)
        sketch.label(name, point, ORANGE, below=name in "BR")
    return [
        (name, "  ".join(f"{part:+z.2f}" for part in axis), ink)
        for name, axis, ink in zip(
            ("X, right", "Y, forward", "Z, up"), subject.pose.rotation.T, AXES, strict=True
        )
    ]


def _belly(sketch: Sketch, subject: Subject) -> list[Row]:
    points = _construction(subject)
    assert points.belly is not None
    x, y, ground = points.belly
    line = plane_height(points.back, subject.pose.rotation[:, 2], x, y)
    sketch.lines(points.back, points.front, 2, ORANGE)
    for name, point in (("B", points.back), ("F", points.front)):
        sketch.dots(point, 7, ORANGE)
        sketch.label(name, point, ORANGE)
    on_line = np.array([x, y, line])
    sketch.lines(on_line, points.belly, 2, WHITE)
    sketch.dots(on_line, 13, ORANGE)
    sketch.dots(points.belly, 8, VIOLET)
    sketch.label(f"line  {metres(line)}", on_line, ORANGE, below=line < ground)
    sketch.label(f"ground  {metres(ground)}", points.belly, VIOLET, below=line >= ground)
    return [
        ("line from B to F", metres(line), ORANGE),
        ("ground under the belly", metres(ground), VIOLET),
        ("height of the origin", metres(subject.pose.position[2]), WHITE),
    ]


def _body(sketch: Sketch, subject: Subject) -> list[Row]:
    pose = subject.pose
    soles = pose.wheel_centers - subject.vehicle.hubs[:, 2:] * pose.rotation[:, 2]
    gaps = soles[:, 2] - subject.terrain.height(soles[:, 0], soles[:, 1])
    figures.draw_rims(sketch, subject, 1.2, CELL)
    sketch.label_wheels([centimetres(gap) for gap in gaps], soles, WHITE)
    sketch.lines(soles[sketch.near], (soles - gaps[:, None] * UP)[sketch.near], 4, CONTACT)
    figures.draw_axes(sketch, subject)
    return figures.pose_rows(pose)


STEPS = {
    "rays": Step(
        "Rays", "A ray goes straight down at each wheel, and finds the height of the ground there.", _rays
    ),
    "triangles": Step(
        "Triangles",
        "Each ray lands in a 1 m cell, and two signs pick the one flat triangle that gives its height.",
        _triangles,
        shows_cell=True,
    ),
    "midpoints": Step(
        "Midpoints",
        "Halfway between the outer samples lie four points: front, back, left and right.",
        _midpoints,
    ),
    "axes": Step("Axes", "Y runs from B to F and X from L to R, and Z stands square to both.", _axes),
    "belly": Step(
        "The belly rule",
        "So that tracks ride over a crest, the origin takes the higher of the line and the ground under it.",
        _belly,
    ),
    "body": Step(
        "The body",
        "The body takes those axes, and on rough ground its rigid wheels float (+) or sink (-).",
        _body,
    ),
}
