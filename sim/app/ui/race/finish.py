"""The finish: a chequered flag, confetti, and the card with the result."""

import math

import numpy as np

from sim.app.modes.race import Race
from sim.app.ui.race.card import FinishCard
from sim.app.ui.text_canvas import (
    ALARM,
    FAINT,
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
from sim.arrays import sunflower
from sim.rally.field import RIVALS
from sim.rally.records import medal_times
from sim.render.gpu.canvas import Ink
from sim.render.vehicle.liveries import rival_colours
from sim.terrain.features.feature import rows_of

_CARD: Ink = (*PANEL[:3], 0.84)
_CONFETTI = (GOLD, GREEN, ALARM, WHITE, (0.4, 0.75, 1.0, 1.0))
_PIECES, _FALLING = 150, 4.0  # and the seconds that they last


def draw_finish(canvas: TextCanvas, race: Race, card: FinishCard | None) -> None:
    since = race.field.clock - race.clock
    if since < _FALLING and race.medal and not race.practice:
        _draw_confetti(canvas, since)
    if race.celebrating:
        _draw_flag(canvas, race, since)
    else:
        _draw_result(canvas, race, canvas.size[0] / 2, MARGIN * canvas.unit)
    for number, (label, (x, y, *half)) in enumerate(
        zip(card.choices, card.buttons(), strict=True) if card else ()
    ):
        chosen = card and number == card.chosen
        canvas.box((x, y), (half[0], half[1]), 9 * canvas.unit, GOLD if chosen else _CARD)
        canvas.text(label, x, y, 14, (*PANEL[:3], 1.0) if chosen else WHITE, 0.5)


def _draw_flag(canvas: TextCanvas, race: Race, since: float) -> None:
    unit, x, y = canvas.unit, canvas.size[0] / 2, canvas.size[1] * 0.22
    columns = round(12 * min(since / 0.25, 1.0)) + 8
    canvas.box((x, y), (columns * 13 * unit, 40 * unit), 0, _CARD)
    for column in range(-columns, columns):
        for row in (-5, -4, 3, 4):
            ink = (1.0, 1.0, 1.0, 1.0) if (column + row) % 2 else (0.05, 0.05, 0.06, 1.0)
            canvas.box(
                (x + (column + 0.5) * 13 * unit, y + (row + 0.5) * 13 * unit), 2 * (6.5 * unit,), 0, ink
            )
    canvas.text(f"FINISH  {clock_text(race.clock)}", x, y, 44, MEDAL_INKS.get(race.medal or "", WHITE), 0.5)


def _draw_confetti(canvas: TextCanvas, since: float) -> None:
    """Thrown up from both lower corners, against the air."""
    (width, height), spread = canvas.size, sunflower(_PIECES)
    sides, numbers = np.arange(_PIECES) % 2, np.arange(_PIECES)
    throws = width * (0.26 + 0.24 * spread.real) * (1 - 2 * sides) - 1j * height * (0.95 + 0.4 * spread.imag)
    places = width * sides + 1j * height * (1 + 0.2 * since) + throws * (1 - math.exp(-3.5 * since))
    places += 12 * canvas.unit * np.sin(3 * since + numbers)
    halves = 4 * canvas.unit * np.exp(1j * (numbers + 5 * since)) * np.cos(7 * since + 2 * numbers)
    starts, ends = rows_of(places - halves), rows_of(places + halves)
    for first, ink in enumerate(_CONFETTI):
        chosen = slice(first, None, len(_CONFETTI))
        canvas.lines(starts[chosen], ends[chosen], 5 * canvas.unit, faded(ink, _FALLING - since))


def _draw_result(canvas: TextCanvas, race: Race, x: float, top: float) -> None:
    unit, medal, results = canvas.unit, race.medal, _results(race)
    half = (72 + 10.5 * max(len(results), 3)) * unit
    canvas.box((x, top + half), (230 * unit, half), 14 * unit, _CARD)
    canvas.text(shortened(race.stage.title, 56), x, top + 20 * unit, 13, MUTED, 0.5)
    canvas.text(clock_text(race.clock), x, top + 56 * unit, 44, MEDAL_INKS.get(medal or "", WHITE), 0.5)
    canvas.text(_verdict(race), x, top + 94 * unit, 15, WHITE, 0.5)
    canvas.line(
        (x - 205 * unit, top + 114 * unit), (x + 205 * unit, top + 114 * unit), unit, faded(FAINT, 0.6)
    )

    def row(number: int, left: float, right: float, spot: Ink, name: str, value: str, ink: Ink) -> None:
        y = top + (134 + 21 * number) * unit
        canvas.dot((x + (left + 6) * unit, y), 6 * unit, spot)
        canvas.text(name, x + (left + 20) * unit, y, 14, ink)
        canvas.text(value, x + right * unit, y, 14, ink, 1)

    for number, (name, time) in enumerate(medal_times(race.gold_time).items()):
        ink = MEDAL_INKS[name]
        row(number, -205, -60, ink, name.title(), clock_text(time), ink if name == medal else MUTED)
    for place, (time, name, spot, ink) in enumerate(results):
        value = clock_text(time) if time < math.inf else "racing"
        row(place, -20, 205, spot, f"{place + 1}.  {shortened(name, 16)}", value, ink)


def _results(race: Race) -> list[tuple[float, str, Ink, Ink]]:
    """In order: each one's time and name, the colour of its vehicle, and that of its row."""
    vehicle, times = race.stage.vehicle, race.field.standings.splits[:, -1].tolist()
    names, colours = ("You", *RIVALS), (vehicle.colour, *rival_colours(vehicle))
    rows = [(times[k], names[k], (*colours[k], 1.0), MUTED if k else GOLD) for k in race.field.order]
    if race.challenge and race.challenge.time:
        rows.append((race.challenge.time, race.challenge.driver, WHITE, WHITE))
    return sorted(rows, key=lambda each: each[0])


def _verdict(race: Race) -> str:
    earned = race.medal.title() if race.medal else "No medal"
    if race.practice:
        return f"{earned}, in practice: it sets no record"
    if race.challenge and race.challenge.time:
        behind, name = race.clock - race.challenge.time, shortened(race.challenge.driver, 20)
        return f"{earned}, and {abs(behind):.2f} s {'ahead of' if behind < 0 else 'behind'} {name}"
    if race.best is None:
        return (
            f"{earned}, and your first time here"
            if race.course.gold_time
            else "Proven: your time sets the medals"
        )
    behind = race.clock - race.best.time
    return (
        f"{earned}, and a new best by {-behind:.2f} s"
        if behind < 0
        else f"{earned}, {behind:.2f} s behind your best"
    )
