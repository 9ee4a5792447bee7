"""Finding a place nearby that keeps the one rule."""

import numpy as np
from numpy.typing import ArrayLike

from sim.terrain.ground import Terrain
from sim.terrain.start import sunflower
from sim.vehicles.passable import HEADINGS, TIP_MARGIN, passable
from sim.vehicles.spec.definition import Vehicle

Place = tuple[float, float, float]  # x, y and yaw
_CANDIDATES = 192
_AT_ONCE = 32  # candidates; the nearest are tried first, and usually do
_START_RADII = (20.0, 100.0, 600.0)  # m, tried in turn
_RUN = np.arange(0.0, 6.1, 1.5)  # m ahead of a start that must be passable too


def start_for(terrain: Terrain, vehicle: Vehicle) -> Place:
    """`terrain.start()` if this vehicle can set off from there, or else a place nearby from which it can."""
    x, y, yaw = start = terrain.start()
    if passable(terrain, vehicle, x, y, yaw):
        return start
    found = (nearest_place(terrain, vehicle, start, radius, run=_RUN) for radius in _START_RADII)
    return next(filter(None, found), start)


def nearest_place(
    terrain: Terrain,
    vehicle: Vehicle,
    near: Place,
    radius: float,
    tip_margin: float = TIP_MARGIN,
    run: ArrayLike = 0.0,
) -> Place | None:
    """The nearest passable place within `radius` metres, facing as nearly the same way as it can.

    The vehicle must also be able to stand at each of the distances `run` straight ahead of it.
    """
    yaws = near[2] + np.angle(np.exp(1j * HEADINGS))
    yaws = yaws[np.argsort(abs(yaws - near[2]), kind="stable")]
    ahead = 1j * np.exp(1j * yaws)[:, None] * np.atleast_1d(run)
    places = complex(*near[:2]) + radius * sunflower(_CANDIDATES)
    for batch in np.split(places, [1, *range(_AT_ONCE, _CANDIDATES, _AT_ONCE)]):
        at = batch[:, None, None] + ahead
        good = passable(terrain, vehicle, at.real, at.imag, yaws[:, None], tip_margin).all(axis=-1)
        for place, heading in np.argwhere(good)[:1]:
            return float(batch[place].real), float(batch[place].imag), float(yaws[heading])
    return None
