"""The pass that draws buildings, parapets and signposts. Each chunk of them is one mesh, which stays put."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints
from sim.render.camera.view import View
from sim.render.gpu.gl import VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap, Level
from sim.render.ground.relief import SUNLIGHT
from sim.render.quality import Quality
from sim.render.scenery.chunks import Chunks, Key
from sim.terrain.edits import Box
from sim.terrain.features.feature import Feature
from sim.terrain.features.lines import run_starts
from sim.terrain.features.models import BODY, DETAILS, Faces
from sim.terrain.ground import Terrain
from sim.terrain.mesh import solid_faces
from sim.terrain.watch import GroundWatch

_CHUNK = 192  # m a side
_OVERHANG = 20.0  # m that a building may reach out of its chunk, and still get its details in time
_DETAIL_REACH = {False: (140.0, 44.0), True: (600.0, 170.0)}  # m to which `GLASS` and `TRIM` show; by `rich`


class _Chunk(NamedTuple):
    anchor: Floats  # in the world; the rest is measured from it
    vertices: Floats
    triangles: Ints
    middles: Floats  # (buildings, 3)
    radii: Floats
    firsts: Ints  # (buildings, details + 1): the index at which each detail begins, and the last ends


class _Tier:
    """The chunks of either the bodies or the details. A town's far windows would fill the memory."""

    def __init__(self, side: int, reach: float, detailed: bool) -> None:
        self._side, self._reach, self._detailed = side, reach, detailed
        self.chunks: Chunks[_Chunk | None] | None = None
        self.shown: dict[Key, tuple[_Chunk, VertexArray]] = {}
        self._spare: list[VertexArray] = []

    def follow(self, terrain: Terrain, level: Level, view: View, edited: Box | None, busy: bool) -> None:
        if self.chunks is None:
            make = partial(_built, terrain, level, self._side, self._detailed)
            self.chunks = Chunks(self._side, 0.0, self._reach, make)
        elif edited:
            self.chunks.forget(edited, 0.0)
        if not self.chunks.follow(*view.origin[:2].tolist()) and not busy:
            self.chunks.work_ahead()
        held = self.chunks.held
        for key in [key for key, (chunk, _) in self.shown.items() if held.get(key) is not chunk]:
            self._spare.append(self.shown.pop(key)[1])
        for key, chunk in held.items():
            if chunk and key not in self.shown:
                self.shown[key] = chunk, self._spare.pop() if self._spare else VertexArray((4, 3, 3, 3))
                self.shown[key][1].fill(chunk.vertices, chunk.triangles)


class BuildingPass:
    def __init__(self, quality: Quality) -> None:
        self._program = Program("building", SEEN_FROM=quality.features_reach)
        self._reach, self._detail_reach = quality.features_reach, _DETAIL_REACH[quality.rich]
        self._bodies = _Tier(_CHUNK, self._reach, detailed=False)
        self._details = _Tier(_CHUNK // 2, self._detail_reach[0] + _OVERHANG, detailed=True)
        self._watch = GroundWatch()

    def forget(self) -> None:
        """Call when the clipmap is replaced."""
        self._bodies.chunks = self._details.chunks = None

    def prepare(self, clipmap: Clipmap, view: View, busy: bool) -> None:
        extent, edited = Chunks.extent(_CHUNK, self._reach), self._watch.catch_up(clipmap.terrain)
        level = next(each for each in clipmap.levels if each.reach * each.step >= extent)
        for tier in (self._bodies, self._details):
            tier.follow(clipmap.terrain, level, view, edited, busy)

    def draw(self, view: View, plain: bool = False) -> None:
        """The nearest first, since each hides many. `plain` leaves out all details, as a shadow may."""
        planes, eye = view.planes[:4], view.eye * (not view.orthographic)
        edge = (0.0, 0.0, 0.0, 1.0) if view.cut is None else view.cut.tolist()
        for tier in (self._bodies,) if plain else (self._bodies, self._details):
            visible = []
            for chunk, mesh in tier.shown.values():
                shift = chunk.anchor - view.origin
                middles = chunk.middles + shift
                (seen,) = np.nonzero((middles @ planes[:, :3].T + planes[:, 3]).min(axis=1) > -chunk.radii)
                if len(seen):
                    ranges = np.linalg.norm(middles[seen] - eye, axis=1) - chunk.radii[seen]
                    order = ranges.argsort()
                    visible.append((ranges[order], chunk.firsts[seen[order]], shift, mesh))
            for ranges, firsts, shift, mesh in sorted(visible, key=lambda each: each[0][0]):
                details = 1 + sum(ranges < reach for reach in self._detail_reach)
                counts = firsts[np.arange(len(firsts)), details] - firsts[:, 0]
                if counts.any():
                    self._program.use(shift=(*shift.tolist(), 0), edge=edge)
                    mesh.draw_runs(firsts[counts > 0, 0], counts[counts > 0])


def _built(
    terrain: Terrain, level: Level, side: int, detailed: bool, a: Ints, b: Ints
) -> list[_Chunk | None]:
    """A solid belongs to the chunk of its first corner."""
    box = a.min() * side, b.min() * side, (a.max() + 1) * side, (b.max() + 1) * side
    solids: dict[Key, list[Feature]] = {key: [] for key in zip(a.tolist(), b.tolist(), strict=True)}
    for each in terrain.layer.solids_near(box):
        x, y = each.points[0].tolist()
        solids.get((int(x // side), int(y // side)), []).append(each)
    return [
        _chunk_of(level, solid_faces(terrain, each, detailed), detailed) if each else None
        for each in solids.values()
    ]


def _chunk_of(level: Level, faces: Faces, detailed: bool) -> _Chunk | None:
    bodies = faces.some(faces.details == BODY)
    corners, starts = bodies.corners.reshape(-1, 3), 4 * run_starts(bodies.owners)
    low, high, anchor = (
        np.minimum.reduceat(corners, starts),
        np.maximum.reduceat(corners, starts),
        corners[0].copy(),
    )
    middles, sunlight = (low + high) / 2, np.ones(len(starts))
    if (held := level.holds(middles[:, 0], middles[:, 1])).any():
        sunlight[held] = level.sample(middles[held, 0], middles[held, 1])[:, 0, SUNLIGHT]
    faces = faces.some(faces.details != BODY) if detailed else bodies
    if not len(faces.owners):
        return None

    vertices = np.empty((len(faces.corners), 4, 13), np.float32)  # as building.glsl reads them
    vertices[..., :3], vertices[..., 3] = faces.corners - anchor, sunlight[faces.owners, None]
    vertices[..., 4:7], vertices[..., 7:10] = faces.normals[:, None], faces.colours[:, None]
    vertices[..., 10:12] = (middles - anchor)[faces.owners, None, :2]
    vertices[..., 12] = (high - low)[faces.owners, None, 2]
    triangles = faces.triangles
    kinds = (faces.owners * len(DETAILS) + faces.details)[triangles[:, 0] // 4]
    firsts = 3 * kinds.searchsorted(
        np.arange(len(starts))[:, None] * len(DETAILS) + np.arange(len(DETAILS) + 1)
    )
    radii = np.linalg.norm(high - low, axis=1) / 2 + 2.0 * detailed  # for a chimney, or a signpost's arm
    return _Chunk(anchor, vertices.reshape(-1, 13), triangles, middles - anchor, radii, firsts)
