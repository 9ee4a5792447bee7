"""Where the flags say to start: --at in the ground's metres, or --lonlat in degrees."""

from argparse import Namespace
from contextlib import suppress

import numpy as np

from sim.errors import InputError
from sim.terrain.ground import Terrain

_ROUNDING = 0.01  # m; degrees that were copied from the message below may miss the edge by this


def flagged_start(arguments: Namespace, terrain: Terrain) -> tuple[float, float, float] | None:
    """x, y and yaw; None if neither flag was given."""
    if arguments.lonlat:
        lon, lat, yaw = arguments.lonlat
        if place := _at_lonlat(terrain, lon, lat):
            return *place, yaw
        hint = " Give the longitude first." if _at_lonlat(terrain, lat, lon) else ""
        raise InputError(f"--lonlat {lon:.10g},{lat:.10g} is off the map, {_extent(terrain)}.{hint}")
    if arguments.at and not _is_on(terrain, *arguments.at[:2]):
        x, y, _ = arguments.at
        inside = [float(each) for each in terrain.from_map(x, y)]
        hint = ". If those are map coordinates, give --at {:.1f},{:.1f}".format(*inside)
        hint = hint if _is_on(terrain, *inside) else ""
        raise InputError(f"--at {x:.10g},{y:.10g} is off the map, {_extent(terrain)}{hint}")
    return arguments.at


def _at_lonlat(terrain: Terrain, lon: float, lat: float) -> tuple[float, float] | None:
    terrain.to_lonlat(0, 0)  # raises if the fault is the ground's, which may be nowhere on Earth
    with suppress(InputError):
        exact = terrain.from_lonlat(lon, lat)
        x, y = np.clip(exact, 0, terrain.extent or np.inf).tolist()
        if np.abs(np.subtract(exact, (x, y))).max() <= _ROUNDING:
            return x, y
    return None


def _is_on(terrain: Terrain, x: float, y: float) -> bool:
    return terrain.extent is None or (0 <= x <= terrain.extent[0] and 0 <= y <= terrain.extent[1])


def _extent(terrain: Terrain) -> str:
    from sim.terrain.formats.loading import describe

    facts = describe(terrain)
    parts = ["which runs from 0,0 to {:g},{:g} m".format(*facts["size_m"])]
    if "map_bounds" in facts and facts["map_bounds"] != facts.get("lonlat_bounds"):
        parts.append(
            "in its own coordinates from {:.10g},{:.10g} to {:.10g},{:.10g}".format(*facts["map_bounds"])
        )
    if "lonlat_bounds" in facts:
        parts.append(
            "in longitude and latitude from {:.7f},{:.7f} to {:.7f},{:.7f}".format(*facts["lonlat_bounds"])
        )
    return "; ".join(parts)
