"""Other drivers' vehicles, drawn instanced: fleets of any size, and see-through ghosts.

Those that look largest ride on their joints, with soft shadows. All the others are rigid blocks.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from sim.arrays import Floats, which
from sim.meshes.block_model import block_models
from sim.meshes.model import rigged
from sim.meshes.simple_model import simple_models
from sim.render.camera.view import View
from sim.render.gpu.gl import Texture, VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.quality import Quality
from sim.render.vehicle.draw import blend_nearest_surface
from sim.render.vehicle.liveries import Painted
from sim.render.vehicle.soft_shadows import SHADOW_LAYOUT, shadow_triangles, shadow_vertices
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Vehicle
from sim.world.frame import Frame

_GHOST_OPACITY, _MOST_GHOSTS = 0.5, 2
_GHOST_COLOURS = rgb("#a8ecff"), rgb("#ffe9a0")  # the user's own, and somebody else's
_CLEAR = 1.7, 2.9  # reaches from the eye, within which a rival is unseen and see-through
# Pixels across the sphere around a vehicle, below which it gets its far model, its blocks, and one block.
_NEAR_SIZE, _JOINTED_SIZE, _BLOCKS_SIZE = 200, 45, 30
_FEW = 8  # vehicles that keep their joints at any size, so that none in a race changes shape
_MOST_NEAR, _MOST_JOINTED = 8, 16  # of all the fleets; `high` has eight times as many
_SHADOW_RANGE = 120.0  # m


class _Jointed:
    """Vehicles of one kind, at one level of detail."""

    def __init__(self, level: int) -> None:
        self._level, self._mesh = level, VertexArray((4, 4, 1), (4, 4))
        self._vehicle: Vehicle | None = None
        self.instances: Floats = np.zeros(0)  # as vehicle.glsl lays them out

    def load(self, vehicle: Vehicle, instances: Floats) -> None:
        self.instances = instances
        if vehicle is not self._vehicle and len(instances):
            self._vehicle, self._model = vehicle, simple_models(vehicle)[self._level]
            self._mesh.fill(self._model.vertices, self._model.triangles)

    def draw(self, program: Program) -> None:
        if self._vehicle:
            program.use(original=(*self._vehicle.colour, self._model.link_length))
            self._mesh.draw(self.instances)


class _Blocks:
    """Likewise. Level -1 is their shadows."""

    def __init__(self, level: int) -> None:
        self._level, self._mesh = level, VertexArray((4, 4, 3), (4, 4, 4, 4))
        self._vehicle: Vehicle | None = None
        self.instances: Floats = np.zeros(0)  # as blocks.glsl lays them out

    def load(self, vehicle: Vehicle, instances: Floats) -> None:
        self.instances = instances
        if vehicle is not self._vehicle and len(instances):
            self._vehicle = vehicle
            self._mesh.fill(*block_models(vehicle)[self._level])

    def draw(self, program: Program) -> None:
        if self._vehicle:
            program.use(original=(*self._vehicle.colour, rigged(self._vehicle)[1].high[2]))
            self._mesh.draw(self.instances)


class _Batches:
    """Those of one fleet."""

    def __init__(self) -> None:
        self.jointed, self.faint = (_Jointed(0), _Jointed(1)), _Jointed(0)
        self.blocks, self.patches = (_Blocks(0), _Blocks(1)), _Blocks(-1)


class FleetsPass:
    def __init__(self, quality: Quality) -> None:
        self._rich, self._more = quality.rich, 8 if quality.rich else 1
        self._pool: list[_Batches] = []  # it keeps their meshes from frame to frame
        self._shown: list[_Batches] = []
        self._ghosts = _Jointed(0)
        self._texels = np.zeros((0, self._more * _MOST_JOINTED + _MOST_GHOSTS, 3, 4), np.float32)
        self._slots = 0  # in use. The texels are by joint, by slot, and by the row of a matrix
        self._matrices = Texture("rivalJoints", "float", (1, 1), smooth=False)
        self._shadows, self._has_shadows = VertexArray(SHADOW_LAYOUT), False

    # Most drives have no other vehicles, so these are compiled on first use.
    _program = cached_property(lambda self: Program("vehicle", "RIVAL", *["RICH"] * self._rich))
    _shadow_program = cached_property(lambda _: Program("marks", "SHADOW"))
    _block_program = cached_property(lambda _: Program("blocks"))
    _patch_program = cached_property(lambda _: Program("blocks", "SHADOW"))

    def prepare(
        self,
        fleets: Sequence[Painted],
        ghosts: Mapping[str, Frame],
        clipmap: Clipmap,
        view: View,
        driven: bool,
    ) -> None:
        """In a view that is `driven`, a vehicle stands at the origin, and nothing may hide it."""
        self._pool += [_Batches() for _ in fleets[len(self._pool) :]]
        self._shown, self._slots, self._has_shadows = self._pool[: len(fleets)], 0, False
        if fleets:
            self._prepare_fleets(fleets, clipmap, view, driven)
        self._ghosts.instances = np.zeros((0, 8))
        for name, ghost in ghosts.items():
            if _sizes(ghost, view)[0]:
                # It thins out as it nears the driver or the eye, so that it never blocks the view.
                gap = min(math.dist(ghost.pose.position, view.origin + each) for each in (0.0, view.eye))
                opacity = _GHOST_OPACITY * min(0.15 + 0.4 * gap / ghost.vehicle.reach, 1.0)
                instance = *_GHOST_COLOURS[bool(name)], opacity, *self._place(ghost, np.ones(1), view)[0]
                self._ghosts.load(ghost.vehicle, np.vstack([self._ghosts.instances, instance]))
        if self._slots:
            self._matrices.write(self._texels[:, : self._slots].reshape(len(self._texels), -1, 4))

    def draw(self) -> None:
        for batches in self._shown:
            for jointed in batches.jointed:
                if len(jointed.instances):
                    jointed.draw(self._program)
            for blocks in batches.blocks:
                if len(blocks.instances):
                    blocks.draw(self._block_program)

    def draw_shadows(self) -> None:
        if self._has_shadows:
            self._shadow_program.use()
            self._shadows.draw()
        for batches in self._shown:
            if len(batches.patches.instances):
                batches.patches.draw(self._patch_program)

    def draw_ghosts(self) -> None:
        for batch in (self._ghosts, *(each.faint for each in self._shown)):
            if len(batch.instances):
                blend_nearest_surface(partial(batch.draw, self._program))

    def _prepare_fleets(self, fleets: Sequence[Painted], clipmap: Clipmap, view: View, driven: bool) -> None:
        sizes = np.concatenate([_sizes(each.frame, view) for each in fleets]) * (2 if self._rich else 1)
        ranks = (-sizes).argsort(kind="stable").argsort()
        few = np.count_nonzero(sizes) <= _FEW
        jointed = (ranks < self._more * _MOST_JOINTED) & ((sizes > _JOINTED_SIZE) | few)
        near = (ranks < self._more * _MOST_NEAR) & (sizes > _NEAR_SIZE)
        levels = np.where(sizes == 0, -1, np.where(jointed, ~near, 2 + (sizes <= _BLOCKS_SIZE)))
        ends, shadows = np.cumsum([each.frame.count for each in fleets]), []
        for (frame, colours), batches, level in zip(
            fleets, self._shown, np.split(levels, ends), strict=False
        ):
            vehicle, places, seen = frame.vehicle, frame.pose.position, which(level >= 0)
            sunlight = np.zeros(frame.count)
            sunlight[seen] = clipmap.sunlight_at(view.origin, places[seen, 0], places[seen, 1])

            far = which(level > 1)
            rows = np.empty((len(far), 4, 4), np.float32)
            rows[:, :3, :3], rows[:, :3, 3] = frame.pose.rotation[far], places[far] - view.origin
            rows[:, 3, :3], rows[:, 3, 3] = colours[far], sunlight[far]
            for number, blocks in enumerate(batches.blocks, 2):
                blocks.load(vehicle, rows[level[far] == number])
            batches.patches.load(vehicle, rows)

            close = seen[level[seen] < 2]
            some, instances = frame[close] if 0 < len(close) < frame.count else frame, np.zeros((0, 8))
            if len(close):
                opacity = _opacity_near(view, places[close], vehicle.reach) if driven else np.ones(len(close))
                instances = np.column_stack(
                    [colours[close], opacity, self._place(some, sunlight[close], view)]
                )
                if np.linalg.norm(places[close] - view.origin, axis=1).min() < _SHADOW_RANGE:
                    shadows.append(shadow_vertices(some, sunlight[close], clipmap, view))
            solid = instances[:, 3] == 1
            for number, batch in enumerate(batches.jointed):
                batch.load(vehicle, instances[solid & (level[close] == number)])
            batches.faint.load(vehicle, instances[~solid & (instances[:, 3] > 0)])
        if shadows:
            self._shadows.fill(np.vstack(shadows), shadow_triangles(sum(map(len, shadows))))
            self._has_shadows = True

    def _place(self, vehicles: Frame, sunlight: Floats, view: View) -> Floats:
        """Put their joints in the next slots. Returns rows of slot, sunlight, and both belts' travel."""
        joints, first = rigged(vehicles.vehicle)[0], self._slots
        matrices = joints.place_all_but_links(vehicles).reshape(vehicles.count, -1, 3, 4)
        matrices[..., 3] += (vehicles.pose.position - view.origin).reshape(-1, 1, 3)
        self._slots, count = first + vehicles.count, matrices.shape[1]
        if count > len(self._texels):
            self._texels = np.pad(self._texels, [(0, count - len(self._texels)), (0, 0), (0, 0), (0, 0)])
            self._matrices.resize((3 * self._texels.shape[1], count))
        self._texels[:count, first : self._slots] = matrices.swapaxes(0, 1)
        pairs = 2 * simple_models(vehicles.vehicle)[0].link_length  # the belts' pattern repeats after this
        travel = (vehicles.track_travel % pairs).reshape(-1, 2)
        return np.column_stack([np.arange(first, self._slots), sunlight, travel])


def _sizes(vehicles: Frame, view: View) -> Floats:
    """In pixels; 0 for those that are out of view."""
    model, offsets = rigged(vehicles.vehicle)[1], vehicles.pose.position.reshape(-1, 3) - view.origin
    radius = math.hypot(*np.maximum(model.high, -model.low))
    # Twice the radius, since a vehicle just outside the picture may cast its shadow into it.
    seen = (offsets @ view.planes[:, :3].T + view.planes[:, 3] > -2 * radius).all(axis=1)
    if view.cut is not None:  # in front of it, a vehicle would have no ground to stand on
        seen &= offsets @ view.cut[:3] + view.cut[3] > 0
    depths = np.maximum(offsets @ view.matrix[3, :3] + view.matrix[3, 3], 0.1)
    return np.asarray(seen * radius * view.projection[1, 1] * view.size[1] / depths)


def _opacity_near(view: View, places: Floats, reach: float) -> Floats:
    """One that is right under an eye behind the driver would fill the picture, so it thins out and goes."""
    gaps, behind = (
        np.linalg.norm(places - view.origin - view.eye, axis=1) / reach,
        math.hypot(*view.eye) / reach,
    )
    clear = view.orthographic | (behind < 2) | (gaps > min(behind, _CLEAR[1]))
    return np.where(clear, 1.0, 0.6 * np.maximum(gaps - _CLEAR[0], 0.0) / (_CLEAR[1] - _CLEAR[0]))
