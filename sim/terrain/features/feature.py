"""What a feature is, and the limits that adding and reading one both apply."""

import math
from dataclasses import dataclass, field

import numpy as np

from sim.arrays import Floats, Points

ROADS, WATERS, SOLIDS, AREAS = GROUPS = ("roads", "waters", "solids", "areas")
GROUP_OF = {
    "road": ROADS,
    "ramp": ROADS,
    "path": ROADS,
    "stream": WATERS,
    "lake": WATERS,
    "building": SOLIDS,
    "signpost": SOLIDS,
    "area": AREAS,
}
ERASED = "erased"  # the kind of the entry that hides a feature which the landscape made
PAVINGS = ("dirt", "gravel", "asphalt")  # where two overlap, the later lies on top
COVERS = ("woods", "clearing", "field", "rock", "sand", "snow")

REACH = 1e9  # m from the origin
MOST_POINTS = 100_000  # of one feature
LONGEST = 100_000.0  # m along a line or round an outline
WIDEST = {"building": 1000.0, "signpost": 10.0, "lake": 20_000.0, "area": 20_000.0}  # m east or north
WIDTHS, HEIGHTS = (1.0, 40.0), (1.0, 1000.0)  # m
MOST_FEATURES, MOST_NODES = 1_000_000, 10_000_000  # on one terrain; nodes count points too
TANGLE = 600, 32.0  # the most nodes of one line in a square of so many metres
DEEPEST = 500.0  # m of cut or fill

# The columns of a line's nodes. CAMBER is the rise per metre to the left. JUNCTION is 1 in a junction or a
# sharp corner. CROSSING is 1 on a causeway and -1 in a ford.
X, Y, Z, HALF_WIDTH, CAMBER, JUNCTION, CROSSING = range(7)
NO_LINE: Floats = np.zeros((0, 7))
NO_BACKFILL: Floats = np.zeros((0, 3))
SHOULDER = 1.4  # m of level ground beside a road, so that every cell under it is level too
PARAPET_HEIGHT = 0.8  # m
_PARAPET = (0.45, 0.85)  # m from the road's edge to its two faces

Bounds = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Feature:
    """A road, a footpath, a building, an area, a lake or a stream. It never changes."""

    kind: str
    points: Floats  # (n, 2): the middle line or the outline, as it was given
    number: int = 0  # later ones have higher numbers, and those that a landscape made have negative ones
    surface: str = ""  # one of `PAVINGS` or `COVERS`
    width: float = 0.0  # m, of a road, a stream, or the hedge round a field
    height: float = 0.0  # m from a building's floor to its ridge
    level: float = math.nan  # of a lake or a floor. A floor without one lies at the mean of its corners
    name: str = ""
    line: Floats = field(default_factory=lambda: NO_LINE)
    """The nodes of a road or a stream, a few metres apart. Z is that of the road, or of the water."""
    backfill: Floats = field(default_factory=lambda: NO_BACKFILL)
    """Rows of a corner's x and y, and the metres of sculpting that were dug out there to make room."""
    uphill: complex = 0j  # a parapet's rise per metre, east + i north
    holes: tuple[Floats, ...] = ()  # outlines inside a lake's or an area's own, such as islands

    def __post_init__(self) -> None:
        self.points.flags.writeable = self.line.flags.writeable = False

    def __eq__(self, other: object) -> bool:
        """A road stays the same road when another that meets it changes its heights."""
        return (
            isinstance(other, Feature)
            and (self.number, self.kind) == (other.number, other.kind)
            and np.array_equal(self.points, other.points)
        )

    def __hash__(self) -> int:
        return hash(self.number)

    def __repr__(self) -> str:
        x, y = self.points[0].tolist()
        return f"<Feature: {self.surface + ' ' * bool(self.surface)}{self.kind} from ({x:.7g}, {y:.7g})>"

    @property
    def bounds(self) -> Bounds:
        """Round all of it, but for its banks."""
        (x, y), margin = self.points.T.tolist(), self.width
        return min(x) - margin, min(y) - margin, max(x) + margin, max(y) + margin

    @property
    def nodes(self) -> Points:
        return places_of(self.line)

    @property
    def size(self) -> int:
        """How many points and nodes it has."""
        return len(self.points) + len(self.line) + sum(map(len, self.holes))

    def erased(self) -> "Feature":
        return Feature(ERASED, np.reshape(self.bounds, (2, 2)), self.number)


def places_of(rows: Floats) -> Points:
    """The first two columns, as east + i north."""
    return np.array(rows[:, :2], float, order="C").view(complex)[:, 0]


def rows_of(places: Points) -> Floats:
    return np.stack([places.real, places.imag], axis=-1)


def is_tangled(nodes: Points) -> bool:
    """Whether a line runs over itself so often that each point near it would be slow to work out."""
    most, side = TANGLE
    return (
        len(nodes) > most and np.unique(rows_of(nodes) // side @ (1, 1j), return_counts=True)[1].max() > most
    )


def parapets(road: Feature) -> list[Feature]:
    """A block of wall on each side of each stretch of causeway. They leave junctions open."""
    line = road.line
    walled = (line[:, CROSSING] > 0) & (line[:, JUNCTION] == 0)
    (firsts,) = np.nonzero(walled[:-1] & walled[1:])
    if not len(firsts):
        return []
    nodes, ends = road.nodes, np.column_stack([firsts, firsts + 1, firsts + 1, firsts])
    left = 1j * np.exp(1j * np.angle(np.gradient(nodes)))
    out = left[ends] * (line[ends, HALF_WIDTH] + np.repeat(_PARAPET, 2))
    levels = line[ends, Z].mean(axis=1).tolist()
    slopes = (np.diff(line[:, Z]) / np.diff(nodes).conj())[firsts].tolist()
    return [
        Feature("parapet", outline, road.number, height=PARAPET_HEIGHT, level=level, uphill=slope)
        for side in (out, -out)
        for outline, level, slope in zip(rows_of(nodes[ends] + side), levels, slopes, strict=True)
    ]
