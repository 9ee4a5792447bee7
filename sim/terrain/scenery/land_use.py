"""What features do to the land cover: areas lay their own, and nothing grows on roads, plots or water."""

from dataclasses import replace

import numpy as np

from sim.arrays import Floats, Points
from sim.terrain.features.feature import AREAS, COVERS, ROADS, SOLIDS, WATERS
from sim.terrain.features.layer import COARSEST, FeatureLayer
from sim.terrain.features.lines import least_in_runs
from sim.terrain.features.segments import STYLES, Heights, SegmentIndex
from sim.terrain.scenery.cover import FAR_OUTSIDE, Cover, ramp

_CROPS = np.array([-0.8, 1.9, 1.35, -0.35, 1.75, 0.85, 2.0])  # a field's `dryness`, by its number
_SWATH = 6.0  # m from one of a field's stripes to the next
_STREAMS_SHOWN = 2.0  # m between samples; on a coarser grid a stream's bed would be a row of spots
_GARDEN = 2.5  # m more that trees keep from a wall than from a road
_MEADOW = 8.0  # m more that crops keep from a lake or a house
_FAR = 30.0  # m; further than any index reaches


def with_features(
    cover: Cover,
    layer: FeatureLayer,
    natural: Heights,
    places: Points,
    heights: Floats,
    sea: float,
    step: float,
) -> Cover:
    """`places` and `heights` have the cover's shape. `sea` is -inf where there is none."""
    flat, built = places.ravel(), np.full(places.size, _FAR, np.float32)
    heights, margins, meadow = heights.ravel(), cover.margins.reshape(4, -1).copy(), built.copy()
    sharpness = min(1.0, 4 / step)  # margins must stay within their limits from one sample to the next
    if step <= COARSEST[WATERS]:
        waters = layer.index(WATERS, flat, natural)
        pairs = waters.inside_or_near(flat).nearest()
        stream = waters.segments.half_width[pairs.segment] > 0
        beach = np.where(stream, -1.5 * pairs.gap - 9 * (step > _STREAMS_SHOWN), sharpness * (1 - pairs.gap))
        beach -= 4 * np.maximum(
            heights[pairs.point] - waters.heights(pairs) - 0.3, 0.0
        )  # a road's bank is dry
        margins[1, pairs.point] = np.maximum(margins[1, pairs.point], beach)
        margins[2:, pairs.point] = np.minimum(margins[2:, pairs.point], pairs.gap)
        built[pairs.point], meadow[pairs.point] = pairs.gap, pairs.gap - np.where(stream, 2.0, _MEADOW)
    else:
        built[np.isfinite(layer.lakes_from_afar(flat, step))] = 0.0
    for group, more in ((ROADS, 0.0), (SOLIDS, _GARDEN)):
        if step <= COARSEST[group]:
            index = layer.index(group, flat, natural)
            pairs = (index.pairs(flat) if group == ROADS else index.inside_or_near(flat)).nearest()
            built[pairs.point] = np.minimum(built[pairs.point], pairs.gap - more)
    if step <= COARSEST[SOLIDS]:
        houses = pairs.some(np.flatnonzero(index.segments.style[pairs.segment] == STYLES.index("building")))
        meadow[houses.point] = np.minimum(meadow[houses.point], houses.gap - _MEADOW)

    woods, fertile, dryness = (each.ravel() for each in (cover.woods, cover.fertile, cover.dryness))
    room, laid = built, np.zeros(len(flat), bool)
    if step <= COARSEST[AREAS]:
        found = _areas(layer.index(AREAS, flat, natural), flat, step)
    else:
        found = _far_areas(layer, flat, step)
    if found:
        (wood, clearing, field, *surfaces), crop, hedge = found
        covered = np.maximum(field, np.max(surfaces, axis=0))
        margins = np.minimum(margins, -sharpness * covered)
        margins[[2, 1, 3]] = np.maximum(margins[[2, 1, 3]], sharpness * np.array(surfaces))
        cleared, planted = np.maximum(covered, clearing), np.maximum(wood, hedge)
        ashore = ramp(0.2, 0.9, heights - sea)
        wild, wooded = ramp(step / 2, -step / 2, cleared), ramp(-step / 2, step / 2, planted) * ashore
        wooded *= np.where(hedge > wood, ramp(-1.2, 1.0, cover.mottle.ravel()) * min(0.8, 4 / step), 1.0)
        woods, fertile = (np.maximum(each * wild, wooded) for each in (woods, fertile))
        sown = ramp(-step / 2, step / 2, field) * ramp(1.5, 1.5 + step, np.minimum(built, meadow))
        dryness, room, laid = dryness + (crop - dryness) * sown, np.minimum(built, -cleared + 2), covered > 0
    woods = woods * ramp(0.0, 4.0, built)

    shape = places.shape
    return replace(
        cover,
        margins=margins.clip(-FAR_OUTSIDE, FAR_OUTSIDE).reshape(4, *shape),
        woods=woods.reshape(shape),
        fertile=fertile.reshape(shape),
        dryness=dryness.reshape(shape),
        built=built.reshape(shape),
        room=room.reshape(shape),
        laid=laid.reshape(shape),
    )


def _areas(index: SegmentIndex, places: Points, step: float) -> tuple[Floats, Floats, Floats] | None:
    """Metres inside each of `COVERS`, shape (6, n); the dryness of a field's crop; metres inside a hedge."""
    pairs, segments = index.inside_or_near(places), index.segments
    if not len(pairs.point):
        return None
    # An area hides the earlier ones of other covers, and joins those of its own without a seam.
    covers = segments.style[pairs.segment] - STYLES.index(COVERS[0])
    ranks, top = segments.number[pairs.segment] * len(COVERS) + covers, np.full(len(places), -(2**62))
    np.maximum.at(top, pairs.point[pairs.gap < 0], ranks[pairs.gap < 0])
    shown = np.flatnonzero((ranks >= top[pairs.point]) | (covers == top[pairs.point] % len(COVERS)))
    pairs, covers = pairs.some(shown), covers[shown]
    inside = np.full((len(COVERS), len(places)), -_FAR, np.float32)
    np.maximum.at(inside, (covers, pairs.point), -pairs.gap)

    fields = pairs.some(np.flatnonzero(covers == COVERS.index("field")))
    fields = fields.some(least_in_runs(fields.gap, fields.point))
    crop, hedge = np.zeros(len(places), np.float32), np.full(len(places), -_FAR, np.float32)
    crop[fields.point] = _CROPS[segments.number[fields.segment] % len(_CROPS)]
    if step <= _SWATH / 3:  # the stripes run along the field's first side
        side = segments.owner.searchsorted(segments.owner[fields.segment])
        across = ((places[fields.point] - segments.start[side]) * segments.direction[side].conj()).imag
        crop[fields.point] += 0.16 * np.cos(2 * np.pi / _SWATH * across)
    half = segments.size[fields.segment] / 2
    hedge[fields.point] = np.where(half > 0, half - abs(fields.gap - half), -_FAR)
    return inside, crop, hedge


def _far_areas(layer: FeatureLayer, places: Points, step: float) -> tuple[Floats, Floats, Floats] | None:
    """Likewise, with one crop and no hedges."""
    covers = layer.from_afar(AREAS, places, step, lambda area: COVERS.index(area.surface))
    if np.isinf(covers).all():
        return None
    inside = np.where(covers == np.arange(len(COVERS))[:, None], step, -step).astype(np.float32)
    return inside, np.full(len(places), _CROPS.mean(), np.float32), inside[0] * 0 - step
