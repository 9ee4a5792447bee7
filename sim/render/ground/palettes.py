"""The colours and weather of each landscape."""

from dataclasses import dataclass, fields, replace

from sim.render.daylight import Daylight
from sim.terrain.ground import Terrain
from sim.vehicles.spec.bodywork import Colour, rgb


@dataclass(frozen=True)
class Palette:
    lush: Colour = rgb("#5b8a3c")  # the cover of low, damp ground
    dry: Colour = rgb("#b3ae58")  # and of high, dry ground
    rock: Colour = rgb("#94836f")
    shrub: Colour = rgb("#3f6b38")
    zenith: Colour = rgb("#4a86cf")
    horizon: Colour = rgb("#cfdde6")
    dry_heights: tuple[float, float] = (-190.0, 260.0)  # m: all lush, all dry
    rock_slope: float = 0.68  # rise per metre at which the cover gives way
    snow_line: float = 1e7  # m
    sand: float = 0.0  # 1 for ripples and dust
    visibility: float = 3300.0  # m in which haze takes two thirds of the colour
    cloud_cover: float = 0.5
    craggy: bool = False  # has so much rock or snow that their edges must be sharp
    tufts: float = 1.0  # shares of the greatest density
    stones: float = 0.3
    shrubs: float = 0.8

    def lit_by(self, daylight: Daylight) -> "Palette":
        """With the sky and the haze of that time of day."""
        zenith, horizon = (
            _tinted(self.zenith, daylight.zenith_tint),
            _tinted(self.horizon, daylight.horizon_tint),
        )
        return replace(self, zenith=zenith, horizon=horizon, visibility=self.visibility / daylight.mist)

    def uniforms(self) -> dict[str, float | tuple[float, ...]]:
        """The members of the shaders' uniform block, which are named in camel case."""
        values = {}
        for field in fields(self):
            if field.name not in ("tufts", "stones", "shrubs", "visibility", "craggy", "cloud_cover"):
                first, *rest = field.name.split("_")
                values[first + "".join(map(str.title, rest))] = getattr(self, field.name)
        return values


def _tinted(colour: Colour, tint: Colour) -> Colour:
    red, green, blue = (min(each * factor, 1.0) for each, factor in zip(colour, tint, strict=True))
    return red, green, blue


PALETTES = {
    "hills": Palette(),
    "dunes": Palette(
        lush=rgb("#d4955a"),
        dry=rgb("#e8bf83"),
        rock=rgb("#b87a4c"),
        shrub=rgb("#7f8650"),
        zenith=rgb("#4c8fcb"),
        horizon=rgb("#eedfcb"),
        dry_heights=(-140.0, 140.0),
        rock_slope=1.3,
        sand=1.0,
        visibility=2600.0,
        cloud_cover=0.2,
        tufts=0.03,
        stones=0.1,
        shrubs=0.07,
    ),
    "mountains": Palette(
        lush=rgb("#4f8245"),
        dry=rgb("#9c9c5e"),
        rock=rgb("#85807f"),
        shrub=rgb("#2f5a3c"),
        zenith=rgb("#3872c4"),
        horizon=rgb("#c6d8ea"),
        dry_heights=(-90.0, 230.0),
        rock_slope=0.7,
        snow_line=255.0,
        craggy=True,
        visibility=4600.0,
        tufts=0.8,
        stones=0.8,
    ),
}


def palette_for(terrain: Terrain) -> Palette:
    """A landscape's own palette, or one fitted to a map's heights."""
    if terrain.extent is None or terrain.height_range is None:
        return PALETTES.get(terrain.name, Palette())
    if terrain.name == "course":  # nothing may hide the obstacles
        return Palette(dry_heights=(-0.5, 1.6), rock_slope=0.8, tufts=0.5, stones=0.1, shrubs=0.0)
    low, high = terrain.height_range
    relief = max(high - low, 10.0)
    return Palette(
        rock=rgb("#a5836a"),
        dry_heights=(low - 0.3 * relief, low + 1.2 * relief),
        rock_slope=0.6,
        craggy=True,
        snow_line=max(2600.0, low + 0.6 * relief) if high > 2800 else 1e7,
        visibility=min(max(3300.0, 0.6 * max(terrain.extent)), 24_000.0),
    )
