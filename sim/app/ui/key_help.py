"""The lists of keys: a few at the start, those not yet used, all on request, and the brush's."""

from collections.abc import Iterable

from sim.app.drive.sculptor import Sculptor
from sim.app.drive.view_options import ViewOptions
from sim.app.input.actions import ACTIONS, GROUPS, Action
from sim.app.input.bindings import Bindings
from sim.app.ui.text_canvas import MARGIN, ROW, TextCanvas

_CLEAR_BELOW = 130  # units that the dashboard keeps
# The features that stay in view until they have been used: their actions, and their line.
_REMINDERS = {
    "vehicles": (["next vehicle"], "trike, car, tank"),
    "cameras": (["chase camera", "side camera", "top camera"], "cameras"),
    "wireframe": (["wireframe"], "wireframe"),
    "lesson": (["next step"], "lesson"),
}

Row = tuple[str, str]  # keys, and what they do; a heading has no keys


def draw_key_help(
    canvas: TextCanvas, bindings: Bindings, view: ViewOptions, sculptor: Sculptor, gamepad: bool, taken: float
) -> None:
    """Below the pixel row `taken`. The live numbers, which take that room, list their own few keys."""
    used, brush = [*map(view.has_used, _REMINDERS)], sculptor.active and (sculptor.tool, sculptor.description)
    keys = bindings.keys.copy(), bindings.layout, gamepad
    key = canvas.size, taken, view.all_keys, view.help_seconds > 0, used, brush, keys
    canvas.keep("key help", key, lambda: _lay_out(canvas, bindings, view, sculptor, gamepad, taken))


def _lay_out(
    canvas: TextCanvas, bindings: Bindings, view: ViewOptions, sculptor: Sculptor, gamepad: bool, taken: float
) -> None:
    left, top = MARGIN * canvas.unit, taken + MARGIN * canvas.unit
    if view.all_keys:
        groups = [[("", title), *_rows(group, bindings, gamepad)] for title, group in GROUPS.items()]
        for column in _in_columns(groups, int((canvas.size[1] / canvas.unit - _CLEAR_BELOW) / ROW) - 1):
            left += canvas.table(column, left, top) + 6 * canvas.unit
    elif view.help_seconds > 0 and not taken:
        canvas.table(_intro(bindings), left, top)
    elif sculptor.active:
        brush = sculptor.tool.upper(), sculptor.description
        canvas.table([brush, *_rows(GROUPS["Sculpting"], bindings, gamepad)], left, top)
    else:
        rows = [
            (" ".join(map(bindings.label, actions)), line)
            for feature, (actions, line) in _REMINDERS.items()
            if not view.has_used(feature)
        ]
        opacity = 1.0 if rows else 0.7
        rows += [] if taken else [(bindings.label("help"), "keys"), (bindings.label("rally"), "rally")]
        if rows and not (taken and top + (len(rows) * ROW + _CLEAR_BELOW) * canvas.unit > canvas.size[1]):
            canvas.table(rows, left, top, opacity)


def _rows(actions: Iterable[Action], bindings: Bindings, gamepad: bool) -> list[Row]:
    """Each action's first key, and its button if a gamepad is plugged in."""
    rows = []
    for action in actions:
        buttons = [key for key in bindings.keys[action.name][1:] if gamepad and key.startswith("Pad")]
        rows.append(
            (" · ".join([bindings.label(action.name), *map(bindings.key_label, buttons)]), action.label)
        )
    return rows


def _intro(bindings: Bindings) -> list[Row]:
    lines: dict[str, list[str]] = {}
    for action in ACTIONS.values():
        if action.intro:
            lines.setdefault(action.intro, []).append(bindings.label(action.name))
    return [(" ".join(keys), text) for text, keys in lines.items()]


def _in_columns(groups: list[list[Row]], most_rows: int) -> list[list[Row]]:
    columns: list[list[Row]] = [[]]
    for group in groups:
        if columns[-1] and len(columns[-1]) + len(group) > most_rows:
            columns.append([])
        columns[-1] += group
    return columns
