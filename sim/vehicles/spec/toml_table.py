"""Checked access to a TOML table, with messages that name the file, the key and what is allowed."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from sim.errors import InputError


def is_number(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


class Table:
    """One table of the file `label`. `prefix` leads its keys in messages, such as "wheel[2]."."""

    def __init__(self, values: Mapping[str, Any], keys: Collection[str], label: str, prefix: str = ""):
        self.values, self.label, self.prefix = values, label, prefix
        for key in values:
            if key not in keys:
                hint = "".join(f" (did you mean {near}?)" for near in difflib.get_close_matches(key, keys, 1))
                self.fail(key, f"is an unknown key{hint}; the keys here are {', '.join(keys)}")

    def fail(self, key: str, problem: str) -> NoReturn:
        raise InputError(f"{self.label}: {self.prefix}{key} {problem}")

    def refuse(self, key: str, allowed: str) -> NoReturn:
        if key not in self.values:
            self.fail(key, f"is missing; it must be {allowed}")
        try:
            given = f"{self.values[key]!r:.60}"
        except ValueError:  # an integer of thousands of digits
            given = "so large a number"
        self.fail(key, f"must be {allowed}, not {given}")

    def number(self, key: str, low: float, high: float, unit: str, default: float | None = None) -> float:
        value: Any = self.values.get(key, default)
        if not is_number(value, low, high):
            self.refuse(key, f"a number from {low:g} to {high:g} {unit}".rstrip())
        return float(value)

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            self.refuse(key, "true or false")
        return value

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str) or value not in choices:
            self.refuse(key, "one of " + ", ".join(f'"{choice}"' for choice in choices))
        return value

    def table(self, key: str, keys: Collection[str]) -> "Table":
        """The table under `key`; an empty one if it is absent."""
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            self.refuse(key, f"a table with the keys {', '.join(keys)}")
        return Table(values, keys, self.label, f"{self.prefix}{key}.")

    def rows(self, key: str) -> list[dict[str, Any]]:
        """The `[[key]]` tables, unchecked."""
        rows = self.values.get(key, [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            self.refuse(key, f"a list of tables, each headed [[{key}]]")
        return rows
