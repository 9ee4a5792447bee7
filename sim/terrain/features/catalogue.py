"""A terrain's own features by number, and which of them lie in a box."""

from collections.abc import Iterator, Mapping

import numpy as np

from sim.terrain.features.feature import GROUP_OF, Bounds, Feature


class Catalogue(Mapping[int, Feature]):
    def __init__(self, features: Mapping[int, Feature] | None = None) -> None:
        self._features: dict[int, Feature] = (
            features.copy() if isinstance(features, Catalogue) else dict(features or {})
        )
        self._shelves: dict[str, _Shelf] = {}  # by group, made when it is first searched
        self.revision = 0
        self.last_number = max(0, max(self._features, default=0))
        self.nodes = sum(each.size for each in self._features.values())

    def __getitem__(self, number: int) -> Feature:
        return self._features[number]

    def __contains__(self, number: object) -> bool:
        return number in self._features

    def __iter__(self) -> Iterator[int]:
        return iter(self._features)

    def __len__(self) -> int:
        return len(self._features)

    def copy(self) -> dict[int, Feature]:
        return self._features.copy()

    def put(self, number: int, feature: Feature | None) -> Feature | None:
        """Add, replace or, with None, drop one. Returns what had that number."""
        old = self._features.pop(number, None)
        self.revision, self.last_number = self.revision + 1, max(self.last_number, number)
        self.nodes -= old.size if old else 0
        if feature:
            self._features[number] = feature
            self.nodes += feature.size
            if shelf := self._shelves.get(GROUP_OF.get(feature.kind, "")):
                shelf.add(feature)
        return old

    def near(self, group: str, box: Bounds, least: float = 0.0) -> list[Feature]:
        """Those whose bounds touch the box, and are at `least` so many metres across."""
        if group not in self._shelves:
            self._shelves[group] = _Shelf()
            for feature in self._features.values():
                if GROUP_OF.get(feature.kind) == group:
                    self._shelves[group].add(feature)
        found = map(self._features.get, self._shelves[group].near(box, least))
        return [each for each in found if each and GROUP_OF.get(each.kind) == group]


class _Shelf:
    """The bounds of every feature that a group has ever held. Those of a number never change."""

    def __init__(self) -> None:
        self._numbers: list[int] = []
        self._known: set[int] = set()
        self._bounds = np.zeros((4, 16))

    def add(self, feature: Feature) -> None:
        if feature.number not in self._known:
            if len(self._numbers) == self._bounds.shape[1]:
                self._bounds = np.tile(self._bounds, 2)
            self._bounds[:, len(self._numbers)] = feature.bounds
            self._numbers.append(feature.number)
            self._known.add(feature.number)

    def near(self, box: Bounds, least: float) -> list[int]:
        west, south, east, north = self._bounds[:, : len(self._numbers)]
        touching = (west <= box[2]) & (south <= box[3]) & (east >= box[0]) & (north >= box[1])
        if least:
            touching &= np.maximum(east - west, north - south) >= least
        return [self._numbers[each] for each in np.flatnonzero(touching).tolist()]
