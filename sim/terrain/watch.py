"""Telling a cache when the ground that it was made from has changed."""

import weakref
from typing import Any

from sim.terrain.edits import EVERYWHERE, Box, Edits
from sim.terrain.field import HeightField


class GroundWatch:
    """Remembers which ground a cache was made from, without keeping that ground alive.

    Both methods give None if the cache is fresh, and otherwise a box round what has changed. That is
    `EVERYWHERE` at first, for another terrain, scenery or water level, with the first feature, and when one
    of `also` differs: those are any other values that the cache depends on.
    """

    def __init__(self, ground: HeightField | None = None) -> None:
        """Given `ground`, it begins fresh for that."""
        self._edits: weakref.ref[Edits] | None = None
        self._revision = 0  # of the edits
        self._rest: object = None
        if ground is not None:
            self.catch_up(ground)

    def __reduce__(self) -> tuple[Any, ...]:
        return GroundWatch, ()  # a copy is stale, since a pickled terrain counts its revisions anew

    def stale(self, ground: HeightField, *also: object) -> Box | None:
        """What has changed since the last `catch_up`."""
        if self._edits is None or self._edits() is not ground.edits or self._rest != _rest(ground, also):
            return EVERYWHERE
        return ground.edits.changed_since(self._revision)

    def catch_up(self, ground: HeightField, *also: object) -> Box | None:
        """The same, for a caller that brings its cache up to date now."""
        if box := self.stale(ground, *also):
            self._edits, self._revision = weakref.ref(ground.edits), ground.edits.revision
            self._rest = _rest(ground, also)
        return box


def _rest(ground: HeightField, also: object) -> object:
    """All that is no edit."""
    return id(ground), ground.revision - ground.edits.revision, ground.has_features, also
