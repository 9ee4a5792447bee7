"""One row of the menu."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sim.app.settings import next_in

_T = TypeVar("_T")


@dataclass(frozen=True)
class Item:
    """One that can be neither changed nor chosen is a heading."""

    label: str
    value: str = ""
    change: Callable[[int], None] | None = None  # left is -1, and right is 1
    choose: Callable[[], None] | None = None  # Enter
    type_number: Callable[[int], None] | None = None  # digits, then Enter
    warning: str = ""

    @property
    def selectable(self) -> bool:
        return bool(self.change or self.choose)


def choice(
    label: str, choices: Sequence[_T], chosen: _T, apply: Callable[[_T], None], shown: str = ""
) -> Item:
    """A row that goes round these choices."""
    return Item(label, shown or str(chosen), change=lambda step: apply(next_in(choices, chosen, step)))
