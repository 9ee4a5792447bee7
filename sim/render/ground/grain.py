"""Seamless noise patterns for surface detail and clouds."""

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Floats

GRAIN_SIZE = 256


def cloudy_noise(size: int, seed: int, finest: float, coarsest: float, roughness: float = 1.0) -> Floats:
    """A square that tiles, with mean 0, deviation 1, and features between two sizes in texels.

    A `roughness` of 1 gives every octave the same weight; more favours the large ones.
    """
    white = np.random.default_rng(seed).standard_normal((size, size))
    frequency = np.hypot(np.fft.rfftfreq(size), np.fft.fftfreq(size)[:, None]) + 1e-6
    band = np.exp(-((frequency * finest) ** 2)) * (1 - np.exp(-((frequency * coarsest) ** 4)))
    pattern = np.fft.irfft2(np.fft.rfft2(white) * band / frequency**roughness)
    return (pattern / pattern.std()).astype(np.float32)


def grain_texels() -> NDArray[np.uint8]:
    """Red: speckle. Green: blotches. Blue: the blotches' slope towards the sun. Alpha: wind ripples."""
    speckle = cloudy_noise(GRAIN_SIZE, seed=2, finest=2, coarsest=24, roughness=0.7)
    blotches = cloudy_noise(GRAIN_SIZE, seed=3, finest=3, coarsest=110, roughness=1.55)
    relief = np.roll(blotches, -1, axis=1) - np.roll(blotches, 1, axis=1)
    across = np.arange(GRAIN_SIZE) / GRAIN_SIZE
    wander = cloudy_noise(GRAIN_SIZE, seed=4, finest=26, coarsest=140, roughness=1.6)
    phase = 2 * np.pi * (22 * across + 9 * across[:, None] + 0.55 * wander)
    ripples = np.sin(phase + 0.5 * np.sin(phase)) * np.clip(1.2 + 0.5 * np.roll(wander, 90, axis=0), 0.1, 2)
    channels = np.dstack([speckle, blotches, relief / relief.std(), ripples])
    return np.clip(128 + 42 * channels, 0, 255).astype(np.uint8)
