"""Write the table of keys in docs/controls.md from the program's own table of actions.

Usage: python -m scripts.key_table
"""

import re
from pathlib import Path

from sim.app.input.actions import GROUPS
from sim.app.input.bindings import Bindings

PAGE = Path(__file__).resolve().parent.parent / "docs" / "controls.md"
HEAD = "| | Keys | Gamepad | Action |\n|---|---|---|---|\n"


def key_table():
    bindings, lines = Bindings(), []
    for title, group in GROUPS.items():
        for action in group:
            labels = [bindings.key_label(key) for key in bindings.keys[action.name]]
            keys = ", ".join(label for label in labels if not label.startswith("Pad "))
            buttons = ", ".join(label.removeprefix("Pad ") for label in labels if label.startswith("Pad "))
            cells = (
                f"**{title}**" * (action is group[0]),
                keys,
                buttons,
                action.label[0].upper() + action.label[1:],
            )
            lines.append(f"| {' | '.join(cells)} |\n".replace("  ", " "))
    return HEAD + "".join(lines)


if __name__ == "__main__":
    text = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(re.escape(HEAD) + r"(\|.*\n)*", lambda _: key_table(), text), encoding="utf-8")
