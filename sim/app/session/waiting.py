"""The panel that shows a job's progress, while the drive waits for it."""

from collections.abc import Callable
from typing import Any

from sim.app.session.job import Job
from sim.app.session.panel import Panel

_YIELDED = 0.012  # s of each beat in which the window does nothing, since Python runs one thread at a time


class Waiting(Panel):
    busy = True

    def __init__(self, job: Job[Any], when_ended: Callable[[], None]) -> None:
        self.job, self._when_ended = job, when_ended

    def press(self, key: str, actions: list[str]) -> bool:
        """The keys that drive may already be held. Nothing may change what the job is working on."""
        return not {"forward", "back", "left", "right", "brake"} & set(actions)

    def beat(self) -> None:
        if self.job.ended(_YIELDED):
            self._when_ended()

    def closed(self) -> None:
        self.job.cancel()
