"""The part of a terrain's interface that concerns its scenery."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain.scenery.biomes import checked_scenery
from sim.terrain.scenery.land import Land, LandMemory
from sim.terrain.scenery.surfaces import SURFACES

if TYPE_CHECKING:
    from sim.terrain.ground import Terrain

MAX_LISTED_AREA = 25e6  # m² for one call of `obstacles`, which takes about two seconds
_REACH = 1e15  # m from the origin; further out, float64 cannot place a tree
_NAMES = np.array(SURFACES)


class Scenic:
    kind = "map"
    """Which ground the scenery is fitted to: a landscape's name, "course" or "map"."""
    clearing: tuple[float, float, float, float] | None = None
    """West, south, east and north of a box in which nothing solid stands."""
    water_is_chosen = False
    """Whether `water_level` was ever assigned, even None. If so, no sea is guessed."""
    _scenery = "plain"
    _water_level: float | None = None
    _changes = 0  # of those two
    _memory: LandMemory | None = None

    @property
    def scenery(self) -> str:
        """One of "plain", "forest", "alpine" and "desert". It may be assigned."""
        return self._scenery

    @scenery.setter
    def scenery(self, name: str) -> None:
        if checked_scenery(name) != self._scenery:
            self._scenery, self._changes, self._memory = name, self._changes + 1, None

    @property
    def water_level(self) -> float | None:
        """The height of all lakes and seas, or None where there is no water. It may be assigned."""
        return self._water_level

    @water_level.setter
    def water_level(self, level: float | None) -> None:
        level = None if level is None else finite_number("the water level", level, -1e6, 1e6)
        self.water_is_chosen = True
        if level != self._water_level:
            self._water_level, self._changes, self._memory = level, self._changes + 1, None

    @property
    def revision(self) -> int:
        """A number that grows with every edit, and every change of scenery or water level."""
        return self._changes + cast("Terrain", self).edits.revision

    @property
    def land(self) -> Land:
        """The scenery as arrays. Ask for it each time: one that is kept misses a change of scenery."""
        terrain = cast("Terrain", self)
        if self._memory is None or self._memory.edits is not terrain.edits:
            self._memory = LandMemory(terrain)
        return Land(terrain, self._memory)

    def surface(self, x: ArrayLike, y: ArrayLike) -> Any:
        """One of "grass", "dirt", "sand", "rock", "snow" and "water", or an array of them."""
        x, y = (np.clip(each, -_REACH, _REACH) for each in finite_arrays(x=x, y=y))
        names = _NAMES[self.land.surfaces(x, y)]
        return names if names.ndim else str(names)

    def obstacles(self, west: float, south: float, east: float, north: float) -> Floats:
        """The x, y and radius of each trunk and boulder whose middle is in a box, shape (n, 3)."""
        sides = {"west": west, "south": south, "east": east, "north": north}
        west, south, east, north = (finite_number(*side, -_REACH, _REACH) for side in sides.items())
        if west > east or south > north:
            raise InputError("a box is west, south, east, north: west and south must be the smaller")
        if extent := cast("Terrain", self).extent:
            west, east = np.clip([west, east], 0, extent[0])
            south, north = np.clip([south, north], 0, extent[1])
        if self.land.has_solids and max(east - west, 16) * max(north - south, 16) > MAX_LISTED_AREA:
            raise InputError(f"the box is larger than {MAX_LISTED_AREA / 1e6:g} km²: ask for it in parts")
        return np.column_stack(self.land.solids_in(west, south, east, north)[:3])
