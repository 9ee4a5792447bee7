"""The one table of what the user can do. The keys, the help, the menu and the manual all come from it.

Keys are named as in `keys`. Names that start with "Pad" are gamepad buttons. A chord with Ctrl follows the
letter printed on the key, and not its position.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.app.loop import MainLoop


@dataclass(frozen=True)
class Action:
    name: str  # settings files hold it, so it never changes
    keys: str  # the standard ones, with spaces between
    label: str
    run: Callable[["MainLoop"], object] | None = None  # as a key goes down; None if it acts while held
    _: KW_ONLY
    intro: str = ""  # its line among the keys shown at the start; actions may share one
    repeats: bool = False  # it runs again and again while its key is held
    harmless: bool = False  # it cannot change a drive, so it also works while a script plays


def _camera(name: str, keys: str, intro: str = "") -> Action:
    def choose(app: "MainLoop") -> None:
        app.session.view.choose_camera(name)

    return Action(f"{name} camera", keys, f"{name} camera", choose, intro=intro)


_DRIVE, _CAMERAS = "drive", "chase, side, top camera"

# fmt: off
GROUPS = {
    "Driving": (
        Action("forward", "W Up", "forward", intro=_DRIVE),
        Action("back", "S Down", "brake, then reverse", intro=_DRIVE),
        Action("left", "A Left", "steer left", intro=_DRIVE),
        Action("right", "D Right", "steer right", intro=_DRIVE),
        Action("brake", "Space PadA", "brake; steer with it to slide"),
        Action("next vehicle", "V PadY", "next vehicle", lambda app: app.session.next_vehicle(),
               intro="trike, car, tank"),
        Action("recover", "R PadB", "back to safe ground", lambda app: app.session.recover()),
    ),
    "Cameras": (
        _camera("chase", "1 KP1", _CAMERAS),
        _camera("side", "3 KP3", _CAMERAS),
        _camera("top", "7 KP7", _CAMERAS),
        _camera("driver", "5 KP5"),
        Action("next camera", "C PadX", "next camera", lambda app: app.session.view.next_camera()),
        Action("orbit", "RightButton", "drag to orbit; the wheel zooms"),
    ),
    "The method": (
        Action("wireframe", "F", "wireframe", lambda app: app.session.view.toggle_wireframe(),
               intro="wireframe"),
        Action("explain", "X", "live numbers of the pose", lambda app: app.session.view.toggle_explain()),
        Action("next step", "J", "lesson, or its next page", lambda app: app.open_lesson(),
               intro="lesson: how it works"),
        Action("previous step", "Shift+J", "the page before", lambda app: app.open_lesson(page=-1)),
        Action("contact", "M", "sprung or basic contact", lambda app: app.session.next_contact()),
    ),
    "Places": (
        Action("next landscape", "T PadRB", "next landscape",
               lambda app: app.session.travel(app.session.document.next_landscape())),
        Action("new seed", "N", "new seed", lambda app: app.session.travel(app.session.document.next_seed())),
        Action("open recovered", "L", "last run's unsaved edits",
               lambda app: app.session.document.open_recovered()),
    ),
    "Routes": (
        Action("map", "Z PadLeft", "map; a click plans a route", lambda app: app.map.toggle()),
        Action("autopilot", "I PadRight", "autopilot, or a tour",
               lambda app: app.session.navigator.toggle_autopilot()),
    ),
    "Rally": (
        Action("rally", "G PadUp", "next stage", lambda app: app.rally.next_stage(), intro="rally"),
        Action("restart", "Shift+G PadDown", "the same stage again", lambda app: app.rally.restart()),
    ),
    "Time": (
        Action("rewind", "Backspace PadLB", "hold to rewind"),
        Action("pause", "P", "pause", lambda app: app.session.playback.toggle_pause()),
        Action("slow motion", "O", "slow motion", lambda app: app.session.playback.toggle_slow_motion()),
        Action("tick back", ",", "one tick back", lambda app: app.session.playback.step_back(),
               repeats=True),
        Action("tick forward", ".", "one tick on", lambda app: app.session.playback.step_forward(),
               repeats=True),
    ),
    "Sculpting": (
        Action("sculpt", "E", "start or stop sculpting", lambda app: app.session.toggle_sculpting()),
        Action("paint", "LeftButton Enter", "hold to paint"),
        Action("next tool", "Q", "next tool", lambda app: app.session.sculptor.next_tool()),
        Action("smaller brush", "[", "smaller, or Shift+wheel", lambda app: app.session.sculptor.resize(-1)),
        Action("larger brush", "]", "larger", lambda app: app.session.sculptor.resize(1)),
        Action("weaker brush", "-", "weaker, or Ctrl+wheel", lambda app: app.session.sculptor.strengthen(-1)),
        Action("stronger brush", "=", "stronger", lambda app: app.session.sculptor.strengthen(1)),
        Action("undo", "Ctrl+Z", "undo", lambda app: app.session.undo()),
        Action("redo", "Ctrl+Y Ctrl+Shift+Z", "redo", lambda app: app.session.redo()),
        Action("save", "Ctrl+S", "save", lambda app: app.session.document.save(app.session.place)),
    ),
    "The program": (
        Action("menu", "Tab PadStart", "menu", lambda app: app.open_menu(), intro="menu"),
        Action("help", "H F1 PadBack", "show or hide the keys", lambda app: app.session.view.toggle_help(),
               intro="all the keys", harmless=True),
        Action("hud", "F2", "hide or show the HUD", lambda app: app.session.view.toggle_hud(), harmless=True),
        Action("mute", "U", "mute", lambda app: app.session.view.toggle_sound(), harmless=True),
        Action("full screen", "F11", "full screen", lambda app: app.toggle_full_screen(), harmless=True),
        Action("screenshot", "F12", "screenshot", lambda app: app.take_screenshot(), harmless=True),
        Action("clip", "F9", "start or stop a clip", lambda app: app.filming.toggle(), harmless=True),
        Action("quit", "Esc", "close what is open, or quit", lambda app: app.escape(), harmless=True),
    ),
}
# fmt: on

ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
