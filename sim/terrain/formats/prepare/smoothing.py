"""Filling voids and removing terraces. Both stretch a membrane over the map, held by what is known.

Averaging neighbours relaxes the membrane, but only a few samples far. So a map of half the size is
solved first, and gives the first guess; the work then grows only as the number of samples.
"""

from collections.abc import Callable, Iterator

import numpy as np

from sim.arrays import Bools, Floats, bands

Report = Callable[[float], None]

_SWEEPS = (4, 40)  # the fewest, for huge maps, and the most; fewer leave creases at a void's rim
_SWEEP_BUDGET = 2e7  # samples averaged at one size of map
_TERRACE_HALVINGS = 5  # more would smooth terraces over 100 samples wide, but tilt true plains


def fill_voids(samples: Floats, voids: Bools, report: Report = lambda fraction: None) -> None:
    """Replace the voids, which are NaN, by a smooth surface that stays within the known heights."""
    coarse = _halved(samples)
    coarse_voids = np.isnan(coarse)
    if coarse_voids.any():
        fill_voids(coarse, coarse_voids)
    boxes = list(_boxes_around(voids))
    for rows, columns in boxes:
        np.copyto(samples[rows, columns], _doubled(coarse, rows, columns), where=voids[rows, columns])
    for _ in _sweeps(sum(voids[box].size for box in boxes), report):
        for rows, columns in boxes:
            np.copyto(samples[rows, columns], _averaged(samples, rows, columns), where=voids[rows, columns])


def remove_terraces(levels: Floats, report: Report) -> None:
    """Smooth a map of whole levels in place. No sample moves by over half a level, and the range is kept."""
    low, high = levels.min(), levels.max()
    smooth = _taut(levels, _TERRACE_HALVINGS, report)
    for extreme in low, high:
        _restore(smooth, levels == extreme, extreme)
    np.clip(smooth, low, high, out=levels)


def _taut(levels: Floats, halvings: int, report: Report = lambda fraction: None) -> Floats:
    """The membrane that stays within half a level of every sample."""
    columns = slice(0, levels.shape[1])
    smooth = levels.copy()

    def hold(rows: slice, wanted: Floats) -> None:
        smooth[rows] = levels[rows] + np.clip(wanted - levels[rows], -0.499, 0.499)

    if halvings and min(levels.shape) >= 16:
        coarse = _taut(_halved(levels), halvings - 1)
        for rows in bands(levels.shape):
            hold(rows, _doubled(coarse, rows, columns))
    for _ in _sweeps(levels.size, report):
        for rows in bands(levels.shape):
            hold(rows, _averaged(smooth, rows, columns))
    return smooth


def _restore(smooth: Floats, summit: Bools, level: float) -> None:
    """A taut membrane cuts the top off the highest level, or the floor off the lowest: round it out again."""
    boxes = list(_boxes_around(summit))
    dome = summit.astype(np.float32)
    for _ in _sweeps(sum(summit[box].size for box in boxes), lambda fraction: None):
        for rows, columns in boxes:
            dome[rows, columns] = _averaged(dome, rows, columns) * summit[rows, columns]
    peak = dome.max()
    for box in boxes:
        smooth[box] += (level - smooth[box]) * (dome[box] / peak)


def _sweeps(size: int, report: Report) -> Iterator[int]:
    count = int(np.clip(_SWEEP_BUDGET / size, *_SWEEPS))
    for sweep in range(count):
        report(sweep / count)
        yield sweep


def _boxes_around(mask: Bools) -> Iterator[tuple[slice, slice]]:
    for rows in bands(mask.shape):
        (columns,) = np.nonzero(mask[rows].any(axis=0))
        if columns.size:
            yield rows, slice(int(columns[0]), int(columns[-1]) + 1)


def _averaged(samples: Floats, rows: slice, columns: slice) -> Floats:
    """The mean of each sample in the box and its four neighbours."""
    box = samples[max(rows.start - 1, 0) : rows.stop + 1, max(columns.start - 1, 0) : columns.stop + 1]
    at_edge = [
        (int(span.start == 0), int(span.stop == count))
        for span, count in zip((rows, columns), samples.shape, strict=True)
    ]
    box = np.pad(box, at_edge, mode="edge")
    middle = box[1:-1, 1:-1]
    return middle + (box[:-2, 1:-1] + box[2:, 1:-1] + box[1:-1, :-2] + box[1:-1, 2:] - 4 * middle) / 5


def _halved(samples: Floats) -> Floats:
    """The mean of each 2 by 2 block's known samples; NaN where it has none."""
    rows, columns = samples.shape
    coarse = np.empty(((rows + 1) // 2, (columns + 1) // 2), samples.dtype)

    def block_sums(values: Floats) -> Floats:
        pairs = values[::2] + values[1::2]
        return pairs[:, ::2] + pairs[:, 1::2]

    for band in bands(samples.shape, multiple=2):
        part = np.pad(samples[band], ((0, (band.stop - band.start) % 2), (0, columns % 2)), mode="edge")
        void = np.isnan(part)
        part[void] = 0
        with np.errstate(invalid="ignore"):
            means = block_sums(part) / block_sums((~void).astype(samples.dtype))
        coarse[band.start // 2 : (band.stop + 1) // 2] = means
    return coarse


def _doubled(coarse: Floats, rows: slice, columns: slice) -> Floats:
    """A box of the full-size map, interpolated from the halved one."""
    for axis, span in enumerate((rows, columns)):
        index = np.arange(span.start, span.stop)
        nearer = coarse.take(index // 2, axis)
        further = coarse.take(index // 2 + 2 * (index % 2) - 1, axis, mode="clip")
        coarse = nearer + (further - nearer) / 4
    return coarse
