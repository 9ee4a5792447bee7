"""Driving times as bands on the map, and a track's check as a coloured line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim.app.ui.units import length_text
from sim.navigation.reach import Reach
from sim.navigation.track_check import COLOURS, TrackCheck
from sim.render.gpu.canvas import Ink
from sim.render.tiles.colours import picture_of
from sim.render.tiles.store import STEPS, Picture, Tile
from sim.terrain.ground import Terrain
from sim.vehicles.spec.bodywork import rgb

Key = list[tuple[str, Ink | None]]
"""Rows of words, each with its swatch or none."""

_BANDS = np.array([rgb(each) for each in ("#fff59a", "#ffc861", "#ff9468", "#e8709f", "#a875e0", "#5f7fe8")])
_NO_WAY, _OPACITY = (0.1, 0.1, 0.14, 0.7), 0.6
_WIDTHS = np.array([0.25, 0.5, 1, 2, 3, 5, 10, 15, 20, 30, 60, 120, 300, 600])  # minutes


@dataclass(frozen=True)
class Bands:
    """A style for tiles. The last band holds all that is further."""

    reach: Reach

    @cached_property
    def width(self) -> float:
        """In minutes."""
        seconds = self.reach.array[np.isfinite(self.reach.array)]
        wanted = np.median(seconds) / 60 / (len(_BANDS) - 1) if len(seconds) else 0.0
        return float(_WIDTHS[_WIDTHS[:-1].searchsorted(wanted)])

    def __call__(self, _: Terrain, tile: Tile) -> Picture:
        from scipy.ndimage import map_coordinates

        reach, steps = self.reach, tile.step * np.arange(STEPS + 1)
        i, j = (
            (first + steps - cells[0]) / reach.cell
            for first, cells in zip(tile.corner, (reach.x, reach.y), strict=True)
        )
        inside = (abs(j - (len(reach.y) - 1) / 2) <= len(reach.y) / 2 + 1)[:, None] & (
            abs(i - (len(reach.x) - 1) / 2) <= len(reach.x) / 2 + 1
        )
        reached, at = np.isfinite(reach.array), np.meshgrid(j, i, indexing="ij")
        share, seconds = (
            map_coordinates(each, at, order=1, mode="nearest")
            for each in (1.0 * reached, np.where(reached, reach.array, 0.0))
        )
        band = np.minimum(seconds / np.maximum(share, 1e-9) / 60 / self.width, len(_BANDS) - 1).astype(int)
        colours = np.where(share[..., None] > 0.5, _BANDS[band], _NO_WAY[:3])
        return picture_of(colours, inside * np.where(share > 0.5, _OPACITY, _NO_WAY[3]))

    def key(self, name: str) -> Key:
        limits = [_minutes_text(each * self.width) for each in range(1, len(_BANDS))]
        words = [*(f"Up to {each}" for each in limits), f"Over {limits[-1]}"]
        rows: Key = [
            (each, (red, green, blue, 1.0))
            for each, (red, green, blue) in zip(words, _BANDS.tolist(), strict=True)
        ]
        return [(f"Driving time for the {name}", None), *rows, ("No way found", _NO_WAY)]


def _minutes_text(minutes: float) -> str:
    whole, seconds = divmod(round(60 * minutes), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((whole, "min"), (seconds, "s")) if count)


def ink_for(reason: str) -> Ink:
    return (*rgb(COLOURS[reason]), 1.0)


def track_key(check: TrackCheck, name: str) -> Key:
    reasons, counts = np.unique(check.reason, return_counts=True)
    metres = dict(zip(reasons.tolist(), check.length * counts / counts.sum(), strict=True))
    rows: Key = [
        (f"{each.capitalize() or 'Drivable'}: {length_text(metres[each])}", ink_for(each))
        for each in COLOURS
        if each in metres
    ]
    doubts: Key = [(note.split(":")[0].split(",")[0].removesuffix("."), None) for note in check.notes]
    return [(f"The {name} on this track", None), *rows, *doubts]
