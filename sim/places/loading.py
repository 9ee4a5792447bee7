"""`load_place`: from a name to ground with its roads, by way of the cache."""

import tempfile
from functools import partial
from pathlib import Path

from sim.arrays import finite_number
from sim.errors import InputError
from sim.places import cache
from sim.places.search import Match, degrees_text, find_places
from sim.places.square import DEFAULT_SIZE, SIZES, Square
from sim.places.web import Client, ServiceError
from sim.progress import Progress, StagedProgress, part_of
from sim.terrain.features.segments import Heights
from sim.terrain.formats.saves.reading import load_save
from sim.terrain.formats.saves.writing import save_terrain
from sim.terrain.guesses import add_sea, own_scenery
from sim.terrain.heightmap import HeightMap

FURTHEST_LATITUDE = 84.5  # degrees. Web maps end at 85.05, and the skyline needs the rest
_RECIPE = 1  # raise it when a place would come out otherwise, so that those in the cache are made again
_CREDITS = "© Mapterhorn, mapterhorn.com/attribution", "Terrain Tiles, registry.opendata.aws/terrain-tiles"
_AMONG_HOUSES = 250.0  # m from the place itself that a better street to start on is worth


def load_place(place: str, size: float = DEFAULT_SIZE, progress: Progress | None = None) -> HeightMap:
    """A square of the Earth, `size` metres a side, round a name or a latitude and longitude.

    It has its roads, buildings, water and woods, and its `start` is on a road. Its `notes` tell what was
    understood, and its `credits` must be shown. It is downloaded once, and then comes from the cache.
    `progress(fraction, label)` is called as the work goes on, and may raise to cancel it.
    """
    size = checked_size(size)
    return place_of(find_places(place, part_of(progress, 0.0, 0.03)), size, part_of(progress, 0.03, 1.0))


def checked_size(size: float) -> float:
    return finite_number("a place's size in metres", size, *SIZES)


def place_of(matches: list[Match], size: float, progress: Progress | None) -> HeightMap:
    """That of the first match. Its notes name the next few."""
    match, *others = matches
    where = degrees_text(match.lon, match.lat)
    if abs(match.lat) > FURTHEST_LATITUDE:
        raise InputError(f"{where} is too near the pole: web maps have no tiles past {FURTHEST_LATITUDE:g}°")
    square, notes = Square(match.lon, match.lat, size), list[str]()
    path = cache.path_of(cache.PLACES, _RECIPE, round(match.lon, 6), round(match.lat, 6), size)
    terrain = cache.read(path, lambda file: load_save(file)[0])
    if not isinstance(terrain, HeightMap):
        try:
            terrain, whole = _downloaded(square, progress, notes)
            if whole and not cache.write(path, partial(save_terrain, terrain)):
                notes.append(
                    f"Warning: it could not be kept in {path.parent}, so it will be downloaded again."
                )
        finally:
            cache.trim()
    terrain.name = match.title
    understood = where if match.name == where else f"{match.title}, at {where}"
    terrain.notes = (
        f"{understood}: {size / 1000:g} km a side, heights every {terrain.spacing[0]:.2g} m.",
        *notes,
    )
    if others:
        terrain.notes += (f"The name also matches: {'; '.join(each.title for each in others[:3])}.",)
    if progress:
        progress(1.0, "Ready")
    return terrain


def _downloaded(square: Square, progress: Progress | None, notes: list[str]) -> tuple[HeightMap, bool]:
    """And whether all of it arrived."""
    from sim.places import vector_tiles
    from sim.terrain.formats.vectors import gdal, importing
    from sim.terrain.formats.vectors.reading import NothingThereError, Shapes

    report, shapes, missing = StagedProgress(progress), Shapes(), list[str]()
    with Client(report.advance) as client, tempfile.TemporaryDirectory(prefix="hilldrive-") as scratch:
        terrain, resolution = _ground(client, square, report, missing)
        try:
            gdal.require_pyogrio()
            tiles = Path(scratch, "tiles.mbtiles")
            if not vector_tiles.download(client, square, tiles, partial(report.stage, 0.5, 0.65)):
                raise NothingThereError
            shapes = importing.read_features([tiles], terrain, part_of(progress, 0.65, 0.8))
        except NothingThereError:
            notes.append("The map has no roads or buildings here.")
        except InputError as error:
            cause = str(error).removeprefix(f"{scratch}/tiles.mbtiles: ")
            missing.append(f"Warning: it has no roads or buildings, since {cause}.")
    top, found = terrain.height_range[1], shapes.by_kind
    if (top == 0 or (top < 0 and found["sea"])) and not (found["road"] or found["building"]):
        raise _open_sea(square)
    if any(found.values()):
        importing.furnish(terrain, shapes, part_of(progress, 0.8, 0.98), _AMONG_HOUSES, resolution)
    else:
        add_sea(terrain)
    terrain.water_level = terrain.water_level  # so that no later guess floods it
    terrain.scenery = own_scenery(terrain)
    notes += [*terrain.notes, *missing]
    return terrain, not missing


def _ground(
    client: Client, square: Square, report: StagedProgress, missing: list[str]
) -> tuple[HeightMap, Heights]:
    """The map, and how fine its data are at any point."""
    from sim.places.elevation import ELEVATION, SPARE, Elevation

    report.stage(0.0, 0.4, "Heights")
    credit, source = _CREDITS[0], Elevation(client, ELEVATION, partial(report.stage, 0.0, 0.4))
    try:
        found = source.of_square(square)
    except ServiceError as error:
        if ELEVATION.is_replaced:
            raise
        credit, source = _CREDITS[1], Elevation(client, SPARE, partial(report.stage, 0.0, 0.4))
        try:
            found = source.of_square(square)
        except ServiceError:
            raise error from None
    if found is None:
        raise _open_sea(square)
    found[0].flags.writeable = False  # so that the map need not copy them
    terrain = HeightMap(*found)
    terrain.georeference, terrain.credits = square.georeference, (credit,)
    try:
        terrain.backdrop = source.backdrop(square)
    except ServiceError as error:
        missing.append(f"Warning: the country beyond its edge is not shown, since {error}.")
    return terrain, partial(source.resolution, square)


def _open_sea(square: Square) -> InputError:
    return InputError(f"{degrees_text(square.lon, square.lat)} is in the open sea, with no land to drive on")
