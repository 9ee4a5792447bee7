"""What the wheels and the hull sound like on the ground: rolling, splashes and thuds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sim.app.sound import RATE
from sim.arrays import Floats
from sim.terrain.scenery.surfaces import SURFACES

_LOOP = 2**15  # samples: 1.5 s, after which a surface's noise repeats without a seam
_LOUDEST = 0.03  # root mean square of rolling, as a share of full scale
_FULL_SPEED = 15.0  # m/s at which rolling and a blow are at their loudest


class Timbre(NamedTuple):
    pitch: float  # Hz in the middle of the noise
    octaves: float  # of spread on either side
    flutter: float  # Hz at which its loudness changes: low sloshes, and high crunches
    roughness: float  # how much it changes; 0 is a steady hiss
    loudness: float


TIMBRES = {
    "grass": Timbre(700, 0.9, 12, 0.25, 0.45),
    "dirt": Timbre(1300, 0.8, 90, 0.8, 0.8),
    "sand": Timbre(3600, 0.6, 20, 0.1, 0.6),
    "rock": Timbre(170, 0.7, 35, 0.5, 1.0),
    "snow": Timbre(420, 0.4, 140, 0.9, 0.8),
    "water": Timbre(2100, 1.0, 7, 0.6, 1.3),
    "gravel": Timbre(5800, 0.7, 170, 1.0, 1.0),
    "asphalt": Timbre(270, 0.45, 5, 0.05, 0.5),
}


class Rolling:
    """Each chunk fades from the last one's mix of surfaces, so there are no clicks."""

    def __init__(self) -> None:
        self._gains, self._position = np.zeros(len(SURFACES)), 0

    def chunk(self, count: int, shares: Floats, speed: float) -> Floats:
        """`shares` has, for each of `SURFACES`, the share of the wheels that press on it."""
        gains = np.sqrt(shares) * min(abs(speed) / _FULL_SPEED, 1.0) ** 0.7 * _LOUDEST
        places, wave = (self._position + np.arange(count)) % _LOOP, np.zeros(count)
        for surface in np.flatnonzero(gains + self._gains):
            fade = np.linspace(self._gains[surface], gains[surface], count)
            wave += _noise(TIMBRES[SURFACES[surface]])[places] * fade
        self._gains, self._position = gains, self._position + count
        return wave


def thud(speed_lost: float) -> Floats:
    """A blow: a low note that falls as it dies away, under a short crack."""
    time = np.arange(RATE // 3) / RATE
    note = np.sin(2 * np.pi * (55 * time + 3 * (1 - np.exp(-time / 0.04)))) * np.exp(-time / 0.06)
    crack = np.tanh(_noise(TIMBRES["grass"])[: len(time)]) * np.exp(-time / 0.025)
    return (note + crack) * np.minimum(time / 0.002, 1) * 0.3 * min(speed_lost / _FULL_SPEED, 1.0) ** 0.6


def splash(speed: float) -> Floats:
    """Driving into water."""
    time = np.arange(RATE) / RATE
    swell = np.minimum(time / 0.04, 1) * np.exp(-time / 0.2) * (1 - time)
    return np.tanh(_noise(TIMBRES["water"])[:RATE]) * swell * 0.3 * min(abs(speed) / _FULL_SPEED, 1.0)


@cache
def _noise(timbre: Timbre) -> Floats:
    random = np.random.default_rng(round(timbre.pitch))

    def band(pitch: float, octaves: float) -> Floats:
        hertz = np.fft.rfftfreq(_LOOP, 1 / RATE) + 1e-3
        strengths = np.exp(-0.5 * (np.log2(hertz / pitch) / octaves) ** 2) / np.sqrt(hertz)
        wave = np.fft.irfft(strengths * np.exp(2j * np.pi * random.random(len(hertz))))
        return wave / wave.std()

    wave = band(timbre.pitch, timbre.octaves) * np.exp(timbre.roughness * band(timbre.flutter, 0.8))
    return 4 * np.tanh(wave / wave.std() / 4) * timbre.loudness  # the rare peaks are rounded off
