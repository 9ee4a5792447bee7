"""Features on a coarse grid. Painting them takes far less than indexing all the land that it covers."""

from collections.abc import Sequence

import numpy as np

from sim.arrays import Ints, Points
from sim.terrain.features.feature import Feature, rows_of

_MOST_CELLS = 1024  # a side; places that lie further apart get larger cells


def topmost(features: Sequence[Feature], places: Points, step: float) -> Ints:
    """The index of the last feature within about half a `step` of each place, or -1."""
    if not features:
        return np.full(len(places), -1)
    from PIL import Image, ImageDraw

    rows = rows_of(places)
    cell = max(step, np.ptp(rows, axis=0).max() / _MOST_CELLS)
    first = np.rint(rows.min(axis=0) / cell) - 0.5
    cells = (rows / cell - first).astype(np.int64)
    picture = Image.new("I", tuple((cells.max(axis=0) + 1).tolist()), -1)
    pen = ImageDraw.Draw(picture)
    for index, feature in enumerate(features):
        for ring, ink in ((feature.points, index), *((hole, -1) for hole in feature.holes)):
            corners = np.floor(ring / cell - first).ravel().tolist()
            (pen.line if len(feature.line) else pen.polygon)(corners, ink)
    return np.asarray(picture, np.int64)[cells[:, 1], cells[:, 0]]
