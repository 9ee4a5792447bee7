"""The names that a map shows."""

from typing import NamedTuple

LABEL_KINDS = ("city", "town", "village", "lake", "peak", "hamlet")  # where two collide, the earlier is shown
MOST_LABELS = 10_000


class Label(NamedTuple):
    name: str
    kind: str
    x: float
    y: float


def plain_text(text: str, longest: int = 80) -> str:
    """Somebody else's words on one line, with nothing that a terminal would act on."""
    letters = "".join(each if each.isprintable() else " " for each in text[: 4 * longest])
    return " ".join(letters.split())[:longest]
