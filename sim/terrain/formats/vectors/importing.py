"""From vector files to a map's features: waters, then the roads over them, and buildings beside those."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from sim.errors import InputError
from sim.progress import Progress, StagedProgress
from sim.terrain import construction
from sim.terrain.edits import Edits
from sim.terrain.features.feature import Feature
from sim.terrain.features.segments import Heights
from sim.terrain.formats.vectors import buildings, roads, waters
from sim.terrain.formats.vectors.pieces import outline_features, polygons_in
from sim.terrain.formats.vectors.reading import BEYOND, Shape, Shapes, read_shapes
from sim.terrain.formats.vectors.start import start_on_road
from sim.terrain.ground import Terrain
from sim.terrain.guesses import add_sea
from sim.terrain.heightmap import HeightMap
from sim.terrain.labels import LABEL_KINDS, MOST_LABELS, Label

MOST_METRES = {"road": 6e6, "stream": 3e6, "path": 4e6}  # the widest are kept
MOST_BUILDINGS = 400_000  # those nearest to the map's middle are kept
_SURVEYED = 0.15  # of the land round the data's areas that they must cover, to count as a survey of it


class Imported(NamedTuple):
    features: list[Feature]
    labels: list[Label]
    credits: list[str]
    notes: list[str]

    def add_to(self, terrain: Terrain) -> None:
        """As one step of undo."""
        construction.add_all(terrain, self.features)
        terrain.labels = tuple(dict.fromkeys([*terrain.labels, *self.labels]))[:MOST_LABELS]
        terrain.credits = tuple(dict.fromkeys([*terrain.credits, *self.credits]))


def placed_map(terrain: Terrain) -> HeightMap:
    if not isinstance(terrain, HeightMap) or terrain.crs is None:
        raise InputError(
            f"{terrain.name} does not know where on Earth it is, so roads and buildings have no place on it. "
            "Open a map whose file names its coordinate system, or give it one with --crs"
        )
    return terrain


def read_features(paths: list[Path], terrain: Terrain, progress: Progress | None) -> Shapes:
    report = StagedProgress(progress)
    report.stage(0.0, 1.0, "Reading roads and buildings")
    return read_shapes(paths, placed_map(terrain), report.advance)


def furnish(
    terrain: Terrain,
    shapes: Shapes,
    progress: Progress | None,
    reach: float | None = None,
    resolution: Heights | None = None,
) -> None:
    """Give a map that has just been opened its sea, its features, and a start on a road.

    `reach` is as in `start_on_road`, from the map's middle. By default the start may be anywhere.
    """
    terrain = placed_map(terrain)
    _settle_sea(terrain, shapes)
    imported = features_of(shapes, terrain, progress, resolution)
    imported.add_to(terrain)
    terrain.edits = Edits(terrain.edits.tiles, terrain.edits.features)  # with nothing to undo
    terrain.notes += tuple(imported.notes)
    if start := start_on_road(terrain, complex(*terrain.extent) / 2, reach or max(terrain.extent) / 2):
        terrain.start_at(start)


def features_of(
    shapes: Shapes, terrain: Terrain, progress: Progress | None, resolution: Heights | None = None
) -> Imported:
    """Fitted to the terrain, and to the features that it has already. It is not changed.

    `resolution(x, y)` gives the metres between the samples of the map's data, if that is not its spacing.
    """
    terrain, report, found = placed_map(terrain), StagedProgress(progress), shapes.by_kind
    notes = [*_notes(shapes), *_within_limits(found, terrain)]
    old = terrain.features
    report.stage(0.0, 0.3, "Filling lakes and streams")
    new = list(waters.lakes(terrain, found))
    new += waters.streams(
        terrain, found["stream"], [f for f in (*old, *new) if f.kind == "lake"], report.advance
    )
    report.stage(0.3, 0.8, "Grading roads")
    new += roads.roads(terrain, found, [*old, *new], resolution, report.advance)
    report.stage(0.8, 1.0, "Building")
    new += buildings.buildings(terrain, found["building"], [f for f in (*old, *new) if f.kind == "road"])
    report.advance()
    new += [*roads.paths(terrain, found["path"]), *_areas(terrain, found)]
    if old:  # the same file may be dropped twice
        known = {(each.kind, each.points.tobytes()) for each in old}
        new = [each for each in new if (each.kind, each.points.tobytes()) not in known]
    return Imported(new, _labels(found), shapes.credits, [_summary(new), *notes])


def _settle_sea(terrain: HeightMap, shapes: Shapes) -> None:
    """Roads must know of it. Where many of them lie below it, dykes or hills keep it out."""
    if terrain.water_is_chosen:
        return
    streets = shapely.get_coordinates([each.geometry for each in shapes.by_kind["road"]])
    if len(streets) and np.mean(terrain.natural(*streets.T) < -0.3) > 0.1:
        terrain.water_level = None
        return
    add_sea(terrain)
    if shapes.by_kind["sea"]:
        terrain.water_level = 0.0


def _areas(terrain: HeightMap, found: dict[str, list[Shape]]) -> Iterator[Feature]:
    """Smaller ones lie on larger. If the data survey the land, a clearing under them hides our woods."""
    areas = sorted(found["area"], key=lambda each: -each.geometry.area)
    if any(each.meaning.surface == "woods" for each in areas):
        geometries = [each.geometry for kind in ("area", "lake", "sea") for each in found[kind]]
        land = shapely.box(*shapely.total_bounds(geometries))
        if shapely.area(geometries).sum() > _SURVEYED * land.area:
            whole = shapely.box(-BEYOND, -BEYOND, *np.add(terrain.extent, BEYOND))
            # Data that reach nearly to the map's edge were cut from more.
            for each in polygons_in(land.buffer(0.15 * land.length / 4, join_style="mitre") & whole):
                yield from outline_features(each, "area", surface="clearing")
    for geometry, meaning in areas:
        yield from outline_features(geometry, "area", surface=meaning.surface)


def _labels(found: dict[str, list[Shape]]) -> list[Label]:
    lakes = sorted(
        (each for each in found["lake"] if each.meaning.name), key=lambda each: -each.geometry.area
    )
    points = [(each.meaning.name, "lake", each.geometry.representative_point()) for each in lakes]
    points += [(meaning.name, meaning.surface, point) for point, meaning in found["label"]]
    points.sort(key=lambda each: LABEL_KINDS.index(each[1]))
    return [Label(name, kind, round(point.x, 1), round(point.y, 1)) for name, kind, point in points]


def _within_limits(found: dict[str, list[Shape]], terrain: HeightMap) -> Iterator[str]:
    """Drop the least of each kind that is past its limit, and say so."""
    for kind, most in MOST_METRES.items():
        if sum(each.geometry.length for each in found[kind]) > most:
            found[kind].sort(key=lambda each: -each.meaning.width)
            del found[kind][np.cumsum([each.geometry.length for each in found[kind]]).searchsorted(most) :]
            yield f"Warning: only the widest {most / 1000:,.0f} km of {kind}s are kept: crop the map."
    if len(found["building"]) > MOST_BUILDINGS:
        middle = shapely.Point(np.divide(terrain.extent, 2))
        found["building"].sort(key=lambda each: each.geometry.distance(middle))
        del found["building"][MOST_BUILDINGS:]
        yield f"Warning: only the {MOST_BUILDINGS:,} buildings nearest to the middle are kept."


def _notes(shapes: Shapes) -> list[str]:
    counts, notes = shapes.counts, []
    if counts["mended"] or counts["skipped"]:
        notes.append(f"Broken shapes: {counts['mended']:,} mended and {counts['skipped']:,} skipped.")
    if counts["guessed"]:
        notes.append(f"Guessed that {counts['guessed']:,} lines and small outlines are roads and buildings.")
    if counts["unknown"]:
        notes.append(
            f'Left out {counts["unknown"]:,} other shapes. An attribute such as kind = "lake" names one.'
        )
    return notes


def _summary(features: list[Feature]) -> str:
    metres, counts = Counter[str](), Counter(each.kind for each in features)
    for each in features:
        metres[each.kind] += abs(np.diff(each.nodes)).sum() if len(each.line) else 0
    parts = [
        f"{metres[kind] / 1000:,.1f} km of {kind}s" for kind in ("road", "path", "stream") if counts[kind]
    ]
    parts += [f"{counts['building']:,} building{'s' * (counts['building'] > 1)}"] * bool(counts["building"])
    parts += ["lakes"] * bool(counts["lake"]) + ["land cover"] * bool(counts["area"])
    return f"Added {', '.join(parts) or 'nothing new'}."
