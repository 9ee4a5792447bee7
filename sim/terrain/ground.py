"""`Terrain`: the one interface of all ground. It hands each question to the part that answers it."""

import copy
from abc import abstractmethod
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Place, finite_arrays, finite_number
from sim.errors import InputError
from sim.terrain import construction
from sim.terrain.backdrop import Backdrop
from sim.terrain.brushes import apply_brush
from sim.terrain.courses import CoursePlan
from sim.terrain.edits import Edits
from sim.terrain.features.feature import ERASED, Feature
from sim.terrain.field import HeightField
from sim.terrain.georeference import Georeference
from sim.terrain.labels import Label
from sim.terrain.mesh import Mesh, mesh_of_box
from sim.terrain.raycast import cast_rays
from sim.terrain.scenery.biomes import at_latitude, biome_for, checked_scenery, with_trees
from sim.terrain.scenery.cover import LandCover
from sim.terrain.scenery.land import Land, LandMemory
from sim.terrain.scenery.rays import distances_to_solids
from sim.terrain.source import Source

_T = TypeVar("_T", bound="Terrain")


class Terrain(HeightField):
    """Ground to stand on. x is east, y north and z up, in metres. Coordinates broadcast."""

    name: str
    source = Source()
    """The files that it was read from, if any."""
    georeference = Georeference()
    credits: tuple[str, ...] = ()
    """Lines that must be shown wherever its data are."""
    labels: tuple[Label, ...] = ()
    """The names of its towns, peaks and lakes."""
    backdrop: tuple[Backdrop, ...] = ()
    courses: tuple[CoursePlan, ...] = ()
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

    @abstractmethod
    def start(self) -> Place:
        """A gentle place to set off from: x, y and yaw."""

    def is_filled(self, x: Floats, y: Floats) -> Bools:
        """Whether the ground there is a guess, since its map had a void."""
        return np.zeros(np.shape(x), bool)

    # Scenery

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
        """The height of the sea, which floods all ground below it; or None. It may be assigned."""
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
        return self._changes + self.edits.revision

    @property
    def land(self) -> Land:
        """The scenery as arrays. Ask for it each time: one that is kept misses a change of scenery."""
        if self._memory is None or self._memory.has_features != self.has_features:
            biome = biome_for(self.scenery, self.kind, self.height_range)
            biome = with_trees(biome) if self.has_features else biome
            biome = (
                at_latitude(biome, float(self.to_lonlat(0, 0)[1])) if self.backdrop and self.crs else biome
            )
            cover = LandCover(biome, getattr(self, "seed", 0), self.water_level, self.clearing)
            self._memory = LandMemory(cover, self.scenery != "plain", self.has_features)
        return Land(self, self._memory)

    @property
    def is_bare(self) -> bool:
        """Whether it has neither scenery nor a sea."""
        return self.scenery == "plain" and self.water_level is None

    def surface(self, x: ArrayLike, y: ArrayLike) -> Any:
        """Names: "grass", "dirt", "sand", "rock", "snow", "water", "asphalt" or "gravel"."""
        return self.land.surface_names(x, y)

    def obstacles(self, west: float, south: float, east: float, north: float) -> Floats:
        """The x, y and radius of each trunk and boulder whose middle is in a box, shape (n, 3)."""
        return self.land.obstacles(west, south, east, north)

    def solid(self, x: ArrayLike, y: ArrayLike) -> Bools:
        """Whether a building, a parapet, a trunk or a boulder stands at each point."""
        return self.land.solid(x, y)

    def water_depth(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Metres of sea, lake or stream over the ground; 0 where it is dry."""
        return self.land.water_depth(*finite_arrays(x=x, y=y))[()]

    # Features. Points have the shape (n, 2). Each call is one step of undo.

    def add_road(self, points: ArrayLike, width: float = 6, surface: str = "asphalt") -> Feature:
        """Cut and fill a road of "asphalt", "gravel" or "dirt" along the points."""
        return construction.add_road(self, points, width, surface, self.water_level)

    def add_building(self, outline: ArrayLike, height: float = 6) -> Feature:
        """`height` is in metres from its levelled plot to its ridge."""
        return construction.add_building(self, outline, height)

    def add_area(self, outline: ArrayLike, kind: str) -> Feature:
        """Cover the ground with "woods", a "clearing", a "field", "rock", "sand" or "snow"."""
        return construction.add_area(self, outline, kind)

    def add_lake(self, outline: ArrayLike, level: float | None = None) -> Feature:
        """Dig a lake. By default its water is as high as its shore allows; higher water gets a dam."""
        return construction.add_lake(self, outline, level, self.water_level)

    def add_stream(self, points: ArrayLike, width: float = 3) -> Feature:
        """Dig a shallow stream, which runs from the higher end to the lower."""
        return construction.add_stream(self, points, width, self.water_level)

    def remove(self, feature: Feature) -> None:
        """Take away any feature, even one that came with the landscape."""
        construction.remove(self, feature)

    @property
    def features(self) -> list[Feature]:
        """Those that were added, oldest first."""
        own = sorted(self.edits.features.copy().items())
        return [feature for number, feature in own if number > 0 and feature.kind != ERASED]

    def features_in(self, west: float, south: float, east: float, north: float) -> list[Feature]:
        """Those that touch a box, with the ones that the landscape makes."""
        return construction.features_in(self, west, south, east, north)

    # Sculpting

    def sculpt(
        self,
        tool: str,
        x: float,
        y: float,
        radius: float = 8.0,
        amount: float = 1.0,
        level: float | None = None,
    ) -> None:
        """Apply a round, soft-edged brush: "raise", "lower", "smooth" or "flatten".

        `amount` is metres at the centre for raise and lower, and a share of the full effect, up to 1,
        for the others. Flatten aims at `level`, by default the height at the centre.
        """
        apply_brush(self, tool, x, y, radius, amount, level)

    def stroke(self) -> AbstractContextManager[None]:
        """Make all the changes inside a `with` block one step of undo."""
        return self.edits.stroke()

    def undo(self) -> bool:
        """Take back the last stroke, exactly. False if there is none."""
        return self.edits.undo()

    def redo(self) -> bool:
        """Repeat the last stroke undone. False if there is none."""
        return self.edits.redo()

    # Rays and meshes, for other programs

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike | None = None,
        *,
        solids: bool = False,
    ) -> Floats:
        """Metres along each ray to the ground: 0 from below it, and infinity for a miss.

        `origins` and `directions` have shape (..., 3) and broadcast. A direction may have any length.
        A map ends at its edges, and endless ground at 8 km. With `solids`, trunks, boulders and buildings
        stop rays too. Water and leaves never do.
        """
        if not isinstance(solids, bool | np.bool_):
            raise InputError(f"solids must be True or False, not {solids!r:.60}")
        to_solids = partial(distances_to_solids, self.land) if solids else None
        return cast_rays(self, origins, directions, max_distance, to_solids)

    def mesh(self, west: float, south: float, east: float, north: float) -> Mesh:
        """The triangles of all the 1 m cells that a box touches, in the world's coordinates."""
        return mesh_of_box(self.land, west, south, east, north)

    # Its place on Earth

    @property
    def crs(self) -> str | None:
        """The map's coordinate system, as "EPSG:32633" or else as WKT; None if it has none."""
        return self.georeference.crs

    def to_map(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """East and north in the coordinates of the map's file. Without any, they are x and y."""
        return self.georeference.to_map(x, y)

    def from_map(self, east: ArrayLike, north: ArrayLike) -> tuple[Floats, Floats]:
        """The x and y of a point in the coordinates of the map's file."""
        return self.georeference.from_map(east, north)

    def to_lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """Degrees on WGS 84, as GPS gives them. Longitude runs from -180 to 180."""
        return self._on_earth().to_lonlat(x, y)

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats]:
        """The x and y of a point in degrees on WGS 84."""
        return self._on_earth().from_lonlat(lon, lat, near=np.divide(self.extent or (0, 0), 2))

    def _on_earth(self) -> Georeference:
        if self.crs is None:
            raise InputError(
                f"{self.name} does not know where on Earth it is, so it has no longitude and latitude. "
                "A map's file can name a coordinate system, or --crs can give one"
            )
        return self.georeference


def off_the_map(terrain: Terrain, x: float, y: float) -> str:
    """The words for a point that is."""
    width, depth = terrain.extent or (0, 0)
    hint = ". from_map converts the coordinates of its file" * (terrain.georeference != Georeference())
    sides = f"whose x runs from 0 to {width:g} m and y from 0 to {depth:g} m"
    return f"({x:.10g}, {y:.10g}) is off the map, {sides}{hint}"


def working_copy(terrain: _T) -> _T:
    """For work in the background, since a terrain serves one thread at a time.

    It has caches of its own and no undo history. It shares a map's samples, which never change.
    """
    shared = {id(value): value for value in vars(terrain).values() if isinstance(value, np.ndarray | tuple)}
    return copy.deepcopy(
        terrain, shared | {id(terrain.edits): Edits(terrain.edits.tiles, terrain.edits.features)}
    )
