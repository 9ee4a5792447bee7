"""The bar that shows how far a replay has come."""

from sim.app.input.bindings import Bindings
from sim.app.modes.replay import BAR, Replay
from sim.app.ui.text_canvas import FAINT, GOLD, MARGIN, MUTED, WHITE, TextCanvas
from sim.app.ui.units import clock_text
from sim.render.scene import Scene
from sim.world import TICK


def draw_replay_bar(canvas: TextCanvas, replay: Replay, scene: Scene, bindings: Bindings) -> float:
    unit, top = canvas.unit, MARGIN * canvas.unit
    left, right = (share * canvas.size[0] for share in BAR)
    canvas.panel(left - 52 * unit, top, right - left + 104 * unit, 50 * unit)
    y, here = top + 17 * unit, left + (right - left) * replay.number / max(replay.last, 1)
    canvas.line((left, y), (right, y), 4 * unit, FAINT)
    canvas.line((left, y), (here, y), 4 * unit, GOLD)
    canvas.dot((here, y), 6 * unit, GOLD)
    for frame, x, align in ((replay.number, left - 12 * unit, 1), (replay.last, right + 12 * unit, 0)):
        canvas.text(clock_text(frame * TICK)[:-3], x, y, 13, WHITE, align)
    back, on, pause = map(bindings.label, ("left", "right", "pause"))
    keys = f"{back} {on}  seek  ·  {pause}  pause  ·  Esc  leave"
    canvas.text(keys, (left + right) / 2, top + 37 * unit, 12, MUTED, 0.5)
    return 24.0
