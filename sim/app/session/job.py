"""Slow work on another thread, so that the window keeps drawing."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_T = TypeVar("_T")
Progress = Callable[[float, str], None]


class _CancelledError(BaseException):
    """Not an `Exception`, so that no reader takes it for a fault in its file."""


class Job(Generic[_T]):
    """`work` is given a function to report a fraction and a label to, and must not return None."""

    def __init__(self, name: str, work: Callable[[Progress], _T], label: str = "") -> None:
        self.name, self.fraction, self.label = name, 0.0, label
        self._cancelled = False
        self._outcome: _T | Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """The work ends at its next report."""
        self._cancelled = True

    def ended(self, wait: float | None = None) -> bool:
        """After waiting up to so many seconds, or for as long as it takes."""
        self._thread.join(wait)
        return not self._thread.is_alive()

    def wait(self) -> _T:
        while (outcome := self.result(0.1)) is None:  # in short spells, so that Ctrl+C is heard
            pass
        return outcome

    def result(self, wait: float = 0.0) -> _T | None:
        """None if it is still at work after `wait` seconds. Raises what the work raised."""
        self.ended(wait)
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _run(self, work: Callable[[Progress], _T]) -> None:
        try:
            self._outcome = work(self._report)
        except _CancelledError:
            pass
        except Exception as error:
            self._outcome = error

    def _report(self, fraction: float, label: str) -> None:
        if self._cancelled:
            raise _CancelledError
        self.fraction, self.label = fraction, label
