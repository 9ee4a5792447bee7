"""The times of day: where the sun stands, and the colours of its light and of the sky's."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.arrays import Colour, Floats
from sim.errors import InputError


@dataclass(frozen=True)
class Daylight:
    """Light is in linear units, which are the squares of screen colours."""

    bearing: tuple[int, int]
    """East and north to the sun. It lies along the grid, so that one sweep finds the hills' shadows."""
    elevation: float  # rad
    sunlight: Colour
    skylight: Colour
    glow: Colour  # on the screen, of the sky around the sun
    zenith_tint: Colour = (1.0, 1.0, 1.0)  # multiplies the palette's colour
    horizon_tint: Colour = (1.0, 1.0, 1.0)
    mist: float = 1.0  # multiplies the density of the haze

    @cached_property
    def sun(self) -> Floats:
        """The unit vector towards the sun."""
        return np.append(np.multiply(self.bearing, math.cos(self.elevation)), math.sin(self.elevation))

    @cached_property
    def sun_axes(self) -> Floats:
        """Rows: right, up, and towards the sun, for an eye that looks along its rays."""
        right = np.array([-self.bearing[1], self.bearing[0], 0.0])
        return np.array([right, np.cross(self.sun, right), self.sun])


TIMES = {
    "morning": Daylight(
        bearing=(1, 0),
        elevation=math.radians(17),
        sunlight=(0.98, 1.0, 1.0),
        skylight=(0.36, 0.5, 0.78),
        glow=(1.0, 0.98, 0.94),
        zenith_tint=(1.75, 1.25, 1.04),
        horizon_tint=(1.0, 1.0, 1.03),
        mist=6.0,
    ),
    "noon": Daylight(
        bearing=(0, -1),
        elevation=math.radians(52),
        sunlight=(1.08, 0.94, 0.72),
        skylight=(0.3, 0.37, 0.53),
        glow=(0.9, 0.95, 1.0),
        zenith_tint=(0.78, 0.96, 1.06),
        horizon_tint=(0.94, 1.0, 1.05),
        mist=0.7,
    ),
    "evening": Daylight(
        bearing=(-1, 0),
        elevation=math.radians(23),
        sunlight=(1.75, 1.1, 0.46),
        skylight=(0.37, 0.39, 0.56),
        glow=(1.0, 0.83, 0.5),
        zenith_tint=(1.12, 0.98, 1.0),
        horizon_tint=(1.22, 1.0, 0.78),
        mist=1.2,
    ),
}
DEFAULT_TIME = "evening"


def daylight_at(time: str) -> Daylight:
    if not isinstance(time, str) or time not in TIMES:
        raise InputError(f"unknown time {time!r:.60}: choose from {', '.join(TIMES)}")
    return TIMES[time]
