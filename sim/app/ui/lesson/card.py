"""The lesson's card: the page's words, its numbers and the keys."""

from collections.abc import Sequence
from textwrap import wrap

from sim.app.input.actions import ACTIONS
from sim.app.input.bindings import Bindings
from sim.app.ui.explain.draw import draw_keys, draw_rows
from sim.app.ui.explain.figures import Row
from sim.app.ui.explain.sketch import DARK, RAY
from sim.app.ui.lesson.cells import CellExhibit
from sim.app.ui.lesson.layout import CARD_HEIGHT, MARGIN
from sim.app.ui.lesson.pages import PAGES
from sim.app.ui.lesson.panel import Lesson
from sim.app.ui.text_canvas import FAINT, GOLD, WHITE, TextCanvas
from sim.render.gpu.canvas import ATLAS

_PAD, _LINE, _NUMBERS = 14, 18, 236  # units; the last is the width of the column of numbers
_LETTER = 6.9  # units, a little over the mean width of one


def draw_card(
    canvas: TextCanvas, lesson: Lesson, rows: Sequence[Row], bindings: Bindings, gamepad: bool
) -> None:
    unit, page, width = canvas.unit, lesson.page, canvas.size[0]
    top, half_height = MARGIN * unit, CARD_HEIGHT / 2 * unit
    canvas.box((width / 2, top + half_height), (width / 2 - top, half_height), 10 * unit, DARK)
    left, right = (MARGIN + _PAD) * unit, width - (MARGIN + _PAD) * unit
    numbers = right - _NUMBERS * unit

    canvas.text(f"{lesson.number + 1}. {page.title}", left, top + 20 * unit, 18, GOLD)
    for number in range(len(PAGES)):
        x = right - (4 + 13 * (len(PAGES) - 1 - number)) * unit
        canvas.dot((x, top + 20 * unit), 4 * unit, GOLD if number <= lesson.number else FAINT)
    letters = int(min((numbers - left) / unit - _PAD, (ATLAS - 2) / unit) / _LETTER)  # a line is one sprite
    task = page.task.format_map({action: bindings.label(action) for action in ACTIONS})
    lines = [(line, ink) for text, ink in ((page.text, WHITE), (task, RAY)) for line in wrap(text, letters)]
    for number, (line, ink) in enumerate(lines):
        canvas.text(line, left, top + (43 + _LINE * number) * unit, 14, ink)
    draw_rows(canvas, rows, numbers, right, top + 43 * unit)
    draw_keys(canvas, _keys(lesson, bindings, gamepad), left, top + (CARD_HEIGHT - 15) * unit)


def _keys(lesson: Lesson, bindings: Bindings, gamepad: bool) -> list[tuple[str, str]]:
    def keys(button: str, *actions: str) -> str:
        return " ".join(map(bindings.label, actions)) + f" · Pad {button}" * gamepad

    listed = [
        (keys("A", "next step"), "finish" if lesson.page is PAGES[-1] else "next"),
        (keys("LB", "previous step"), "back"),
        (keys("B", "quit"), "leave"),
        (keys("X", "pause"), "go on" if lesson.paused else "pause"),
        ("Right stick" if gamepad else bindings.label("orbit"), "turn the view"),
    ]
    if isinstance(lesson.page.exhibit, CellExhibit):
        moves = "D-pad" if gamepad else " ".join(map(bindings.label, ("forward", "left", "back", "right")))
        listed.append((moves, "pick and move a corner"))
    return listed
