"""The menu, under keys, a gamepad and the mouse."""

import numpy as np
import pytest
from support import flat, person, play, session_on

from sim.app.loop import MainLoop
from sim.app.ui.menu import layout


class User:
    """At a window whose settings are stored."""

    def __init__(self):
        self.session = session_on(flat(), profile=person())
        self.inputs = MainLoop(self.session, None).user

    def tap(self, text):
        for chord in text.split():
            for act in (self.inputs.press, self.inputs.release):
                for key in chord.split("+"):
                    act(key)

    def click(self, x, y):
        size = self.session.panel.size
        left, top, scale = layout.placement(size)
        self.inputs.point(((left + x * scale) / size[0], (top + y * scale) / size[1]), (0, 0))
        self.tap("LeftButton")

    def select(self, label):
        menu = self.session.panel
        while menu.row < 0 or menu.items[menu.row].label != label:
            self.tap("Down")

    def turn_to(self, page):
        while self.session.panel.page != page:
            self.tap("PageDown")


def test_the_menu_pauses_and_keeps_the_keys_from_the_drive():
    session = play(session_on(flat()), "W:1 Tab W:1 V F Ctrl+S")
    assert (session.world.state.ticks, session.world.vehicle.name, session.view.wireframe) == (
        60,
        "car",
        False,
    )
    assert play(session, "Tab W:1").world.state.ticks == 120


@pytest.mark.parametrize("keys", ["Tab Down Right Esc", "Tab S D Tab", "PadStart StickDown PadRight PadB"])
def test_a_choice_acts_at_once_and_lasts(keys):
    user = User()
    user.tap(keys)
    assert (user.session.world.vehicle.name, user.session.panel, user.session.running) == ("tank", None, True)
    assert User().session.settings.vehicle == "tank"


def test_the_landscape_seed_scenery_and_time_are_chosen():
    user = User()
    user.tap("Tab")
    for label, keys in (
        ("Landscape", "Right Right"),
        ("Seed", "- 4 9 Backspace 2 Enter"),
        ("Scenery", "Right"),
        ("Time of day", "Left"),
    ):
        user.select(label)
        user.tap(keys)
    terrain, kept = user.session.world.terrain, User().session.settings
    assert (terrain.name, terrain.seed, terrain.scenery) == (kept.landscape, -42, "plain")
    assert (kept.seed, kept.scenery, kept.time) == (-42, "plain", "noon")


@pytest.mark.parametrize("size", [(640, 360), (3840, 2160)])
def test_the_mouse_turns_pages_and_changes_values_at_any_size(size):
    user = User()
    user.tap("Tab")
    user.session.look(size, 0, 0)
    left, top, _ = layout.placement(size)
    assert min(left, top) > 0
    pages = list(user.session.panel.pages)
    user.click(layout.PADDING + (pages.index("Options") + 0.5) * layout.tab_width(len(pages)), 30)
    for _ in range(2):
        user.click(layout.ARROWS[0], layout.ROWS_TOP + 1.5 * layout.ROW_HEIGHT)
    user.click(layout.ARROWS[1], layout.ROWS_TOP + 2.5 * layout.ROW_HEIGHT)
    assert (user.session.settings.volume, user.session.settings.units) == (0.8, "mph")


def test_keys_are_bound_anew_with_clashes_shown_and_a_way_back():
    user = User()
    user.tap("Tab")
    user.turn_to("Keys")
    for label, key in (
        ("Forward", "F"),
        ("Steer left", "Shift"),
        ("Next vehicle", "Shift+B"),
        ("Mute", "Esc"),
    ):
        user.select(label)
        user.tap(f"Enter {key}")
    warnings = {item.label: item.warning for item in user.session.panel.items if item.warning}
    assert warnings == {
        "Forward": "also: wireframe",
        "Wireframe": "also: forward",
        "Steer left": "chords need the other one",
    }

    again = User()
    assert again.session.settings.keys == {
        "forward": ["F", "Up"],
        "left": ["Shift", "Left"],
        "next vehicle": ["Shift+B", "PadY"],
    }
    again.tap("V RightShift+B")
    assert again.session.world.vehicle.name == "tank"
    user.select("Back to the standard keys")
    user.tap("Enter")
    assert not User().session.settings.keys


def test_no_binding_locks_the_menu_away():
    user = User()
    user.session.bindings.bind("quit", "Tab")
    user.tap("Tab")
    assert user.session.running
    assert user.session.panel


@pytest.mark.graphics
def test_the_menu_is_drawn_over_the_scene(screen):
    session = play(session_on(flat()), "Tab")
    bare = session.picture(screen)
    screen.compositor.overlays = True
    middle = session.picture(screen)[40:260, 100:380]
    assert np.median(middle) < 0.5 * np.median(bare[40:260, 100:380])
    assert (middle.min(axis=2) > 200).sum() > 100  # its letters
