"""What the menu, the map and their like have in common. One is open at a time, and Esc closes it."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from sim.app.notices import Notices
from sim.jobs import Job, Jobs
from sim.progress import Progress

_T = TypeVar("_T")


class Panel:
    """It gets input before the drive does. It holds state only: its drawing is in `ui`."""

    pauses = True  # the drive stands still while it is open
    hides_drive = False  # it shows a scene of its own, and even the drive's camera and route wait
    ends_with_mode = False  # it is closed when a race or a replay begins or ends
    wants_escape = False  # Esc goes to `press`, and does not close it
    wants_text = False  # letters go to `type`, as the keyboard's layout makes them
    behind: "Panel | None" = None  # it shows under this one, and is open again when this closes
    busy = False  # its picture is changing without any input
    size = (1280, 720)  # of the last frame, in pixels

    def press(self, key: str, actions: list[str]) -> bool:
        """A key or button went down, which is bound to these actions. False lets them run as usual."""
        return False

    def repeat(self, key: str, actions: list[str]) -> None:
        """Called many times a second while a key stays down."""

    def release(self, key: str) -> None:
        """A key or button went up."""

    def type(self, text: str) -> None:
        """It was typed or pasted."""

    def point(self, at: tuple[float, float]) -> None:
        """The mouse moved, to these pixels from the top left."""

    def orbit(self, yaw: float, pitch: float) -> None:
        """As a camera's, in one that hides the drive."""

    def scroll(self, notches: float) -> None:
        """The wheel turned; away from the user is positive."""

    def update(self) -> None:
        """A sixtieth of a second has passed."""

    def closed(self) -> None:
        """It was closed, or another took its place."""


class ProgressPanel(Panel):
    """The drive waits for a job, which closing this cancels."""

    ends_with_mode = True

    def __init__(self, job: Job[Any]) -> None:
        self.job = job

    def press(self, key: str, actions: list[str]) -> bool:
        """The keys that drive may already be held. Nothing may change what the job is working on."""
        return not {"forward", "back", "left", "right", "brake"} & set(actions)

    def closed(self) -> None:
        self.job.cancel()


class Panels:
    def __init__(self, jobs: Jobs, notices: Notices, before_opening: Callable[[], None]) -> None:
        self._jobs, self._notices, self._before_opening = jobs, notices, before_opening
        self.current: Panel | None = None

    @property
    def pausing(self) -> bool:
        return bool(self.current and self.current.pauses)

    @property
    def hiding(self) -> bool:
        return bool(self.current and self.current.hides_drive)

    def open(self, panel: Panel) -> None:
        while self.current:
            self.close()
        self._before_opening()
        self.current = panel

    def close(self) -> None:
        if panel := self.current:
            self.current = panel.behind
            panel.closed()

    def wait_for(self, name: str, work: Callable[[Progress], _T], then: Callable[[_T], object]) -> None:
        """Show the work's progress until it ends. A failure is shown as a notice."""

        def end(tell: Callable[[Any], object], outcome: object) -> None:
            self.close()
            tell(outcome)

        job = self._jobs.start(name, work)
        self.open(ProgressPanel(job))
        self._jobs.when_done(job, partial(end, then), partial(end, self._notices.warn))
