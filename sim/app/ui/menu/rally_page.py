"""The menu's page of stages and records."""

from functools import cache, partial

from sim.app.rally.rally import Rally
from sim.app.rally.records import Record, ghost_path, medal_for, vehicle_file_of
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
        self._offers: list[Item] = []  # shown in place of the page, once a record is chosen
        self._vehicle_file_of = cache(vehicle_file_of)  # the page is made again at every change

    def __call__(self, menu: Menu) -> list[Item]:
        if self._offers:
            return self._offers
        settings, rows = self._session.settings, self._record_rows(menu)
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
                "YOUR RECORDS; CHOOSE ONE TO RACE OR WATCH IT"
                if rows
                else "Your best time on each stage will show here."
            ),
            *rows,
        ]

    def _record_rows(self, menu: Menu) -> list[Item]:
        records, rows = self._rally.records.all(), []
        marks = self._version_marks(records)
        for key, record in sorted(records.items(), key=lambda each: (each[1].ground, each[1].stage)):
            label = f"{record.ground}  ·  {record.stage}  ·  {record.vehicle}"
            words = marks.get(key), medal_for(record.time, record.gold_time), clock_text(record.time)
            value = "   ".join(filter(None, words))
            rows.append(Item(label, value, choose=partial(self._offer, menu, key, record, label, value)))
        return rows

    def _version_marks(self, records: dict[str, Record]) -> dict[str, str]:
        """By key, for each record whose vehicle is not today's: the garage's, or else the latest record's."""
        versions = {vehicle.name: [vehicle.source] for vehicle in reversed(self._session.garage.vehicles)}
        marks = {}
        for key, record in reversed(records.items()):
            if source := self._vehicle_file_of(key):
                known = versions.setdefault(record.vehicle, [])
                if source not in known:
                    known.append(source)
                if number := known.index(source):
                    marks[key] = "other version" + f" {number}" * (number > 1)
        return marks

    def _offer(self, menu: Menu, key: str, record: Record, label: str, value: str) -> None:
        self._offers = [
            Item(f"{label}  ·  {value}"),
            Item("Race it", choose=partial(self._race, menu, key, record)),
            Item("Watch it", choose=partial(self._watch, menu, key)),
            Item("Back", choose=partial(self._back, menu, menu.row, menu.first)),
        ]
        menu.row, menu.first = 1, 0

    def _back(self, menu: Menu, row: int, first: int) -> None:
        self._offers, menu.row, menu.first = [], row, first

    def _choose(self, number: int) -> None:
        self._number = min(max(number, 1), LAST_STAGE)

    def _start(self, menu: Menu) -> None:
        menu.close()
        self._rally.start(self._number)

    def _race(self, menu: Menu, key: str, record: Record) -> None:
        menu.close()
        self._rally.race_record(key, record)

    def _watch(self, menu: Menu, key: str) -> None:
        menu.close()
        self._session.document.load_in_background(str(ghost_path(key)))
