"""Drive scripts: "W:3 W+A:2 V 7 :1" holds W for 3 s, then W and A for 2, taps V and 7, and waits 1."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sim.app.input import keys
from sim.app.input.inputs import Inputs
from sim.errors import InputError
from sim.world import TICK

LONGEST_STEP = 86_400  # s

_NAMES = {name.lower(): name for name in keys.SCANCODES} | {
    "escape": "Esc",
    "return": "Enter",
    "control": "Ctrl",
    "comma": ",",
    "period": ".",
}
_SECONDS = re.compile(r"\d{1,9}(\.\d*)?|\.\d+", re.ASCII)


class Step(NamedTuple):
    keys: tuple[str, ...]
    updates: int  # 0 for a tap


def parse_script(text: str) -> list[Step]:
    steps, elapsed, updates = [], 0.0, 0
    for word in text.split():
        names, colon, seconds = word.partition(":")
        if colon and not (_SECONDS.fullmatch(seconds) and float(seconds) <= LONGEST_STEP):
            raise InputError(
                f"--drive: {word!r:.40} needs 0 to {LONGEST_STEP} seconds after the colon, as in W:2.5"
            )
        # Rounding the total keeps many short steps from drifting off the clock.
        elapsed += float(seconds or 0)
        step_updates = round(elapsed / TICK) - updates
        updates += step_updates
        steps.append(Step(_keys(names, word), step_updates))
    if not steps:
        raise InputError('--drive: the script is empty; try "W:3 W+A:2 V 7 :1"')
    return steps


def play(steps: list[Step], inputs: Inputs, running: Callable[[], bool]) -> Iterator[None]:
    """Press and release the keys, yielding once for each update that they are held."""
    for step in steps:
        if not running():
            return
        for key in step.keys:
            if key == "Esc":  # whatever is open
                inputs.handler.quit()
            else:
                inputs.press(key)
        for _ in range(step.updates):
            yield
        for key in step.keys:
            inputs.release(key)


def _keys(names: str, word: str) -> tuple[str, ...]:
    found = []
    for name in names.split("+") if names else ():
        if name.lower() not in _NAMES:
            raise InputError(
                f"--drive: {name!r:.20} in {word!r:.40} is not a key. Use letters, digits, F1 to F12, "
                "Up, Down, Left, Right, Space, Backspace, Enter, Tab, Esc, Ctrl, Shift or , . [ ] - ="
            )
        found.append(_NAMES[name.lower()])
    return tuple(sorted(found, key=lambda key: key not in keys.CTRL | keys.SHIFT))  # modifiers go down first
