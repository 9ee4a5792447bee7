"""Drawing the menu, in the HUD's colours."""

from sim.app.ui.menu import layout
from sim.app.ui.menu.menu import TABS, Item, Menu
from sim.app.ui.text_canvas import ALARM, FAINT, GOLD, MEDAL_INKS, MUTED, PANEL, WHITE, TextCanvas, faded
from sim.render.gpu.canvas import Ink

_BACKGROUND: Ink = (*PANEL[:3], 0.88)
_HIGHLIGHT: Ink = (1.0, 1.0, 1.0, 0.11)
_LEFT, _RIGHT = layout.PADDING + 10, layout.WIDTH - layout.PADDING - 10


class _Sheet:
    """The canvas, taking the menu's own units."""

    def __init__(self, canvas: TextCanvas) -> None:
        self._canvas = canvas
        self._left, self._top, self._scale = layout.placement(canvas.size)

    def text(
        self, text: str, x: float, y: float, size: float, ink: Ink, align: float, room: float = 999
    ) -> float:
        """Shortened from its middle to fit `room`. Returns its width."""
        size, kept = size * self._scale / self._canvas.unit, len(text)
        shown = text
        while kept > 4 and (width := self._canvas.width_of(shown, size) / self._scale) > room:
            kept = min(int(kept * room / width), kept - 1)
            shown = f"{text[: kept // 2]}…{text[-(kept // 2) :]}"
        return self._canvas.text(shown, *self._pixel(x, y), size, ink, align) / self._scale

    def box(self, left: float, top: float, width: float, height: float, radius: float, ink: Ink) -> None:
        half = width / 2 * self._scale, height / 2 * self._scale
        self._canvas.box(self._pixel(left + width / 2, top + height / 2), half, radius * self._scale, ink)

    def chevron(self, x: float, y: float, way: int, ink: Ink) -> None:
        for rise in (-5, 5):
            ends = self._pixel(x - 2.5 * way, y + rise), self._pixel(x + 2.5 * way, y)
            self._canvas.line(*ends, 2 * self._scale, ink)

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return self._left + x * self._scale, self._top + y * self._scale


def draw_menu(canvas: TextCanvas, menu: Menu, gamepad: bool) -> None:
    sheet, height = _Sheet(canvas), layout.HEIGHT - (layout.ROWS - menu.rows) * layout.ROW_HEIGHT
    sheet.box(0, 0, layout.WIDTH, height, 14, _BACKGROUND)
    _draw_tabs(sheet, menu)
    for slot, item in enumerate(menu.items[menu.first : menu.first + layout.ROWS]):
        y = layout.ROWS_TOP + (slot + 0.5) * layout.ROW_HEIGHT
        _draw_row(sheet, menu, item, y, selected=menu.first + slot == menu.row)
    if len(menu.items) > layout.ROWS:
        row = layout.ROWS * layout.ROW_HEIGHT / len(menu.items)
        sheet.box(layout.WIDTH - 14, layout.ROWS_TOP + menu.first * row, 4, layout.ROWS * row, 2, FAINT)
    sheet.text(_hint(menu, gamepad), layout.WIDTH / 2, height - 22, 12, MUTED, 0.5)


def _draw_tabs(sheet: _Sheet, menu: Menu) -> None:
    width, bottom = layout.tab_width(len(menu.pages)), layout.TABS_HEIGHT
    sheet.box(layout.PADDING, bottom - 0.5, width * len(menu.pages), 1, 0, faded(FAINT, 0.6))
    for number, page in enumerate(menu.pages):
        left, shown = layout.PADDING + number * width, page == menu.page
        if shown:
            sheet.box(left + 12, bottom - 1.5, width - 24, 3, 1.5, GOLD)
        if shown and menu.row == TABS:
            sheet.box(left + 4, 15, width - 8, 31, 8, _HIGHLIGHT)
        sheet.text(page, left + width / 2, 31, 17, GOLD if shown else MUTED, 0.5)


def _draw_row(sheet: _Sheet, menu: Menu, item: Item, y: float, selected: bool) -> None:
    if not item.selectable:
        sheet.text(item.label, _LEFT, y + 3, 12, faded(MUTED, 0.8), 0, _RIGHT - _LEFT)
        return
    if selected:
        height = layout.ROW_HEIGHT - 2
        sheet.box(layout.PADDING, y - height / 2, layout.WIDTH - 2 * layout.PADDING, height, 8, _HIGHLIGHT)
    ink = GOLD if selected else WHITE
    room = _RIGHT - _LEFT - 16 - sheet.text(item.label, _LEFT, y, 15, ink, 0, layout.ARROWS[0] - 50)
    value = item.value
    if selected and (menu.typed or menu.on_key):
        value = f"{menu.typed}_" if menu.typed else "press a key"

    if item.type_text:
        left, typed = _RIGHT - room, selected and menu.typed
        sheet.box(left, y - 12, room + 6, 24, 5, PANEL)
        sheet.text(value[-200:], left + 8, y, 14, WHITE if typed else faded(MUTED, 0.6), 0, room - 10)
    elif item.change:
        back, on = layout.ARROWS
        sheet.chevron(back, y, -1, GOLD if selected else FAINT)
        sheet.chevron(on, y, 1, GOLD if selected else FAINT)
        sheet.text(value, (back + on) / 2, y, 15, ink, 0.5, on - back - 24)
    elif value:
        ink = ALARM if item.warning else MEDAL_INKS.get(item.medal or "", MUTED)
        room -= 12 + sheet.text(value, _RIGHT, y, 14, ink, 1, room)
        if item.warning:
            sheet.text(item.warning, _LEFT + layout.ARROWS[0] - 130, y, 12, ALARM, 0, min(room, 200))


def _hint(menu: Menu, gamepad: bool) -> str:
    if menu.on_key:
        return "Press a key or a button  ·  Esc keeps the old one"
    if menu.row != TABS and (hint := menu.items[menu.row].hint) and not gamepad:
        return hint
    if len(menu.pages) == 1:
        return "A chooses  ·  B goes on" if gamepad else "Enter chooses  ·  Esc goes on"
    if gamepad:
        return "The stick moves and changes  ·  A chooses  ·  LB and RB turn the page  ·  B closes"
    if menu.row != TABS and menu.items[menu.row].type_number:
        return "Type a number and press Enter  ·  Left and Right step  ·  Esc closes"
    return "Arrows move and change  ·  Enter chooses  ·  PageDown turns the page  ·  Esc closes"
