"""`check_track`: whether a vehicle can follow a given line, and where and why it cannot."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.arrays import Bools, Floats, Points, finite_arrays, which
from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.navigation import line_files
from sim.navigation.path import yaw_of
from sim.navigation.planning.costs import Costs
from sim.navigation.planning.planner import checked_costs
from sim.navigation.recorded import along_roads, jitter_of, steadied
from sim.progress import Progress, StagedProgress
from sim.terrain.features.feature import REACH, places_of
from sim.terrain.features.lines import distances, least_in_runs, resampled, run_starts
from sim.terrain.georeference import Georeference
from sim.terrain.ground import Terrain, off_the_map
from sim.terrain.heightmap import HeightMap
from sim.terrain.scenery.biomes import BOULDER
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import TIP_MARGIN, Hazard, assess, room_on_map

COLOURS = {
    "": "#2fd05a",
    "off the map": "#9aa0a8",
    "water": "#35a7ff",
    "building": "#c05cff",
    "trunk": "#ff8fd0",
    "boulder": "#ff8fd0",
    "wall": "#a3123a",
    "too steep": "#ff2f2f",
    "tipping": "#ff8a1f",
    "scraping": "#ffe23a",
}
"""For each reason. Where several hold, the first is given."""
_HAZARDS = {
    "water": Hazard.WATER,
    "building": Hazard.SOLID,
    "wall": Hazard.WALL,
    "too steep": Hazard.STEEP,
    "tipping": Hazard.TIP,
    "scraping": Hazard.SCRAPE,
}
_SPACING = 1.0  # m between poses, or a shorter vehicle's reach
_MOST_POSES, _AT_ONCE = 1_000_000, 4096
_COARSE = 5.0  # m between a map's samples, which then hide banks and ditches that stop a vehicle


@dataclass(frozen=True, eq=False, repr=False)
class TrackCheck:
    """Made by `check_track`. Each array has a value for each place at which the vehicle was stood."""

    x: Floats
    y: Floats
    distance: Floats  # m from the start, seen from above
    reason: NDArray[np.str_]  # "" where it can drive
    notes: tuple[str, ...]  # why the answer may mean less than it seems, a line each
    _georeference: Georeference = field(default_factory=Georeference)
    _credits: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<TrackCheck: {self.drivable:.0f} of {self.length:.0f} m can be driven>"

    @property
    def ok(self) -> Bools:
        return np.asarray(self.reason == "")

    @property
    def length(self) -> float:
        return float(self.distance[-1])

    @property
    def drivable(self) -> float:
        """Metres, in all."""
        return self.length * float(self.ok.mean())

    @property
    def stretches(self) -> list[slice]:
        """The runs of places that have one reason."""
        return [slice(*ends) for ends in pairwise([*run_starts(self.reason).tolist(), len(self.x)])]

    @property
    def problems(self) -> list[dict[str, Any]]:
        """Each stretch that fails, ready for JSON, with the place where it begins."""
        runs = [run for run in self.stretches if self.reason[run.start]]
        firsts = [run.start for run in runs]
        places = line_files.columns(self._georeference, self.x[firsts].round(1), self.y[firsts].round(1))
        return [
            self._facts(run) | {name: float(each[k]) for name, each in places.items()}
            for k, run in enumerate(runs)
        ]

    def save(self, path: PathLike) -> None:
        """Write a .geojson with a coloured line for each stretch, or a .csv with a row for each place."""
        line_files.check_name(path, "a track's check", self._georeference, (".geojson", ".csv"))
        if as_path(path).suffix.lower() == ".csv":
            others = {"distance": self.distance, "ok": self.ok.astype(int), "reason": self.reason}
            text = line_files.csv(line_files.columns(self._georeference, self.x, self.y, **others))
        else:
            points = np.column_stack(self._georeference.to_lonlat(self.x, self.y))
            lines = []
            for run in self.stretches:
                facts = {"ok": bool(self.ok[run.start]), "stroke": COLOURS[self.reason[run.start]]}
                lines.append(
                    (points[min(run.start, len(points) - 2) : run.stop + 1], self._facts(run) | facts)
                )
            text = line_files.geojson(lines, self._credits)
        line_files.write(path, text)

    def _facts(self, run: slice) -> dict[str, Any]:
        first, last = self.distance[[run.start, min(run.stop, len(self.x) - 1)]].round(1).tolist()
        return {"reason": str(self.reason[run.start]), "from_m": first, "to_m": last}


def check_track(
    terrain: Terrain,
    vehicle: Vehicle,
    points: ArrayLike,
    tip_margin: float = TIP_MARGIN,
    *,
    progress: Progress | None = None,
) -> TrackCheck:
    """Stand the vehicle on every metre of a line of shape (n, 2), facing along it."""
    report = StagedProgress(progress)
    costs, line = checked_costs(terrain, vehicle, tip_margin, report), _checked_line(points)
    spacing = min(_SPACING, vehicle.reach)
    if (length := distances(line)[-1]) > _MOST_POSES * spacing:
        most = _MOST_POSES * spacing / 1000
        raise InputError(f"the track is {length / 1000:,.0f} km long, and the limit is {most:,.0f} km")
    jitter = jitter_of(line)
    line, recorded = steadied(line, jitter), float(np.median(jitter))
    line = resampled(along_roads(terrain, line) if recorded and terrain.has_features else line, spacing)
    along = np.linspace(0, distances(line)[-1], len(line))
    # In a bend the body points less sharply than its middle moves, since the pivot trails behind.
    ahead, behind = (np.interp(along + each, along, line) for each in (spacing, 2 * costs.pivot - spacing))
    yaw, reason = yaw_of(ahead - behind), np.full(len(line), "off the map")

    on_map = which(room_on_map(terrain, vehicle, line.real, line.imag) >= 0)
    for first in range(0, len(on_map), _AT_ONCE):
        report.stage(first / len(on_map), 1.0, "Checking the track")
        part = on_map[first : first + _AT_ONCE]
        reason[part] = _reasons(costs, line[part], yaw[part])
    notes = _notes(terrain, line, reason, recorded)
    return TrackCheck(line.real, line.imag, along, reason, notes, terrain.georeference, terrain.credits)


def _checked_line(points: ArrayLike) -> Points:
    (rows,) = finite_arrays(points=points)
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise InputError(
            f"points must be rows of x and y, as load_track gives them, not of shape {rows.shape}"
        )
    if abs(rows).max(initial=0) > REACH:
        raise InputError(f"points must lie within {REACH:g} m of the origin")
    if len(line := places_of(rows)[run_starts(places_of(rows))]) < 2:
        raise InputError("a track needs at least two different points")
    return line


def _reasons(costs: Costs, places: Points, yaw: Floats) -> NDArray[np.str_]:
    terrain, outline = costs.terrain, outline_of(costs.vehicle)
    hazards = assess(terrain, costs.vehicle, places.real, places.imag, yaw, costs.tip_margin).hazards
    reasons = np.select([hazards & each.value > 0 for each in _HAZARDS.values()], list(_HAZARDS), "")
    # What is solid and neither a trunk nor a boulder is a building.
    met = which(reasons == "building")
    met = met[np.isinf(terrain.land.roofs(places[met].real, places[met].imag))]
    near, solids = terrain.land.solids_near(places[met].real, places[met].imag, outline.radius)
    offsets = (solids.x + 1j * solids.y - places[met[near]]) * np.exp(-1j * yaw[met[near]])
    gaps = outline.gaps(offsets)[0] - solids.radius
    nearest = least_in_runs(gaps, near)
    nearest = nearest[gaps[nearest] <= 0]
    reasons[met[near[nearest]]] = np.where(solids.kind[nearest] == BOULDER, "boulder", "trunk")
    return reasons


def _notes(terrain: Terrain, line: Points, reason: NDArray[np.str_], jitter: float) -> tuple[str, ...]:
    notes, spacing = [], abs(line[1] - line[0])
    if not terrain.land.on_map(line.real, line.imag, -1e-9).any():
        notes.append(
            f"None of the track is on the map: its start {off_the_map(terrain, line[0].real, line[0].imag)}."
        )
    if isinstance(terrain, HeightMap) and (apart := max(terrain.spacing)) > _COARSE:
        notes.append(
            f"The map is too coarse for this to mean much: its samples are {apart:.0f} m apart, "
            "so it hides banks, ditches and the track's own cutting."
        )
    if isinstance(terrain, HeightMap) and np.isin(reason, ("trunk", "boulder")).any():
        notes.append("The trunks and boulders in the way are invented: no map tells where each one stands.")
    if filled := spacing * terrain.is_filled(line.real, line.imag)[reason != "off the map"].sum():
        notes.append(f"{filled:,.0f} m lie where the map has no data, and the ground is a guess.")
    if jitter:
        moved = ", and put on the roads that it runs beside" * terrain.has_features
        notes.append(f"The line jitters by about {jitter:.1f} m, so it was smoothed{moved}.")
    return tuple(notes)
