"""Going round a list of choices."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def next_in(choices: Sequence[_T], chosen: object, step: int = 1) -> _T:
    """The choice `step` places on, wrapping round; or the first, if `chosen` is not among them."""
    return choices[(choices.index(chosen) + step) % len(choices)] if chosen in choices else choices[0]
