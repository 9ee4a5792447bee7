"""Finding a place nearby that keeps the one rule."""

import numpy as np
from numpy.typing import ArrayLike

from sim.terrain.ground import Terrain
from sim.terrain.start import sunflower
from sim.vehicles.contact.settle import settle
from sim.vehicles.passable import HEADINGS, TIP_MARGIN, passable, room_on_map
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
    places = complex(*near[:2]) + radius * sunflower(_CANDIDATES)
    for batch in np.split(places, [1, *range(_AT_ONCE, _CANDIDATES, _AT_ONCE)]):
        batch = batch[room_on_map(terrain, vehicle, batch.real, batch.imag) >= 0]
        place, yaw = batch.repeat(len(yaws)), np.tile(yaws, len(batch))
        # A hull that scrapes is slow to settle. So those that `basic` buries deeper than the wheels can
        # travel are dropped first, and each of the rest as soon as it fails.
        clear = (
            settle(terrain, vehicle, place.real, place.imag, yaw, "basic").clearance > -vehicle.wheels[0].bump
        )
        place, yaw = place[clear], yaw[clear]
        for distance in np.atleast_1d(run):
            if not len(place):
                break
            at = place + distance * 1j * np.exp(1j * yaw)
            good = passable(terrain, vehicle, at.real, at.imag, yaw, tip_margin)
            place, yaw = place[good], yaw[good]
        if len(place):
            return float(place[0].real), float(place[0].imag), float(yaw[0])
    return None
