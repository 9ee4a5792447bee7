"""What the navigator is doing: searching, showing the way, or driving."""

from sim.app.guidance.navigator import Navigator
from sim.app.input.bindings import Bindings
from sim.app.ui.text_canvas import FAINT, GOLD, MUTED, ROW, WHITE, TextCanvas
from sim.app.ui.units import length_text

_WIDTH = 148  # units at the least


def draw_guidance(
    canvas: TextCanvas,
    navigator: Navigator,
    bindings: Bindings,
    right: float,
    y: float,
    upwards: bool = False,
) -> None:
    """`y` is its top, or with `upwards` its bottom."""
    unit = canvas.unit
    search, leg, journey = navigator.search if navigator.waiting else None, navigator.leg, navigator.journey
    rows = []
    if navigator.autopilot:
        rows.append(("Autopilot: touring" if journey and journey.goal is None else "Autopilot on", 14, GOLD))
    if search:
        rows += [(search.name, 14, WHITE), ("Esc cancels", 12, MUTED)]
    elif leg:
        rows.append((f"{length_text(leg.left)} to go", 14, WHITE))
        if not navigator.autopilot:
            rows.append((f"Press {bindings.label('autopilot')} to be driven", 12, MUTED))
    if not rows:
        return
    width = max(*(canvas.width_of(text, size) + 22 * unit for text, size, _ in rows), _WIDTH * unit)
    height = (len(rows) * ROW + (20 if search else 10)) * unit
    left, top = right - width, y - height * upwards
    canvas.panel(left, top, width, height)
    for number, (text, size, ink) in enumerate(rows):
        canvas.text(text, left + width / 2, top + (5 + (number + 0.5) * ROW) * unit, size, ink, 0.5)
    if search:
        start, length = (left + 13 * unit, top + height - 10 * unit), width - 26 * unit
        for share, ink in ((1.0, FAINT), (search.fraction, GOLD)):
            canvas.line(start, (start[0] + share * length, start[1]), 4 * unit, ink)
