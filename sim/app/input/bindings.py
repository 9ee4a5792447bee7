"""Which keys do which actions, and what to call those keys on the user's keyboard."""

from collections.abc import Mapping, Sequence

from sim.app.input.actions import ACTIONS, Action

_SPELLED = {",": "Comma", ".": "Dot", "LeftButton": "Left mouse", "RightButton": "Right mouse"}


class Bindings:
    """The standard keys, but for the actions that `changes` names."""

    def __init__(self, changes: Mapping[str, Sequence[str]] | None = None) -> None:
        standard = {name: tuple(action.keys.split()) for name, action in ACTIONS.items()}
        self.keys = standard | {name: tuple(keys) for name, keys in (changes or {}).items()}
        self.layout: Mapping[str, str] = {}  # what is printed on each key, by its US name

    def actions_of(self, key: str) -> list[Action]:
        return [ACTIONS[name] for name, keys in self.keys.items() if key in keys]

    def key_label(self, key: str) -> str:
        if key.startswith("Pad"):
            return f"Pad {key.removeprefix('Pad')}"
        if key.startswith("Shift+"):
            return f"Shift+{self.key_label(key.removeprefix('Shift+'))}"
        printed = self.layout.get(key, key)
        return _SPELLED.get(printed, printed)

    def label(self, action: str) -> str:
        """The action's first key, as in "R frees it"."""
        return self.key_label(self.keys[action][0]) if self.keys[action] else "(no key)"
