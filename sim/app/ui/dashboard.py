"""The dashboard: speed and tilt, the road's name, and the warnings that go with them."""

import math

import numpy as np

from sim.app.settings import UNITS
from sim.app.ui.shot import Shot
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, MUTED, WHITE, TextCanvas, shortened
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import WADING_DEPTH
from sim.world.frame import Frame

WIDTH, HEIGHT = 272, 92  # units
_NEAR_TIPPING = math.radians(6)
_FAR_FROM_TIPPING = math.radians(20)
_SMALL_TILT = math.radians(2)
_BEND = 1.0  # m/s² sideways, below which a bend is not worth working out


class TipGauge:
    """The margin to tipping. It is slow to work out, so a large one is kept while the hull's tilt lasts."""

    def __init__(self) -> None:
        self._margin, self._up = 0.0, [0.0, 0.0, 0.0]
        self._vehicle: object = None

    def read(self, frame: Frame) -> float:
        if frame.airborne:
            return math.inf
        up = frame.pose.rotation[2].tolist()
        if (
            self._margin < _FAR_FROM_TIPPING
            or frame.vehicle is not self._vehicle
            or math.dist(up, self._up) > _SMALL_TILT
        ):
            self._margin, self._up, self._vehicle = float(frame.pose.tip_margin), up, frame.vehicle
        return self._margin


def draw_dashboard(canvas: TextCanvas, shot: Shot, gauge: TipGauge, left: float, bottom: float) -> None:
    unit, frame, mode = canvas.unit, shot.frame, shot.playback.mode
    top, units = bottom - HEIGHT * unit, shot.settings.units
    speed = float(np.linalg.norm(frame.velocity))  # in a fall or a slide too
    canvas.panel(left, top, WIDTH * unit, HEIGHT * unit)
    decimals = int(frame.vehicle.top_speed < 2)  # a robot never reaches a whole km/h
    canvas.text(f"{speed * UNITS[units]:.{decimals}f}", left + 80 * unit, top + 30 * unit, 38, WHITE, align=1)
    canvas.text(units, left + 86 * unit, top + 38 * unit, 12, MUTED)
    if frame.speed < -0.01 * frame.vehicle.top_speed:
        canvas.text("R", left + 86 * unit, top + 21 * unit, 13, GOLD)
    pace, start = min(speed / frame.vehicle.top_speed, 1.0), (left + 16 * unit, top + 55 * unit)
    canvas.line(start, (start[0] + 98 * unit, start[1]), 3 * unit, FAINT)
    canvas.line(start, (start[0] + 98 * unit * pace, start[1]), 3 * unit, GOLD)

    x, y = left + 14 * unit, top + 76 * unit
    x += canvas.text(shortened(frame.vehicle.name, 12).upper(), x, y, 12, GOLD) + 9 * unit
    canvas.text(f"{shot.options.camera.name} · {frame.contact}", x, y, 12, MUTED)

    margin = gauge.read(frame)
    # The car would tip in any bend at full lock, so a bend gets a word and not a banner.
    in_bend = frame.tip_margin if abs(frame.speed * frame.yaw_rate) > _BEND and not frame.airborne else margin
    _draw_tilt(canvas, frame, min(margin, in_bend), left + 158 * unit, top + 36 * unit)
    if in_bend < 0 <= margin:
        canvas.text("would tip", left + (WIDTH - 12) * unit, y, 12, ALARM, align=1)
    deep = mode.driven and not frame.airborne and _in_deep_water(mode.terrain, frame)
    if road := mode.terrain.land.road_name(*frame.pose.position[:2].tolist()):
        name = shortened(road, 36)
        canvas.panel(left, top - 30 * unit, canvas.width_of(name, 14) + 26 * unit, 25 * unit)
        canvas.text(name, left + 13 * unit, top - 17.5 * unit, 14)
        top -= 30 * unit
    if text := warning(frame.beached, deep, margin, shot.bindings.label("recover")):
        canvas.banner([text], left + WIDTH / 2 * unit, top - 33 * unit, ALARM)


def _in_deep_water(terrain: Terrain, frame: Frame) -> bool:
    (x, y, z), land = frame.pose.position, terrain.land
    return bool(z < land.water_levels(x, y) and land.water_depth(x, y) > WADING_DEPTH)


def warning(beached: bool, in_deep_water: bool, tip_margin: float, recover_key: str) -> str:
    if in_deep_water:
        return f"Too deep: back out, or press {recover_key}"
    if beached:
        return f"Stuck on the belly: {recover_key} frees it"
    if tip_margin < 0:
        return "It would tip over here"
    return f"{math.ceil(math.degrees(tip_margin))}° from tipping" if tip_margin < _NEAR_TIPPING else ""


def _draw_tilt(canvas: TextCanvas, frame: Frame, tip_margin: float, x: float, y: float) -> None:
    """A bar that leans as the vehicle does, seen from behind, and rises as its nose does."""
    unit, pitch, roll = canvas.unit, float(frame.pose.pitch), float(frame.pose.roll)
    radius, near = 26 * unit, tip_margin < _NEAR_TIPPING
    canvas.dot((x, y), radius, ALARM if near else FAINT, outline=1.5 * unit)
    canvas.line((x - radius + 2 * unit, y), (x + radius - 2 * unit, y), unit, FAINT)
    bar_y, ink = y - 0.75 * radius * math.sin(pitch), ALARM if near else GOLD
    dx, dy = 0.62 * radius * math.cos(roll), 0.62 * radius * math.sin(roll)
    canvas.line((x - dx, bar_y - dy), (x + dx, bar_y + dy), 3 * unit, ink)
    canvas.line((x, bar_y), (x + 0.4 * dy, bar_y - 0.4 * dx), 3 * unit, ink)
    for name, angle, row in (("pitch", pitch, y - 10 * unit), ("roll", roll, y + 10 * unit)):
        canvas.text(name, x + 35 * unit, row, 12, MUTED)
        canvas.text(f"{round(math.degrees(angle))}°", x + 102 * unit, row, 14, WHITE, align=1)
