"""What the menu offers. Each page is made anew whenever something is changed."""

from collections.abc import Callable
from functools import partial

from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.input import keys
from sim.app.input.actions import ACTIONS, GROUPS
from sim.app.input.bindings import Bindings
from sim.app.settings import CHOICES, NAMED_TERRAINS, Settings
from sim.app.ui.menu.menu import Item, Menu, choice
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.spec.definition import Vehicle

_VOLUME_STEPS = 10


def drive_page(
    drive: Drive,
    travel: Travel,
    settings: Settings,
    open_lesson: Callable[[], None],
    leave: Callable[[], None],
    menu: Menu,
) -> list[Item]:
    terrain, vehicle, seed = drive.mode.terrain, drive.mode.frame.vehicle, travel.seed
    endless = isinstance(terrain, PerlinTerrain)

    def choose_vehicle(vehicle: Vehicle) -> None:
        drive.choose_vehicle(vehicle)
        if drive.is_built_in(vehicle):
            settings.change(vehicle=vehicle.name)

    def go_to(name: str, seed: int) -> None:
        travel.go_to_named(name, seed)
        settings.change(landscape=name, seed=seed)

    set_seed = partial(go_to, terrain.kind if endless else NAMED_TERRAINS[0])
    shown = f"its own: {terrain.scenery}" if settings.scenery == "auto" else terrain.scenery
    return [
        Item("Drive on", choose=menu.close),
        choice("Vehicle", drive.garage, vehicle, choose_vehicle, vehicle.name),
        choice("Landscape", NAMED_TERRAINS, terrain.kind, lambda name: go_to(name, seed), terrain.name),
        Item(
            "Seed", str(seed) if endless else "none", lambda step: set_seed(seed + step), type_number=set_seed
        ),
        choice("Scenery", CHOICES["scenery"], settings.scenery, travel.choose_scenery, shown),
        _setting(settings, "Time of day", "time"),
        Item("Lesson: how it works", choose=open_lesson),
        Item("Quit", choose=leave),
    ]


def options_page(settings: Settings, menu: Menu) -> list[Item]:
    def turn_volume(step: int) -> None:
        steps = min(max(round(settings.volume * _VOLUME_STEPS) + step, 0), _VOLUME_STEPS)
        settings.change(volume=steps / _VOLUME_STEPS)

    return [
        _setting(settings, "Quality", "quality"),
        Item("Volume", f"{settings.volume:.0%}", turn_volume),
        _setting(settings, "Speed in", "units"),
        _setting(settings, "Clips as", "clips"),
    ]


def _setting(settings: Settings, label: str, name: str) -> Item:
    return choice(
        label, CHOICES[name], getattr(settings, name), lambda value: settings.change(**{name: value})
    )


def keys_page(bindings: Bindings, settings: Settings, menu: Menu) -> list[Item]:
    def bind(action: str, key: str) -> None:
        bindings.bind(action, key)
        settings.bind(action, bindings.changed(action))

    def reset() -> None:
        bindings.reset()
        settings.change(keys={})

    def key_item(name: str) -> Item:
        def wait_for_key() -> None:
            menu.on_key = partial(bind, name)

        own = bindings.keys[name]
        clashes = ", ".join(action.label for action in bindings.clashes(name))
        warning = "chords need the other one" if (keys.CTRL | keys.SHIFT) & set(own) else ""
        value = ", ".join(map(bindings.key_label, own)) or "no key"
        label = ACTIONS[name].label
        return Item(
            label[0].upper() + label[1:],
            value,
            choose=wait_for_key,
            warning=f"also: {clashes}" if clashes else warning,
        )

    items = [Item("Back to the standard keys", choose=reset)]
    for title, group in GROUPS.items():
        items += [Item(title.upper()), *(key_item(action.name) for action in group)]
    return items
