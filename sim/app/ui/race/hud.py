"""A race under way: the stage's card and the countdown, the clock, splits, and the names over the others."""

import math

import numpy as np

from sim.app.modes.mode import Mode
from sim.app.modes.race import Race
from sim.app.ui.race.arrow import draw_arrow
from sim.app.ui.race.card import FinishCard
from sim.app.ui.race.finish import draw_finish
from sim.app.ui.race.preview import draw_outline, draw_profile, figures_of
from sim.app.ui.shot import Shot
from sim.app.ui.text_canvas import (
    ALARM,
    GOLD,
    GREEN,
    MARGIN,
    MEDAL_INKS,
    MUTED,
    PANEL,
    WHITE,
    TextCanvas,
    faded,
    shortened,
)
from sim.app.ui.units import clock_text
from sim.meshes.model import rigged
from sim.rally.field import RIVALS
from sim.rally.records import medal_times
from sim.render.scene import Scene
from sim.world import TICK

_CLOCK_WIDTH, _CLOCK_HEIGHT = 148, 78  # units
_CARD_WIDTH = 262
_ARROW_TICKS = 6  # for which its shape is kept, at most
_SPLIT_SHOWN = 3.0  # s
_NAMED_FROM = 45.0, 400.0  # m from the user: a rival, and a challenger's ghost


def draw_race(canvas: TextCanvas, race: Race, shot: Shot, scene: Scene) -> float:
    unit, x, top = canvas.unit, canvas.size[0] / 2, MARGIN * canvas.unit
    if race.finished:
        draw_finish(canvas, race, shot.panel if isinstance(shot.panel, FinishCard) else None)
        return 270.0
    held = (int(race.field.standings.held_until[0]) - race.frame.ticks) * TICK
    if held > 0 or race.clock < 0.8:
        _draw_count(canvas, str(math.ceil(held)) if held > 0 else "GO", x, canvas.size[1] * 0.36)
    if race.clock < 2 and not (shot.options.explain or scene.wireframe):
        _draw_stage(canvas, race, canvas.size[0] - (MARGIN + _CARD_WIDTH) * unit, top, 2 * (2 - race.clock))
    if held <= 0 and race.clock > 1:  # by then the start's banner is behind
        facing = round(math.atan2(*scene.view.axes[0, :2].tolist()), 1), scene.view.cut is None
        key = canvas.size, race.frame.ticks // _ARROW_TICKS, facing, [*map(round, scene.view.origin.tolist())]
        canvas.keep("arrow", key, lambda: draw_arrow(canvas, race, scene.frame, scene.view, x, top))
        _draw_split(canvas, race, x - 42 * unit, top + 17 * unit)
    return 36.0


def draw_clock(canvas: TextCanvas, mode: Mode, right: float, bottom: float) -> float:
    """Over the minimap, where no banner passes behind it. Returns the pixels that it takes."""
    if mode.clock is None or mode.course is None:
        return 0.0
    unit, course = canvas.unit, mode.course
    x, top = right - _CLOCK_WIDTH / 2 * unit, bottom - _CLOCK_HEIGHT * unit
    canvas.panel(right - _CLOCK_WIDTH * unit, top, _CLOCK_WIDTH * unit, _CLOCK_HEIGHT * unit)
    # Letter by letter, so that the digits keep their places and no new picture of text is made each frame.
    text = clock_text(max(mode.clock, 0.0))
    widths = [(17 if letter.isdigit() else 8) * unit for letter in text]
    left = x - sum(widths) / 2
    for letter, width in zip(text, widths, strict=True):
        canvas.text(letter, left + width / 2, top + 22 * unit, 29, WHITE, 0.5)
        left += width
    passed, each = max(mode.next_gate - 1, 0), course.gates_a_lap
    columns = {"GATES": f"{passed}/{len(course.gates) - 1}"}
    if course.laps > 1:
        columns = {"LAP": f"{min(passed // each + 1, course.laps)}/{course.laps}"}
    if isinstance(mode, Race) and mode.frame.count > 1:
        columns = {"PLACE": f"{mode.field.order.index(0) + 1}/{mode.frame.count}", **columns}
    for number, (label, value) in enumerate(columns.items()):
        middle = x + 68 * (number - (len(columns) - 1) / 2) * unit
        canvas.text(value, middle, top + 50 * unit, 17, GOLD, 0.5)
        canvas.text(label, middle, top + 67 * unit, 10, MUTED, 0.5)
    if practice := isinstance(mode, Race) and mode.practice:
        canvas.banner(["Practice"], x, top - 32 * unit, ALARM)
    return (_CLOCK_HEIGHT + 6 + 32 * practice) * unit


def _name_tags(scene: Scene) -> list[tuple[str, float, float]]:
    """Each name that can be seen, with the pixel over its vehicle. Ghosts come first, then the nearest."""
    named = [
        (name, ghost.pose.position.tolist(), _NAMED_FROM[1]) for name, ghost in scene.ghosts.items() if name
    ]
    if scene.rivals:
        named += [
            (name, at, _NAMED_FROM[0])
            for name, at in zip(RIVALS, scene.rivals.pose.position.tolist(), strict=False)
        ]
    view, roof, tags = scene.view, float(rigged(scene.frame.vehicle)[1].high[2]) + 0.5, []
    origin, eye = view.origin.tolist(), (view.origin + view.eye).tolist()
    behind = math.dist(origin, eye)
    for name, place, furthest in sorted(named, key=lambda each: math.dist(each[1], eye) - each[2]):
        if math.dist(place, origin) < furthest and (view.orthographic or math.dist(place, eye) > behind - 1):
            x, y = view.to_pixels(np.add(place, (0, 0, roof))).tolist()
            if 0 < x < view.size[0] and 0 < y < view.size[1]:
                tags.append((name, x, y))
    return tags


def draw_names(canvas: TextCanvas, scene: Scene) -> None:
    if not (scene.rivals or scene.ghosts):
        return
    unit, from_above = canvas.unit, scene.view.orthographic and scene.view.cut is None
    taken: list[tuple[float, float]] = []
    for name, x, y in _name_tags(scene):
        if any(abs(x - left) < 62 * unit and abs(y - top) < 19 * unit for left, top in taken):
            continue
        taken.append((x, y))
        text, above = shortened(name, 24), y - (34 if from_above else 8) * unit
        canvas.box((x, above), (canvas.width_of(text, 12) / 2 + 6 * unit, 9 * unit), 6 * unit, PANEL)
        canvas.text(text, x, above, 12, WHITE, 0.5)


def _draw_stage(canvas: TextCanvas, race: Race, left: float, top: float, opacity: float) -> None:
    unit, stage = canvas.unit, race.stage
    x, inner, width = left + _CARD_WIDTH / 2 * unit, left + 16 * unit, (_CARD_WIDTH - 32) * unit
    rows = [(name.title(), time, MEDAL_INKS[name]) for name, time in medal_times(race.gold_time).items()]
    rows += [("Your best", race.best.time, WHITE)] if race.best else []
    if race.challenge and race.challenge.time:
        rows.append((shortened(race.challenge.driver, 20), race.challenge.time, GREEN))
    height = (258 + 19 * max(len(rows), 1)) * unit
    canvas.box(
        (x, top + height / 2),
        (_CARD_WIDTH / 2 * unit, height / 2),
        12 * unit,
        faded((*PANEL[:3], 0.8), opacity),
    )
    kind = f"STAGE {stage.number}" if stage.number else "CHALLENGE" if race.challenge else "COURSE"
    canvas.text(kind, x, top + 17 * unit, 10, faded(MUTED, opacity), 0.5)
    size = min(18, 18 * width / canvas.width_of(stage.course.name, 18))
    canvas.text(stage.course.name, x, top + 37 * unit, size, faded(WHITE, opacity), 0.5)
    canvas.text(figures_of(stage), x, top + 59 * unit, 12, faded(MUTED, opacity), 0.5)
    draw_outline(canvas, stage, (inner, top + 80 * unit, width, 104 * unit), opacity)
    draw_profile(canvas, stage, (inner, top + 198 * unit, width, 38 * unit), opacity)
    for number, (name, time, ink) in enumerate(rows):
        y = top + (256 + 19 * number) * unit
        canvas.text(name, inner, y, 13, faded(ink, opacity))
        canvas.text(clock_text(time), inner + width, y, 13, faded(ink, opacity), 1.0)
    if not rows:
        canvas.text(
            "Finish it, and your time sets the medals", x, top + 256 * unit, 12, faded(GOLD, opacity), 0.5
        )


def _draw_count(canvas: TextCanvas, text: str, x: float, y: float) -> None:
    ink = GREEN if text == "GO" else GOLD
    canvas.dot((x, y), 44 * canvas.unit, PANEL)
    canvas.dot((x, y), 44 * canvas.unit, ink, outline=3 * canvas.unit)
    canvas.text(text, x, y, 36 if text == "GO" else 52, ink, 0.5)


def _draw_split(canvas: TextCanvas, race: Race, right: float, top: float) -> None:
    gate = race.next_gate - 1
    split = race.field.standings.splits[0, gate]
    if gate and race.clock - split < _SPLIT_SHOWN:
        behind = race.behind_at(gate)
        text = clock_text(split) if behind is None else f"{behind:+.2f}"
        x = right - canvas.width_of(text, 14) / 2 - 9 * canvas.unit
        canvas.banner([text], x, top, WHITE if behind is None else ALARM if behind > 0 else GREEN)
