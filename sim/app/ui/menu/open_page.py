"""The menu's page for other ground: a place by its name, unsaved edits, and recent places and files."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from sim.app.document.destinations import title_of
from sim.app.document.travel import Travel
from sim.app.profile import Profile
from sim.app.ui.menu.menu import Item, Menu
from sim.errors import InputError
from sim.jobs import Job
from sim.places.search import Match, find_places
from sim.places.square import DEFAULT_SIZE
from sim.runs.reading import known_options

_KEYS = "Enter searches the web  ·  Ctrl+V pastes  ·  PageDown turns the page  ·  Esc closes"


class OpenPage:
    def __init__(self, travel: Travel, profile: Profile) -> None:
        self._travel, self._profile = travel, profile
        self._asked, self._matches = "", list[Match]()
        self._search: Job[list[Match]] | None = None

    def __call__(self, menu: Menu) -> list[Item]:
        def load(files: list[str], options: dict[str, Any]) -> None:
            menu.close()
            self._travel.load(*files, **known_options(options))

        def row(match: Match, size: float) -> Item:
            return Item(match.name, match.region, choose=partial(self._go, menu, match, size))

        settings = self._profile.settings
        sections = {
            f"PLACES THAT MATCH {self._asked.upper()}": [row(each, DEFAULT_SIZE) for each in self._matches],
            "UNSAVED EDITS": [
                Item(each.ground, each.when, choose=partial(load, [str(each.path)], {}))
                for each in self._profile.recovery_files()
            ],
            "RECENT PLACES": [row(Match(*match), size) for *match, size in settings.places],
            "RECENT MAPS AND SAVES": [
                Item(
                    title_of(each["files"]),
                    str(first.parent),
                    choose=partial(load, each["files"], each["options"]),
                )
                for each in settings.recent
                if os.path.lexists(first := Path(each["files"][0]))
            ],
        }
        hint = "Searching…" if self._search else "type a name, or latitude and longitude"
        return [
            Item("Place", hint, type_text=partial(self._find, menu), hint=_KEYS),
            *(item for title, rows in sections.items() if rows for item in (Item(title), *rows)),
            Item("To open a height map, its roads, a save or a run, drop the file on the window."),
        ]

    def _find(self, menu: Menu, text: str) -> None:
        """Once, on Enter: the service bans those who ask at each letter."""

        def show(matches: list[Match]) -> None:
            self._search, self._matches = None, matches
            menu.refresh(self, row=2 if matches else None)

        def fail(error: InputError) -> None:
            self._profile.notices.warn(error)
            menu.typed = menu.typed or text * (menu.pages[menu.page] is self)
            show([])

        if self._search:
            self._search.cancel()
        self._asked, self._matches = text, []
        self._search = self._profile.jobs.start("Searching", partial(find_places, text))
        self._profile.jobs.when_done(self._search, show, fail)

    def _go(self, menu: Menu, match: Match, size: float) -> None:
        menu.close()
        self._travel.load_place(match, size)
