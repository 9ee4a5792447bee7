"""How slow work tells how far it has got."""

from collections.abc import Callable

from sim.errors import InputError

Progress = Callable[[float, str], None]
"""Told the share done, from 0 to 1, and a few words for what is being done. It may raise, to cancel."""


def part_of(progress: Progress | None, start: float, end: float) -> Progress | None:
    """For a step that takes the whole from one share to another."""
    return progress and (lambda share, label: progress(start + (end - start) * share, label))


class StagedProgress:
    """Tells `progress` a fraction that never falls. It creeps on through a stage, of unknown length."""

    def __init__(self, progress: Progress | None) -> None:
        if progress is not None and not callable(progress):
            raise InputError(f"progress must be a function of a fraction and a label, not {progress!r:.60}")
        self._progress, self._fraction, self._end, self._label = progress, 0.0, 0.0, "Searching"

    def stage(self, start: float, end: float, label: str) -> None:
        self._fraction, self._end, self._label = max(self._fraction, start), end, label
        self.advance()

    def advance(self) -> None:
        self._fraction += 0.01 * max(self._end - self._fraction, 0.0)
        if self._progress:
            self._progress(self._fraction, self._label)
