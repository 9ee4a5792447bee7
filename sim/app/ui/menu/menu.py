"""A menu's rows, and moving through them with keys, a gamepad or the mouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from sim.app.input import keys
from sim.app.panels import Panel
from sim.app.settings import next_in
from sim.app.ui.menu import layout

TABS = -1  # the row number of the strip of tabs
_MOST_DIGITS, _MOST_LETTERS = 18, 300

# These are fixed, so that no binding can lock the user out. The keys that drive move too.
_MOVES = {
    **{
        f"{device}{way}": way.lower()
        for device in ("", "Pad", "Stick")
        for way in ("Up", "Down", "Left", "Right")
    },
    **dict.fromkeys(("Enter", "KPEnter", "Space", "PadA"), "choose"),
    **dict.fromkeys(("PageUp", "PadLB"), "page back"),
    **dict.fromkeys(("PageDown", "PadRB"), "page on"),
    "PadB": "close",
}
_BOUND_MOVES = {"forward": "up", "back": "down", "left": "left", "right": "right", "menu": "close"}
_PASSED_ON = {"screenshot", "full screen", "mute"}

_T = TypeVar("_T")


@dataclass(frozen=True)
class Item:
    """A row. One that can be neither changed nor chosen is a heading."""

    label: str
    value: str = ""
    change: Callable[[int], None] | None = None  # left is -1, and right is 1
    choose: Callable[[], None] | None = None  # Enter
    type_number: Callable[[int], None] | None = None  # digits, then Enter
    warning: str = ""
    type_text: Callable[[str], None] | None = None  # letters, then Enter
    hint: str = ""  # for the menu's foot, in place of the usual one
    medal: str | None = None

    @property
    def selectable(self) -> bool:
        return bool(self.change or self.choose or self.type_text)


def choice(
    label: str, choices: Sequence[_T], chosen: _T, apply: Callable[[_T], None], shown: str = ""
) -> Item:
    """A row that goes round these choices."""
    return Item(label, shown or str(chosen), change=lambda step: apply(next_in(choices, chosen, step)))


Page = Callable[["Menu"], list[Item]]


def closing(menu: "Menu", then: Callable[[], object]) -> Callable[[], None]:
    def choose() -> None:
        menu.close()
        then()

    return choose


class SubPage:
    """What may be done with one row. Its `items` are shown in place of the page, until Back."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._opened_at = 0, 0

    def open(self, menu: "Menu", heading: str, *choices: Item) -> None:
        self._opened_at = menu.row, menu.first
        self._show(menu, [Item(heading), *choices, Item("Back", choose=partial(self._back, menu))])

    def confirmed(self, menu: "Menu", label: str, question: str, act: Callable[[], None]) -> Item:
        """A choice that does away with the row."""

        def do() -> None:
            act()
            self._opened_at = 0, 0
            self._back(menu)

        items = [Item(question), Item("Keep it", choose=partial(self._back, menu)), Item(label, choose=do)]
        return Item(label, choose=partial(self._show, menu, items))

    def _show(self, menu: "Menu", items: list[Item]) -> None:
        self.items, menu.row, menu.first = items, 1, 0

    def _back(self, menu: "Menu") -> None:
        self.items, (menu.row, menu.first) = [], self._opened_at


class Menu(Panel):
    def __init__(self, pages: dict[str, Page], close: Callable[[], None], rows: int = layout.ROWS) -> None:
        self.pages, self.close, self.rows = pages, close, rows  # a short one has room for fewer rows
        self.typed = ""  # what waits for Enter
        self.on_key: Callable[[str], None] | None = None  # set while a row waits for a key to bind
        self._modifiers: list[str] = []
        self._pointer = (0.0, 0.0)
        self.items: list[Item] = []
        self.row = self.first = 0  # the selected row, and the topmost one in view
        self._show(next(iter(pages)))

    @property
    def wants_escape(self) -> bool:  # type: ignore[override]
        return bool(self.on_key or self.typed)

    @property
    def wants_text(self) -> bool:  # type: ignore[override]
        return bool(self._item.type_text)

    def type(self, text: str) -> None:
        if self.wants_text:
            letters = "".join(each if each.isprintable() else " " for each in text)
            self.typed = (self.typed + letters)[:_MOST_LETTERS]

    def update(self) -> None:
        """A page that is an object may have an `update` too."""
        if update := getattr(self.pages[self.page], "update", None):
            update(self)

    def refresh(self, page: Page, row: int | None) -> None:
        """That page has news, which may not be open any more."""
        if self.pages[self.page] is page:
            self.items = page(self)
            self.row = row if row is not None and not self.typed else min(self.row, 0)

    def press(self, key: str, actions: list[str]) -> bool:
        digit = key.removeprefix("KP")
        if self.on_key:
            self._catch(key)
        elif key == "LeftButton":
            self._click()
        elif self._item.type_number and (digit.isdigit() or (digit == "-" and not self.typed)):
            self.typed = (self.typed + digit)[:_MOST_DIGITS]
        elif self.typed and key in ("Backspace", "Esc"):
            self.typed = self.typed[:-1] if key == "Backspace" else ""
        elif self.wants_text and _is_text(key):
            pass  # it comes again, as a letter
        elif move := _move_of(key, actions):
            self._move(move)
        else:
            return not _PASSED_ON & set(actions)
        return True

    def repeat(self, key: str, actions: list[str]) -> None:
        if key == "Backspace":
            self.typed = self.typed[:-1]
        elif not (self.on_key or (self.wants_text and _is_text(key))) and (
            move := _move_of(key, actions)
        ) in ("up", "down"):
            self._move(move)

    def release(self, key: str) -> None:
        if key in self._modifiers:  # it went down and up alone, so it is the key meant
            self._bind(key)

    def point(self, at: tuple[float, float]) -> None:
        left, top, scale = layout.placement(self.size)
        self._pointer = (at[0] - left) / scale, (at[1] - top) / scale
        row = self._row_pointed_at()
        if not (self.on_key or (self.wants_text and self.typed)) and row is not None and row != self.row:
            self.row, self.typed = row, ""

    def scroll(self, notches: float) -> None:
        if not self.on_key:
            hidden = max(len(self.items) - layout.ROWS, 0)
            self.first = min(max(self.first - round(2 * notches), 0), hidden)

    @property
    def _item(self) -> Item:
        return Item("") if self.row == TABS else self.items[self.row]

    def _show(self, page: str, on_tabs: bool = False) -> None:
        self.page, self.first, self.typed = page, 0, ""
        self.items = self.pages[page](self)
        self.row = TABS if on_tabs else next(iter(self._selectable()), TABS)

    def _refresh(self) -> None:
        self.items, self.typed = self.pages[self.page](self), ""
        if self.row not in self._selectable():
            self.row = TABS

    def _selectable(self) -> list[int]:
        return [number for number, item in enumerate(self.items) if item.selectable]

    def _move(self, move: str) -> None:
        step = -1 if move in ("up", "left", "page back") else 1
        if move == "close":
            self.close()
        elif move in ("up", "down"):
            self.row, self.typed = next_in([TABS, *self._selectable()], self.row, step), ""
            self.first = max(min(self.first, self.row - 1), self.row - layout.ROWS + 1, 0)
        elif move.startswith("page") or (self.row == TABS and move != "choose"):
            self._show(next_in(list(self.pages), self.page, step), on_tabs=self.row == TABS)
        elif self.row == TABS:
            self._move("down")
        else:
            self._operate(step, chosen=move == "choose")

    def _operate(self, step: int, chosen: bool) -> None:
        item = self._item
        if item.type_text:
            if chosen and (text := self.typed.strip()):
                self.typed = ""
                item.type_text(text)
                self.items = self.pages[self.page](self)
            elif chosen and item.choose:
                item.choose()
            return
        if chosen and item.type_number and self.typed.strip("-"):
            item.type_number(int(self.typed))
        elif chosen and item.choose:
            item.choose()
        elif item.change:
            item.change(step)
        self._refresh()

    def _click(self) -> None:
        x, y = self._pointer
        tab = int((x - layout.PADDING) // layout.tab_width(len(self.pages)))
        if 0 <= y < layout.TABS_HEIGHT and 0 <= tab < len(self.pages):
            self._show(list(self.pages)[tab])
        elif (row := self._row_pointed_at()) is not None:
            self.row, self.typed = row, self.typed * (row == self.row)
            on_value = bool(self._item.change) and x > layout.ARROWS[0] - 20
            self._operate(-1 if on_value and x < layout.ARROWS[0] + 50 else 1, chosen=not on_value)

    def _row_pointed_at(self) -> int | None:
        x, y = self._pointer
        slot = int((y - layout.ROWS_TOP) // layout.ROW_HEIGHT)
        inside = 0 <= x <= layout.WIDTH and 0 <= slot < layout.ROWS
        return self.first + slot if inside and self.first + slot in self._selectable() else None

    def _catch(self, key: str) -> None:
        """A modifier waits to see whether another key joins it."""
        if key in keys.CTRL | keys.SHIFT or key.removeprefix("Ctrl+") in keys.CTRL | keys.SHIFT:
            self._modifiers.append(key.removeprefix("Ctrl+"))
        elif not key.startswith("Stick"):
            shifted = keys.SHIFT & set(self._modifiers) and "Shift+" not in key
            ctrl = "Ctrl+" * key.startswith("Ctrl+")
            self._bind(f"{ctrl}Shift+{key.removeprefix('Ctrl+')}" if shifted else key)

    def _bind(self, key: str) -> None:
        on_key, self.on_key, self._modifiers = self.on_key, None, []
        if on_key and key != "Esc":
            on_key(key)
        self._refresh()


def _is_text(key: str) -> bool:
    """Whether it may write a letter, or change the one that another key writes."""
    name = key.removeprefix("Ctrl+")
    return len(name) == 1 or name == "Space" or (name.startswith(("KP", "Key")) and name != "KPEnter")


def _move_of(key: str, actions: list[str]) -> str:
    return _MOVES.get(key) or next((_BOUND_MOVES[name] for name in actions if name in _BOUND_MOVES), "")
