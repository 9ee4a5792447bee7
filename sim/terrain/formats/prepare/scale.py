"""Bringing samples to metres, and guessing a scale that drives well where the file has none."""

import numpy as np

from sim.arrays import Bools, Floats, Ints
from sim.terrain.formats.grid import Grid, metres_in
from sim.terrain.formats.options import Options
from sim.terrain.heightmap import MAX_HEIGHT, checked_spacing

_GOOD_SLOPE = 0.35  # nine tenths of the sloping ground is gentler than this, at a guessed relief
_CLIFF_SLOPE = 1.2  # and all but a hundredth is gentler than this, so that rocks do not become spikes
_STEEP_SLOPE = 0.65  # nine tenths is gentler than this, at a guessed spacing
_USUAL_SPACINGS = (2, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)  # m
_PROBES = 200  # a side


def to_metres(grid: Grid, voids: Bools | None, options: Options) -> tuple[float, float]:
    """Turn the grid's samples into metres, in place, and return its spacing."""
    samples = grid.samples
    if grid.depths:
        np.subtract(0.0, samples, out=samples)
        grid.notes.append("The file gives depths, which are turned into heights below zero.")
    low, high = float(samples.min()), float(samples.max())
    unit = metres_in(options.height_unit) or grid.unit
    spacing = grid.spacing if options.spacing is None else checked_spacing(options.spacing)

    if unit is None:
        if spacing is None:
            spacing = 1.0, 1.0
            grid.notes.append("Guessed 1 m between samples (--spacing overrides).")
        relief = options.relief or _guess_relief(grid, voids, spacing, high - low)
        _stretch(samples, low, high, 0.0, relief)
        return spacing

    if options.relief:
        _stretch(samples, low, high, low * unit, options.relief)
    elif unit != 1:
        samples *= unit
    return spacing or _guess_spacing(grid, voids)


def probe_slopes(samples: Floats, spacing: tuple[float, float]) -> Floats:
    """Rise over run at places spread across the map."""
    j, i = _probes(samples)
    here = samples[j, i].astype(np.float64)
    return np.hypot((samples[j, i + 1] - here) / spacing[0], (samples[j + 1, i] - here) / spacing[1])


def slopes(samples: Floats, spacing: tuple[float, float], voids: Bools | None = None) -> Floats:
    """The same, leaving out voids and level ground such as sea."""
    found = probe_slopes(samples, spacing)
    telling = np.isfinite(found) & (found > 0)
    if voids is not None:
        telling &= ~voids[_probes(samples)]
    return found[telling] if telling.any() else np.zeros(1)


def _probes(samples: Floats) -> tuple[Ints, Ints]:
    j, i = (np.linspace(0, count - 2, min(count - 1, _PROBES)).astype(np.int64) for count in samples.shape)
    return j[:, None], i


def _is_built(samples: Floats) -> bool:
    """Whether the map is mostly level, and what is not is walls, as in a test course. Hillsides go on."""
    j, i = _probes(samples)
    ahead = np.arange(5)[:, None, None]
    runs = (
        samples[j, np.minimum(i + ahead, samples.shape[1] - 1)],
        samples[np.minimum(j + ahead, len(samples) - 1), i],
    )
    east, north = (np.diff(run, axis=0) != 0 for run in runs)
    sloping, hillside = east[0] | north[0], east.all(axis=0) | north.all(axis=0)
    return bool(sloping.mean() < 0.5 and hillside.sum() < sloping.sum() / 2)


def _stretch(samples: Floats, low: float, high: float, base: float, relief: float) -> None:
    samples -= low
    if high > low:
        samples /= high - low
        samples *= relief
    samples += base


def _guess_relief(grid: Grid, voids: Bools | None, spacing: tuple[float, float], levels: float) -> float:
    steep, steepest = np.percentile(slopes(grid.samples, spacing, voids), [90, 99])
    excess = float(max(steep / _GOOD_SLOPE, steepest / _CLIFF_SLOPE))  # at a metre to each level
    shorter_side = min((grid.samples.shape[1] - 1) * spacing[0], (grid.samples.shape[0] - 1) * spacing[1])
    relief = min(levels / excess, shorter_side / 4, MAX_HEIGHT) if excess else 0.0
    relief = float(f"{relief or shorter_side / 50:.2g}") if levels else 0.0
    grid.notes.append(f"Guessed {relief:g} m from lowest to highest (--relief overrides).")
    return relief


def _guess_spacing(grid: Grid, voids: Bools | None) -> tuple[float, float]:
    """1 m, unless that would make most of the map steeper than 45 degrees."""
    typical, steep = np.percentile(slopes(grid.samples, (1.0, 1.0), voids), [50, 90])
    gentle = (each for each in _USUAL_SPACINGS if steep / each <= _STEEP_SLOPE)
    spacing = 1.0 if typical <= 1 or _is_built(grid.samples) else float(next(gentle, _USUAL_SPACINGS[-1]))
    grid.notes.append(f"Guessed {spacing:g} m between samples (--spacing overrides).")
    return spacing, spacing
