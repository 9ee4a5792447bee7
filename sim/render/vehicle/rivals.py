"""Other drivers' vehicles: rivals, drawn instanced with a soft shadow each, and see-through ghosts."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from sim.arrays import Colour, Floats, Ints
from sim.meshes.model import rigged
from sim.meshes.shapes import grid_triangles
from sim.meshes.simple_model import simple_models
from sim.rally.stage import MOST_RIVALS
from sim.render.camera.view import View
from sim.render.gpu.gl import Texture, VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.quality import Quality
from sim.render.vehicle.draw import blend_nearest_surface
from sim.render.vehicle.marks import MARK_LAYOUT
from sim.vehicles.spec.bodywork import rgb
from sim.vehicles.spec.definition import Vehicle, per_vehicle
from sim.world.frame import Frame

_SLOTS = MOST_RIVALS + 2  # of the joints' texture: one for each rival, and then for each ghost
_GHOST_OPACITY = 0.5
_CLEAR = 1.7, 2.9  # reaches from the eye, within which a rival is unseen and see-through
_NEAR_SIZE = 200  # pixels across the sphere around a vehicle, below which it gets its far model
_SHADOW_RANGE = 120.0  # m
_SHADOW_COLOUR = (0.02, 0.04, 0.1)
# A shadow's outline, in half widths and half lengths of the vehicle. It is drawn as three rings: a point
# in the middle, a dark ring, and a clear one.
_OUTLINE = np.array(
    [1 + 0.8j, 0.7 + 1j, -0.7 + 1j, -1 + 0.8j, -1, -1 - 0.8j, -0.7 - 1j, 0.7 - 1j, 1 - 0.8j, 1]
)
_RINGS, _RING_OPACITIES = np.array([[0.0], [0.86], [1.1]]), np.array([[1.0], [0.9], [0.0]])
_GHOST_COLOURS = rgb("#a8ecff"), rgb("#ffe9a0")  # the user's own, and somebody else's
_PAINTS = ("#2f74d0", "#f2b01e", "#ece8de", "#8d4fc4", "#17a79a", "#f07522", "#ee7fb0", "#d8362a")


def _shadow_triangles() -> Ints:
    """Shape (rivals, triangles, 3)."""
    sides = len(_OUTLINE)
    wrapped = (np.arange(3)[:, None] * sides + np.arange(sides + 1) % sides).ravel()
    rings = wrapped[grid_triangles(3, sides + 1)]
    rings = rings[(rings < sides).sum(axis=1) < 2]  # the first ring is one point, so the others have no area
    return rings + 3 * sides * np.arange(MOST_RIVALS)[:, None, None]


class _Batch:
    """Vehicles of one kind, at one level of detail."""

    def __init__(self, level: int) -> None:
        self._level, self._mesh = level, VertexArray((4, 4, 1), (4, 4))
        self._vehicle: Vehicle | None = None
        self.instances: list[tuple[float, ...]] = []  # as vehicle.glsl lays them out

    def load(self, vehicle: Vehicle) -> None:
        if vehicle is not self._vehicle:
            self._vehicle, self._model = vehicle, simple_models(vehicle)[self._level]
            self._mesh.fill(self._model.vertices, self._model.triangles)

    def draw(self, program: Program) -> None:
        if self._vehicle:
            program.use(original=(*self._vehicle.colour, self._model.link_length))
            self._mesh.draw(self.instances)


class RivalsPass:
    def __init__(self, quality: Quality) -> None:
        self._rich = quality.rich
        self._near_size = _NEAR_SIZE / (2 if quality.rich else 1)
        self._near, self._far, self._ghost = _Batch(0), _Batch(1), _Batch(0)
        self._texels = np.zeros((0, _SLOTS, 3, 4), np.float32)  # [joint, slot, row of its matrix]
        self._matrices = Texture("rivalJoints", "float", (1, 1), smooth=False)
        self._shadows = VertexArray(MARK_LAYOUT)
        self._shadow_triangles, self._has_shadows = _shadow_triangles(), False

    # Most drives have no rivals, so these are compiled on first use.
    _program = cached_property(lambda self: Program("vehicle", "RIVAL", *["RICH"] * self._rich))
    _shadow_program = cached_property(lambda _: Program("marks", "SHADOW"))

    def prepare(
        self, rivals: Frame | None, ghosts: Mapping[str, Frame], clipmap: Clipmap, view: View
    ) -> None:
        self._near.instances, self._far.instances, self._ghost.instances = [], [], []
        self._has_shadows = False
        if rivals is not None:
            self._prepare_rivals(rivals, clipmap, view)
        for slot, (name, ghost) in enumerate(ghosts.items(), MOST_RIVALS):
            self._ghost.load(ghost.vehicle)
            for _, _, instance in self._place(ghost, slot, clipmap, view):
                # It thins out as it nears the driver or the eye, so that it never blocks the view.
                gap = min(math.dist(ghost.pose.position, view.origin + each) for each in (0.0, view.eye))
                opacity = _GHOST_OPACITY * min(0.15 + 0.4 * gap / ghost.vehicle.reach, 1.0)
                self._ghost.instances.append((*_GHOST_COLOURS[bool(name)], opacity, *instance))
        if self._near.instances or self._far.instances or self._ghost.instances:
            self._matrices.write(self._texels.reshape(len(self._texels), -1, 4))

    def draw(self) -> None:
        for batch in (self._near, self._far):
            if batch.instances:
                batch.draw(self._program)

    def draw_shadows(self) -> None:
        if self._has_shadows:
            self._shadow_program.use()
            self._shadows.draw()

    def draw_ghost(self) -> None:
        if self._ghost.instances:
            blend_nearest_surface(lambda: self._ghost.draw(self._program))

    def _prepare_rivals(self, rivals: Frame, clipmap: Clipmap, view: View) -> None:
        if len(rivals.pose.position) > MOST_RIVALS:
            raise ValueError(f"at most {MOST_RIVALS} rivals can be drawn, not {len(rivals.pose.position)}")
        self._near.load(rivals.vehicle)
        self._far.load(rivals.vehicle)
        self._ghost.load(rivals.vehicle)
        colours, shadowed, sunlight = rival_colours(rivals.vehicle), [], []
        for number, pixels, instance in self._place(rivals, 0, clipmap, view):
            opacity = _opacity_near(view, rivals.pose.position[number], rivals.vehicle.reach)
            batch = self._ghost if opacity < 1 else self._near if pixels > self._near_size else self._far
            if opacity:
                batch.instances.append((*colours[number], opacity, *instance))
            if math.dist(rivals.pose.position[number], view.origin) < _SHADOW_RANGE:
                shadowed.append(number)
                sunlight.append(instance[1])
        if shadowed:
            vertices = _shadow_vertices(rivals, shadowed, np.array(sunlight), clipmap, view)
            self._shadows.fill(vertices, self._shadow_triangles[: len(shadowed)])
            self._has_shadows = True

    def _place(
        self, vehicles: Frame, first_slot: int, clipmap: Clipmap, view: View
    ) -> Iterator[tuple[int, float, tuple[float, ...]]]:
        """Place the joints. For each vehicle in view: its number, size in pixels, and instance data."""
        joints, model = rigged(vehicles.vehicle)
        places, radius = (
            vehicles.pose.position.reshape(-1, 3),
            math.hypot(*np.maximum(model.high, -model.low)),
        )
        offsets = places - view.origin
        # Twice the radius, since a vehicle just outside the picture may cast its shadow into it.
        (seen,) = np.nonzero((offsets @ view.planes[:, :3].T + view.planes[:, 3] > -2 * radius).all(axis=1))
        if view.cut is not None:  # in front of it, a vehicle would have no ground to stand on
            seen = seen[offsets[seen] @ view.cut[:3] + view.cut[3] > 0]
        if not len(seen):
            return
        matrices = joints.place_all_but_links(vehicles).reshape(len(places), -1, 3, 4)
        matrices[..., 3] += offsets[:, None]
        count = matrices.shape[1]
        if count > len(self._texels):
            self._texels = np.concatenate(
                [self._texels, np.zeros((count, *self._texels.shape[1:]), np.float32)]
            )
            self._matrices.resize((3 * _SLOTS, len(self._texels)))
        self._texels[:count, first_slot : first_slot + len(places)] = matrices.swapaxes(0, 1)

        pairs = 2 * simple_models(vehicles.vehicle)[0].link_length  # the belts' pattern repeats after this
        travel = (vehicles.track_travel % pairs).reshape(-1, 2).tolist()
        depths = np.maximum(offsets @ view.matrix[3, :3] + view.matrix[3, 3], 0.1)
        pixels = radius * view.projection[1, 1] * view.size[1] / depths
        for number in seen.tolist():
            sunlight = clipmap.sunlight_at(view.origin, *places[number, :2].tolist())
            yield number, pixels[number], (first_slot + number, sunlight, *travel[number])


def _opacity_near(view: View, position: Floats, reach: float) -> float:
    """One that is right under an eye behind the driver would fill the picture, so it thins out and goes."""
    gap, behind = math.dist(position, view.origin + view.eye) / reach, math.hypot(*view.eye) / reach
    if view.orthographic or behind < 2 or gap > min(behind, _CLEAR[1]):
        return 1.0
    return 0.6 * max(gap - _CLEAR[0], 0.0) / (_CLEAR[1] - _CLEAR[0])


def _shadow_vertices(
    rivals: Frame, which: list[int], sunlight: Floats, clipmap: Clipmap, view: View
) -> Floats:
    """Each vehicle's outline on the ground, stretched away from the sun. Points are x + iy here."""
    model, sun = rigged(rivals.vehicle)[1], clipmap.daylight.sun
    places, yaw = rivals.pose.position[which], rivals.pose.yaw[which]
    tail, nose = rivals.vehicle.hull.underside[[0, -1], 0]
    outline = _OUTLINE.real * model.high[0] + 1j * (_OUTLINE.imag * (nose - tail) + nose + tail) / 2
    outline = outline * np.exp(1j * yaw)[:, None]
    away = -complex(sun[0], sun[1]) / sun[2]  # metres of shadow for each metre of height
    far_side = np.clip(0.5 + 2 * np.cos(np.angle(outline) - np.angle(away)), 0, 1)
    stretch = away * 0.6 * model.high[2] * far_side * sunlight[:, None]
    points = outline[:, None] * _RINGS + stretch[:, None] * np.sqrt(_RINGS)
    x, y = places[:, 0, None, None] + points.real, places[:, 1, None, None] + points.imag
    z = clipmap.terrain.height(x, y)

    vertices = np.zeros((*points.shape, sum(MARK_LAYOUT)), np.float32)
    for axis, values in enumerate((x, y, z)):
        vertices[..., axis] = values - view.origin[axis]
    in_the_air = np.maximum(places[:, 2] - z[:, 0, 0], 0.0)
    vertices[..., -4:-1] = _SHADOW_COLOUR
    vertices[..., -1] = _RING_OPACITIES * ((0.3 + 0.17 * sunlight) / (1 + 0.15 * in_the_air))[:, None, None]
    return vertices.reshape(-1, vertices.shape[-1])


@per_vehicle
def rival_colours(vehicle: Vehicle) -> tuple[Colour, ...]:
    """One for each rival, in order. The paint that is most like the vehicle's own is left out."""
    paints = [rgb(code) for code in _PAINTS]
    paints.remove(min(paints, key=lambda paint: math.dist(paint, vehicle.colour)))
    return tuple(paints)
