"""The shapes of buildings, parapets and signposts, in flat colours like the trees'. Many are made at once.

Walls stand exactly on the outline, which is what is solid. Only the eaves and a signpost's arms overhang it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Bools, Floats, Ints, Points
from sim.terrain.features.feature import Feature, rows_of
from sim.terrain.features.lettering import strokes
from sim.terrain.features.lines import edges_of, least_in_runs, ranges, run_starts
from sim.terrain.features.segments import Heights, floors_of

BODY, GLASS, TRIM = DETAILS = range(3)  # each is needed only nearer than the last


def _colours(*codes: int) -> Floats:
    return np.array([(code >> 16, code >> 8 & 255, code & 255) for code in codes]) / 255


_WALLS = _colours(0xF2EBDC, 0xEBDDBB, 0xE6C793, 0xD9A78A, 0xF4F1EA, 0xB9745A, 0xCFC8B8, 0xDCE0D8)
_ROOFS = _colours(0xB4573C, 0xA04A38, 0x626A74, 0xBF6C42, 0x75564A)
_PAINTS = _colours(0x3F6B55, 0x46688A, 0x7A4A34, 0x96382F)
_STONE, _TIMBER, _SLATE, _PANE, _WHITE, _INK = _colours(
    0xBDB5A4, 0x96503C, 0x5B6470, 0x3A4C60, 0xF7F5EE, 0x23262B
)
_STOREY, _BAY = 2.8, 2.7  # m from one window to the next: up, and along
_NARROWEST_BAY = 1.9  # m of wall that have room for a window
_MOST_STOREYS, _MOST_BAYS = 30, 30  # on one wall; a larger one has larger windows
_EAVES = 0.4  # m that a roof overhangs
_PITCH = 0.8  # rise per metre
_FOOTING = 5.0  # m that walls go down, since banks and far ground may lie below the floor
_WIDEST_GABLE = 26.0  # m
_CORNERS = np.array([[-1 - 1j], [1 - 1j], [1 + 1j], [-1 + 1j]])


class Faces(NamedTuple):
    """Flat quadrilaterals, anticlockwise from outside. A triangle repeats its last corner."""

    corners: Floats  # (n, 4, 3)
    colours: Floats  # (n, 3)
    details: Ints
    owners: Ints  # which of the features each belongs to

    def some(self, chosen: Ints | Bools) -> "Faces":
        return Faces._make([each[chosen] for each in self])

    @property
    def normals(self) -> Floats:
        normals = np.cross(self.corners[:, 2] - self.corners[:, 0], self.corners[:, 3] - self.corners[:, 1])
        return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)

    @property
    def triangles(self) -> Ints:
        """Of the corners in one list, face by face."""
        both = 4 * np.arange(len(self.corners))[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
        return both[
            np.column_stack([np.ones(len(both), bool), (self.corners[:, 2] != self.corners[:, 3]).any(1)])
        ]


def faces_of(solids: Sequence[Feature], natural: Heights, sunk: Heights, windows: bool = True) -> Faces:
    """In order of feature and then of detail. `sunk` gives what sculpting has added to the ground."""
    builder = _Builder(solids, natural, sunk)
    builder.walls_and_roofs()
    if windows:
        builder.windows()
    for number, each in enumerate(solids):
        if each.kind == "signpost" and windows:
            builder.arms(number, each.name)
    faces = Faces(*map(np.concatenate, zip(*builder.parts, strict=True)))
    _slope_parapets(faces, solids)
    return faces.some(np.lexsort((faces.details, faces.owners)))


def _slope_parapets(faces: Faces, solids: Sequence[Feature]) -> None:
    """Each block's top rises with its road, so that they join into one wall."""
    uphill = np.array([each.uphill for each in solids])[faces.owners]
    if uphill.any():
        middles = np.array([each.points.mean(axis=0) for each in solids])[faces.owners, None]
        faces.corners[..., 2] += ((faces.corners[..., :2] - middles) * rows_of(uphill)[:, None]).sum(axis=2)


class _Builder:
    """Arrays have a value for each edge (`starts`, `ends`, `owners`) or else for each feature."""

    def __init__(self, solids: Sequence[Feature], natural: Heights, sunk: Heights) -> None:
        self.parts: list[Faces] = []
        starts, ends, owners = self.starts, self.ends, self.owners = edges_of(solids)
        firsts, steps = run_starts(owners), ends - starts
        self.floors, heights = (
            floors_of(solids, starts, owners, natural),
            np.array([f.height for f in solids]),
        )
        dug = np.minimum.reduceat(sunk(starts.real, starts.imag).clip(None, 0), firsts)
        self.bases = self.floors - _FOOTING + dug
        self.is_house = np.array([each.kind == "building" for each in solids])

        # The box round it that lies along its longest wall. The ridge runs down the middle of that.
        axes = (steps / abs(steps))[least_in_runs(-abs(steps).round(3), owners)]
        local = rows_of((starts - starts[firsts][owners]) / axes[owners])
        low, high = np.minimum.reduceat(local, firsts), np.maximum.reduceat(local, firsts)
        self.middles, halves = starts[firsts] + (low + high) / 2 @ (1, 1j) * axes, (high - low) / 2
        self.axes = np.where(halves[:, 1] > halves[:, 0] + 0.01, 1j * axes, axes)
        self.half_widths, self.half_lengths = np.sort(halves).T
        fans = ((starts - self.middles[owners]).conj() * steps).imag / 2  # triangles from the middle
        areas, self.fanned = np.add.reduceat(fans, firsts), np.minimum.reduceat(fans, firsts) > 1e-6

        boxy = self.is_house & self.fanned & (areas > 3.3 * halves.prod(axis=1))
        self.spired = boxy & (heights > 7 * self.half_lengths) & (self.half_lengths < 5)
        self.gabled = boxy & ~self.spired & (2 * self.half_widths < _WIDEST_GABLE)
        rises = np.minimum(_PITCH * self.half_widths, np.minimum(0.45 * heights, heights - 2.4)).clip(0.0)
        self.gabled &= rises > 0.3
        self.rises = np.select([self.spired, self.gabled], [0.38 * heights, rises], 0.0)
        self.tops = self.floors + heights

        luck = np.array([abs(each.number) * 0x9E3779B97F4A7C15 >> 40 & 0xFFFF for each in solids])
        self.is_barn = self.gabled & (areas > 170) & (heights < 8)
        stone = ~self.is_house | self.spired | (self.gabled & (areas > 140) & (abs(heights - 10.5) < 1))
        self.wall = np.select(
            [stone[:, None], self.is_barn[:, None]], [_STONE, _TIMBER], _WALLS[luck % len(_WALLS)]
        )
        self.wall[[each.kind == "signpost" for each in solids]] = _WHITE
        self.roof = np.where((stone | self.is_barn)[:, None], _SLATE, _ROOFS[luck // 8 % len(_ROOFS)])
        self.roof[~self.is_house] = 1.1 * _STONE
        self.paint, self.shuttered = _PAINTS[luck // 64 % len(_PAINTS)], (luck // 256 % 3 > 0) & ~stone
        self.is_stone = stone

    def add(
        self, owners: Ints, places: ArrayLike, heights: ArrayLike, colours: ArrayLike, detail: int
    ) -> None:
        """`places` and `heights` each list the four corners, as arrays with a value for each face."""
        corners = np.empty((len(owners), 4, 3))
        corners[..., :2], corners[..., 2] = rows_of(np.transpose(places)), np.transpose(heights)
        self.parts.append(
            Faces(corners, np.broadcast_to(colours, (len(owners), 3)), np.full(len(owners), detail), owners)
        )

    def upright(
        self, owners: Ints, a: Points, b: Points, low: Floats, high: Floats, colours: ArrayLike, detail: int
    ) -> None:
        self.add(owners, [a, b, b, a], [low, low, high, high], colours, detail)

    def walls_and_roofs(self) -> None:
        for owner in np.flatnonzero(~self.gabled & ~self.spired & (self.is_house | ~self.fanned)).tolist():
            self._hipped_roof(owner)
        a, b, owners = self._gables()
        base, floor = self.bases[owners], self.floors[owners]
        heights = [base, base, self._roof_at(b, owners), self._roof_at(a, owners)]
        self.add(owners, [a, b, b, a], heights, self.wall[owners], BODY)

        house, out = self.is_house[owners], -0.03j * (b - a) / abs(b - a)
        left, right, plinth = (a + out)[house], (b + out)[house], floor[house] + 0.45
        self.upright(owners[house], left, right, base[house], plinth, 0.8 * _STONE, TRIM)

        fanned = (self.gabled | self.spired | (self.fanned & ~self.is_house))[owners]
        self._fanned_roofs(a[fanned], b[fanned], owners[fanned])
        self._chimneys(np.flatnonzero(self.gabled & ~self.is_barn & ~self.is_stone & (self.rises > 2.1)))

    def _gables(self) -> tuple[Points, Points, Ints]:
        """The edges, with each that crosses the ridge cut in two there. A large gable gets a window."""
        starts, ends, owners = self.starts, self.ends, self.owners
        first, last = (self._local(each, owners).imag for each in (starts, ends))
        gable = self.gabled[owners] & (first * last < -1e-6)
        apex = starts + (ends - starts) * first / np.where(gable, first - last, 1.0)

        big = gable & (self.rises[owners] > 2.2) & (abs(first - last) > 5)
        sills, way = (self.tops - 0.72 * self.rises)[owners], (ends - starts) / abs(ends - starts)
        self._pane(owners[big], apex[big], way[big], sills[big], 0.35, 0.8)
        halves = np.append(starts, apex[gable]), np.append(np.where(gable, apex, ends), ends[gable])
        return *halves, np.append(owners, owners[gable])

    def _fanned_roofs(self, a: Points, b: Points, owners: Ints) -> None:
        """A triangle from each edge to the middle of the ridge; on a house, with a fascia and a soffit."""
        a, b = self._eaves(a, owners), self._eaves(b, owners)
        za, zb = self._roof_at(a, owners), self._roof_at(b, owners)
        middle, top = self.middles[owners], self.tops[owners]
        self.add(owners, [a, b, middle, middle], [za, zb, top, top], self.roof[owners], BODY)
        house = self.is_house[owners]
        owners, a, b, za, zb, middle, top = (each[house] for each in (owners, a, b, za, zb, middle, top))
        self.add(owners, [a, b, b, a], [za - 0.2, zb - 0.2, zb, za], 0.62 * self.roof[owners], GLASS)
        soffit = np.array([zb, za, top, top]) - 0.2
        self.add(owners, [b, a, middle, middle], soffit, 0.7 * self.wall[owners], TRIM)

    def windows(self) -> None:
        """In rows on every wall that has room, with a door in the middle of the longest ones."""
        owners, steps = self.owners, self.ends - self.starts
        walls = (self.tops - self.rises - self.floors)[owners]
        bay, storey = _BAY * (1 + self.is_barn[owners]), _STOREY * (1 + 0.8 * self.is_stone[owners])
        bays = ((abs(steps) - 0.6) / bay).clip(abs(steps) > _NARROWEST_BAY, _MOST_BAYS).astype(np.int64)
        storeys = ((walls + 0.35) / storey).clip(0, _MOST_STOREYS).astype(np.int64)
        edge, number = ranges(bays * storeys * self.is_house[owners])
        (storey, bay), owners = np.divmod(number, bays[edge]), owners[edge]
        places, way = self.starts[edge] + steps[edge] * (bay + 0.5) / bays[edge], (steps / abs(steps))[edge]
        rise = walls[edge] / storeys[edge]
        door = (storey == 0) & (bay == bays[edge] // 2) & (abs(steps[edge]) > 1.6 * self.half_lengths[owners])
        sills = self.floors[owners] + (storey + 0.34) * rise
        half = np.maximum(0.5, 0.12 * abs(steps[edge]) / bays[edge]) - 0.1 * self.is_stone[owners]
        self._pane(
            *(each[~door] for each in (owners, places, way, sills, half, np.maximum(0.42 * rise, 1.1)))
        )

        owners, places, way = owners[door], places[door] - 0.06j * way[door], way[door]
        half, floor = way * np.where(self.is_barn[owners], 1.8, 0.55), self.floors[owners]
        top = floor + np.where(self.is_barn[owners], np.minimum(3.3, 0.9 * rise[door]), 2.15)
        self.upright(owners, places - half, places + half, floor, top, self.paint[owners], GLASS)
        places, half = places + 0.015j * way, half + 0.12 * way
        self.upright(owners, places - half, places + half, floor, top + 0.12, _WHITE, TRIM)

    def arms(self, owner: int, lines: str) -> None:
        """A signpost's pointed boards, lettered on both faces."""
        for row, line in enumerate(lines.splitlines()[:4]):
            bearing, _, words = line.partition(" ")
            if not bearing[:4].removeprefix("-").isdecimal():
                continue
            way = 1j * np.exp(-1j * math.radians(int(bearing[:4])))
            z = self.tops[owner] - 0.3 - 0.46 * (row % 2)
            pen = 0.24 * strokes(words[:20])
            long = 0.55 + 0.204 * len(words[:20])
            along = 0.024 * np.exp(1j * np.angle(pen[:, 1] - pen[:, 0]))
            letters = pen.T[[0, 1, 1, 0]] + _CORNERS * along
            board = np.array([[0, long], [long, long + 0.22], [long, long], [0, long]], complex)
            board += 0.21j * np.array([[-1, -1], [-1, 0], [1, 1], [1, 1]])
            for side in (1, -1):
                foot, out = self.middles[owner], -1j * way * side
                plate = board if side > 0 else board[[1, 0, 3, 2]]
                self.add(
                    np.full(2, owner), foot + 0.02 * out + way * plate.real, z + plate.imag, _WHITE, GLASS
                )
                places = foot + 0.035 * out + way * (long / 2 + 0.08 + side * letters.real)
                self.add(np.full(len(pen), owner), places, z + letters.imag, _INK, TRIM)

    def _pane(
        self,
        owners: Ints,
        places: Points,
        way: Points,
        sills: Floats,
        half: Floats | float,
        high: Floats | float,
    ) -> None:
        """A window with its frame and bar and, on some houses, its shutters."""
        half, heads = way * half, sills + high

        def layer(
            chosen: Bools | slice, out: float, wide: Points, more: float, colours: Floats, detail: int
        ) -> None:
            at, wide = (places - 1j * out * way)[chosen], wide[chosen]
            low, high = sills[chosen] - more, heads[chosen] + more
            self.upright(owners[chosen], at - wide, at + wide, low, high, colours, detail)

        shuttered = self.shuttered[owners] & ~self.is_barn[owners]
        layer(shuttered, 0.02, 1.85 * half, 0.03, self.paint[owners[shuttered]], TRIM)
        layer(np.s_[:], 0.035, half + 0.09 * way, 0.09, _WHITE, TRIM)
        layer(np.s_[:], 0.05, half, 0.0, _PANE, GLASS)
        layer(np.s_[:], 0.065, 0.035 * way, 0.0, _WHITE, TRIM)

    def _chimneys(self, owners: Ints) -> None:
        aside = self.axes[owners] * (0.55 * self.half_lengths[owners] + 0.9j)
        ring = self.middles[owners] + aside + 0.33 * self.axes[owners] * _CORNERS
        top, colours = self.tops[owners] + 0.35, 0.85 * self.wall[owners]
        for a, b in zip(ring, np.roll(ring, -1, axis=0), strict=True):
            self.upright(owners, a, b, top - 1.8, top, colours, GLASS)
        self.add(owners, ring, [top] * 4, _INK, GLASS)

    def _hipped_roof(self, owner: int) -> None:
        """Slopes that rise from every wall as far as the outline lets them, to a flat top."""
        import shapely

        ring = self.starts[self.owners == owner]
        before, after = np.arange(-1, len(ring) - 1), np.arange(1 - len(ring), 1)
        inward = 1j * (ring[after] - ring) / abs(ring[after] - ring)
        mitres = (inward + inward[before]) / np.maximum(1 + (inward / inward[before]).real, 0.02)
        room, top, inset = self.tops[owner] - self.floors[owner] - 2.4, self.tops[owner], 0.0
        for trial in (4.0, 3.0, 2.2, 1.5, 0.9) if self.is_house[owner] and room > 0.3 else ():
            inner = ring + trial * mitres
            forward = ((inner[after] - inner) / inward).imag < 0
            if forward.all() and shapely.is_valid(shapely.polygons(rows_of(inner))):
                inset = trial
                break
        self.rises[owner], inner = min(0.7 * inset, max(room, 0.0)), ring + inset * mitres
        if inset:
            outer, eaves = (
                ring - _EAVES * mitres / np.maximum(abs(mitres) / 2.5, 1),
                top - self.rises[owner] * (1 + _EAVES / inset),
            )
            owners, following = np.full(len(ring), owner), outer[after]
            slopes = [outer, following, inner[after], inner]
            self.add(owners, slopes, [eaves, eaves, top, top], self.roof[owner], BODY)
            soffits = [following, outer, ring, ring[after]]
            self.add(owners, soffits, [eaves] * 4, 0.7 * self.wall[owner], TRIM)
        polygon = shapely.make_valid(shapely.polygons(rows_of(inner)))
        pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
        corners = (shapely.get_coordinates(pieces) @ (1, 1j)).reshape(-1, 4)[:, [0, 1, 2, 2]]
        self.add(np.full(len(corners), owner), corners.T, [top] * 4, 0.9 * self.roof[owner], BODY)

    def _local(self, places: Points, owners: Ints) -> Points:
        return (places - self.middles[owners]) / self.axes[owners]

    def _eaves(self, places: Points, owners: Ints) -> Points:
        local, overhang = self._local(places, owners), _EAVES * self.is_house[owners]
        longer, wider = (1 + overhang / half[owners] for half in (self.half_lengths, self.half_widths))
        return self.middles[owners] + self.axes[owners] * (local.real * longer + 1j * local.imag * wider)

    def _roof_at(self, places: Points, owners: Ints) -> Floats:
        across = abs(self._local(places, owners).imag) / self.half_widths[owners]
        return self.tops[owners] - self.rises[owners] * np.where(self.gabled[owners], across, 1.0)
