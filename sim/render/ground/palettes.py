"""The sky, haze and water that go with each scenery, joined with the colours of its ground."""

from typing import NamedTuple

import numpy as np

from sim.arrays import Colour, Floats
from sim.render.daylight import Daylight
from sim.terrain import backdrop
from sim.terrain.ground import Terrain
from sim.terrain.scenery.biomes import GREEN_CROP, RIPE_CROP, Biome, rgb


class Palette(NamedTuple):
    biome: Biome = Biome()
    zenith: Colour = rgb(0x4A86CF)
    horizon: Colour = rgb(0xCFDDE6)
    shallow_water: Colour = rgb(0x4FA89C)
    deep_water: Colour = rgb(0x1D5273)
    visibility: float = 3300.0  # m in which haze takes two thirds of the colour
    cloud_cover: float = 0.5
    skylight: Colour = (1.0, 1.0, 1.0)  # bright ground adds its own colour to the light in the shade
    glow: Colour = (1.0, 1.0, 1.0)  # of the sky around the sun

    def lit_by(self, daylight: Daylight) -> "Palette":
        """With the sky and the haze of that time of day."""
        return self._replace(
            zenith=_tinted(self.zenith, daylight.zenith_tint),
            horizon=_tinted(self.horizon, daylight.horizon_tint),
            skylight=_tinted(self.skylight, daylight.skylight),
            glow=daylight.glow,
            visibility=self.visibility / daylight.mist,
        )

    def from_under_water(self) -> "Palette":
        murk = _tinted(self.deep_water, (1.3, 1.3, 1.1))
        return self._replace(zenith=murk, horizon=murk, glow=murk, visibility=14.0, cloud_cover=-9.0)

    def water_colour(self, depth: Floats) -> Floats:
        """As a map shows water of these depths (..., 1), shape (..., 3)."""
        shallow, deep = np.array([self.shallow_water, self.deep_water])
        return 1.15 * deep + (shallow - deep) * np.exp(-0.33 * np.maximum(depth, 0))

    def uniforms(self) -> dict[str, float | Colour]:
        """The members of the shaders' uniform block."""
        biome = self.biome
        return {
            **{name: getattr(biome, name) for name in ("lush", "dry", "rock", "canopy")},
            **{f"{name}Colour": getattr(biome, name) for name in ("dirt", "sand", "snow")},
            "ripeCrop": RIPE_CROP,
            "greenCrop": GREEN_CROP,
            "sand": float(biome.sandy),
            "SKYLIGHT": self.skylight,
            "SUN_GLOW": self.glow,
            "zenith": self.zenith,
            "horizon": self.horizon,
            "shallowWater": self.shallow_water,
            "deepWater": self.deep_water,
        }


def _tinted(colour: Colour, tint: Colour) -> Colour:
    red, green, blue = (min(each * factor, 1.0) for each, factor in zip(colour, tint, strict=True))
    return red, green, blue


_DRY_AIR = Palette(
    zenith=rgb(0x4C8FCB),
    horizon=rgb(0xEEDFCB),
    shallow_water=rgb(0x55C2B0),
    deep_water=rgb(0x17698A),
    visibility=2600.0,
    cloud_cover=0.2,
)
_MOUNTAIN_AIR = Palette(
    zenith=rgb(0x3872C4),
    horizon=rgb(0xC6D8EA),
    shallow_water=rgb(0x58B5B5),
    deep_water=rgb(0x1B5F80),
    visibility=4600.0,
)
_BY_SCENERY = {
    "forest": Palette(skylight=(1.08, 1.06, 1.0)),
    "alpine": _MOUNTAIN_AIR._replace(skylight=(1.1, 1.08, 1.04)),
    "desert": _DRY_AIR._replace(skylight=(1.32, 1.14, 1.02)),
}
_PLAIN_BY_KIND = {"dunes": _DRY_AIR, "mountains": _MOUNTAIN_AIR}


def palette_for(terrain: Terrain) -> Palette:
    plain = terrain.scenery == "plain"
    palette = (_PLAIN_BY_KIND.get(terrain.kind) if plain else _BY_SCENERY.get(terrain.scenery)) or Palette()
    across_the_map = min(
        0.6 * max(*(terrain.extent or (0.0,)), backdrop.REACH * bool(terrain.backdrop)), 24_000.0
    )
    return palette._replace(biome=terrain.land.biome, visibility=max(palette.visibility, across_the_map))
