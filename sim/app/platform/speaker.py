"""Playing a drive's sound. With no audio device it is silent."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sim.app.drive.playback import Playback
from sim.app.modes.mode import Mode
from sim.app.sdl import pygame
from sim.app.sound import RATE
from sim.app.sound.cues import Cues
from sim.app.sound.mix import Mix
from sim.arrays import Floats

_CHUNK = 0.07, 0.3  # s, shortest and longest. One is queued a frame, so it must outlast a slow frame


class Speaker:
    def __init__(self) -> None:
        self._mix, self._cues, self._channel, self._volume = Mix(), Cues(), None, 0.0
        self._last_frame, self._slowest = time.perf_counter(), 0.0
        try:
            with _no_error_output():
                pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
            pygame.mixer.set_reserved(1)
            self._channel = pygame.mixer.Channel(0)
        except (pygame.error, NotImplementedError):  # no device, or a pygame built without a mixer
            pass

    def play(self, playback: Playback, volume: float) -> None:
        """Call every frame. `volume` runs from 0 to 1."""
        if not self._channel:
            return
        if self._hear not in playback.listeners:
            playback.listeners.append(self._hear)
        now, mode = time.perf_counter(), playback.mode
        for effect in (*self._mix.take_effects(playback.frame), *self._cues.take()):
            if volume and not playback.rewinding:
                _sound(effect, volume).play()
        frame, self._last_frame = now - self._last_frame, now
        if not volume and self._mix.silent:
            return
        self._slowest = max(min(frame, _CHUNK[1]), 0.9 * self._slowest)
        if volume:
            self._volume = volume  # the fade to silence is played at the last volume
        playing = self._is_playing()
        if not (playing and self._channel.get_queue()):
            count = round(RATE * np.clip(1.3 * self._slowest, *_CHUNK))
            chunk = _sound(self._mix.chunk(count, mode.terrain, playback.frame, volume > 0), self._volume)
            (self._channel.queue if playing else self._channel.play)(chunk)

    def _hear(self, mode: Mode) -> None:
        self._mix.hear(mode.frame.first)
        self._cues.hear(mode)

    def _is_playing(self) -> bool:
        """A sound that is queued just as the last one ends stays in pygame's queue for ever."""
        assert self._channel
        if not self._channel.get_busy() and self._channel.get_queue():
            time.sleep(0.001)  # or else the audio thread is only waiting for its turn to start it
        return self._channel.get_busy()


def _sound(wave: Floats, volume: float) -> "pygame.mixer.Sound":
    """The volume is squared, since the ear hears even steps that way."""
    return pygame.mixer.Sound(buffer=(np.clip(wave * volume**2, -1, 1) * 32767).astype(np.int16).tobytes())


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
