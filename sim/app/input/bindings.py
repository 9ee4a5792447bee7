"""Which keys do which actions, and what to call those keys on the user's keyboard."""

from collections.abc import Mapping, Sequence

from sim.app.input.actions import ACTIONS, Action

_STANDARD = {name: tuple(action.keys.split()) for name, action in ACTIONS.items()}
_SPELLED = {",": "Comma", ".": "Dot", "LeftButton": "Left mouse", "RightButton": "Right mouse"}


class Bindings:
    """The standard keys, but for the actions that `changes` names."""

    def __init__(self, changes: Mapping[str, Sequence[str]] | None = None) -> None:
        self.keys = _STANDARD | {
            name: tuple(keys) for name, keys in (changes or {}).items() if name in ACTIONS
        }
        self.layout: Mapping[str, str] = {}  # what is printed on each key, by its US name

    def actions_of(self, key: str) -> list[Action]:
        """A key that clashes does all that it is bound to, but the menu's always opens just the menu."""
        names = [name for name, keys in self.keys.items() if key in keys]
        return [ACTIONS[name] for name in (["menu"] if "menu" in names else names)]

    def bind(self, action: str, key: str) -> None:
        """A key replaces the action's first key, and a gamepad's button its button."""
        if ACTIONS[action].held:  # a held action has no chords
            key = key.rpartition("+")[2]
        buttons = [each for each in self.keys[action] if each.startswith("Pad")]
        keys = [each for each in self.keys[action] if each not in buttons]
        changed = buttons if key.startswith("Pad") else keys
        changed[:1] = [key]
        self.keys[action] = tuple(dict.fromkeys([*keys, *buttons]))

    def reset(self) -> None:
        self.keys = dict(_STANDARD)

    def changed(self, action: str) -> tuple[str, ...] | None:
        """Its keys, unless they are the standard ones."""
        return None if self.keys[action] == _STANDARD[action] else self.keys[action]

    def modifiers(self, keys: frozenset[str]) -> set[str]:
        """Those of Ctrl's or Shift's keys that make chords. One that is bound is a key like any other."""
        return {key for key in keys if not self.actions_of(key)}

    def clashes(self, action: str) -> list[Action]:
        """The other actions that share a key with this one."""
        own = set(self.keys[action])
        return [ACTIONS[name] for name, keys in self.keys.items() if name != action and own & set(keys)]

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
