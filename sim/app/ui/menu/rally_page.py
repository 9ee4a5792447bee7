"""The menu's page of stages and records."""

from collections import Counter
from functools import cache, partial

from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.rally.stages import Stages
from sim.app.settings import Settings
from sim.app.ui.menu.menu import Item, Menu, SubPage, choice, closing
from sim.app.ui.units import clock_text, length_text
from sim.rally.laying import NEAR, district_of
from sim.rally.records import Record, Records, medal_for
from sim.rally.stage import LAST_STAGE, MOST_RIVALS, ground_name, title_of
from sim.rally.stored import Found

_LISTED = 10  # stages


class RallyPage:
    def __init__(
        self, stages: Stages, drive: Drive, travel: Travel, records: Records, settings: Settings
    ) -> None:
        self._stages, self._drive, self._travel, self._records = stages, drive, travel, records
        self._settings, self._number, self._offers = settings, stages.number or 1, SubPage()
        self._vehicle_file_of = cache(records.vehicle_file)  # the page is made again at every change

    def __call__(self, menu: Menu) -> list[Item]:
        if self._offers.items:
            return self._offers.items
        settings, records = self._settings, self._records.all()
        rows = self._record_rows(menu, records)
        start = closing(menu, partial(self._stages.start, self._number))
        return [
            Item(
                "Start stage",
                str(self._number),
                lambda step: self._choose(self._number + step),
                start,
                self._choose,
            ),
            choice(
                "Rivals", range(MOST_RIVALS + 1), settings.rivals, lambda count: settings.change(rivals=count)
            ),
            *(self._stage_row(menu, number, records) for number in self._listed),
            Item(
                "YOUR RECORDS; CHOOSE ONE TO RACE OR WATCH IT" if rows else "Your best times will show here."
            ),
            *rows,
        ]

    def update(self, menu: Menu) -> None:
        """The stages get their names as they are laid."""

        def show() -> None:
            if menu.pages[menu.page] is self:
                menu.items = self(menu)

        self._stages.look_ahead(self._listed, show)

    @property
    def _listed(self) -> range:
        first = (self._number - 1) // _LISTED * _LISTED + 1
        return range(first, min(first + _LISTED, LAST_STAGE + 1))

    def _stage_row(self, menu: Menu, number: int, records: dict[str, Record]) -> Item:
        found, start = self._stages.found(number), closing(menu, partial(self._stages.start, number))
        if isinstance(found, Found):
            record = records.get(found.stage.key)
            name, value = found.stage.course.name, length_text(found.stage.length)
        else:
            record = None if found else self._likely_record(number, records)
            name, value = record.name if record else "", "none here" if found else "…"
        if record is None:
            return Item(title_of(number, name), value, choose=start)
        medal = medal_for(record.time, record.gold_time)
        return Item(
            title_of(number, name), f"{medal or ''}   {clock_text(record.time)}", choose=start, medal=medal
        )

    def _likely_record(self, number: int, records: dict[str, Record]) -> Record | None:
        """Until the stage is found, which also tells whether the ground is the very same."""
        world, here = self._drive.free.world, self._stages.here
        names = ground_name(world.terrain), number, world.vehicle.name
        anywhere = district_of(world.terrain, here) is None
        for each in reversed(records.values()):
            is_near = anywhere or (each.start and abs(complex(*each.start) - here) < NEAR)
            if (each.ground, each.stage, each.vehicle) == names and is_near:
                return each
        return None

    def _record_rows(self, menu: Menu, records: dict[str, Record]) -> list[Item]:
        rows, versions = [], self._version_marks(records)
        grounds = _ground_marks(records, versions)
        for key, record in sorted(records.items(), key=lambda each: (each[1].ground, each[1].stage)):
            label = f"{record.ground}  ·  {record.stage or record.name}  ·  {record.vehicle}"
            marks = ", ".join(filter(None, (versions.get(key), grounds.get(key))))
            medal = medal_for(record.time, record.gold_time)
            value = "   ".join(filter(None, (marks, medal, clock_text(record.time))))
            offer = partial(self._offer, menu, key, record, f"{label}  ·  {value}")
            rows.append(Item(label, value, choose=offer, medal=medal))
        return rows

    def _version_marks(self, records: dict[str, Record]) -> dict[str, str]:
        """By key, for each record whose vehicle is not today's: the garage's, or else the latest record's."""
        versions = {vehicle.name: [vehicle.source] for vehicle in reversed(self._drive.garage)}
        marks = {}
        for key, record in reversed(records.items()):
            if source := self._vehicle_file_of(key):
                known = versions.setdefault(record.vehicle, [])
                if source not in known:
                    known.append(source)
                if number := known.index(source):
                    marks[key] = "other version" + f" {number}" * (number > 1)
        return marks

    def _offer(self, menu: Menu, key: str, record: Record, heading: str) -> None:
        def forget() -> None:
            self._records.forget(key)
            self._stages.forget_found()

        ghost = self._records.ghost_file(key)
        self._offers.open(
            menu,
            heading,
            Item("Race it", choose=closing(menu, partial(self._stages.race_record, key, record))),
            *[Item("Watch it", choose=closing(menu, partial(self._travel.load, str(ghost))))] * bool(ghost),
            self._offers.confirmed(menu, "Forget it", "Forget this time, and delete its ghost?", forget),
        )

    def _choose(self, number: int) -> None:
        self._number = min(max(number, 1), LAST_STAGE)


def _ground_marks(records: dict[str, Record], versions: dict[str, str]) -> dict[str, str]:
    """By key, for the records whose rows would look alike: how their grounds differ, or else a number."""
    rows = {
        key: (each.ground, each.stage or each.name, each.vehicle, versions.get(key))
        for key, each in records.items()
    }
    alike, marks = Counter(rows.values()), {}
    seen: Counter[object] = Counter()
    for key in (key for key, row in rows.items() if alike[row] > 1):
        variant = records[key].variant
        seen[rows[key], variant] += 1
        number = seen[rows[key], variant]
        marks[key] = f"{variant} ({number})".strip() if number > 1 else variant
    return marks
