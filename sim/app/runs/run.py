"""What a run holds."""

from dataclasses import dataclass, field
from functools import cached_property

from sim.app.runs.columns import RecordedFleet, fleet_from
from sim.arrays import Floats, Ints
from sim.render.props.items import Gate, Ribbon
from sim.terrain.edits import TileKey
from sim.terrain.formats.saves import Snapshot
from sim.terrain.ground import Terrain
from sim.terrain.source import Source
from sim.vehicles.spec.definition import Vehicle

MOST_NUMBERS = 60_000_000  # in all the rows of a run: five hours of one car, in 480 MB
MOST_EDITS = 60_000  # tiles, in 240 MB
MOST_SCENES = 2_000


@dataclass(frozen=True)
class Edit:
    """A tile of sculpted ground, as it is from this frame of the run onwards."""

    frame: int
    key: TileKey
    tile: Floats


@dataclass(frozen=True, eq=False)
class RecordedGround:
    """One terrain as it was when the run came to it, and how it was sculpted after that."""

    snapshot: Snapshot
    source: Source
    edits: list[Edit] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class PlayedGround:
    terrain: Terrain
    edits: list[Edit]


@dataclass(frozen=True, eq=False)
class Course:
    """What shows of a rally stage."""

    track: Floats  # (points, 2): x and y
    gates: Floats  # (gates, 4): x, y, yaw and width, from the start to the finish

    @cached_property
    def ribbon(self) -> Ribbon:
        return Ribbon(self.track, "track")

    @cached_property
    def props(self) -> list[Gate]:
        last = len(self.gates) - 1
        return [
            Gate(x, y, yaw, "start" if number == 0 else "finish" if number == last else "ordinary", width)
            for number, (x, y, yaw, width) in enumerate(self.gates.tolist())
        ]


@dataclass(frozen=True, eq=False)
class Scene:
    """A part of a run in which the ground, the vehicle and the stage stay the same."""

    ground: int  # its number in the run
    vehicle: Vehicle
    contact: str
    course: Course | None
    rows: list[Ints] | Ints  # (frames, vehicles, columns); the first vehicle is the user's

    def fleet(self, frame: int, ticks: int) -> RecordedFleet:
        return fleet_from(self.rows[frame], self.vehicle, self.contact, ticks)


@dataclass(frozen=True, eq=False)
class Run:
    """As read from a file."""

    grounds: list[PlayedGround]
    scenes: list[Scene]
