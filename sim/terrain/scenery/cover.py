"""Land cover: from place, height and slope to grass, dirt, sand, rock and snow.

Snow lies over rock, rock shows through a beach, and a beach covers the soil, which is dirt or grass.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.terrain.scenery.biomes import GREEN_CROP, NEVER, RIPE_CROP, Biome
from sim.terrain.scenery.patterns import clouds
from sim.terrain.scenery.surfaces import DIRT, GRASS, LAID, ROCK, SAND, SNOW

_REGIONS, _GROVES, _PATCHES = 83.0, 13.0, 2.3  # m a texel of the three sizes of pattern
FAR_OUTSIDE = 8.0  # the largest margin, either side of zero


@dataclass(frozen=True)
class Cover:
    """Arrays with one value for each point."""

    biome: Biome
    margins: Floats
    """Of dirt, beach, rock and snow, shape (4, ...): above 0 where that layer lies, with a soft edge
    from -1 to 1. They vary smoothly, so an edge stays sharp when they are interpolated."""
    woods: Floats  # 1 in the heart of a wood
    fertile: Floats  # 1 where a lone tree could grow
    dryness: Floats  # 0 for the biome's lush colour and 1 for its dry one. Crops go on to -1 and 2
    mottle: Floats  # a pattern of patches, with mean 0 and deviation 1
    built: Floats | float = np.inf  # m to the nearest road, plot, lake or stream
    room: Floats | float = np.inf  # m to those, or to an area where nothing solid may stand
    laid: Bools | bool = False  # whether an area gives the surface

    def shares(self) -> Floats:
        """Of grass, dirt, sand, rock and snow, shape (5, ...). They add up to 1."""
        dirt, beach, rock, snow = self._opacities
        rock = (1 - snow) * rock
        beach = (1 - snow - rock) * beach
        soil = 1 - snow - rock - beach
        dirt = soil * dirt
        if self.biome.sandy:
            return np.stack([0 * soil, dirt, beach + soil - dirt, rock, snow])
        return np.stack([soil - dirt, dirt, beach, rock, snow])

    def surface(self) -> Ints:
        """The index in `SURFACES` of the topmost layer."""
        soil = SAND if self.biome.sandy else GRASS
        return np.select(list(self.margins[::-1] > 0), [SNOW, ROCK, SAND, DIRT], soil) + LAID * self.laid

    def colour(self, canopy: float = 1.0) -> Floats:
        """The colour from above, shape (..., 3). `canopy` is how much the woods tint it."""
        biome, (_, _, rock, snow) = self.biome, self._opacities
        layers = (biome.rock, rock), (biome.snow, snow), (biome.canopy, canopy * self.woods)
        return np.moveaxis(_painted(self._soil(), *layers), 0, -1)

    @cached_property
    def _opacities(self) -> Floats:
        return ramp(-1.0, 1.0, self.margins)

    def _soil(self) -> Floats:
        biome, (dirt, beach, _, _) = self.biome, self._opacities
        lush = np.array(biome.lush, np.float32).reshape(3, *[1] * dirt.ndim)
        layers = [(biome.dry, self.dryness)]
        if np.ndim(self.laid):
            crops = zip((biome.dry, RIPE_CROP, GREEN_CROP), (0, 1, 0), (1, 2, -1), strict=True)
            layers = [(colour, ramp(zero, one, self.dryness)) for colour, zero, one in crops]
        return _painted(lush, *layers, (biome.dirt, dirt), (biome.sand, beach))


@dataclass(frozen=True)
class LandCover:
    """The one model of land cover, which drawing, wheels and routes share."""

    biome: Biome
    seed: int
    water_level: float | None
    clearing: tuple[float, float, float, float] | None

    def __call__(self, x: Floats, y: Floats, height: Floats, slope: Floats, step: float = 1.0) -> Cover:
        """`slope` is the rise per metre. Patches too small for points `step` metres apart are left out."""
        biome = self.biome
        height, slope = np.asarray(height, np.float32), np.asarray(slope, np.float32)
        wooded, parched = self._pattern(x, y, step)
        zero = np.zeros_like(wooded)
        fine, mottle = clouds(x, y, _PATCHES, self.seed) if step <= 2 * _PATCHES else (zero, zero)

        low, high = biome.dry_heights
        dryness = ramp(-0.1, 1.1, (height - low) / (high - low) + 0.2 * parched + 0.08 * mottle + 0.2 * slope)
        rock = (slope - biome.rock_slope + 0.04 * parched + 0.03 * mottle) / 0.15
        dirt = (biome.bare + 0.6 * parched + 0.55 * fine + 1.1 * np.minimum(slope, 1.0)) / 0.6
        fertile = ramp(biome.rock_slope, biome.rock_slope - 0.15, slope)
        snow = beach = zero - FAR_OUTSIDE
        band = min(0.05 * (high - low), 70.0)  # m over which the snow line and the tree line wander
        if biome.snow_line < NEVER:  # snow slides off cliffs
            depth = np.minimum((height - biome.snow_line) / (3 * band) - 0.2 * parched + 0.06 * fine, 0.75)
            snow = (depth - 1.3 * np.maximum(slope - 0.55, 0)) / 0.3
        if biome.tree_line < NEVER:
            fertile = fertile * ramp(1.0, -2.0, (height - biome.tree_line) / band - 0.6 * wooded)
        if self.water_level is not None:
            ashore = height - self.water_level
            beach = (0.6 - ashore + 0.2 * parched + 0.08 * fine) / 0.4
            fertile = fertile * ramp(0.9, 1.8, ashore)
            snow = np.minimum(snow, 4 * ashore)
        if self.clearing:  # its colour shows the height of what is built there
            west, south, east, north = self.clearing
            beyond = np.maximum(np.maximum(west - x, x - east), np.maximum(south - y, y - north))
            wild = ramp(3.0, 40.0, beyond.astype(np.float32))
            fertile, dirt, wooded = fertile * wild, dirt - 9 * (1 - wild), wooded + 0.5
            dryness = dryness * wild + ramp(-0.8, 1.9, height + 0.2 * parched + 0.25 * slope) * (1 - wild)
        # Woods favour hillsides, which leaves meadows on the valley floors.
        woods = fertile * ramp(-0.3, 0.3, biome.wooded + wooded + 2.0 * np.minimum(slope, 0.4) - 0.5)
        margins = np.clip(np.stack([dirt, beach, rock, snow]), -FAR_OUTSIDE, FAR_OUTSIDE)
        return Cover(biome, margins, woods, fertile, dryness, mottle)

    def _pattern(self, x: Floats, y: Floats, step: float) -> tuple[Floats, Floats]:
        """How wooded and how dry each place is by chance alone."""
        wooded, parched = clouds(x, y, _REGIONS, self.seed)
        if step > 5 * _GROVES:
            return 0.6 * wooded, 0.5 * parched
        groves, patches = clouds(x, y, _GROVES, self.seed)
        return 0.6 * wooded + 0.8 * groves, 0.5 * parched + 0.85 * patches


def ramp(zero: float, one: float, value: Floats) -> Floats:
    """A straight line from 0 to 1. Unlike a curve, it keeps its edge in place when it is interpolated."""
    return np.minimum(np.maximum((value - zero) * (1 / (one - zero)), 0.0), 1.0)


def _painted(colour: Floats, *layers: tuple[tuple[float, float, float], Floats]) -> Floats:
    """A colour of shape (3, ...) under layers of (colour, opacity)."""
    for paint, opacity in layers:
        colour = colour + (np.array(paint, np.float32).reshape(3, *[1] * opacity.ndim) - colour) * opacity
    return colour
