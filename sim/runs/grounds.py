"""What a run stores of a ground: all of it, a large map's name, or the part round the drive."""

import hashlib
import json
from dataclasses import replace
from typing import Any

import numpy as np

from sim.arrays import Floats, Points
from sim.terrain.edits import EDIT_TILE
from sim.terrain.features.feature import ERASED, Feature, rows_of
from sim.terrain.features.layer import BANKS
from sim.terrain.features.packing import packed
from sim.terrain.formats.saves.excerpt import EXACT, excerpt_of
from sim.terrain.formats.saves.writing import Snapshot, take_snapshot
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap

LARGEST_MAP = 2 << 20  # bytes of samples that a run holds whole
_SCULPTED = 250.0  # m from the drive, within which an excerpt has the sculpting
_FEATURE_ROOM = 1_200_000  # bytes, before they are deflated
_BACKDROP_STEP = 1.0  # m


def fingerprint(terrain: Terrain) -> str:
    """Of all that decides what a wheel meets. Records are filed under it, so it must never change."""
    natural = (
        [*terrain.heights.shape, *terrain.spacing, terrain.checksum]
        if isinstance(terrain, HeightMap)
        else getattr(terrain, "seed", None)
    )
    digest = hashlib.sha256(
        json.dumps([terrain.kind, natural, terrain.scenery, terrain.water_level]).encode()
    )
    for key, tile in sorted(terrain.edits.tiles.items()):
        if tile.any():
            digest.update(np.array(key, "<i8").tobytes() + tile.astype("<f4").tobytes())
    # Their order counts, but not their own numbers, which adding one and undoing it would change.
    table, points, lines, *_ = packed(
        [feature for _, feature in sorted(terrain.edits.features.copy().items())]
    )
    table[:, 0] = np.minimum(table[:, 0], 0)
    digest.update(table[:, :-1].tobytes() + points.tobytes() + lines.tobytes())
    return digest.hexdigest()


def is_large(terrain: Terrain, share: float = 1.0) -> bool:
    """Whether its samples take more than this share of `LARGEST_MAP`."""
    is_map = terrain.kind != "course"
    return is_map and isinstance(terrain, HeightMap) and terrain.heights.nbytes > share * LARGEST_MAP


def named_map(terrain: Terrain, portable: bool) -> dict[str, Any] | str | None:
    """Where to find the samples that the run leaves out. A `portable` run names no file."""
    if terrain.kind == "course":
        return "course"
    source = terrain.source
    if portable or not (is_large(terrain) and source.paths):
        return None
    options = {name: value for name, value in source.keywords.items() if name != "features"}  # it holds those
    return {"files": [str(path) for path in source.paths], "options": options}


def part_round(terrain: Terrain, line: Points) -> Snapshot:
    """All that a wheel may meet near the line, and as much of the view as there is room for."""
    from scipy.spatial import KDTree

    whole, tree = take_snapshot(terrain), KDTree(rows_of(line))
    middles = (np.reshape(list(whole.tiles), (-1, 2)) + 0.5) * EDIT_TILE
    tiles = {
        key: tile
        for (key, tile), gap in zip(whole.tiles.items(), tree.query(middles)[0], strict=True)
        if gap < _SCULPTED
    }
    part = replace(whole, tiles=tiles, features=_features_round(whole.features, tree))
    if not isinstance(terrain, HeightMap):
        return part
    backdrop = [
        each._replace(heights=np.rint(each.heights / _BACKDROP_STEP) * _BACKDROP_STEP)
        for each in whole.backdrop
    ]
    return replace(
        part, backdrop=tuple(backdrop), excerpt=excerpt_of(terrain, line) if is_large(terrain, 0.5) else None
    )


def _features_round(features: dict[int, Feature], line: Any) -> dict[int, Feature]:
    """Those that may touch the exact ground, and then those that look largest from it."""
    if not features:
        return {}
    listed = list(features.values())
    low, high = np.reshape([each.bounds for each in listed], (-1, 2, 2)).swapaxes(0, 1)
    across: Floats = np.hypot(*(high - low).T)
    gaps = line.query((low + high) / 2)[0] - across / 2 - EXACT - BANKS
    gaps[[each.kind == ERASED for each in listed]] = 0.0
    order = np.argsort(gaps / np.sqrt(across + 1), kind="stable")
    sizes = np.array([72 + 16 * each.size + 40 * len(each.line) + each.backfill.nbytes for each in listed])
    kept = order[(gaps[order] <= 0) | (sizes[order].cumsum() < _FEATURE_ROOM)]
    return {listed[each].number: listed[each] for each in np.sort(kept).tolist()}
