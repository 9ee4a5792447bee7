"""The last minute of a drive, to run backwards and to step through."""

from collections import deque

from sim.world import TICK, Controls, State, World

REWIND_SECONDS = 60


class Timeline:
    def __init__(self, world: World) -> None:
        self._world = world
        self._past: deque[State] = deque(maxlen=round(REWIND_SECONDS / TICK))
        self._undone: list[State] = []

    @property
    def seconds_left(self) -> float:
        return len(self._past) * TICK

    def forward(self, controls: Controls) -> bool:
        """Returns whether there was a tick to take, which in a drive there always is."""
        self.branch()
        self._past.append(self._world.state)
        self._world.step(controls)
        return True

    def back(self) -> bool:
        """False at the start of what is kept."""
        if not self._past:
            return False
        self._undone.append(self._world.state)
        self._world.restore(self._past.pop())
        return True

    def replay(self) -> bool:
        """Take again the tick that `back` last undid. False if there is none."""
        if not self._undone:
            return False
        self._past.append(self._world.state)
        self._world.restore(self._undone.pop())
        return True

    def branch(self) -> None:
        """The drive goes another way from here, so the undone ticks no longer follow."""
        self._undone.clear()
