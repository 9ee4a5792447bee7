"""The one table of what the user can do. The keys, the help, the menu and the manual all come from it.

Keys are named as in `keys`. Names that start with "Pad" are gamepad buttons. A chord with Ctrl follows the
letter printed on the key, and not its position.
"""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Action:
    name: str  # settings files hold it, so it never changes
    keys: str  # the standard ones, with spaces between
    label: str
    _: KW_ONLY
    held: bool = False  # it acts while its key is down. Any other runs a command as the key goes down
    intro: str = ""  # its line among the keys shown at the start; actions may share one
    repeats: bool = False  # it runs again and again while its key is held
    harmless: bool = False  # it cannot change a drive, so it also works while a script plays


_DRIVE, _CAMERAS = "drive", "chase, side, top camera"

GROUPS = {
    "Driving": (
        Action("forward", "W Up", "forward", held=True, intro=_DRIVE),
        Action("back", "S Down", "brake, then reverse", held=True, intro=_DRIVE),
        Action("left", "A Left", "steer left", held=True, intro=_DRIVE),
        Action("right", "D Right", "steer right", held=True, intro=_DRIVE),
        Action("brake", "Space PadA", "brake; steer with it to slide", held=True),
        Action("next vehicle", "V PadY", "next vehicle", intro="trike, car, tank"),
        Action("recover", "R PadB", "back to safe ground"),
    ),
    "Cameras": (
        Action("chase camera", "1 KP1", "chase camera", intro=_CAMERAS),
        Action("side camera", "3 KP3", "side camera", intro=_CAMERAS),
        Action("top camera", "7 KP7", "top camera", intro=_CAMERAS),
        Action("driver camera", "5 KP5", "driver camera"),
        Action("next camera", "C PadX", "next camera"),
        Action("orbit", "RightButton", "drag to orbit; the wheel zooms", held=True),
    ),
    "The method": (
        Action("wireframe", "F", "wireframe", intro="wireframe"),
        Action("explain", "X", "live numbers of the pose"),
        Action("next step", "J", "lesson, or its next page", intro="lesson: how it works"),
        Action("previous step", "Shift+J", "the page before"),
        Action("contact", "M", "sprung or basic contact"),
    ),
    "Places": (
        Action("next landscape", "T PadRB", "next landscape"),
        Action("new seed", "N", "new seed"),
        Action("open recovered", "L", "last run's unsaved edits"),
    ),
    "Routes": (
        Action("map", "Z PadLeft", "map: plan a route, build a course"),
        Action("autopilot", "I PadRight", "autopilot, or a tour"),
    ),
    "Rally": (
        Action("rally", "G PadUp", "next stage", intro="rally"),
        Action("restart", "Shift+G PadDown", "the same stage again"),
    ),
    "Time": (
        Action("rewind", "Backspace PadLB", "hold to rewind", held=True),
        Action("pause", "P", "pause"),
        Action("slow motion", "O", "slow motion"),
        Action("tick back", ",", "one tick back", repeats=True),
        Action("tick forward", ".", "one tick on", repeats=True),
    ),
    "Sculpting": (
        Action("sculpt", "E", "start or stop sculpting"),
        Action("paint", "LeftButton Enter", "hold to paint, or click", held=True),
        Action("next tool", "Q", "next: brushes, road, ramp, eraser"),
        Action("smaller brush", "[", "smaller, or Shift+wheel"),
        Action("larger brush", "]", "larger"),
        Action("weaker brush", "-", "weaker, or Ctrl+wheel"),
        Action("stronger brush", "=", "stronger; a road's surface"),
        Action("undo", "Ctrl+Z", "undo"),
        Action("redo", "Ctrl+Y Ctrl+Shift+Z", "redo"),
        Action("save", "Ctrl+S", "save"),
    ),
    "The program": (
        Action("menu", "Tab PadStart", "menu", intro="menu"),
        Action("help", "H F1 PadBack", "show or hide the keys", intro="all the keys", harmless=True),
        Action("hud", "F2", "hide or show the HUD", harmless=True),
        Action("mute", "U", "mute", harmless=True),
        Action("full screen", "F11", "full screen", harmless=True),
        Action("screenshot", "F12", "screenshot", harmless=True),
        Action("clip", "F9", "start or stop a clip", harmless=True),
        Action("quit", "Esc", "close what is open, or quit", harmless=True),
    ),
}

ACTIONS = {action.name: action for group in GROUPS.values() for action in group}
