"""A quiet engine."""

from typing import NamedTuple

import numpy as np

from sim.app.sound import RATE
from sim.arrays import Floats

_LOUDEST = 0.16  # of full scale


class Voice(NamedTuple):
    idle: float  # firings a second
    flat_out: float
    harmonics: tuple[float, ...]  # of half the firing rate; the odd ones make an engine lumpy
    rasp: float  # the share of noise


VOICES = {
    "buzz": Voice(48, 185, (0.25, 1, 0.2, 0.7, 0.15, 0.55, 0.1, 0.4, 0.05, 0.3, 0.0, 0.2), 0.10),
    "hum": Voice(42, 140, (0.15, 1, 0.25, 0.6, 0.1, 0.3, 0.05, 0.15), 0.06),
    "rumble": Voice(30, 72, (0.6, 1, 0.7, 0.8, 0.45, 0.5, 0.3, 0.3, 0.2, 0.15), 0.22),
}


class Engine:
    """Each chunk glides from where the last one ended, so there are no clicks."""

    def __init__(self) -> None:
        self._phase = self._pitch = self._volume = 0.0
        self._random = np.random.default_rng(0)

    def chunk(self, count: int, voice: Voice, pace: float, effort: float, audible: bool) -> Floats:
        """`count` samples. `pace` is the share of top speed, and `effort` the engine's load."""
        revs = 0.8 * min(pace, 1.2) + 0.2 * effort
        wanted = voice.idle + (voice.flat_out - voice.idle) * revs
        start = self._pitch or wanted
        pitch = start + (wanted - start) * 0.45
        volume = (self._volume + 0.35 + 0.2 * min(pace, 1.0) + 0.45 * effort) / 2 if audible else 0.0
        phases = self._phase + np.cumsum(np.linspace(start, pitch, count)) * (np.pi / RATE)

        numbers = np.arange(1, len(voice.harmonics) + 1)
        wave = np.sin(np.outer(phases, numbers).astype(np.float32)) @ voice.harmonics / sum(voice.harmonics)
        hiss = np.convolve(self._random.uniform(-1, 1, count + 7), np.full(8, 0.25), "valid")
        wave += voice.rasp * hiss * (1 + np.sin(2 * phases)) / 2
        wave *= np.linspace(self._volume, volume, count) * _LOUDEST
        self._phase, self._pitch, self._volume = phases[-1] % (2 * np.pi), pitch, volume
        return wave

    @property
    def silent(self) -> bool:
        return self._volume == 0
