"""The styles in which the tiles of the map and the minimap are painted."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from sim.app.ui.units import round_down
from sim.arrays import Floats, sunflower
from sim.render.tiles.colours import Relief, enlarged, ground_colours, picture_of, relief_of
from sim.render.tiles.store import STEPS, Picture, Tile
from sim.terrain.ground import Terrain, working_copy
from sim.terrain.scenery.biomes import BOULDER, PAVING_COLOURS, rgb
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import passability

CLOSED, PARTLY = (0.86, 0.1, 0.16, 0.7), (1.0, 0.72, 0.1, 0.5)  # the tint's inks
_TINT_STEPS, _ROUGH_STEPS = 16, 3  # along a tile's side; each place costs 16 poses
_SOME = 0.37  # stands for any share between none and all; no mean of unlike neighbours equals it
_TRUNKS_TINTED = 2.0  # m between those places, up to which single trunks and boulders count
_TREES_SHOWN = 1.0  # m between samples
_PALE_ROADS = 2.0  # m between samples, from which a road in its own colour is lost among the contours
_ROADS = rgb(0xB58F5C), rgb(0xCDBF9C), rgb(0xE0DED6)
_BRIGHTNESS = 1.14
_UPLAND = np.array([1.55, 1.2, 1.5])  # times the colour, on the highest ground of a map
_CONTOUR = np.array([0.24, 0.16, 0.08])
_CONTOUR_TEXELS = 13  # between two contours on a typical slope
_SLOPES: WeakKeyDictionary[Terrain, dict[float, float]] = WeakKeyDictionary()  # those typical, by step


def shaded_relief(terrain: Terrain, tile: Tile) -> Picture:
    """The minimap's. Nobody can drive beyond a map's edge, so it is dark there."""
    ground = relief_of(terrain, tile)
    colours = ground_colours(
        terrain, ground, _hillshade(ground, _typical_slope(terrain, tile.step)), 1.0
    ).colours
    x, y = np.broadcast_arrays(*ground.places)
    colours[~terrain.land.on_map(x, y, -tile.step)] *= 0.35
    return picture_of(0.98 * colours, 0.94)


def topographic(terrain: Terrain, tile: Tile) -> Picture:
    """The map's: the relief with contours and, from close by, each tree."""
    ground, typical = relief_of(terrain, tile), _typical_slope(terrain, tile.step)
    far = min(max((tile.level - 1) / 4, 0.0), 1.0)  # from afar, single woods would hide the relief
    near = tile.step <= _TREES_SHOWN and terrain.land.has_solids
    canopy = 0.45 if near else 0.75 - 0.5 * far
    inks = PAVING_COLOURS if tile.step < _PALE_ROADS else _ROADS
    colours = (
        _BRIGHTNESS * ground_colours(terrain, ground, _hillshade(ground, typical), canopy, roads=inks).colours
    )
    _colour_by_height(terrain, colours, ground, far)
    lines = _contour_lines(terrain, ground, contour_interval(terrain, tile.step))
    colours += (_CONTOUR - colours) * lines[..., None]
    if near:
        _draw_solids(terrain, colours, tile)
    return picture_of(colours, 1.0)


@dataclass(frozen=True)
class Tint:
    """Where a vehicle cannot go."""

    vehicle: Vehicle
    rough: bool = False

    def __call__(self, terrain: Terrain, tile: Tile) -> Picture:
        vehicle, steps = self.vehicle, _ROUGH_STEPS if self.rough else _TINT_STEPS
        spacing = tile.side / steps
        x, y = (first + spacing / 2 * np.arange(2 * steps + 1) for first in tile.corner)
        if spacing > _TRUNKS_TINTED:  # a trunk that happens to stand on a sample would close a whole field
            terrain = working_copy(terrain)
            terrain.scenery = "plain"
        if terrain.extent and spacing > vehicle.reach:  # likewise the thin strip along a map's edge
            edge = vehicle.reach + 0.1
            x, y = x.clip(edge, terrain.extent[0] - edge), y.clip(edge, terrain.extent[1] - edge)
        shares = passability(terrain, vehicle, x[::2], y[::2, None])
        # Places halfway between are tried only where their neighbours differ.
        shares = enlarged(np.where(shares % 1, _SOME, shares), len(x))
        doubtful = (shares % 1 > 0) & ~np.isclose(shares, _SOME)
        rows, columns = doubtful.nonzero()
        shares[doubtful] = passability(terrain, vehicle, x[columns], y[rows])
        closed, hindered = (
            np.clip((enlarged(where * 1.0) - 0.5) * 3 + 0.5, 0, 1) for where in (shares == 0, shares < 1)
        )
        inks = PARTLY + np.subtract(CLOSED, PARTLY) * closed[..., None]
        return picture_of(inks[..., :3], inks[..., 3] * hindered)


def contour_interval(terrain: Terrain, step: float) -> float:
    """In metres of height, for tiles with samples `step` metres apart."""
    return round_down(2 * _CONTOUR_TEXELS * step * _typical_slope(terrain, step))


def _typical_slope(terrain: Terrain, step: float) -> float:
    """One figure for all the tiles of a level, edited or not, so that their shading and contours meet."""
    known, step = _SLOPES.setdefault(terrain, {}), max(step, 1.0)
    if step not in known:
        half, spread = np.divide(terrain.extent, 2) if terrain.extent else np.full(2, 8000.0), sunflower(300)
        x, y = half[0] * (1 + spread.real), half[1] * (1 + spread.imag)
        east, north = terrain.survey(np.array([x + step, x]), np.array([y, y + step]), step)
        known[step] = max(float(np.percentile(abs(east - north), 55)) / step, 0.03)
    return known[step]


def _hillshade(ground: Relief, typical: float) -> Floats:
    """Light from the north-west. It has two curves, so that both lowland and mountains keep their detail."""
    facing = (ground.east - ground.north) / (1.9 * typical)
    return 0.87 + 0.24 * np.tanh(1.3 * facing) + 0.2 * np.tanh(facing / 4)


def _colour_by_height(terrain: Terrain, colours: Floats, ground: Relief, strength: float) -> None:
    """Green uplands turn paler and browner, as in an atlas."""
    if terrain.height_range:
        low, high = terrain.height_range
        share = np.clip(1.6 * (ground.heights - low) / (high - low + 1.0), 0, 1)
        green = np.clip(8 * (colours[..., 1] - np.maximum(colours[..., 0], colours[..., 2])), 0, 1)
        colours *= 1 + (_UPLAND - 1) * (strength * share * green)[..., None]


def _contour_lines(terrain: Terrain, ground: Relief, interval: float) -> Floats:
    """Their opacity. Every fifth is bolder, and they fade where they would crowd together."""
    number = ground.heights / interval
    apart = interval / (np.hypot(ground.east, ground.north) * ground.tile.step + 1e-9)  # texels
    nearest = number.round()
    opacity = np.clip(1 - abs(number - nearest) * apart, 0, 1) * np.where(nearest % 5, 0.2, 0.42)
    dry = True if terrain.water_level is None else ground.heights > terrain.water_level
    return np.asarray(opacity * np.clip(apart / 3 - 0.6, 0, 1) * (apart < 5000) * dry)


def _draw_solids(terrain: Terrain, colours: Floats, tile: Tile) -> None:
    """Each tree as a crown and each boulder as a stone, with a shadow to the south-east."""
    land, (west, south), pad = terrain.land, tile.corner, 5.0
    solids = land.solids_in(west - pad, south - pad, west + tile.side + pad, south + tile.side + pad)
    tree = solids.kind != BOULDER
    radii = np.where(tree, np.clip(0.17 * solids.height, 1.0, 2.6), solids.radius) / tile.step
    places = (solids.x - west + 1j * (solids.y - south)) / tile.step
    reach = math.ceil(radii.max(initial=0.0)) + 1
    across = np.arange(-reach, reach + 1)
    paints = np.where(tree[:, None], np.multiply(land.biome.canopy, 0.9), land.biome.rock)
    for centres, shadow in ((places + 0.3 * radii * (1 - 1j), True), (places, False)):
        texels = centres.round()[:, None, None] + across + 1j * across[:, None]
        offsets = texels - centres[:, None, None]
        cover = np.clip(radii[:, None, None] + 0.5 - abs(offsets), 0, 1)
        i, j = texels.real.astype(int), texels.imag.astype(int)
        seen = (cover > 0) & (np.minimum(i, j) >= 0) & (np.maximum(i, j) <= STEPS)
        which, at = seen.nonzero()[0], (j[seen], i[seen])
        light = 0.95 + 0.25 * (offsets.imag - offsets.real)[seen] / radii[which]
        paint = 0.7 * colours[at] if shadow else paints[which] * light[:, None]
        colours[at] += (paint - colours[at]) * cover[seen][:, None]
