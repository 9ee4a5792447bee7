"""A quiet synthesised engine. With no audio device it is silent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.app.platform.sdl import pygame
from sim.world import State

RATE = 22_050  # samples a second
_CHUNK = 1536  # samples: 70 ms, so that one playing and one queued outlast a slow frame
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


class Synthesiser:
    """Each chunk glides from where the last one ended, so there are no clicks."""

    def __init__(self) -> None:
        self._phase = self._pitch = self._volume = 0.0
        self._random = np.random.default_rng(0)

    def chunk(self, voice: Voice, pace: float, effort: float, audible: bool) -> NDArray[np.int16]:
        """`pace` is the share of top speed, and `effort` the engine's load."""
        revs = 0.8 * min(pace, 1.2) + 0.2 * effort
        wanted = voice.idle + (voice.flat_out - voice.idle) * revs
        start = self._pitch or wanted
        pitch = start + (wanted - start) * 0.45
        volume = (self._volume + 0.35 + 0.2 * min(pace, 1.0) + 0.45 * effort) / 2 if audible else 0.0
        phases = self._phase + np.cumsum(np.linspace(start, pitch, _CHUNK)) * (np.pi / RATE)

        numbers = np.arange(1, len(voice.harmonics) + 1)
        wave = np.sin(np.outer(phases, numbers).astype(np.float32)) @ voice.harmonics / sum(voice.harmonics)
        hiss = np.convolve(self._random.uniform(-1, 1, _CHUNK + 7), np.full(8, 0.25), "valid")
        wave += voice.rasp * hiss * (1 + np.sin(2 * phases)) / 2
        wave *= np.linspace(self._volume, volume, _CHUNK) * _LOUDEST
        self._phase, self._pitch, self._volume = phases[-1] % (2 * np.pi), pitch, volume
        return (wave * 32767).astype(np.int16)

    @property
    def silent(self) -> bool:
        return self._volume == 0


class EngineSound:
    def __init__(self) -> None:
        self._synthesiser = Synthesiser()
        self._channel = None
        try:
            with _no_error_output():
                pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
            self._channel = pygame.mixer.Channel(0)
        except (pygame.error, NotImplementedError):  # no device, or a pygame built without a mixer
            pass

    def play(self, state: State, audible: bool) -> None:
        """Call every frame."""
        if not self._channel or self._channel.get_queue() or (not audible and self._synthesiser.silent):
            return
        pace = abs(state.speed) / state.vehicle.top_speed
        samples = self._synthesiser.chunk(VOICES[state.vehicle.engine], pace, state.effort, audible)
        self._channel.queue(pygame.mixer.Sound(buffer=samples.tobytes()))


@contextmanager
def _no_error_output() -> Iterator[None]:
    """ALSA writes a screenful straight to the terminal when it finds no card."""
    if os.name != "posix":
        yield
        return
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
