"""A race's signals: pips for the countdown, a chime at each gate, and a fanfare at the finish."""

import math

import numpy as np

from sim.app.modes.mode import Mode
from sim.app.sound import RATE
from sim.arrays import Floats
from sim.world import TICK

_PIP, _GO, _GATE, _FANFARE = (440,), (880,), (1319, 1760), (523, 659, 784, 1047, 784, 1047)  # Hz
_BEAT = 0.11  # s from one note to the next


class Cues:
    def __init__(self) -> None:
        self._clock, self._gate = -math.inf, 0
        self._due: list[Floats] = []

    def hear(self, mode: Mode) -> None:
        """Call after every tick. Going back, or leaping on, makes no sound."""
        clock, gate = mode.clock, mode.next_gate
        if clock is None or mode.course is None:
            return
        if 0 < clock - self._clock < 2 * TICK:
            if gate > max(self._gate, 1):
                self._due.append(_tune(_FANFARE if mode.finished else _GATE))
            elif clock < 1 and math.ceil(clock) > math.ceil(self._clock):
                self._due.append(_tune(_GO if clock > 0 else _PIP))
        self._clock, self._gate = clock, gate

    def take(self) -> list[Floats]:
        due, self._due = self._due, []
        return due


def _tune(notes: tuple[int, ...]) -> Floats:
    since = (
        np.arange(round(RATE * (_BEAT * len(notes) + 0.5))) / RATE - _BEAT * np.arange(len(notes))[:, None]
    )
    phase = 2 * np.pi * np.array(notes)[:, None] * since
    waves = (
        (np.sin(phase) + 0.3 * np.sin(2 * phase)) * (since / 0.004).clip(0, 1) * np.exp(-abs(since) / 0.12)
    )
    return np.asarray(0.14 * waves.sum(axis=0))
