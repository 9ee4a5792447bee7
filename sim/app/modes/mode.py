"""`Mode`: what the rest of the program knows of free driving, a race or a replay."""

from collections.abc import Mapping
from typing import Protocol

from sim.arrays import Floats
from sim.runs.run import Course
from sim.terrain.ground import Terrain
from sim.world import Controls
from sim.world.frame import Frame


class Mode(Protocol):
    """A mode that inherits from this need write only what has no default."""

    refusals: Mapping[str, str] = {}  # the actions that it does not allow, each with the reason to show
    driven: bool = True  # by controls, and not played from a recording
    autopilot: bool = False  # its own, which drives the user's vehicle

    @property
    def terrain(self) -> Terrain: ...

    @property
    def frame(self) -> Frame:
        """Of all its vehicles, the user's first. It is the same object until something moves."""

    @property
    def seconds_back(self) -> float:
        """That can be rewound."""

    def advance(self, controls: Controls, assisted: bool) -> bool:
        """One tick on; False at the end. It is `assisted` in slow motion, or when stepped by hand."""

    def go_back(self) -> bool:
        """One tick; False at the start of what is kept."""

    def recover(self) -> str:
        """For R. Returns what to tell the user, if the vehicle was put somewhere else."""

    @property
    def course(self) -> Course | None:
        return None

    @property
    def next_gate(self) -> int:
        """The course's gate that stands out; 0 for none."""
        return 0

    @property
    def timed(self) -> bool:
        """Whether a clock runs against the user, so that it must wait for them and not be left by a slip."""
        return False

    @property
    def clock(self) -> float | None:
        """The user's seconds on the course. They are negative in the countdown, and stop at the finish."""
        return None

    @property
    def finished(self) -> bool:
        return self.course is not None and self.next_gate == len(self.course.gates)

    @property
    def way_until_cut(self) -> Floats | None:
        """For a camera that stands still: the user's positions from its last cut to its next, if known."""
        return None

    def ghosts_at(self, time: float) -> dict[str, Frame]:
        """By their drivers' names. The user's own has none."""
        return {}

    def redo(self) -> bool:
        """Take again, exactly, the tick that `go_back` last undid. False if there is none."""
        return False

    def scrub(self, steer: float, pointer: tuple[float, float] | None) -> bool:
        """Seek by the steering, or by a dragged point in shares of the window. False if it did not."""
        return False

    def follow_ground(self) -> None:
        """Take up an edit of the ground, with no time passing."""
        return
