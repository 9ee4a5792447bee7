"""The one way to run slow work: on other threads, with progress and cancelling.

Python runs one thread at a time, and a frame that has to share it takes several times as long. So jobs and
frames take turns: a job that reports its progress during a frame waits there, until the frame is done.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, Generic, TypeVar
from weakref import WeakSet, finalize

from sim.errors import InputError
from sim.progress import Progress

_T = TypeVar("_T")
_MOST_THREADS = 8


class _CancelledError(BaseException):
    """Not an `Exception`, so that no reader takes it for a fault in its file."""


class Job(Generic[_T]):
    future: "futures.Future[_T]"

    def __init__(self, name: str, label: str) -> None:
        self.name, self.fraction, self.label = name, 0.0, label
        self.cancelled = False
        self._turn = threading.Event()  # it may run on
        self._turn.set()
        self._reports = False

    @property
    def done(self) -> bool:
        return self.future.done()

    def cancel(self) -> None:
        """The work ends at its next report, and nobody is told of its outcome."""
        self.cancelled = True
        self._turn.set()

    def wait(self, seconds: float) -> bool:
        """For its end, but no longer than this. Returns whether it has ended."""
        self._turn.set()
        return not futures.wait([self.future], seconds).not_done

    def result(self) -> _T:
        """Waits for it, and raises what the work raised."""
        while not self.wait(0.1):  # in short spells, so that Windows hears Ctrl+C
            pass
        return self.future.result()

    def _report(self, fraction: float, label: str) -> None:
        self.fraction, self.label, self._reports = fraction, label, True
        self._turn.wait()
        if self.cancelled:
            raise _CancelledError


def _drop_traceback(future: "futures.Future[Any]") -> None:
    """Of an expected error. Its frames hold the job, and that cycle would keep the work's ground alive."""
    if isinstance(error := future.exception(), InputError | _CancelledError):
        error.__traceback__ = error.__context__ = error.__cause__ = None


class Jobs:
    """With `inline`, an outcome is waited for where it is asked for, so that a script repeats exactly."""

    def __init__(self, inline: bool = False) -> None:
        self._inline = inline
        self._threads = futures.ThreadPoolExecutor(_MOST_THREADS, "job")
        self._jobs: WeakSet[Job[Any]] = WeakSet()
        self._awaited: dict[Job[Any], Callable[[], None]] = {}

    def __enter__(self) -> "Jobs":
        return self

    def __exit__(self, *_: object) -> None:
        """Work that makes no reports, such as writing a file, is finished before the program ends."""
        for job in self._jobs:
            job.cancel()

    @property
    def busy(self) -> bool:
        """Whether some outcome is awaited."""
        return bool(self._awaited)

    def start(self, name: str, work: Callable[[Progress], _T], label: str = "") -> Job[_T]:
        """`work` is given a function to report a fraction and a label to."""
        job: Job[_T] = Job(name, label)
        job.future = self._threads.submit(work, job._report)
        job.future.add_done_callback(_drop_traceback)
        self._jobs.add(job)
        return job

    def when_done(
        self, job: Job[_T], then: Callable[[_T], object], failed: Callable[[InputError], object]
    ) -> None:
        """One of the two is called on this thread: by `deliver`, or at once if inline."""

        def finish() -> None:
            try:
                result = job.result()
            except InputError as error:
                failed(error)
            else:
                then(result)

        if self._inline:
            finish()
        else:
            self._awaited[job] = finish

    def deliver(self) -> None:
        for job in [job for job in self._awaited if job.done or job.cancelled]:
            finish = self._awaited.pop(job)
            if not job.cancelled:
                finish()

    @contextmanager
    def held(self) -> Iterator[None]:
        """For the time of a frame."""
        for job in self._jobs:
            if not job.cancelled:
                job._turn.clear()
        try:
            yield
        finally:
            for job in self._jobs:
                job._turn.set()

    def lend(self, seconds: float) -> None:
        """Leave Python to the jobs that frames hold up, for so long or until they end."""
        futures.wait([job.future for job in self._jobs if job._reports], seconds)


class Stepwise(Generic[_T]):
    """Work that is done a step at a time, from one report of its progress to the next.

    It has a thread only to keep its place. That runs while the caller waits, so the two may share a terrain,
    and the work always takes the same number of steps.
    """

    result: _T

    def __init__(self, work: Callable[[Progress], _T]) -> None:
        self._work, self._steps = work, 0
        self._thread: threading.Thread | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepwise, (self._work,)  # a copy catches up when it is asked

    def is_done_after(self, steps: int) -> bool:
        """It takes those of them that are yet to be taken, and raises what the work raised."""
        while self._steps < steps and not hasattr(self, "result"):
            if not (self._thread and self._thread.is_alive()):  # it does not outlive a fork
                self._start()
            self._orders.put(True)
            self._steps += 1
            if outcome := self._answers.get():
                self.result = outcome.result()
        return hasattr(self, "result") and self._steps <= steps

    def _start(self) -> None:
        self._orders: SimpleQueue[bool] = SimpleQueue()
        self._answers: SimpleQueue[futures.Future[_T] | None] = SimpleQueue()
        self._thread = threading.Thread(
            target=_step, args=(self._work, self._orders, self._answers), daemon=True
        )
        self._steps = 0
        self._thread.start()
        finalize(self, self._orders.put, False).atexit = False


def _step(work: Callable[[Progress], _T], orders: "SimpleQueue[bool]", answers: "SimpleQueue[Any]") -> None:
    def report(*_: object) -> None:
        answers.put(None)
        if not orders.get():
            raise _CancelledError

    outcome: futures.Future[_T] = futures.Future()
    try:
        orders.get()
        outcome.set_result(work(report))
    except _CancelledError:
        return
    except Exception as error:
        outcome.set_exception(error)
    answers.put(outcome)
