"""Drawing on the picture at points of the world, with labels that keep clear of each other."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.app.ui.text_canvas import MUTED, PANEL, WHITE, TextCanvas, faded
from sim.arrays import Bools, Floats
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle

CELL: Ink = (1.0, 1.0, 1.0, 0.9)
TRIANGLE: Ink = (1.0, 0.84, 0.2, 1.0)
RAY: Ink = (0.4, 0.95, 1.0, 1.0)
CONTACT: Ink = (1.0, 0.3, 0.75, 1.0)
ORANGE: Ink = (1.0, 0.62, 0.22, 1.0)
VIOLET: Ink = (0.8, 0.66, 1.0, 1.0)
GREEN: Ink = (0.5, 1.0, 0.45, 1.0)
DARK: Ink = (*PANEL[:3], 0.9)

_TEXT, _LABEL_HEIGHT = 13, 19  # units


class Corner(NamedTuple):
    """A panel in a top corner, which labels keep out of, in pixels."""

    edge: float  # the side that faces the middle
    bottom: float


_NO_CORNER = Corner(0.0, 0.0)


class _Label(NamedTuple):
    text: str
    x: float
    y: float
    ink: Ink
    tie: tuple[float, float] | None  # the pixel that a line joins it to


def draw_label(canvas: TextCanvas, text: str, x: float, y: float, ink: Ink) -> None:
    """Centred on a pixel."""
    half = _label_width(canvas, text) / 2, _LABEL_HEIGHT / 2 * canvas.unit
    canvas.box((x, y), half, 6 * canvas.unit, DARK)
    canvas.text(text, x, y, _TEXT, ink, 0.5)


def draw_arrowheads(canvas: TextCanvas, starts: Floats, ends: Floats, width: float, ink: Ink) -> None:
    """At the ends of lines between pixels. A line that points at the eye is short, and so is its head."""
    back = starts - ends
    back *= np.minimum(9 * canvas.unit / (np.linalg.norm(back, axis=-1, keepdims=True) + 1e-9), 0.5)
    aside = back[..., ::-1] * (0.55, -0.55)
    canvas.lines(ends, np.array([ends + back + aside, ends + back - aside]), width, ink)


class Sketch:
    """Widths and sizes are in the canvas's units. Call `finish` to put the labels over all the lines."""

    def __init__(self, canvas: TextCanvas, view: View) -> None:
        self._canvas, self._view = canvas, view
        self._labels: list[_Label] = []

    def near(self, vehicle: Vehicle) -> Bools:
        """The wheels to draw on. From the side the left ones stand behind the right ones."""
        return (vehicle.hubs[:, 0] >= 0) | (self._view.cut is None)

    def lines(self, starts: Floats, ends: Floats, width: float, ink: Ink, arrows: bool = False) -> None:
        canvas, starts, ends = self._canvas, self._view.to_pixels(starts), self._view.to_pixels(ends)
        dark_edge = [(width + 2, faded(DARK, 0.7))] if width > 1.5 else []
        for units, colour in (*dark_edge, (width, ink)):
            canvas.lines(starts, ends, units * canvas.unit, colour)
            if arrows:
                draw_arrowheads(canvas, starts, ends, units * canvas.unit, colour)

    def path(self, points: Floats, width: float, ink: Ink) -> None:
        self.lines(points[..., :-1, :], points[..., 1:, :], width, ink)

    def loop(self, points: Floats, width: float, ink: Ink) -> None:
        self.lines(points, np.roll(points, 1, axis=-2), width, ink)

    def dots(self, points: Floats, size: float, ink: Ink) -> None:
        self.lines(points, points, size, ink)

    def fill(self, triangles: Floats, ink: Ink) -> None:
        self._canvas.triangles(self._view.to_pixels(triangles), ink)

    def label(self, text: str, point: Floats, ink: Ink, below: bool = False, gap: float = 0.0) -> None:
        """Just above or below a point, or `gap` further. It moves on that way to keep off other labels."""
        canvas, pixel = self._canvas, self._view.to_pixels(point)
        step = (_LABEL_HEIGHT + 1) * canvas.unit * (1 if below else -1)
        x, y, width = pixel[0], pixel[1] + (0.9 + gap / _LABEL_HEIGHT) * step, _label_width(canvas, text)
        for other in sorted(self._labels, key=lambda label: label.y * step):
            if self._covers(other, x, y, width):
                y = other.y + step
        self._place([text], np.array([[x, y]]), pixel[None], ink)

    def label_wheels(self, vehicle: Vehicle, pose: Pose, texts: Sequence[str], points: Floats) -> None:
        """One for each wheel, in a row or a column along each side of the vehicle, tied to its point."""
        canvas, hubs, on_right = self._canvas, vehicle.hubs, vehicle.hubs[:, 0] >= 0
        pixels = self._view.to_pixels(points)
        size = np.array([max(_label_width(canvas, text) for text in texts), _LABEL_HEIGHT * canvas.unit])
        size += 2 * canvas.unit
        for sign, chosen in ((1, on_right), (-1, ~on_right)):
            if self._view.cut is not None:  # both rows go under the ground, and the far side's is the lower
                places, along = pixels + np.array([0, size[1] * (1.5 if sign > 0 else 2.55)]), 0
                if sign < 0:
                    nearest = abs(hubs[:, 1, None] - hubs[on_right, 1]).argmin(axis=1)
                    places[:, 1] += pixels[on_right][nearest, 1] - pixels[:, 1]
            else:
                metres = sign * 1.25 * abs(hubs[:, :1]).max() - hubs[:, :1]
                places = self._view.to_pixels(points + metres * pose.rotation[:, 0])
                outward = sign * (self._view.axes[:2] @ pose.rotation[:, 0]) * (1, -1)
                across = int(abs(outward[1]) > abs(outward[0]))
                places[:, across] += np.sign(outward[across]) * (size[across] / 2 + 14 * canvas.unit)
                along = 1 - across
            wheels = np.flatnonzero(chosen & np.isfinite(places + pixels).all(axis=1))
            places = places[wheels]
            places[:, along] = _spread(places[:, along], size[along])
            near = self.near(vehicle)[wheels].all()
            ties = pixels[wheels] if near else None
            self._place(
                [texts[wheel] for wheel in wheels.tolist()],
                places,
                ties,
                WHITE if near else faded(MUTED, 0.8),
            )

    def finish(self, left: Corner = _NO_CORNER, right: Corner = _NO_CORNER) -> None:
        """A label that would lie on a panel moves towards the middle, if there is room."""
        canvas, labels = self._canvas, self._labels
        for number, label in enumerate(labels):
            x, width = label.x, _label_width(canvas, label.text)
            top = label.y - _LABEL_HEIGHT / 2 * canvas.unit
            x = max(x, left.edge + width / 2 + 1) if top < left.bottom else x
            x = min(x, right.edge - width / 2 - 1) if top < right.bottom else x
            others = labels[:number] + labels[number + 1 :]
            if x != label.x and not any(self._covers(other, x, label.y, width) for other in others):
                labels[number] = label._replace(x=x)
        for _, x, y, ink, tie in labels:
            if tie:  # it starts at the edge of the dot that is there
                share = min(5 * canvas.unit / (math.dist(tie, (x, y)) or 1), 1.0)
                start = tie[0] + (x - tie[0]) * share, tie[1] + (y - tie[1]) * share
                canvas.line(start, (x, y), canvas.unit, faded(ink, 0.7))
        for text, x, y, ink, _ in labels:
            draw_label(canvas, text, x, y, ink)

    def _covers(self, other: _Label, x: float, y: float, width: float) -> bool:
        beside = abs(x - other.x) >= (width + _label_width(self._canvas, other.text)) / 2
        return not beside and abs(y - other.y) < _LABEL_HEIGHT * self._canvas.unit

    def _place(self, texts: Sequence[str], places: Floats, ties: Floats | None, ink: Ink) -> None:
        for number, (x, y) in enumerate(places.tolist()):
            if 0 < x < self._view.size[0]:  # it is NaN behind the eye
                tie = None if ties is None else (ties[number, 0], ties[number, 1])
                self._labels.append(_Label(texts[number], x, y, ink, tie))


def _label_width(canvas: TextCanvas, text: str) -> float:
    return canvas.width_of(text, _TEXT) + 10 * canvas.unit


def _spread(places: Floats, gap: float) -> Floats:
    """Numbers moved apart until they are `gap` from each other, in the same order."""
    order, room = np.argsort(places, kind="stable"), gap * np.arange(len(places))
    packed, spread = places[order] - room, np.empty_like(places)
    spread[order] = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2 + room
    return spread
