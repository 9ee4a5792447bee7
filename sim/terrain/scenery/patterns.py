"""Random numbers and cloudy patterns that depend on the place and the seed alone.

Saves do not list the trees, so nothing here may use NumPy's generators, which change between versions.
"""

import hashlib
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats, Ints

_SIDE = 256  # texels, after which a pattern repeats


def chances(i: Ints, j: Ints, salt: int) -> Floats:
    """Four numbers from 0 to 1 for each pair of integers, shape (4, ...). The mixing is SplitMix64's."""
    bits = i.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt % 2**64)
    bits = bits + j.astype(np.uint64) * np.uint64(0xD1B54A32D192ED03)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    quarters = np.ascontiguousarray(bits, "<u8").view("<u2").reshape(*bits.shape, 4)
    return (np.moveaxis(quarters, -1, 0) + 0.5) / 2**16


@lru_cache(maxsize=256)
def salt_for(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed:x}/{purpose}".encode()).digest()[:8], "big")


def clouds(x: Floats, y: Floats, texel: float, seed: int) -> tuple[Floats, Floats]:
    """Two unrelated smooth patterns, with mean 0 and deviation 1. Their patches are 4 to 30 texels across."""
    salt = salt_for(seed, f"clouds {texel}")
    # Turned, so that no edge follows the cells.
    u = x * (0.8 / texel) + (y * (0.6 / texel) + salt % 2**16 / _SIDE)
    v = x * (-0.6 / texel) + (y * (0.8 / texel) + (salt >> 16) % 2**16 / _SIDE)
    i, j = np.floor(u), np.floor(v)
    across, up = (u - i).astype(np.float32), (v - j).astype(np.float32)
    corner = (j.astype(np.int64) & (_SIDE - 1)) * (_SIDE + 1) + (i.astype(np.int64) & (_SIDE - 1))
    sw, se, nw, ne = (_table()[offset:].take(corner) for offset in (0, 1, _SIDE + 1, _SIDE + 2))
    south, north = sw + (se - sw) * across, nw + (ne - nw) * across
    both = south + (north - south) * up
    return both.real, both.imag


@cache
def _table() -> NDArray[np.complex64]:
    """White noise with only a band of wavelengths kept. Real and imaginary parts are the two patterns."""
    steps = np.arange(_SIDE)
    white = chances(steps, steps[:, None], 1) - 0.5
    frequency = np.hypot(np.fft.fftfreq(_SIDE), np.fft.fftfreq(_SIDE)[:, None])
    band = np.exp(-((5 * frequency) ** 2)) * frequency / (frequency**2.2 + 50**-2.2)
    table = np.fft.ifft2((white[0] + 1j * white[1]) * band)
    return np.pad(table / table.real.std(), (0, 1), "wrap").astype(np.complex64).ravel()
