"""The menu's page of this ground's courses."""

from collections.abc import Callable
from functools import partial

from sim.app.drive.drive import Drive
from sim.app.rally.editor import CourseEditor
from sim.app.rally.stages import Stages
from sim.app.ui.menu.menu import Item, Menu, SubPage, closing
from sim.terrain.courses import CoursePlan


class CoursesPage:
    def __init__(
        self, drive: Drive, stages: Stages, editor: CourseEditor, build: Callable[[CoursePlan | None], None]
    ) -> None:
        """`build` opens the map on a course, or on a new one."""
        self._drive, self._stages, self._editor, self._build = drive, stages, editor, build
        self._offers = SubPage()

    def __call__(self, menu: Menu) -> list[Item]:
        rows = [
            Item(each.name, _summary(each), choose=partial(self._offer, menu, each))
            for each in self._drive.free.terrain.courses
        ]
        return self._offers.items or [
            Item("Build a course", "on the map", choose=partial(self._build, None)),
            *[Item("THE COURSES OF THIS GROUND; THEY ARE SAVED WITH IT")] * bool(rows),
            *rows,
            Item("To race a GPX, GeoJSON, KML or CSV line, or a friend's challenge, drop it on the window."),
        ]

    def _offer(self, menu: Menu, plan: CoursePlan) -> None:
        delete = partial(self._editor.delete, plan)
        self._offers.open(
            menu,
            f"{plan.name}  ·  {_summary(plan)}",
            Item("Race it", choose=closing(menu, partial(self._stages.race_course, plan))),
            Item("Change it", choose=partial(self._build, plan)),
            self._offers.confirmed(menu, "Delete it", "Delete this course?", delete),
        )


def _summary(plan: CoursePlan) -> str:
    return f"{len(plan.gates)} gates" + f", {plan.laps} laps" * (plan.laps > 1)
