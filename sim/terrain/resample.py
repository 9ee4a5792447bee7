"""Bringing a map of any spacing to the 1 m grid."""

import math

import numpy as np

from sim.arrays import Floats, Ints

_BLOCK = 1 << 20  # samples at a time, which bounds the temporaries


def interpolate(samples: Floats, column: Floats, row: Floats) -> Floats:
    """A Catmull-Rom surface through the samples, at fractional indices that broadcast.

    Past the last sample it keeps its slope: a map that ends within a cell needs the corner beyond.
    """
    columns, column_weights = _cubic_taps(column, samples.shape[1])
    rows, row_weights = _cubic_taps(row, samples.shape[0])
    total = np.zeros(np.broadcast_shapes(column.shape, row.shape))
    for j, row_weight in zip(rows, row_weights, strict=True):
        total += row_weight * sum(w * samples[j, i] for i, w in zip(columns, column_weights, strict=True))
    return total


def _cubic_taps(position: Floats, count: int) -> tuple[list[Ints], list[Floats]]:
    """The four samples around each position on one axis, and their weights."""
    beyond = np.maximum(position - (count - 1), 0)
    position = np.clip(position, 0, count - 1)
    left = np.minimum(position.astype(np.int64), max(count - 2, 0))
    t = position - left
    before = t * (t * (2 - t) - 1) / 2
    first = (t * t * (3 * t - 5) + 2) / 2
    second = t * (t * (4 - 3 * t) + 1) / 2
    after = t * t * (t - 1) / 2
    # A sample missing beyond the edge continues the last slope, which keeps a plane a plane.
    no_before, no_after = before * (left == 0), after * (left >= count - 2)
    weights = [
        before - no_before,
        first + 2 * no_before - no_after - beyond,
        second + 2 * no_after - no_before + beyond,
        after - no_after,
    ]
    return [np.clip(left + k, 0, count - 1) for k in (-1, 0, 1, 2)], weights


def span(count: int, spacing: float) -> float:
    """Metres from the first sample to the last. Rounding keeps 30 steps of 0.1 m out of a fourth cell."""
    return round((count - 1) * spacing, 9)


def average_to_metres(samples: Floats, spacing: float) -> Floats:
    """Columns `spacing` apart, under 1 m, averaged into one column a metre."""
    rows, count = samples.shape
    length = span(count, spacing)
    centres = np.minimum(np.arange(math.ceil(length) + 1), length)
    half_width = np.minimum(0.5, np.minimum(centres, length - centres))  # narrower, not lopsided, at edges
    probes = min(math.ceil(1 / spacing), count)
    means = np.zeros((rows, len(centres)), samples.dtype)
    for probe in range(probes):
        position = (centres + half_width * ((2 * probe + 1) / probes - 1)) / spacing
        left = np.clip(position.astype(np.int64), 0, count - 2)
        t = (position - left).astype(samples.dtype)
        for first in range(0, rows, max(1, _BLOCK // count)):
            block = slice(first, first + max(1, _BLOCK // count))
            means[block] += (samples[block][:, left] * (1 - t) + samples[block][:, left + 1] * t) / probes
    # The last column stands at the map's edge so far. Carry the slope of the last metre on to its corner.
    inner = max(len(centres) - 3, 0)
    means[:, -1] += (means[:, -1] - means[:, inner]) * ((math.ceil(length) - length) / (length - inner))
    return means
