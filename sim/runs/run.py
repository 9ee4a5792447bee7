"""What a run holds."""

from bisect import bisect_right
from dataclasses import dataclass, field

from sim.arrays import Floats, Ints
from sim.runs.columns import frame_from
from sim.terrain.edits import Stroke, TileKey
from sim.terrain.features.feature import Feature
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK
from sim.world.frame import Frame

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
    """What shows of a rally stage."""

    track: Floats  # (points, 2): x and y
    gates: Floats  # (gates, 4): x, y, yaw and width, from the start to the finish


@dataclass(frozen=True, eq=False)
class Segment:
    """A part of a run in which ground, vehicle and stage stay the same. The file calls it a scene."""

    ground: int  # its number in the run
    vehicle: Vehicle
    contact: str
    course: Course | None
    rows: list[Ints] | Ints  # (frames, vehicles, columns); the first vehicle is the user's

    def frame(self, number: int, earlier: int = 0) -> Frame:
        """`earlier` counts the run's frames before this segment."""
        return frame_from(self.rows[number], self.vehicle, self.contact, (earlier + number) * TICK)


@dataclass(frozen=True, eq=False)
class Run:
    grounds: list[RecordedGround]
    segments: list[Segment]
