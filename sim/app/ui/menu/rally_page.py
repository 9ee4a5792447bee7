"""The menu's page of stages and records."""

from functools import partial

from sim.app.rally.rally import Rally
from sim.app.rally.records import ghost_path, medal_for
from sim.app.rally.stage import LAST_STAGE
from sim.app.session.session import Session
from sim.app.settings.settings import MOST_RIVALS
from sim.app.ui.clock import clock_text
from sim.app.ui.menu.items import Item, choice
from sim.app.ui.menu.menu import Menu


class RallyPage:
    def __init__(self, session: Session, rally: Rally) -> None:
        self._session, self._rally = session, rally
        self._number = rally.number or 1

    def __call__(self, menu: Menu) -> list[Item]:
        settings = self._session.settings
        records = sorted(self._rally.records.all().items(), key=lambda each: (each[1].ground, each[1].stage))
        rows = [
            Item(
                f"{record.ground}  ·  {record.stage}  ·  {record.vehicle}",
                f"{medal_for(record.time, record.gold_time) or ''}   {clock_text(record.time)}",
                choose=partial(self._watch, menu, key),
            )
            for key, record in records
        ]
        return [
            Item(f"Start stage {self._number}", choose=partial(self._start, menu)),
            Item(
                "Stage",
                str(self._number),
                lambda step: self._choose(self._number + step),
                type_number=self._choose,
            ),
            choice(
                "Rivals", range(MOST_RIVALS + 1), settings.rivals, lambda count: settings.change(rivals=count)
            ),
            Item(
                "YOUR RECORDS; CHOOSE ONE TO WATCH IT"
                if rows
                else "Your best time on each stage will show here."
            ),
            *rows,
        ]

    def _choose(self, number: int) -> None:
        self._number = min(max(number, 1), LAST_STAGE)

    def _start(self, menu: Menu) -> None:
        menu.close()
        self._rally.start(self._number)

    def _watch(self, menu: Menu, key: str) -> None:
        menu.close()
        self._session.document.load_in_background(str(ghost_path(key)))
