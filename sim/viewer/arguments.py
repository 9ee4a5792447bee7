"""Checking what a caller gives a viewer, and putting it in the renderer's terms."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.app.sdl import pygame
from sim.arrays import Floats, finite_arrays
from sim.errors import InputError
from sim.render.vehicle.liveries import Painted
from sim.terrain.features.feature import REACH
from sim.world import Fleet, FleetState, State, World
from sim.world.frame import Frame

Vehicles = World | Fleet | State | FleetState
_LARGEST_SIDE = 8192  # pixels


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r:.60}")


def is_whole(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def checked_size(size: Any) -> tuple[int, int]:
    try:
        width, height = size
    except (TypeError, ValueError):
        width = height = None
    if not all(is_whole(side) and 1 <= side <= _LARGEST_SIDE for side in (width, height)):
        raise InputError(
            f"size must be (width, height), each from 1 to {_LARGEST_SIDE} pixels, not {size!r:.60}"
        )
    return int(width), int(height)


def checked_points(name: str, value: ArrayLike, form: str, *shapes: tuple[int | None, ...]) -> Floats:
    """None in a shape is any number."""
    (points,) = finite_arrays(**{name: value})
    fits = (
        len(shape) == points.ndim
        and all(side in (None, has) for side, has in zip(shape, points.shape, strict=True))
        for shape in shapes
    )
    if not any(fits) or abs(points).max(initial=0) > REACH:
        raise InputError(f"{name} must be {form}, within {REACH:g} m of the origin, not {value!r:.60}")
    return points


def frame_of(name: str, vehicles: object) -> Frame:
    if not isinstance(vehicles, Vehicles):
        raise InputError(f"{name} must be a World, a Fleet or a state of one, not {vehicles!r:.60}")
    return Frame.of(vehicles.state if isinstance(vehicles, World | Fleet) else vehicles)


def painted(fleets: Any, colours: Any) -> list[Painted]:
    """Both are lists, or else there is one fleet."""
    if isinstance(fleets, Vehicles):
        is_listed = isinstance(colours, list) and len(colours) == 1
        fleets, colours = [fleets], colours if is_listed else [colours]
    if not isinstance(fleets, list | tuple):
        raise InputError(f"fleets must be a list of fleets and worlds, not {fleets!r:.60}")
    colours = [None] * len(fleets) if colours is None else colours
    if not isinstance(colours, list | tuple | np.ndarray) or len(colours) != len(fleets):
        raise InputError(
            f"colours must be a list with one for each fleet ({len(fleets)}), not {colours!r:.60}"
        )
    frames = (frame_of("each fleet", each) for each in fleets)
    return [Painted(frame, _paint(frame, colour)) for frame, colour in zip(frames, colours, strict=True)]


def _paint(frame: Frame, colour: Any) -> Floats:
    try:
        colour = frame.vehicle.colour if colour is None else colour
        (values,) = finite_arrays(
            colour=pygame.Color(colour)[:3] if isinstance(colour, str | pygame.Color) else colour
        )
        if values.shape[-1:] == (3,) and 0 <= values.min(initial=0) <= values.max(initial=0) <= 255:
            return np.broadcast_to(values / (255 if values.max(initial=0) > 1 else 1), (frame.count, 3))
    except ValueError:
        pass
    raise InputError(
        f"a colour must be a name, or red, green and blue from 0 to 1 or to 255, or a row of those for each "
        f"vehicle ({frame.count}), not {colour!r:.60}"
    )
