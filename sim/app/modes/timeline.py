"""The last minute of a drive or a race, to run backwards and to step through."""

from collections import deque
from functools import lru_cache
from typing import Any, Protocol

from sim.world import TICK
from sim.world.frame import Frame

REWIND_SECONDS = 60
frame_of = lru_cache(maxsize=2)(Frame.of)  # a state is asked about many times before the next one comes


class Rewindable(Protocol):
    @property
    def state(self) -> Any: ...

    def restore(self, state: Any) -> None: ...


class Timeline:
    def __init__(self, subject: Rewindable) -> None:
        self._subject = subject
        self._past: deque[object] = deque(maxlen=round(REWIND_SECONDS / TICK))
        self._undone: list[object] = []

    @property
    def seconds(self) -> float:
        return len(self._past) * TICK

    def remember(self) -> None:
        """Call before each new tick."""
        self.branch()
        self._past.append(self._subject.state)

    def back(self) -> bool:
        """False at the start of what is kept."""
        if not self._past:
            return False
        self._undone.append(self._subject.state)
        self._subject.restore(self._past.pop())
        return True

    def redo(self) -> bool:
        """Take again the tick that `back` last undid. False if there is none."""
        if not self._undone:
            return False
        self._past.append(self._subject.state)
        self._subject.restore(self._undone.pop())
        return True

    def branch(self) -> None:
        """The drive goes another way from here, so the undone ticks no longer follow."""
        self._undone.clear()

    def clear(self) -> None:
        self._past.clear()
        self.branch()
