"""What may be done with a race that is over, or with somebody else's. This module needs no OpenGL."""

from functools import partial

from sim.app.drive.drive import Drive
from sim.app.modes.race import Race
from sim.app.notices import Notices
from sim.app.rally.stages import Stages
from sim.app.settings import Settings
from sim.app.ui.menu.dialogs import ask_name, offer
from sim.app.ui.race.card import FinishCard
from sim.app.ui.units import clock_text
from sim.errors import InputError
from sim.files import file_stem, write_new
from sim.runs.run import SUFFIX, Run
from sim.terrain.courses import LONGEST_NAME
from sim.terrain.labels import plain_text


class Finish:
    def __init__(self, drive: Drive, stages: Stages, settings: Settings, notices: Notices) -> None:
        self._drive, self._stages, self._settings, self._notices = drive, stages, settings, notices

    def update(self) -> None:
        """The card is open whenever a finished race has nothing else in front of it."""
        drive, race = self._drive, self._drive.mode
        due = isinstance(race, Race) and race.finished and not race.celebrating
        due = due and not (drive.sculptor.active or drive.view.all_keys)
        if isinstance(drive.panels.current, FinishCard) and not due:
            drive.panels.close()
        elif isinstance(race, Race) and due and not drive.panels.current:
            choices = {"Watch": lambda: drive.watch(race.run(), race), "Race again": self._stages.restart}
            choices |= {} if race.practice else {"Save challenge": partial(self._ask_name, race)}
            choices |= {"Next stage": self._stages.next_stage} if race.stage.number else {}
            drive.panels.open(FinishCard(choices | {"Drive freely": drive.drive_freely}, drive.drive_freely))

    def offer_run(self, run: Run) -> None:
        """To race or to watch. One with no race in it is just shown."""
        from sim.rally.challenge import best_attempt

        if not (found := best_attempt(run)):
            self._drive.watch(run)
            return
        scene, attempt = run.segments[found[0]], found[1]
        time = clock_text(attempt.splits[-1]) if attempt.finished else "did not finish"
        facts = scene.course.name if scene.course else "", scene.vehicle.name, run.driver, time
        choices = {
            "Race it": partial(self._stages.race_challenge, run),
            "Watch it": partial(self._drive.watch, run),
        }
        offer(self._drive.panels, "A challenge", choices, "  ·  ".join(filter(None, facts)))

    def _ask_name(self, race: Race) -> None:
        from sim.rally.challenge import UNNAMED

        ask_name(
            self._drive.panels,
            "Your name on the challenge",
            self._settings.driver or UNNAMED,
            partial(self._save, race),
        )

    def _save(self, race: Race, name: str) -> None:
        from sim.rally.challenge import write_challenge

        driver, run = plain_text(name, LONGEST_NAME), race.run()
        self._settings.change(driver=driver)
        stem = "-".join(filter(None, map(file_stem, (race.course.name, driver)))) or "challenge"
        try:
            self._notices.tell(f"Saved {write_new(stem, SUFFIX, partial(write_challenge, run, driver))}")
        except InputError as error:
            self._notices.warn(error)
