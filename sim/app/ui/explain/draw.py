"""A step on the screen: its figure over the vehicle, its card on the left, and the inset on the right."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from sim.app.session.lesson import OVERVIEW, step_shown, steps_for
from sim.app.session.session import Session
from sim.app.ui.explain import basic, figures, inset, sprung
from sim.app.ui.explain.figures import Row, Step, Subject
from sim.app.ui.explain.sketch import DARK, Corner, Sketch
from sim.app.ui.text_canvas import FAINT, GOLD, MARGIN, MUTED, WHITE, TextCanvas
from sim.render.scene import Scene

STEPS = {OVERVIEW: figures.OVERVIEW, **basic.STEPS, **sprung.STEPS}
_WIDTH, _PAD, _ROW = 254, 14, 18  # units
_LETTERS = 35  # in a line of the sentence
_LEAST_ROOM = 840, 470  # units in which the card and the inset leave the vehicle clear
_BELOW_BAR = 54  # units; in a small window the card would reach a replay's bar
_LEGIBLE = 0.9  # pixels a unit


def draw_lesson(canvas: TextCanvas, session: Session, scene: Scene) -> float:
    """Returns the pixel row at which the card ends, or 0 if other panels need its room."""
    snapshot, name = scene.snapshot, step_shown(session.world, session.view.step)
    step, subject = STEPS[name], Subject(scene.terrain, snapshot.vehicle, snapshot.pose)
    margin = MARGIN * canvas.unit
    has_bar = session.view.hud and session.watching and canvas.unit < _LEGIBLE
    top = margin + _BELOW_BAR * canvas.unit * has_bar
    with _enlarged(canvas):
        sketch = Sketch(canvas, scene.view, snapshot)
        rows = step.draw(sketch, subject)
        left = right = Corner(0.0, 0.0)
        if not (session.view.all_keys or session.panel):
            bottom = _draw_card(canvas, session, name, step, rows, margin, top)
            left = Corner(margin + _WIDTH * canvas.unit, bottom)
            if step.shows_cell:
                right = Corner(
                    canvas.size[0] - margin - inset.WIDTH * canvas.unit, top + inset.HEIGHT * canvas.unit
                )
                inset.draw_inset(canvas, scene.terrain, subject.samples[subject.wheel], right.edge, top)
        sketch.finish(left, right)
    return left.bottom


@contextmanager
def _enlarged(canvas: TextCanvas) -> Iterator[None]:
    """In a small window the lesson takes a larger share than the HUD, since it is there to be read."""
    usual = canvas.unit
    fitting = min(side / room for side, room in zip(canvas.size, _LEAST_ROOM, strict=True))
    canvas.unit = max(usual, min(fitting, _LEGIBLE))
    try:
        yield
    finally:
        canvas.unit = usual


def _draw_card(
    canvas: TextCanvas, session: Session, name: str, step: Step, rows: list[Row], left: float, top: float
) -> float:
    unit, lines, keys = canvas.unit, textwrap.wrap(step.sentence, _LETTERS), _keys(session)
    height = (62 + _ROW * (len(lines) + len(rows)) + 6 * bool(rows) + 22 * bool(keys)) * unit
    canvas.box((left + _WIDTH / 2 * unit, top + height / 2), (_WIDTH / 2 * unit, height / 2), 10 * unit, DARK)
    left, right = left + _PAD * unit, left + (_WIDTH - _PAD) * unit

    steps = steps_for(session.world)
    number = steps.index(name)
    canvas.text(f"{session.world.contact} contact".upper(), left, top + 17 * unit, 11, MUTED)
    for each in range(1, len(steps)):
        x = right - (4 + 13 * (len(steps) - 1 - each)) * unit
        canvas.dot((x, top + 17 * unit), 4 * unit, GOLD if each <= number else FAINT)
    canvas.text(f"{number}. {step.title}" if number else step.title, left, top + 38 * unit, 18, GOLD)

    y = top + 43 * unit
    for line in lines:
        y += _ROW * unit
        canvas.text(line, left, y, 13)
    y += 6 * unit * bool(rows)
    for label, value, ink in rows:
        y += _ROW * unit
        canvas.text(label, left, y, 13, MUTED if ink == WHITE else ink)
        canvas.text(value, right, y, 13, WHITE, align=1)
    for key, meaning in keys:
        left += canvas.text(key, left, y + 24 * unit, 12, GOLD) + 5 * unit
        left += canvas.text(meaning, left, y + 24 * unit, 12, MUTED) + 13 * unit
    return top + height


def _keys(session: Session) -> list[tuple[str, str]]:
    if not session.view.hud:
        return []
    other = "basic" if session.world.contact == "sprung" else "sprung"
    meanings = {"next step": "next", "contact": other, "pause": "pause", "help": "keys"}
    if session.watching:  # a run has the contact that it was driven with
        del meanings["contact"]
    return [(session.bindings.label(action), meaning) for action, meaning in meanings.items()]
