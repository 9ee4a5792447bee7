"""Small menus that ask one thing."""

from collections.abc import Callable, Mapping

from sim.app.panels import Panel, Panels
from sim.app.ui.menu.menu import Item, Menu, closing


def offer(panels: Panels, title: str, choices: Mapping[str, Callable[[], object]], heading: str = "") -> Menu:
    items = [Item(heading)] * bool(heading)
    menu = Menu(
        {title: lambda own: items + [Item(k, choose=closing(own, v)) for k, v in choices.items()]},
        panels.close,
    )
    menu.rows = len(menu.items)
    panels.open(menu)
    return menu


def ask_name(panels: Panels, title: str, suggested: str, then: Callable[[str], object]) -> None:
    """Enter alone takes the suggestion. Either way it goes back to the panel that was open."""

    def answer(name: str) -> None:
        panels.close()
        then(name)

    hint = "Type a name, or press Enter for this one  ·  Esc cancels"
    item = Item("Name", suggested, choose=lambda: answer(suggested), type_text=answer, hint=hint)
    menu = Menu({title: lambda _: [item]}, panels.close, rows=1)
    behind: Panel | None = panels.current
    panels.open(menu)
    menu.behind = behind
