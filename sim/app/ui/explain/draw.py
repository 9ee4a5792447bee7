"""The live numbers: a figure over the vehicle, a card on the left and the inset on the right."""

import textwrap
from collections.abc import Sequence

from sim.app.drive.view_options import ViewOptions
from sim.app.input.bindings import Bindings
from sim.app.ui.explain import figures, inset
from sim.app.ui.explain.figures import Row, Subject
from sim.app.ui.explain.sketch import DARK, Corner, Sketch
from sim.app.ui.text_canvas import GOLD, MARGIN, MUTED, WHITE, TextCanvas
from sim.render.scene import Scene

_TITLE = "Heights in, a pose out"
_SENTENCE = "The ground's height under each wheel is all that it takes to find the body's height and tilt."
_WIDTH, _PAD, _ROW = 254, 14, 18  # units
_LETTERS = 35  # in a line of the sentence
_LEAST_ROOM = 840, 470  # units in which the card and the inset leave the vehicle clear
_BELOW_BAR = 54  # units; in a small window the card would reach a replay's bar
_LEGIBLE = 0.9  # pixels a unit


def draw_explanation(
    canvas: TextCanvas, scene: Scene, options: ViewOptions, bindings: Bindings, driven: bool, covered: bool
) -> float:
    """Returns the pixel row at which the card ends, or 0 if it is `covered` by a panel, or by the keys."""
    subject = Subject(scene.terrain, scene.frame.vehicle, scene.frame.pose)
    margin, contact = MARGIN * canvas.unit, scene.frame.contact
    has_bar = options.hud and not driven and canvas.unit < _LEGIBLE
    top = margin + _BELOW_BAR * canvas.unit * has_bar
    # In a small window it takes a larger share than the HUD, since it is there to be read.
    fitting = min(side / room for side, room in zip(canvas.size, _LEAST_ROOM, strict=True))
    with canvas.scaled(max(canvas.unit, min(fitting, _LEGIBLE))):
        sketch = Sketch(canvas, scene.view)
        figures.draw_contact(sketch, subject)
        if options.all_keys or covered:
            sketch.finish()
            return 0.0
        rows = figures.pose_rows(subject.pose)
        if contact == "sprung":
            rows += figures.spring_rows(subject.pose)
        keys = _keys(bindings, contact, driven) if options.hud else []
        bottom = _draw_card(canvas, contact, rows, keys, margin, top)
        left = Corner(margin + _WIDTH * canvas.unit, bottom)
        right = Corner(canvas.size[0] - margin - inset.WIDTH * canvas.unit, top + inset.HEIGHT * canvas.unit)
        spot = subject.samples[subject.wheel]
        inset.draw_inset(canvas, scene.terrain, spot, right.edge, top, "The cell under the front wheel")
        sketch.finish(left, right)
    return bottom


def draw_rows(canvas: TextCanvas, rows: Sequence[Row], left: float, right: float, y: float) -> None:
    """Names on the left and values on the right. `y` is the middle of the first."""
    for number, (name, value, ink) in enumerate(rows):
        canvas.text(name, left, y + number * _ROW * canvas.unit, 13, MUTED if ink == WHITE else ink)
        canvas.text(value, right, y + number * _ROW * canvas.unit, 13, WHITE, align=1)


def draw_keys(canvas: TextCanvas, keys: Sequence[tuple[str, str]], left: float, y: float) -> None:
    """Keys and what they do, in one line."""
    for key, meaning in keys:
        left += canvas.text(key, left, y, 12, GOLD) + 5 * canvas.unit
        left += canvas.text(meaning, left, y, 12, MUTED) + 13 * canvas.unit


def _draw_card(
    canvas: TextCanvas, contact: str, rows: list[Row], keys: list[tuple[str, str]], left: float, top: float
) -> float:
    unit, lines = canvas.unit, textwrap.wrap(_SENTENCE, _LETTERS)
    height = (68 + _ROW * (len(lines) + len(rows)) + 22 * bool(keys)) * unit
    canvas.box((left + _WIDTH / 2 * unit, top + height / 2), (_WIDTH / 2 * unit, height / 2), 10 * unit, DARK)
    left, right = left + _PAD * unit, left + (_WIDTH - _PAD) * unit

    canvas.text(f"{contact} contact".upper(), left, top + 17 * unit, 11, MUTED)
    canvas.text(_TITLE, left, top + 38 * unit, 18, GOLD)
    for number, line in enumerate(lines):
        canvas.text(line, left, top + (61 + _ROW * number) * unit, 13)
    draw_rows(canvas, rows, left, right, top + (67 + _ROW * len(lines)) * unit)
    draw_keys(canvas, keys, left, top + height - 17 * unit)
    return top + height


def _keys(bindings: Bindings, contact: str, driven: bool) -> list[tuple[str, str]]:
    other = "basic" if contact == "sprung" else "sprung"
    meanings = {"next step": "lesson", "contact": other, "pause": "pause", "help": "keys"}
    if not driven:  # a run has the contact that it was driven with
        del meanings["contact"]
    return [(bindings.label(action), meaning) for action, meaning in meanings.items()]
