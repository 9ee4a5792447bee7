"""What each key does. A key is named by what a US keyboard shows at its physical position."""

from string import ascii_uppercase

# USB scancodes, as SDL reports them.
SCANCODES = {
    **{letter: 4 + n for n, letter in enumerate(ascii_uppercase)},
    **{digit: 30 + n for n, digit in enumerate("1234567890")},
    **{f"F{n}": 57 + n for n in range(1, 13)},
    **{f"KP{n}": 88 + n for n in range(1, 10)},
    **{"Enter": 40, "Esc": 41, "Backspace": 42, "Space": 44},
    **{"-": 45, "=": 46, "[": 47, "]": 48, ",": 54, ".": 55},
    **{"Right": 79, "Left": 80, "Down": 81, "Up": 82},
    **{"Ctrl": 224, "Shift": 225, "Cmd": 227, "RightCtrl": 228, "RightShift": 229, "RightCmd": 231},
}
KEY_NAMES = {code: name for name, code in SCANCODES.items()}

CTRL = frozenset({"Ctrl", "RightCtrl", "Cmd", "RightCmd"})
SHIFT = frozenset({"Shift", "RightShift"})

# These act for as long as one of their keys is down. Names that start with "Pad" are gamepad buttons.
HELD = {
    "forward": {"W", "Up"},
    "back": {"S", "Down"},
    "left": {"A", "Left"},
    "right": {"D", "Right"},
    "brake": {"Space", "PadA"},
    "rewind": {"Backspace", "PadLeftShoulder"},
    "paint": {"Enter", "LeftButton"},
    "orbit": {"RightButton"},
}

# These act once, when the key goes down. The values name entries in `commands.command_table`.
COMMANDS = {
    **dict.fromkeys(("V", "PadY"), "next vehicle"),
    **dict.fromkeys(("1", "KP1"), "chase camera"),
    **dict.fromkeys(("3", "KP3"), "side camera"),
    **dict.fromkeys(("7", "KP7"), "top camera"),
    **dict.fromkeys(("C", "PadX"), "next camera"),
    **dict.fromkeys(("T", "PadRightShoulder"), "next landscape"),
    **dict.fromkeys(("R", "PadB"), "recover"),
    **dict.fromkeys(("P", "PadStart"), "pause"),
    **dict.fromkeys(("H", "F1", "PadBack"), "help"),
    "N": "new seed",
    "F": "wireframe",
    "X": "explain",
    "M": "contact",
    "O": "slow motion",
    ",": "tick back",
    ".": "tick forward",
    "E": "sculpt",
    "Q": "next tool",
    "[": "smaller brush",
    "]": "larger brush",
    "-": "weaker brush",
    "=": "stronger brush",
    "U": "mute",
    "F11": "full screen",
    "F12": "screenshot",
    "Esc": "quit",
}

# With Ctrl, by the letter on the key.
SHORTCUTS = {"S": "save", "Z": "undo", "Y": "redo"}

# A name in braces becomes that key's label on the user's layout.
HELP = (
    ("{W} {S} {A} {D}", "drive, or the arrows"),
    ("Space", "brake"),
    ("{V}", "trike, car, tank"),
    ("1 3 7  {C}", "chase, side, top camera"),
    ("Mouse", "right drag orbits, wheel zooms"),
    ("{F}", "wireframe"),
    ("{X}  {M}", "explain; contact method"),
    ("{T}  {N}", "next landscape; new seed"),
    ("{R}", "back to safe ground"),
    ("Backspace", "hold to rewind"),
    ("{P}  {O}", "pause; slow motion"),
    ("{,}  {.}", "one tick back or on"),
    ("{E}", "sculpt the ground"),
    ("Ctrl+S", "save"),
    ("{U}", "mute"),
    ("F11  F12", "full screen; screenshot"),
    ("{H}  Esc", "these keys; quit"),
)
GAMEPAD_HELP = (
    ("Gamepad", "triggers drive, sticks steer and orbit"),
    ("A B X Y", "brake, recover, camera, vehicle"),
    ("LB  RB", "rewind; next landscape"),
)
SCULPT_HELP = (
    ("Left drag", "paint, or hold Enter"),
    ("{Q}", "next tool"),
    ("{[} {]}", "size, or Shift+wheel"),
    ("{-} {=}", "strength, or Ctrl+wheel"),
    ("Ctrl+Z Y", "undo, redo"),
    ("Ctrl+S", "save"),
    ("{E}", "stop sculpting"),
)
