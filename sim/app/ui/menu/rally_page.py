"""The menu's page of stages and records, and the menu of a race that is paused."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.settings import Settings
from sim.app.stages import Stages
from sim.app.ui.menu.menu import Item, Menu, choice
from sim.app.ui.units import clock_text
from sim.rally.records import Record, Records, medal_for
from sim.rally.stage import LAST_STAGE, MOST_RIVALS
from sim.vehicles.spec.definition import Vehicle


def pause_menu(drive: Drive, stages: Stages) -> Menu:
    items = [
        Item("Go on", choose=drive.panels.close),
        Item("Restart the stage", choose=stages.restart),
        Item("Leave the race", choose=drive.drive_freely),
    ]
    menu = Menu({"The race is paused": lambda _: items}, drive.panels.close, len(items))
    menu.ends_with_mode = True
    return menu


class RallyPage:
    def __init__(
        self, stages: Stages, travel: Travel, records: Records, settings: Settings, garage: list[Vehicle]
    ) -> None:
        self._stages, self._travel, self._records = stages, travel, records
        self._settings, self._garage, self._number = settings, garage, stages.number or 1
        self._offers: list[Item] = []  # shown in place of the page, once a record is chosen
        self._vehicle_file_of = cache(records.vehicle_file)  # the page is made again at every change

    def __call__(self, menu: Menu) -> list[Item]:
        if self._offers:
            return self._offers
        settings, rows = self._settings, self._record_rows(menu)
        return [
            Item(
                f"Start stage {self._number}",
                choose=_closing(menu, partial(self._stages.start, self._number)),
            ),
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
        records, rows = self._records.all(), []
        versions = self._version_marks(records)
        grounds = _ground_marks(records, versions)
        for key, record in sorted(records.items(), key=lambda each: (each[1].ground, each[1].stage)):
            label = f"{record.ground}  ·  {record.stage}  ·  {record.vehicle}"
            marks = ", ".join(filter(None, (versions.get(key), grounds.get(key))))
            value = "   ".join(
                filter(None, (marks, medal_for(record.time, record.gold_time), clock_text(record.time)))
            )
            rows.append(Item(label, value, choose=partial(self._offer, menu, key, record, label, value)))
        return rows

    def _version_marks(self, records: dict[str, Record]) -> dict[str, str]:
        """By key, for each record whose vehicle is not today's: the garage's, or else the latest record's."""
        versions = {vehicle.name: [vehicle.source] for vehicle in reversed(self._garage)}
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
        ghost, back = self._records.ghost_file(key), partial(self._back, menu, menu.row, menu.first)

        def forget() -> None:
            self._records.forget(key)
            self._back(menu, 0, 0)

        def ask() -> None:
            question = Item("Forget this time, and delete its ghost?")
            self._show(menu, [question, Item("Keep it", choose=back), Item("Forget it", choose=forget)])

        watch = (
            [Item("Watch it", choose=_closing(menu, partial(self._travel.load, str(ghost))))] if ghost else []
        )
        race = Item("Race it", choose=_closing(menu, partial(self._stages.race_record, key, record)))
        self._show(
            menu,
            [
                Item(f"{label}  ·  {value}"),
                race,
                *watch,
                Item("Forget it", choose=ask),
                Item("Back", choose=back),
            ],
        )

    def _show(self, menu: Menu, offers: list[Item]) -> None:
        self._offers, menu.row, menu.first = offers, 1, 0

    def _back(self, menu: Menu, row: int, first: int) -> None:
        self._offers, menu.row, menu.first = [], row, first

    def _choose(self, number: int) -> None:
        self._number = min(max(number, 1), LAST_STAGE)


def _closing(menu: Menu, then: Callable[[], None]) -> Callable[[], None]:
    def choose() -> None:
        menu.close()
        then()

    return choose


def _ground_marks(records: dict[str, Record], versions: dict[str, str]) -> dict[str, str]:
    """By key, for the records whose rows would look alike: how their grounds differ, or else a number."""
    rows = {key: (each.ground, each.stage, each.vehicle, versions.get(key)) for key, each in records.items()}
    alike, marks = Counter(rows.values()), {}
    seen: Counter[object] = Counter()
    for key in (key for key, row in rows.items() if alike[row] > 1):
        variant = records[key].variant
        seen[rows[key], variant] += 1
        number = seen[rows[key], variant]
        marks[key] = f"{variant} ({number})".strip() if number > 1 else variant
    return marks
