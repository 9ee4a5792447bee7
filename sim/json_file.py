"""A small, versioned JSON file of the user's, such as the settings. Its faults never stop the program."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.files import atomic_write, locked, set_aside

_MOST_BYTES = 4_000_000

Values = dict[str, Any]


class JsonFile:
    """`is_valid(key, value)` judges each entry. Unknown keys should pass: a later release may add them.

    With no `path` it is always empty, and keeps nothing.
    """

    def __init__(
        self,
        path: Path | None,
        version: int,
        is_valid: Callable[[str, Any], bool],
        warn: Callable[[str], None],
    ) -> None:
        self._path, self._version, self._is_valid, self._warn = path or Path(), version, is_valid, warn
        self._writable = path is not None

    def read(self) -> Values:
        """The entries that are sound. A damaged file is set aside, and they are written in its place."""
        if not self._writable:
            return {}
        try:
            values = self._parsed()
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            return self._leave_alone(f"cannot be read ({error.strerror})")
        except (ValueError, RecursionError) as error:
            return self._set_aside(str(error), {})

        version = values.pop("format", self._version)
        if type(version) is int and version > self._version:
            return self._leave_alone("is from a newer Hilldrive")
        sound = {key: value for key, value in values.items() if self._is_valid(key, value)}
        if bad := [key for key in values if key not in sound]:
            return self._set_aside(f"{bad[0]!r:.40} cannot be {json.dumps(values[bad[0]]):.40}", sound)
        return sound

    def update(self, change: Callable[[Values], Values]) -> None:
        """`change` is given the entries, and returns those to replace; None removes one.

        It runs under a lock, so that two running programs keep each other's changes.
        """
        if not self._writable:
            return
        with self._reporting():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with locked(self._path):
                values = self.read()
                if self._writable and (changes := change(values)):
                    gone = {key for key, value in changes.items() if value is None}
                    self._write({key: value for key, value in (values | changes).items() if key not in gone})

    def _parsed(self) -> Values:
        with self._path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise ValueError(f"it is over {_MOST_BYTES:,} bytes")
        values = json.loads(data)
        if not isinstance(values, dict):
            raise ValueError("it holds no JSON object")
        return values

    def _write(self, values: Values) -> None:
        text = json.dumps({"format": self._version, **values}, indent=2, ensure_ascii=False) + "\n"
        with atomic_write(self._path) as file:
            file.write(text.encode(errors="backslashreplace"))  # which JSON reads back, for odd file names

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._warn(f"cannot write {error.filename or self._path}: {error.strerror}")
        except InputError as error:
            self._warn(str(error))

    def _set_aside(self, cause: str, sound: Values) -> Values:
        if (aside := set_aside(self._path)) is None:
            self._leave_alone(f"is damaged ({cause})")
            return sound
        self._warn(f"{self._path} is damaged ({cause}), so it was set aside as {aside.name}")
        if sound:
            with self._reporting():
                self._write(sound)
        return sound

    def _leave_alone(self, cause: str) -> Values:
        self._writable = False
        self._warn(f"{self._path} {cause}. It is left as it is, and changes last only until you quit")
        return {}
