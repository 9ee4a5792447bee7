"""The tools that work by clicks: a road, a ramp, and an eraser for features."""

import numpy as np

from sim.app.notices import Notices
from sim.arrays import Floats, Points
from sim.errors import InputError
from sim.terrain import construction
from sim.terrain.features.feature import AREAS, PAVINGS, ROADS, SOLIDS, WATERS, Feature, places_of, rows_of
from sim.terrain.features.lines import resampled
from sim.terrain.ground import Terrain

CLICK_TOOLS = ("road", "ramp", "erase")
WIDTHS = (3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 14.0)  # m
_SAME_PLACE = 3.0  # m within which a click is on the road's last point, or on a road's edge
_CURVE_STEP = 2.0  # m
_SIGHT_STEP = 0.5  # m


class Builder:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._width, self._surface = float(WIDTHS.index(6.0)), float(PAVINGS.index("asphalt"))
        self._clicks: list[complex] = []  # of the road that is being laid
        self._revision = -1  # of the ground, just after that road was last laid

    @property
    def width(self) -> float:
        return WIDTHS[round(self._width)]

    @property
    def surface(self) -> str:
        return PAVINGS[round(self._surface)]

    def resize(self, notches: float) -> None:
        self._width = min(max(self._width + notches, 0), len(WIDTHS) - 1)

    def resurface(self, notches: float) -> None:
        self._surface = min(max(self._surface + notches, 0), len(PAVINGS) - 1)

    def end_road(self) -> None:
        self._clicks = []

    def hint(self, tool: str, terrain: Terrain) -> str:
        if tool == "road":
            doing = "click to go on, twice to end" if self._laid(terrain) else "click where it starts"
            return f"{self.width:g} m of {self.surface}: {doing}"
        return (
            "click at its foot; it faces away from you" if tool == "ramp" else "click a road, house or water"
        )

    def click(self, tool: str, terrain: Terrain, spot: complex, vehicle: complex, eye: Floats | None) -> None:
        """`eye` is where the spot is seen from, if the mouse chose it."""
        try:
            if tool == "road":
                self._lay_road(terrain, spot)
            elif tool == "ramp":
                construction.add_ramp(terrain, spot, spot - vehicle or 1j)
            elif feature := _pointed_at(terrain, spot, eye):
                terrain.remove(feature)
                self._notices.flash(
                    f"Erased the {feature.surface if feature.kind == 'area' else feature.kind}"
                )
            else:
                self._notices.flash("Nothing to erase there")
        except InputError as error:
            self._notices.warn(error)

    def preview(
        self, tool: str, terrain: Terrain, spot: complex, vehicle: complex, eye: Floats | None
    ) -> Points:
        """A line on the ground that shows what a click would do."""
        if tool == "ramp":
            long, half = construction.RAMP_LENGTH, construction.RAMP_WIDTH / 2
            arrow = np.array(
                [0, -half * 1j, 0.8 * long - half * 1j, long, 0.8 * long + half * 1j, half * 1j, 0]
            )
            return resampled(spot + arrow * np.exp(1j * np.angle(spot - vehicle or 1j)), 1.0)
        if tool == "road" and (clicks := self._laid(terrain)) and abs(spot - clicks[-1]) > _SAME_PLACE:
            line = resampled(np.array([clicks[-1], spot]), _CURVE_STEP)
            return line[:: len(line) // 400 + 1]
        if tool == "erase" and (feature := _pointed_at(terrain, spot, eye)):
            line = places_of(feature.points)
            line = resampled(line if len(feature.line) else np.append(line, line[0]), 1.0)
            return line[:: len(line) // 600 + 1]
        return np.zeros(0, complex)

    def _laid(self, terrain: Terrain) -> list[complex]:
        """Any other change to the ground, such as an undo, ends the road."""
        return self._clicks if terrain.edits.revision == self._revision else []

    def _lay_road(self, terrain: Terrain, spot: complex) -> None:
        """Each click lays the whole road again, so that it stays one curve and one step of undo."""
        clicks = self._laid(terrain)
        if clicks and abs(spot - clicks[-1]) < _SAME_PLACE:
            self.end_road()
            self._notices.flash("Road laid" if len(clicks) > 1 else "No road")
            return
        replaces = len(clicks) > 1 and terrain.undo()
        try:
            new = [*clicks, _snapped(terrain, spot)]
            if clicks:
                terrain.add_road(rows_of(_curve_through(np.array(new))), self.width, self.surface)
            self._clicks = new
        except InputError:
            if replaces:
                terrain.redo()
            raise
        finally:
            self._revision = terrain.edits.revision


def _snapped(terrain: Terrain, spot: complex) -> complex:
    """A click on a road is in its middle, so that the two join."""
    return complex(construction.onto_road(terrain, np.array([spot]), _SAME_PLACE / 2)[0][0])


def _curve_through(points: Points) -> Points:
    """Cubic pieces that pass each point in the mean direction of the legs beside it."""
    legs = np.diff(points)
    ways = legs / np.maximum(abs(legs), 1e-9)
    tangents = np.concatenate([ways[:1], (ways[:-1] + ways[1:]) / 2, ways[-1:]])
    tangents[1:-1] = np.exp(1j * np.angle(tangents[1:-1]))
    pieces = [points[:1]]
    for start, leg, leaving, arriving in zip(points, legs, tangents, tangents[1:], strict=False):
        t = np.linspace(0, 1, min(int(abs(leg) / _CURVE_STEP), 500) + 2)[1:]
        bend = abs(leg) * ((1 - t) * leaving - t * arriving) + (2 * t - 1) * leg
        pieces.append(start + t * leg + t * (1 - t) * bend)
    return np.concatenate(pieces)


def _pointed_at(terrain: Terrain, spot: complex, eye: Floats | None) -> Feature | None:
    """A building that hides the spot, or else the uppermost feature there."""
    if eye is not None:
        start, end = eye, np.array([spot.real, spot.imag, terrain.height(spot.real, spot.imag)])
        x, y, z = np.linspace(start, end, min(int(np.linalg.norm(end - start) / _SIGHT_STEP), 2000) + 2).T
        if (hidden := terrain.land.roofs(x, y) > z).any():
            spot = complex(x[hidden.argmax()], y[hidden.argmax()])
    for group in (SOLIDS, ROADS, WATERS, AREAS):
        index = terrain.layer.index(group, np.array([spot]), terrain.natural)
        pairs = index.inside_or_near(np.array([spot]))
        found = [
            index.features[each] for each in index.segments.owner[pairs.segment[pairs.gap < 1.0]].tolist()
        ]
        if found := [each for each in found if each.kind != "parapet"]:
            return max(found, key=lambda each: each.number)
    return None
