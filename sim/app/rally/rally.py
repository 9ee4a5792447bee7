"""Starting stages: G takes the next, and Shift+G the same again."""

from collections.abc import Callable
from functools import partial

from sim.app.rally.attempt import Attempt
from sim.app.rally.laying import lay_stage
from sim.app.rally.records import Records
from sim.app.rally.stage import LAST_STAGE, Stage
from sim.app.session.job import Job, Progress
from sim.app.session.session import Session
from sim.terrain.copies import working_copy


class Rally:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.records = Records(session.settings.personal, session.notices.warn)
        self.autopilot = False  # it drives the user's vehicle too
        self.attempt: Attempt | None = None  # the last one begun
        self._laid_for: object = None  # all that decided its stage

    @property
    def number(self) -> int:
        """Of the last stage on this ground, or 0."""
        here = self.attempt and self.attempt.terrain is self._session.document.terrain
        return self.attempt.stage.number if self.attempt and here else 0

    def next_stage(self) -> None:
        self.start(self.number % LAST_STAGE + 1)

    def restart(self) -> None:
        self.start(self.number or 1)

    def start(self, number: int) -> None:
        wanted, lay = self._prepare(number)
        if self.attempt and wanted == self._laid_for:
            self._begin(wanted, self.attempt.stage)
        else:
            self._session.wait_for(Job(f"Stage {number}", lay), partial(self._begin, wanted))

    def start_at_once(self, number: int) -> Attempt:
        """Where there is no stage, this raises `InputError` instead of showing a notice."""
        wanted, lay = self._prepare(number)
        return self._begin(wanted, lay(lambda *_: None))

    def _prepare(self, number: int) -> tuple[object, Callable[[Progress], Stage]]:
        """All that decides the stage, and the work of laying it."""
        self._session.drive_freely()
        terrain, vehicle = self._session.world.terrain, self._session.world.vehicle
        return (terrain, terrain.revision, vehicle, number), partial(
            lay_stage, working_copy(terrain), vehicle, number
        )

    def _begin(self, laid_for: object, stage: Stage) -> Attempt:
        session = self._session
        self.attempt = Attempt(
            session.world.terrain, stage, session.settings.rivals, self.autopilot, self.records
        )
        self._laid_for = laid_for
        session.take_over(self.attempt)
        return self.attempt
