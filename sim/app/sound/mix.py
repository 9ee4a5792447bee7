"""The whole sound of a drive, from the frames that it passes through."""

import numpy as np

from sim.app.sound.engine import VOICES, Engine
from sim.app.sound.ground import Rolling, splash, thud
from sim.arrays import Floats
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import SURFACES, WATER
from sim.world import TICK
from sim.world.frame import Frame

_SOFTEST_BLOW = 2.0  # m/s; the springs take anything less in silence
_BETWEEN_THUDS = 0.25  # s; scraping along a wall is a blow in every tick


class Mix:
    def __init__(self) -> None:
        self._engine, self._rolling = Engine(), Rolling()
        self._blow = 0.0  # m/s, the hardest not yet sounded
        self._last_blow, self._last_blow_tick = 0.0, 0
        self._wet = self._entered_water = False

    @property
    def silent(self) -> bool:
        return self._engine.silent

    def hear(self, frame: Frame) -> None:
        """Call after every tick, since a blow lasts for only one."""
        recent = 0 <= (frame.ticks - self._last_blow_tick) * TICK < _BETWEEN_THUDS
        if frame.impact > (2 * self._last_blow if recent else _SOFTEST_BLOW):
            self._blow = max(self._blow, frame.impact)
            self._last_blow, self._last_blow_tick = frame.impact, frame.ticks

    def chunk(self, count: int, terrain: Terrain, frame: Frame, audible: bool) -> Floats:
        """The next samples of the sounds that go on and on. They fade out unless `audible`."""
        shares = _surface_shares(terrain, frame)
        if shares.any():  # so that a bounce in the water is not a second entry
            self._entered_water, self._wet = bool(shares[WATER]) and not self._wet, bool(shares[WATER])
        pace = abs(frame.speed) / frame.vehicle.top_speed
        engine = self._engine.chunk(count, VOICES[frame.vehicle.engine], pace, frame.effort, audible)
        return engine + self._rolling.chunk(count, shares * audible, frame.speed)

    def take_effects(self, frame: Frame) -> list[Floats]:
        """The sounds that should start at once."""
        effects = [thud(self._blow)] if self._blow else []
        if self._entered_water:
            effects.append(splash(frame.speed))
        self._blow, self._entered_water = 0.0, False
        return effects


def _surface_shares(terrain: Terrain, frame: Frame) -> Floats:
    x, y, height = frame.pose.contact_points.T
    pressing = frame.pose.loads > 0
    return np.bincount(terrain.land.surfaces(x, y, height)[pressing], minlength=len(SURFACES)) / len(pressing)
