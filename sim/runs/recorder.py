"""Keeping a drive's frames as it goes, with its ground."""

from sim.arrays import Ints
from sim.runs.columns import rows_of
from sim.runs.run import MOST_EDITS, MOST_NUMBERS, MOST_SEGMENTS, Course, Edit, RecordedGround, Run, Segment
from sim.terrain.edits import BLANK_TILE, Stroke
from sim.terrain.ground import Terrain, working_copy
from sim.world.frame import Frame

_EDITS_EVERY = 4  # frames at least, while a stroke goes on


class Recorder:
    def __init__(self, most_numbers: int = MOST_NUMBERS) -> None:
        self.run = Run([], [])
        self.full = False  # a file could hold no more, so nothing more is kept
        self._room = most_numbers
        self._frames = self._edits = 0
        self._rows: list[Ints] = []  # of the last segment
        self._ground: object = None
        self._segment: object = None
        self._contents: Stroke = {}  # as last recorded
        self._revision = self._edited_at = -_EDITS_EVERY

    def record(self, terrain: Terrain, frame: Frame, course: Course | None = None) -> None:
        """Call with the first frame, and then after each tick."""
        rows, segments = rows_of(frame), self.run.segments
        self._room -= rows.size
        self.full |= self._room < 0 or len(segments) >= MOST_SEGMENTS
        if not self.full:
            self._follow_ground(terrain)
        if self.full:
            return
        ground = len(self.run.grounds) - 1
        if (segment := (ground, frame.vehicle, frame.contact, frame.count, course)) != self._segment:
            self._segment, self._rows = segment, []
            segments.append(Segment(ground, frame.vehicle, frame.contact, course, self._rows))
        self._rows.append(rows)
        self._frames += 1

    def _follow_ground(self, terrain: Terrain) -> None:
        ground, edits = (terrain, terrain.scenery, terrain.water_level, terrain.credits), terrain.edits
        if ground != self._ground:
            self._ground = ground
            self.run.grounds.append(RecordedGround(working_copy(terrain)))
        elif edits.revision != self._revision and self._frames - self._edited_at >= _EDITS_EVERY:
            keys, now = edits.differences(self._contents), edits.contents()
            self._edits, self._edited_at = self._edits + len(keys), self._frames
            self.full = self._edits > MOST_EDITS
            if not self.full:
                self.run.grounds[-1].edits.extend(
                    Edit(self._frames, key, now.get(key, None if isinstance(key, int) else BLANK_TILE))
                    for key in keys
                )
        else:
            return
        self._contents, self._revision = edits.contents(), edits.revision
