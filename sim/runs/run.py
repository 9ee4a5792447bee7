"""What a run holds."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sim.arrays import Floats, Ints, Points
from sim.runs.columns import columns_of, frame_from
from sim.terrain.edits import Stroke, TileKey
from sim.terrain.features.feature import Feature, places_of
from sim.terrain.features.lines import distances
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK
from sim.world.frame import Frame

SUFFIX = ".hillrun"
MOST_NUMBERS = 60_000_000  # in all the rows of a run: five hours of one car, in 480 MB
MOST_EDITS = 60_000  # tiles and features; as many tiles take 240 MB
MOST_SEGMENTS = 2_000
MOST_VEHICLES = 8


@dataclass(frozen=True)
class Edit:
    """A tile of sculpted ground or a feature, as it is from this frame of the run onwards."""

    frame: int
    key: TileKey | int  # a feature's is its number
    value: Floats | Feature | None  # None for a feature that is gone


@dataclass(frozen=True, eq=False)
class RecordedGround:
    """The run's own copy of a terrain as the run found it, and how it was changed after that."""

    terrain: Terrain
    edits: list[Edit] = field(default_factory=list)
    original: str = ""  # the fingerprint of the whole ground, where this is an excerpt of it
    _replaced: list[Stroke] = field(default_factory=list)  # by each edit now applied

    def seek(self, frame: int) -> None:
        """Apply edits to the terrain, or take them back, until it is as in that frame."""
        edits, wanted = self.terrain.edits, bisect_right(self.edits, frame, key=lambda edit: edit.frame)
        while len(self._replaced) < wanted:
            edit = self.edits[len(self._replaced)]
            self._replaced.append(edits.swap({edit.key: edit.value}))
        while len(self._replaced) > wanted:
            edits.swap(self._replaced.pop())


@dataclass(frozen=True, eq=False)
class Course:
    """What a run keeps of a stage, which is enough to race it again. Laps are written out in full."""

    track: Floats  # (points, 2): x and y
    gates: Floats  # (gates, 4): x, y, yaw and width, from the start to the finish
    name: str = ""
    laps: int = 1
    jumps: tuple[int, ...] = ()  # the gates that the planner found no way to drive to
    gold_time: float | None = None  # s; None until someone has finished a course with jumps

    @property
    def gates_a_lap(self) -> int:
        return (len(self.gates) - 1) // self.laps

    @property
    def one_lap(self) -> Floats:
        """The track, until it is back at its first point."""
        line = places_of(self.track)
        along = distances(line)
        back = (abs(line - line[0]) < 1.0) & (along > along[-1] / (self.laps + 2))
        return self.track[: back.argmax() + 2] if self.laps > 1 and back.any() else self.track


@dataclass(frozen=True, eq=False)
class Segment:
    """A part of a run in which ground, vehicle and stage stay the same. The file calls it a scene."""

    ground: int  # its number in the run
    vehicle: Vehicle
    contact: str
    course: Course | None
    rows: list[Ints] | Ints  # (frames, vehicles, columns); the first vehicle is the user's

    @cached_property
    def positions(self) -> Floats:
        """The user's, in each frame. Ask only once it has all its rows."""
        columns = columns_of(self.vehicle)
        position = columns.places["position"]
        return np.asarray(self.rows)[:, 0, position] * columns.steps[position]

    @property
    def places(self) -> Points:
        return places_of(self.positions)

    def frame(self, number: int, earlier: int = 0) -> Frame:
        """`earlier` counts the run's frames before this segment."""
        return frame_from(self.rows[number], self.vehicle, self.contact, (earlier + number) * TICK)


@dataclass(frozen=True, eq=False)
class Run:
    grounds: list[RecordedGround]
    segments: list[Segment]
    driver: str = ""  # the name on a challenge
