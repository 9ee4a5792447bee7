"""The shapes of gates, signs and the goal's marker.

Every point stands on a foot, and its z is its height over the ground there. So a prop follows sculpting
by looking up a few heights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Colour, Floats, Ints
from sim.meshes.shapes import Shape, grid_triangles, lathe, rod
from sim.render.props.items import Gate
from sim.terrain.proving_ground import FIRST_ROW, LANE, ProvingGround
from sim.vehicles.spec.bodywork import rgb

SIGN_ROW = FIRST_ROW - 2.0  # y
SIGN_HEIGHT = 5.6  # m to the foot of a sign or banner; the chase camera passes under it
GOAL_COLOUR = rgb("#35d6ff")
_WHITE, _BLACK, _STEEL = rgb("#f4f1e8"), rgb("#1d1e22"), rgb("#6f757c")
_SIGN, _START = rgb("#1d4f91"), rgb("#1f8a4c")
_NEXT, _LATER, _PASSED = rgb("#ffb81f"), rgb("#d8442f"), rgb("#c8ccd0")
_NEXT_LIGHT, _GOAL_LIGHT = rgb("#ffe28a"), rgb("#8ffcff")
_BOARD_HEIGHT = 1.5  # m
_BURIED = 2.0  # m of each post, since far ground is drawn a little off its true height

# One texture holds the lettering of all signs and banners.
LABELS = ("start", "lap", "finish", *(lane.label for lane in ProvingGround.LANES))
LABEL_SHEET = (512, 2048)  # texels; each label has a row, and the rest is blank
_ROW = 128  # texels
_ASPECT = LABEL_SHEET[0] / _ROW  # of a label
_BLANK = (0.5, 0.97)  # texture coordinates at which there is no lettering


@dataclass(frozen=True)
class Submesh:
    points: Floats  # (n, 3): metres east and north of the foot, and above the ground there
    triangles: Ints
    feet: ArrayLike  # x + iy, for the whole or for each point
    colour: Colour
    opacity: ArrayLike = 1.0  # likewise
    glow: float = 0.0  # 1 for its own colour in any light
    flutter: ArrayLike = 0.0  # m that the wind moves it
    lettering: ArrayLike = _BLANK  # texture coordinates


def _solid(shape: Shape, foot: complex, colour: Colour, glow: float = 0.0) -> Submesh:
    return Submesh(shape.points, shape.triangles, foot, colour, glow=glow)


def _post(foot: complex, height: float, radius: float, colour: Colour) -> Submesh:
    return _solid(rod((0, 0, -_BURIED), (0, 0, height), radius, sides=5), foot, colour)


def _board(left: complex, right: complex, label: str, colour: Colour) -> Iterator[Submesh]:
    """A lettered board on a beam between two posts. It has two faces, so it reads rightly from both sides."""
    middle, along = (left + right) / 2, (right - left) / abs(right - left)
    half = min(_BOARD_HEIGHT * _ASPECT, 0.96 * abs(right - left)) / 2
    top, bottom = label_span(label)
    lettering = (0, bottom), (1, bottom), (0, top), (1, top)
    for rightwards in (along, -along):
        corners = rightwards * (np.array([-half, half, -half, half]) - 0.12j)  # 12 cm in front of the beam
        points = np.column_stack([corners.real, corners.imag, SIGN_HEIGHT + np.repeat([0, _BOARD_HEIGHT], 2)])
        yield Submesh(points, grid_triangles(2, 2), middle, colour, glow=0.75, lettering=lettering)
    # The beam has four rings of points: on each post, and at each end of the board, which stays level.
    level, ends = SIGN_HEIGHT + _BOARD_HEIGHT / 2, [(0, 0.07), (-half, 0.07), (half, 0.07), (0, 0.07)]
    rings = lathe((0, 0, level), (along.real, along.imag, level), ends, sides=4)
    yield Submesh(rings.points, rings.triangles, np.repeat([left, middle, middle, right], 4), _STEEL)


def _flag(
    foot: complex, outward: complex, top: float, colours: tuple[Colour, Colour], glow: float
) -> Iterator[Submesh]:
    """Three squares by two, in a chequer of the two colours."""
    out, up = (each.ravel() for each in np.meshgrid(np.linspace(0, 1.7, 4), np.linspace(top - 1.15, top, 3)))
    points = np.column_stack([out * outward.real, out * outward.imag, up - 0.05 * out**2])
    squares = grid_triangles(3, 4).reshape(6, 2, 3)
    for first, colour in enumerate(colours):
        yield Submesh(points, squares[first::2].reshape(-1, 3), foot, colour, glow=glow, flutter=0.14 * out)


def _beacon(foot: complex, colour: Colour, radius: float) -> Submesh:
    """A shaft of light that shows over hills and trees."""
    shaft = lathe((0, 0, 0), (0, 0, 60), [(0.08, 0.3 * radius), (0.2, radius), (1, 2 * radius)], sides=4)
    return Submesh(shaft.points, shaft.triangles, foot, colour, np.repeat([0.0, 0.4, 0.0], 4), glow=1.0)


def _curtain(left: complex, right: complex) -> Submesh:
    """A glow along the ground between two posts. It leans forward, so that it also shows from above."""
    feet, forward = np.linspace(left, right, 9), 1.5j * (right - left) / abs(right - left)
    points = np.repeat([(0.0, 0.0, 0.05), (forward.real, forward.imag, 2.0)], len(feet), axis=0)
    fading = np.repeat([0.55, 0.0], len(feet))
    return Submesh(points, grid_triangles(2, len(feet)), np.tile(feet, 2), _NEXT, fading, glow=1.0)


def gate_parts(gate: Gate, ahead: int) -> Iterator[Submesh]:
    """`ahead` is 0 for the next gate, positive for later ones and negative for those that are passed."""
    if ahead < 0:
        for part in gate_parts(gate, 1):
            yield replace(part, colour=_PASSED, opacity=0.25, lettering=_BLANK)
        return
    middle, across = complex(gate.x, gate.y), complex(np.exp(1j * gate.yaw))
    left, right = middle - across * gate.width / 2, middle + across * gate.width / 2
    colour, glow = (_LATER, 0.3) if ahead else (_NEXT, 1.0)
    cloth = {"ordinary": (colour, colour), "finish": (_WHITE, _BLACK)}.get(gate.kind, (_START, _START))
    height = 4.8 if gate.kind == "ordinary" else SIGN_HEIGHT + 2.8
    for foot, outward in ((left, -across), (right, across)):
        yield _post(foot, height, 0.08, _WHITE)
        pylon = lathe((0, 0, 0), (0, 0, 1), [(-_BURIED, 0.3), (0, 0.42), (1.3, 0.16)], sides=6)
        yield _solid(pylon, foot, colour, glow / 2)
        yield from _flag(foot, outward, height, cloth, glow)
        if not ahead:
            yield _beacon(foot, _NEXT_LIGHT, 0.4)
    if gate.kind != "ordinary":
        yield from _board(left, right, gate.kind, _BLACK if gate.kind == "finish" else _START)
    if not ahead:
        yield _curtain(left, right)


def goal_parts(goal: complex) -> Iterator[Submesh]:
    """A pin that floats over the place, under a shaft of light."""
    pin = lathe((0, 0, 0), (0, 0, 1), [(3.0, 0.01), (4.5, 0.75), (5.1, 0.01)], sides=6)
    yield _solid(pin, goal, GOAL_COLOUR, glow=0.5)
    yield _beacon(goal, _GOAL_LIGHT, 0.7)


def course_signs() -> Iterator[Submesh]:
    """A gantry over the start of each lane, with its posts on the verges between lanes."""
    verges = {lane.x + side * LANE / 2 for lane in ProvingGround.LANES for side in (-1, 1)}
    for x in sorted(verges):
        yield _post(complex(x, SIGN_ROW), SIGN_HEIGHT + 1.1, 0.09, _STEEL)
    for lane in ProvingGround.LANES:
        middle = complex(lane.x, SIGN_ROW)
        yield from _board(middle - LANE / 2, middle + LANE / 2, lane.label, _SIGN)


def course_lines() -> Floats:
    """The points of the painted lines: both edges of each lane."""
    lines, lift = [], (np.nan, np.nan)
    for lane in ProvingGround.LANES:
        first, last = FIRST_ROW - 12, FIRST_ROW + lane.length + 2
        for side in (-1, 1):
            # The lines run along the middles of cells, so that each needs only one column of them.
            lines += [(lane.x + side * 2.5, first), (lane.x + side * 2.5, last), lift]
    return np.array(lines)


def label_span(label: str) -> tuple[float, float]:
    """The texture coordinate v of a label's top and bottom."""
    row = LABELS.index(label)
    return row * _ROW / LABEL_SHEET[1], (row + 1) * _ROW / LABEL_SHEET[1]


def label_texels() -> NDArray[np.uint8]:
    """RGBA rows from the top: white capitals on black, as large as fits."""
    from PIL import Image, ImageDraw, ImageFont

    sheet = Image.new("L", LABEL_SHEET)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(100)
    for row, label in enumerate(LABELS):
        width = int(pen.textlength(label.upper(), font)) + 50
        strip = Image.new("L", (max(width, LABEL_SHEET[0]), _ROW))
        middle = strip.width / 2, _ROW / 2
        ImageDraw.Draw(strip).text(middle, label.upper(), 255, font, anchor="mm", stroke_width=2)
        sheet.paste(strip.resize((LABEL_SHEET[0], _ROW)), (0, row * _ROW))  # a long word is made narrower
    return np.asarray(sheet.convert("RGBA"))
