"""The proving ground: a small map with obstacles side by side, a few seconds' drive from the start."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sim.arrays import Floats, smoothstep
from sim.terrain.heightmap import HeightMap
from sim.terrain.landscapes import Layers

SIZE = 512  # m a side
START = (256.0, 216.0, 0.0)
FIRST_ROW = 242.0  # y at which the obstacles begin
LANE = 10.0  # m from one obstacle's centre line to the next
RAMP_GRADES = (20, 35, 46)  # degrees; from a standstill only the tank climbs the last

# Each obstacle gives heights from metres right of its centre line and metres past the first row.
Obstacle = Callable[[Floats, Floats], Floats]


def _profile(along: Floats, *points: tuple[float, float]) -> Floats:
    """Straight lines through (along, height) points."""
    places, heights = np.transpose(points)
    return np.interp(along, places, heights)


def _lane(across: Floats) -> Floats:
    """1 over a lane's 6 m width, falling to 0 where the next lane's verge begins."""
    return np.clip((LANE / 2 - abs(across)) / 2, 0.0, 1.0)


def _crest(across: Floats, along: Floats) -> Floats:
    """A dune's ridge, sharp enough to fit between a tank's end wheels."""
    return _lane(across) * _profile(along, (0, 0), (5, 1.8), (10, 0))


def _ditch(across: Floats, along: Floats) -> Floats:
    """Two trenches: a tank bridges the narrow one, and wheels drop into both."""
    return _lane(across) * _profile(
        along, (1, 0), (2, -0.55), (3, 0), (9, 0), (12, -1.2), (13, -1.2), (16, 0)
    )


def _humps(across: Floats, along: Floats) -> Floats:
    """Left and right in turn, to twist the axles."""
    wave = np.sin(along * np.pi / 3) * np.clip(across, -1, 1) * ((along > 0) & (along < 24))
    return _lane(across) * 0.5 * np.maximum(wave, 0.0)


def _washboard(across: Floats, along: Floats) -> Floats:
    return _lane(across) * 0.16 * (along % 2) * ((along > 0) & (along < 24))


def _side_slope(across: Floats, along: Floats) -> Floats:
    """A bank of 25 degrees, rising to the left."""
    bank = _profile(across, (-8, 0), (-4, 3.27), (-3, 3.27), (4, 0))
    return bank * smoothstep(0, 12, along) * smoothstep(38, 26, along)


def _jump(across: Floats, along: Floats) -> Floats:
    """A table top with a long landing."""
    return _lane(across) * _profile(along, (4, 0), (7, 0.35), (13, 1.9), (20, 1.9), (42, 0))


def _ramp(degrees: float) -> Obstacle:
    """A steady grade up to a 6 m platform that the ramps share, and a gentle way down."""
    grade = np.tan(np.radians(degrees))

    def ramp(across: Floats, along: Floats) -> Floats:
        foot = 20 - 6 / grade
        return _profile(along, (foot - 3, 0), (foot + 1, grade), (20, 6), (27, 6), (50, 0))

    return ramp


OBSTACLES: dict[str, Obstacle] = {
    "side slope": _side_slope,
    "washboard": _washboard,
    "humps": _humps,
    "crest": _crest,
    "ditch": _ditch,
    "jump": _jump,
}


def lane_x(name: str) -> float:
    """The x of an obstacle's centre line. The crest is straight ahead of the start."""
    names = [*OBSTACLES, *(f"ramp {degrees}" for degrees in RAMP_GRADES)]
    lanes = names.index(name) - names.index("crest")
    return START[0] + LANE * (lanes + (name not in OBSTACLES))


@dataclass(frozen=True)
class Lane:
    """The marked way north over one obstacle."""

    label: str  # what its sign says
    x: float  # of its centre line
    length: float  # m from the first row to the obstacle's end


def _lanes() -> tuple[Lane, ...]:
    lengths = {"side slope": 38, "washboard": 24, "humps": 24, "crest": 10, "ditch": 16, "jump": 42}
    ramps = [Lane(f"ramp {degrees}°", lane_x(f"ramp {degrees}"), 50) for degrees in RAMP_GRADES]
    return *(Lane(name, lane_x(name), lengths[name]) for name in OBSTACLES), *ramps


class ProvingGround(HeightMap):
    """The proving ground. This class, and not a map's name, is what brings the lanes and signs."""

    LANES = _lanes()
    GREEN = (LANES[0].x - 16, 150.0, LANES[-1].x + 20, 340.0)
    """West, south, east and north of the obstacles with their run-up and run-out. Nothing grows tall here."""
    kind, clearing = "course", GREEN

    def __init__(self, scenery: str = "plain") -> None:
        super().__init__(_heights(), name="course", start=START, scenery=scenery)


def proving_ground(*, scenery: str = "plain") -> ProvingGround:
    """A level green in a ring of hills, with the obstacles in a row across it."""
    return ProvingGround(scenery)


def _heights() -> Floats:
    x, y = np.meshgrid(np.arange(SIZE + 1.0), np.arange(SIZE + 1.0))
    heights = _surroundings(x, y)
    along = y[:, :1] - FIRST_ROW
    for name, obstacle in OBSTACLES.items():
        heights += obstacle(x[:1] - lane_x(name), along)

    # The ramps stand shoulder to shoulder, as one mound with gentle flanks.
    ramps = np.zeros_like(x)
    for degrees in RAMP_GRADES:
        across = x[:1] - lane_x(f"ramp {degrees}")
        flank = 0.7 * np.maximum(abs(across) - LANE / 2, 0.0)
        ramps = np.maximum(
            ramps, _ramp(degrees)(across, along) - flank * (1 + 2 * (across < 0) * (degrees > 20))
        )
    return heights + ramps


def _surroundings(x: Floats, y: Floats) -> Floats:
    """Hills that rise from the green and sink again to the map's edge."""
    coarse = np.s_[::8, ::8]  # they are smooth, so a sample every 8 m is enough and much quicker
    noise = Layers(seed=3, x=x[coarse], y=y[coarse], step=8.0)
    from_middle = np.hypot(noise.x - SIZE / 2, noise.y - SIZE / 2)
    ring = smoothstep(100, 200, from_middle) * smoothstep(330, 215, from_middle)
    hills = ring * (17 + 26 * noise(130) + 7 * noise(47))
    return HeightMap(hills, spacing=8.0).survey(x, y)
