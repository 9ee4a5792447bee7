"""The steps of `sprung` contact."""

import math

import numpy as np

from sim.app.ui.explain import figures
from sim.app.ui.explain.figures import UP, Row, Step, Subject, centimetres, degrees, metres
from sim.app.ui.explain.sketch import AXES, CELL, CONTACT, ORANGE, RAY, TRIANGLE, VIOLET, Sketch
from sim.app.ui.text_canvas import WHITE
from sim.meshes.joints import spring_seats

_COILS = np.array([0, 0, 1, -1, 1, -1, 1, -1, 0, 0])[:, None]
_PUSH = AXES[1]
_LONGEST_PUSH = 3.0  # times a wheel's usual load; a landing gives many more


def _rims(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, wheel = subject.pose, subject.wheel
    figures.draw_cells(sketch, subject.terrain, subject.samples[[wheel]])
    figures.draw_rims(sketch, subject, 2, RAY)
    sketch.lines(pose.wheel_centers[sketch.near], pose.contact_points[sketch.near], 1.5, RAY)
    sketch.dots(pose.wheel_centers[sketch.near], 5, RAY)
    figures.draw_heights(sketch, subject)
    ahead = (pose.contact_points[wheel] - pose.wheel_centers[wheel]) @ pose.rotation[:, 1]
    return [
        ("rims that touch", f"{np.count_nonzero(pose.loads)} of {len(pose.loads)}", RAY),
        ("front one, ahead of its axle", centimetres(ahead), CONTACT),
    ]


def _springs(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, vehicle = subject.pose, subject.vehicle
    seats = np.column_stack([vehicle.hubs[:, :2], spring_seats(vehicle)[:, 2] + 0.5 * vehicle.hubs[:, 2]])
    tops, hubs = pose.position + seats @ pose.rotation.T, pose.wheel_centers
    along = np.linspace(0, 1, len(_COILS))[:, None]
    sideways = 0.22 * vehicle.hubs[:, 2].min() * _COILS * (pose.rotation[:, 0] + pose.rotation[:, 1])
    figures.draw_rims(sketch, subject, 1.2, CELL)
    sketch.label_wheels([centimetres(travel) for travel in pose.travel], pose.contact_points, ORANGE)
    sketch.path((hubs[:, None] + (tops - hubs)[:, None] * along + sideways)[sketch.near], 2.2, ORANGE)
    sketch.dots(hubs[sketch.near], 6, WHITE)
    sketch.dots(tops[sketch.near], 8, ORANGE)
    wheel = vehicle.wheels[subject.wheel]
    return [
        ("most squeezed", centimetres(pose.travel.max()), ORANGE),
        ("least squeezed", centimetres(pose.travel.min()), ORANGE),
        ("bump stop", centimetres(wheel.bump), WHITE),
        ("slack", centimetres(-wheel.droop), WHITE),
    ]


def _weight(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, vehicle = subject.pose, subject.vehicle
    centre = pose.position + vehicle.mass_height * pose.rotation[:, 2]
    foot = np.append(centre[:2], subject.terrain.height(*centre[:2]))
    sketch.loop(subject.samples[figures.going_round(vehicle.hubs)], 1.5, CELL)
    sketch.lines(pose.position, centre, 1.5, AXES[2])
    sketch.lines(centre, foot, 4, TRIANGLE, arrows=True)
    sketch.dots(centre, 14, TRIANGLE)
    sketch.label("centre of mass", centre, TRIANGLE)
    return [
        ("centre, over the origin", metres(vehicle.mass_height), TRIANGLE),
        ("tilt of the body", degrees(math.acos(min(pose.rotation[2, 2], 1.0))), AXES[2]),
        ("further tilt before it tips", degrees(pose.tip_margin), WHITE),
    ]


def _balance(sketch: Sketch, subject: Subject) -> list[Row]:
    pose, loads = subject.pose, subject.pose.loads
    pushes = np.minimum(loads * len(loads), _LONGEST_PUSH)  # 1 for an even share
    tips = pose.contact_points + 0.6 * subject.size * pushes[:, None] * UP
    sketch.label_wheels([f"{load:.0%}" if load else "air" for load in loads], pose.contact_points, _PUSH)
    bearing = sketch.near & (loads > 0)
    sketch.lines(pose.contact_points[bearing], tips[bearing], 3, _PUSH, arrows=True)
    for wheel in np.flatnonzero(bearing):  # from above an arrow has no length, so a dot's area tells too
        sketch.dots(pose.contact_points[wheel], 3 + 7 * math.sqrt(pushes[wheel]), _PUSH)
    figures.draw_bearing_skids(sketch, subject)
    return [
        ("weight on the wheels", f"{loads.sum():.0%}", _PUSH),
        ("weight on the hull", f"{pose.skid_loads.sum():.0%}", VIOLET),
        *figures.pose_rows(pose),
    ]


STEPS = {
    "rims": Step(
        "Rims",
        "Each wheel is a disc, and it touches where its rim reaches deepest into the ground's triangles.",
        _rims,
        shows_cell=True,
    ),
    "springs": Step(
        "Springs",
        "Each wheel slides up (+) or down (-) to the ground, and the higher it is, the harder it pushes.",
        _springs,
    ),
    "weight": Step(
        "Weight",
        "Weight pulls straight down from the centre of mass, so on a slope it falls nearer the low wheels.",
        _weight,
    ),
    "balance": Step(
        "Balance",
        "The body lifts, pitches and rolls towards the one pose in which the pushes balance the weight.",
        _balance,
    ),
}
