"""Short messages for the screen. Those worth keeping go to the terminal too."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

_MOST = 4


@dataclass
class Notice:
    text: str
    kind: str  # "brief", "lasting", "offer" or "problem"
    seconds_left: float


class Notices:
    def __init__(self) -> None:
        self.showing: list[Notice] = []

    def flash(self, text: str, seconds: float = 1.8) -> None:
        """Confirm a toggle. It replaces the last such note."""
        self.showing = [notice for notice in self.showing if notice.kind != "brief"]
        self._show(Notice(text, "brief", seconds))

    def tell(self, text: str) -> None:
        say(text)
        self._show(Notice(text, "lasting", 7.0))

    def offer(self, text: str) -> None:
        """Something that the user may want to do. It stays long enough to be read while driving."""
        self._show(Notice(text, "offer", 20.0))

    def withdraw_offers(self) -> None:
        self.showing = [notice for notice in self.showing if notice.kind != "offer"]

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """For taking a picture."""
        showing, self.showing = self.showing, []
        try:
            yield
        finally:
            self.showing = showing

    def warn(self, problem: str | Exception) -> None:
        complain(str(problem))
        self._show(Notice(str(problem), "problem", 10.0))

    def age(self, seconds: float) -> None:
        for notice in self.showing:
            notice.seconds_left -= seconds
        self.showing = [notice for notice in self.showing if notice.seconds_left > 0]

    def _show(self, notice: Notice) -> None:
        self.showing = [*self.showing, notice][-_MOST:]


def say(text: str) -> None:
    with suppress(OSError):  # a closed pipe must not end the drive
        print(text, flush=True)


def complain(text: str) -> None:
    with suppress(OSError):
        print(f"hilldrive: {text}", file=sys.stderr, flush=True)
