"""Lengths as maps show them, times as a stopwatch does, and the unit that the HUD is measured in."""

import math

_LEAST_ROOM = 880, 660  # units in which no two panels overlap


def unit_for(size: tuple[int, int]) -> float:
    """In pixels. The HUD grows with the height. In a low window it takes a larger share, to stay legible."""
    by_height = max(size[1] / 720, min(size[1] / _LEAST_ROOM[1], 0.9))
    return max(min(size[0] / _LEAST_ROOM[0], by_height), 0.3)


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(value))
    return max((decade * each for each in (2, 5) if decade * each <= value), default=decade)


def length_text(metres: float) -> str:
    return f"{metres / 1000:.3g} km" if metres >= 999.5 else f"{metres:.0f} m"


def clock_text(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"
