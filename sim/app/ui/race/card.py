"""The finish card's choices. This module needs no OpenGL."""

from collections.abc import Callable

from sim.app.panels import Panel
from sim.app.ui.units import unit_for

_STEP, _HEIGHT, _GAP = 128, 34, 8  # units
_MOVES = {
    **{f"{device}Left": -1 for device in ("", "Pad", "Stick")},
    **{f"{device}Right": 1 for device in ("", "Pad", "Stick")},
}


class FinishCard(Panel):
    """The others race on behind it, and all keys but its own work as usual."""

    pauses, ends_with_mode, wants_escape = False, True, True

    def __init__(self, choices: dict[str, Callable[[], None]], leave: Callable[[], None]) -> None:
        self.choices, self.chosen, self._leave = choices, 0, leave
        self._pointed_at: int | None = None

    def buttons(self) -> list[tuple[float, float, float, float]]:
        """Each one's middle and half size in pixels. They lie in a row, low in the window."""
        unit, count = unit_for(self.size), len(self.choices)
        step, y = _STEP * unit, self.size[1] - 130 * unit
        half = (step - _GAP * unit) / 2, _HEIGHT / 2 * unit
        return [(self.size[0] / 2 + (k - (count - 1) / 2) * step, y, *half) for k in range(count)]

    def press(self, key: str, actions: list[str]) -> bool:
        if key in ("Esc", "PadB"):
            self._leave()
        elif key in _MOVES:
            self.chosen = (self.chosen + _MOVES[key]) % len(self.choices)
        elif key in ("Enter", "KPEnter", "PadA") or (key == "LeftButton" and self._pointed_at is not None):
            list(self.choices.values())[self.chosen]()
        else:
            return False
        return True

    def point(self, at: tuple[float, float]) -> None:
        over = [abs(at[0] - x) < width and abs(at[1] - y) < height for x, y, width, height in self.buttons()]
        self._pointed_at = over.index(True) if any(over) else None
        self.chosen = self.chosen if self._pointed_at is None else self._pointed_at
