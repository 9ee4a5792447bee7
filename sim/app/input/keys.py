"""The keys' names. A key is named by what a US keyboard shows at its physical position."""

from string import ascii_uppercase

# USB scancodes, as SDL reports them.
SCANCODES = {
    **{letter: 4 + n for n, letter in enumerate(ascii_uppercase)},
    **{digit: 30 + n for n, digit in enumerate("1234567890")},
    **{f"F{n}": 57 + n for n in range(1, 13)},
    **{f"KP{n}": 88 + n for n in range(1, 10)},
    **{"Enter": 40, "Esc": 41, "Backspace": 42, "Tab": 43, "Space": 44},
    **{"-": 45, "=": 46, "[": 47, "]": 48, "\\": 49, ";": 51, "'": 52, "`": 53, ",": 54, ".": 55, "/": 56},
    **{"Insert": 73, "Home": 74, "PageUp": 75, "Delete": 76, "End": 77, "PageDown": 78},
    **{"KPEnter": 88, "KP0": 98, "Alt": 226, "RightAlt": 230},
    **{"Right": 79, "Left": 80, "Down": 81, "Up": 82},
    **{"Ctrl": 224, "Shift": 225, "Cmd": 227, "RightCtrl": 228, "RightShift": 229, "RightCmd": 231},
}
KEY_NAMES = {code: name for name, code in SCANCODES.items()}

CTRL = frozenset({"Ctrl", "RightCtrl", "Cmd", "RightCmd"})
SHIFT = frozenset({"Shift", "RightShift"})
