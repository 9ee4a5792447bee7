"""Keeping a drive's poses as it goes, with its ground."""

import numpy as np

from sim.app.runs.columns import rows_of
from sim.app.runs.run import MOST_EDITS, MOST_NUMBERS, MOST_SCENES, Course, Edit, RecordedGround, Scene
from sim.arrays import Floats, Ints
from sim.terrain.edits import EDIT_TILE, TileKey
from sim.terrain.formats.saves import take_snapshot
from sim.terrain.ground import Terrain
from sim.world import FleetState

_EDITS_EVERY = 4  # frames at least, while a stroke goes on
_BLANK: Floats = np.zeros((EDIT_TILE, EDIT_TILE), np.float32)


class Recorder:
    def __init__(self) -> None:
        self.grounds: list[RecordedGround] = []
        self.scenes: list[Scene] = []
        self.full = False  # a file could hold no more, so nothing more is kept
        self._frames = self._numbers = self._edits = 0
        self._rows: list[Ints] = []  # of the last scene
        self._ground: object = None
        self._scene: object = None
        self._tiles: dict[TileKey, Floats] = {}  # as last recorded
        self._revision = self._edited_at = -_EDITS_EVERY

    def record(self, terrain: Terrain, fleet: FleetState, course: Course | None = None) -> None:
        """Call with the first state, and then after each tick."""
        rows = rows_of(fleet)
        self._numbers += rows.size
        self.full |= self._numbers > MOST_NUMBERS or len(self.scenes) >= MOST_SCENES
        if not self.full:
            self._follow_ground(terrain)
        if self.full:
            return
        scene = len(self.grounds), fleet.vehicle, fleet.contact, len(fleet), course
        if scene != self._scene:
            self._scene, self._rows = scene, []
            self.scenes.append(Scene(len(self.grounds) - 1, fleet.vehicle, fleet.contact, course, self._rows))
        self._rows.append(rows)
        self._frames += 1

    def _follow_ground(self, terrain: Terrain) -> None:
        ground, edits = (terrain, terrain.scenery, terrain.water_level), terrain.edits
        if ground != self._ground:
            self._ground = ground
            self.grounds.append(RecordedGround(take_snapshot(terrain), terrain.source))
        elif edits.revision != self._revision and self._frames - self._edited_at >= _EDITS_EVERY:
            # An edit replaces a tile and never writes to it, so identity tells which have changed.
            keys = [
                key for key in self._tiles | edits.tiles if edits.tiles.get(key) is not self._tiles.get(key)
            ]
            self._edits, self._edited_at = self._edits + len(keys), self._frames
            self.full = self._edits > MOST_EDITS
            if not self.full:
                self.grounds[-1].edits.extend(
                    Edit(self._frames, key, edits.tiles.get(key, _BLANK)) for key in keys
                )
        else:
            return
        self._tiles, self._revision = dict(edits.tiles), edits.revision
