"""The grounds that T goes round: the named ones, and those that the user has opened or edited."""

from dataclasses import dataclass
from pathlib import Path

from sim.app.document.destinations import Destination, named_terrain
from sim.app.document.edit_saver import EditSaver
from sim.app.settings import next_in
from sim.terrain.edits import EDIT_TILE
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap

_MOST_KEPT = 8
_MOST_BYTES = 1 << 30  # of samples and edits, in the grounds that are not being driven on


@dataclass(eq=False)
class OpenGround:
    terrain: Terrain
    saver: EditSaver
    save: Path | None  # that it was opened from
    left_at: tuple[float, float, float] | None = None

    @property
    def destination(self) -> Destination:
        return Destination(self.terrain, self.save, start=self.left_at, has_scenery=bool(self.save))

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        samples = self.terrain.heights.nbytes if isinstance(self.terrain, HeightMap) else 0
        edits = self.terrain.edits
        return samples + len(edits.tiles) * 4 * EDIT_TILE**2 + 100 * edits.features.nodes


class GroundRing:
    def __init__(self, names: tuple[str, ...], seed: int) -> None:
        self.seed = seed  # of the named grounds. Passing an edited one of another seed leaves it as it is
        self.names = names
        self._grounds: list[OpenGround] = []  # in the order they were opened

    def find(self, terrain: Terrain) -> OpenGround | None:
        return next((ground for ground in self._grounds if ground.terrain is terrain), None)

    def enter(self, new: OpenGround) -> None:
        """Forget the grounds that can be made again and, past the limits, the oldest of the others."""
        others = [ground for ground in self._grounds if ground is not new]
        kept = [ground for ground in others if not self._replaceable(ground, new)][-_MOST_KEPT:]
        while len(kept) > 1 and sum(ground.size for ground in kept) > _MOST_BYTES:
            del kept[0]
        for ground in others:
            if ground not in kept:
                ground.saver.close()
        self._grounds = [ground for ground in self._grounds if ground in kept or ground is new]
        if new not in self._grounds:
            self._grounds.append(new)
            self.seed = getattr(new.terrain, "seed", self.seed)

    def close(self) -> None:
        for ground in self._grounds:
            ground.saver.close()

    def named(self, name: str, seed: int) -> Destination:
        """That ground with the edits made on it, if there are any."""
        self.seed = seed
        ground = self._standing_for(name)
        return ground.destination if ground else Destination(named_terrain(name, seed))

    def after(self, ground: OpenGround) -> Destination:
        stops: list[OpenGround | str] = [self._standing_for(name) or name for name in self.names]
        stops += [each for each in self._grounds if each not in stops]
        stop = next_in(stops, ground)
        return self.named(stop, self.seed) if isinstance(stop, str) else stop.destination

    def _standing_for(self, name: str) -> OpenGround | None:
        for ground in self._grounds:
            if ground.terrain.kind == name and getattr(ground.terrain, "seed", self.seed) == self.seed:
                return ground
        return None

    def _replaceable(self, ground: OpenGround, new: OpenGround) -> bool:
        terrain, source = ground.terrain, ground.terrain.source.paths
        if ground.saver.unsaved:
            return False
        if source and source == new.terrain.source.paths:  # the same file, opened again
            return True
        if terrain.edits or ground.saver.path:
            return False
        return terrain.kind in self.names or (terrain.kind != "map" and terrain.kind == new.terrain.kind)
