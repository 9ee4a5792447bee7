"""What the menu offers. Each page is made anew from the session whenever something is changed."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sim.app.document.destinations import NAMED_TERRAINS, title_of
from sim.app.document.recovery import recovery_files
from sim.app.input.actions import ACTIONS, GROUPS
from sim.app.rally.rally import Rally
from sim.app.runs.reading import known_options
from sim.app.session.session import Session
from sim.app.settings.settings import CHOICES
from sim.app.ui.menu.items import Item, choice
from sim.app.ui.menu.menu import Menu, Page
from sim.app.ui.menu.rally_page import RallyPage
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN

_VOLUME_STEPS = 10


def open_menu(session: Session, rally: Rally, open_lesson: Callable[[], None]) -> None:
    pages: dict[str, Page] = {
        "Drive": partial(_drive, session, open_lesson),
        "Rally": RallyPage(session, rally),
        "Open": partial(_open, session),
        "Options": partial(_options, session),
        "Keys": partial(_keys, session),
    }
    session.open_panel(Menu(pages, session.close_panel))


def _drive(session: Session, open_lesson: Callable[[], None], menu: Menu) -> list[Item]:
    terrain, vehicle, seed = session.world.terrain, session.world.vehicle, session.document.seed
    endless = isinstance(terrain, PerlinTerrain)

    def set_seed(seed: int) -> None:
        _go_to(session, terrain.kind if endless else NAMED_TERRAINS[0], seed)

    scenery = session.settings.scenery
    shown = f"its own: {terrain.scenery}" if scenery == "auto" else terrain.scenery
    return [
        Item("Drive on", choose=menu.close),
        choice("Vehicle", session.garage.vehicles, vehicle, partial(_choose_vehicle, session), vehicle.name),
        choice(
            "Landscape", NAMED_TERRAINS, terrain.kind, lambda name: _go_to(session, name, seed), terrain.name
        ),
        Item(
            "Seed", str(seed) if endless else "none", lambda step: set_seed(seed + step), type_number=set_seed
        ),
        choice("Scenery", CHOICES["scenery"], scenery, session.choose_scenery, shown),
        _setting(session, "Time of day", "time"),
        Item("Lesson: how it works", choose=open_lesson),
        Item("Quit", choose=session.quit),
    ]


def _choose_vehicle(session: Session, vehicle: Vehicle) -> None:
    session.choose_vehicle(vehicle)
    if vehicle in session.garage.vehicles[: len(BUILT_IN)]:
        session.settings.change(vehicle=vehicle.name)


def _go_to(session: Session, name: str, seed: int) -> None:
    session.travel(session.document.named(name, seed))
    session.settings.change(landscape=name, seed=seed)


def _open(session: Session, menu: Menu) -> list[Item]:
    def load(files: list[str], options: dict[str, Any]) -> None:
        menu.close()
        session.document.load_in_background(*files, **known_options(options))

    maps = [
        Item(title_of(each["files"]), str(first.parent), choose=partial(load, each["files"], each["options"]))
        for each in session.settings.recent
        if os.path.lexists(first := Path(each["files"][0]))
    ]
    files = recovery_files() if session.settings.personal else []
    unsaved = [Item(each.ground, each.when, choose=partial(load, [str(each.path)], {})) for each in files]
    return [
        *([Item("UNSAVED EDITS"), *unsaved] if unsaved else []),
        *([Item("RECENT MAPS AND SAVES"), *maps] if maps else []),
        Item("To open a height map, a save or a run, drop its file on the window."),
    ]


def _options(session: Session, menu: Menu) -> list[Item]:
    settings = session.settings

    def turn_volume(step: int) -> None:
        steps = min(max(round(settings.volume * _VOLUME_STEPS) + step, 0), _VOLUME_STEPS)
        settings.change(volume=steps / _VOLUME_STEPS)

    return [
        _setting(session, "Quality", "quality"),
        Item("Volume", f"{settings.volume:.0%}", turn_volume),
        _setting(session, "Speed in", "units"),
        _setting(session, "Clips as", "clips"),
    ]


def _setting(session: Session, label: str, name: str) -> Item:
    settings = session.settings
    return choice(
        label, CHOICES[name], getattr(settings, name), lambda value: settings.change(**{name: value})
    )


def _keys(session: Session, menu: Menu) -> list[Item]:
    bindings = session.bindings

    def bind(action: str, key: str) -> None:
        bindings.bind(action, key)
        session.settings.change(keys=bindings.changes())

    def reset() -> None:
        bindings.reset()
        session.settings.change(keys={})

    def key_item(name: str) -> Item:
        def wait_for_key() -> None:
            menu.on_key = partial(bind, name)

        keys = ", ".join(map(bindings.key_label, bindings.keys[name])) or "no key"
        clashes = ", ".join(action.label for action in bindings.clashes(name))
        label = ACTIONS[name].label
        return Item(
            label[0].upper() + label[1:], keys, choose=wait_for_key, warning=clashes and f"also: {clashes}"
        )

    items = [Item("Back to the standard keys", choose=reset)]
    for title, group in GROUPS.items():
        items += [Item(title.upper()), *(key_item(action.name) for action in group)]
    return items
