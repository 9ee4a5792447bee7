"""What shows of a race: the countdown, the clock, the way to the next gate, and the finish."""

import math

from sim.app.input.bindings import Bindings
from sim.app.modes.race import Race
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, MARGIN, MUTED, PANEL, WHITE, TextCanvas, faded
from sim.app.ui.units import clock_text
from sim.rally.records import medal_times
from sim.render.camera.view import View
from sim.render.gpu.canvas import Ink
from sim.render.scene import Scene
from sim.render.vehicle.rivals import rival_colours
from sim.world import TICK

_HEIGHT = 58  # units that the clock's panel takes
_AHEAD: Ink = (0.55, 0.95, 0.6, 1.0)
_MEDALS: dict[str, Ink] = {"gold": GOLD, "silver": (0.82, 0.86, 0.92, 1.0), "bronze": (0.87, 0.56, 0.33, 1.0)}
_SPLIT_SHOWN = 3.0  # s


def draw_race(canvas: TextCanvas, race: Race, scene: Scene, bindings: Bindings) -> float:
    x, top = canvas.size[0] / 2, MARGIN * canvas.unit
    if race.finished:
        _draw_finish(canvas, race, bindings, x, top + 30 * canvas.unit)
    else:
        _draw_racing(canvas, race, scene.view, x, top)
    return _HEIGHT + 52


def _draw_racing(canvas: TextCanvas, race: Race, view: View, x: float, top: float) -> None:
    unit = canvas.unit
    _draw_clock(canvas, race, x, top)
    held = (int(race.field.standings.held_until[0]) - race.frame.ticks) * TICK
    if held > 0 or race.clock < 0.8:
        _draw_count(canvas, str(math.ceil(held)) if held > 0 else "GO", x, canvas.size[1] * 0.3)
    if race.clock < 0:
        _draw_targets(canvas, race, x, canvas.size[1] * 0.3 + 56 * unit)
    elif held <= 0:
        _draw_arrow(canvas, race, view, x, top + (_HEIGHT + 30) * unit)
        _draw_split(canvas, race, x + 190 * unit, top + 15 * unit)


def _draw_clock(canvas: TextCanvas, race: Race, x: float, top: float) -> None:
    unit, gates = canvas.unit, len(race.stage.gate_points) - 1
    half = 140 * unit, _HEIGHT / 2 * unit
    canvas.box((x, top + half[1]), half, 10 * unit, (*PANEL[:3], 0.88))  # dark, since banners pass behind it
    # Letter by letter, so that the digits keep their places and no new picture of text is made each frame.
    text = clock_text(max(race.clock, 0.0))
    widths = [(17 if letter.isdigit() else 8) * unit for letter in text]
    left = x - sum(widths) / 2
    for letter, width in zip(text, widths, strict=True):
        canvas.text(letter, left + width / 2, top + 24 * unit, 29, WHITE, 0.5)
        left += width
    label = "PRACTICE" if race.practice else f"STAGE {race.stage.number}"
    canvas.text(label, x, top + 47 * unit, 10, ALARM if race.practice else MUTED, 0.5)
    place = f"{race.field.order.index(0) + 1}/{race.frame.count}", "PLACE", -102
    for value, label, offset in (place, (f"{race.field.standings.next_gate[0] - 1}/{gates}", "GATES", 102)):
        canvas.text(value, x + offset * unit, top + 25 * unit, 19, GOLD, 0.5)
        canvas.text(label, x + offset * unit, top + 47 * unit, 10, MUTED, 0.5)


def _draw_targets(canvas: TextCanvas, race: Race, x: float, top: float) -> None:
    unit, stage = canvas.unit, race.stage
    canvas.panel(x - 170 * unit, top, 340 * unit, 54 * unit)
    best = f"  ·  your best {clock_text(race.best.time)}" if race.best else ""
    canvas.text(
        f"Stage {stage.number}  ·  {stage.length / 1000:.2f} km{best}", x, top + 17 * unit, 15, WHITE, 0.5
    )
    for column, (name, time) in enumerate(medal_times(stage.gold_time).items(), -1):
        text = f"{name.title()} {clock_text(time)}"
        canvas.text(text, x + 108 * column * unit, top + 39 * unit, 12, _MEDALS[name], 0.5)


def _draw_count(canvas: TextCanvas, text: str, x: float, y: float) -> None:
    ink = _AHEAD if text == "GO" else GOLD
    canvas.dot((x, y), 44 * canvas.unit, PANEL)
    canvas.dot((x, y), 44 * canvas.unit, ink, outline=3 * canvas.unit)
    canvas.text(text, x, y, 36 if text == "GO" else 52, ink, 0.5)


def _draw_arrow(canvas: TextCanvas, race: Race, view: View, x: float, y: float) -> None:
    """It points as the gate lies in the picture, so up is straight ahead in the chase camera."""
    unit, gate = canvas.unit, race.stage.course.gates[race.field.standings.next_gate[0]]
    offset = complex(*(gate[:2] - view.origin[:2]))
    way = (offset / complex(*view.axes[0, :2])).conjugate()  # right, and down the picture
    way /= abs(way) or 1
    behind = (offset / complex(-math.sin(gate[2]), math.cos(gate[2]))).real < -2 and abs(offset) < 60
    tip = complex(x, y) + 13 * unit * way
    for width, ink in ((9, PANEL), (5, ALARM if behind else GOLD)):
        for tail in (-26, -13 + 12j, -13 - 12j):
            end = tip + tail * unit * way
            canvas.line((tip.real, tip.imag), (end.real, end.imag), width * unit, ink)
    if behind:
        canvas.banner(["You missed the gate"], x, y + 26 * unit, ALARM)


def _draw_split(canvas: TextCanvas, race: Race, x: float, top: float) -> None:
    gate = race.field.standings.next_gate[0] - 1
    split = race.field.standings.splits[0, gate]
    if gate and race.clock - split < _SPLIT_SHOWN:
        behind = split - race.best.splits[gate] if race.best else None
        text = clock_text(split) if behind is None else f"{behind:+.2f}"
        canvas.banner([text], x, top, WHITE if behind is None else ALARM if behind > 0 else _AHEAD)


def _draw_finish(canvas: TextCanvas, race: Race, bindings: Bindings, x: float, top: float) -> None:
    unit, medal, order = canvas.unit, race.medal, race.field.order
    rows = max(len(order), 3)
    canvas.box(
        (x, top + (92 + 11 * rows) * unit),
        (230 * unit, (92 + 11 * rows) * unit),
        14 * unit,
        (*PANEL[:3], 0.82),
    )
    canvas.text(f"STAGE {race.stage.number}  ·  {race.stage.ground}"[:60], x, top + 22 * unit, 11, MUTED, 0.5)
    canvas.text(clock_text(race.clock), x, top + 58 * unit, 44, _MEDALS.get(medal or "", WHITE), 0.5)
    canvas.text(_verdict(race), x, top + 96 * unit, 15, WHITE, 0.5)
    canvas.line(
        (x - 205 * unit, top + 116 * unit), (x + 205 * unit, top + 116 * unit), unit, faded(FAINT, 0.6)
    )

    def row(number: int, left: float, spot: Ink, name: str, value: str, ink: Ink) -> None:
        y = top + (136 + 22 * number) * unit
        canvas.dot((x + (left + 6) * unit, y), 6 * unit, spot)
        canvas.text(name, x + (left + 20) * unit, y, 14, ink)
        canvas.text(value, x + (left + 180) * unit, y, 14, ink, 1)

    for number, (name, time) in enumerate(medal_times(race.stage.gold_time).items()):
        row(
            number,
            -205,
            _MEDALS[name],
            name.title(),
            clock_text(time),
            _MEDALS[name] if name == medal else MUTED,
        )
    colours = [race.stage.vehicle.colour, *rival_colours(race.stage.vehicle)]
    for place, vehicle in enumerate(order):
        time = race.field.standings.splits[vehicle, -1]
        name, value = (
            f"Rival {vehicle}" if vehicle else "You",
            clock_text(time) if time < math.inf else "racing",
        )
        row(place, 25, (*colours[vehicle], 1.0), f"{place + 1}.  {name}", value, MUTED if vehicle else GOLD)
    keys = (
        f"{bindings.label('rally')}  next stage     {bindings.label('restart')}  again     Esc  drive freely"
    )
    canvas.text(keys, x, top + (160 + 22 * rows) * unit, 13, GOLD, 0.5)


def _verdict(race: Race) -> str:
    earned = race.medal.title() if race.medal else "No medal"
    if race.practice:
        return f"{earned}, in practice: it sets no record"
    if race.best is None:
        return f"{earned}, and your first time here"
    behind = race.clock - race.best.time
    return (
        f"{earned}, and a new best by {-behind:.2f} s"
        if behind < 0
        else f"{earned}, {behind:.2f} s behind your best"
    )
