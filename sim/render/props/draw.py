"""All of a scene's props: the course's lanes and signs, ribbons, gates and goals."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from sim.arrays import Floats, Points
from sim.render.camera.view import View
from sim.render.gpu.gl import Texture, VertexArray
from sim.render.gpu.program import Program
from sim.render.ground.clipmap import Clipmap
from sim.render.props.items import Gate, Ribbon
from sim.render.props.models import (
    LABEL_SHEET,
    Submesh,
    course_lines,
    course_signs,
    gate_parts,
    goal_parts,
    label_texels,
)
from sim.render.props.ribbons import RibbonPass
from sim.render.quality import Quality
from sim.terrain.ground import Terrain
from sim.terrain.proving_ground import ProvingGround
from sim.terrain.watch import GroundWatch

_COURSE_LINES = Ribbon(course_lines(), "paint")


class _Prop:
    """The arrays of one gate, one goal, or all of the course's signs."""

    def __init__(self, parts: Iterable[Submesh]) -> None:
        vertices, feet, first = [], [], 0
        triangles = [np.zeros((0, 3), int)], [np.zeros((0, 3), int)]
        for part in parts:
            rows = np.empty((len(part.points), 11))  # as props.glsl reads them
            rows[:, :3], rows[:, 3:6], rows[:, 6] = part.points, part.colour, part.opacity
            rows[:, 7:9], rows[:, 9], rows[:, 10] = part.lettering, part.glow, part.flutter
            vertices.append(rows)
            feet.append(np.broadcast_to(part.feet, len(rows)))
            triangles[int(rows[:, 6].min() < 1)].append(part.triangles + first)
            first += len(rows)
        self.vertices, self.feet = np.vstack(vertices), np.concatenate(feet)
        self.solid, self.translucent = (np.vstack(each) for each in triangles)
        self.vertices[:, 0] += self.feet.real
        self.vertices[:, 1] += self.feet.imag


class _Standing:
    """All props that stand up, in one mesh. It is filled again when they or the ground change."""

    def __init__(self) -> None:
        self._program, self._mesh = Program("props"), VertexArray((3, 4, 4))
        lettering = Texture("labels", "colour", LABEL_SHEET)
        lettering.repeat_with_mipmaps(label_texels(), blend_levels=True)
        self._props: dict[Hashable, _Prop] = {}
        self._watch = GroundWatch()

    def prepare(
        self, wanted: dict[Hashable, Callable[[], Iterable[Submesh]]], terrain: Terrain, view: View
    ) -> None:
        if self._watch.catch_up(terrain, *wanted):
            self._props = {key: self._props.get(key) or _Prop(parts()) for key, parts in wanted.items()}
            self._fill(list(self._props.values()), terrain)
        self._shift = self._origin - view.origin
        self._seen = (
            (self._middles + self._shift) @ view.planes[:, :3].T + view.planes[:, 3] > -self._radii
        ).all(1)

    def draw(self, translucent: bool) -> None:
        self._program.use(shift=(*self._shift, 0))
        firsts, counts = self._runs[:, int(translucent)]
        self._mesh.draw_runs(firsts[self._seen], counts[self._seen])

    def _fill(self, props: list[_Prop], terrain: Terrain) -> None:
        vertices, feet = (
            np.vstack([each.vertices for each in props]),
            np.concatenate([each.feet for each in props]),
        )
        ground = terrain.height(feet.real, feet.imag)
        vertices[:, 2] += ground + terrain.land.water_depth(feet.real, feet.imag)
        self._origin: Floats = vertices[0, :3].copy()
        vertices[:, :3] -= self._origin

        starts = np.cumsum([0, *(len(each.vertices) for each in props[:-1])])
        low, high = (pick.reduceat(vertices[:, :3], starts) for pick in (np.minimum, np.maximum))
        self._middles, self._radii = (low + high) / 2, np.linalg.norm(high - low, axis=1)[:, None] / 2 + 1
        triangles = [each.solid + start for each, start in zip(props, starts, strict=True)]
        triangles += [each.translucent + start for each, start in zip(props, starts, strict=True)]
        counts = np.array([each.size for each in triangles])
        self._runs = np.array([counts.cumsum() - counts, counts]).reshape(2, 2, -1)
        self._mesh.fill(vertices, np.vstack(triangles))


class PropsPass:
    def __init__(self, quality: Quality) -> None:
        self._ribbons = RibbonPass(quality)
        self._any_standing = False

    _standing = cached_property(lambda _: _Standing())  # most drives never need it

    def prepare(
        self,
        ribbons: Sequence[Ribbon],
        gates: Sequence[Gate],
        next_gate: int,
        markers: Sequence[complex],
        clipmap: Clipmap,
        view: View,
        signs: bool,
    ) -> None:
        wanted: dict[Hashable, Callable[[], Iterable[Submesh]]] = {}
        if isinstance(clipmap.terrain, ProvingGround):
            ribbons = [_COURSE_LINES, *ribbons]
            if signs:
                wanted["course"] = course_signs
        for number, gate in enumerate(gates):
            ahead = min(max(number - next_gate, -1), 1)
            wanted[gate, ahead] = partial(gate_parts, gate, ahead)
        for ribbon in ribbons:
            if (
                ribbon.style == "route"
                and len(ribbon.points)
                and np.isfinite(goal := complex(*ribbon.points[-1]))
            ):
                wanted[goal] = partial(goal_parts, goal)
        wanted |= {marker: partial(goal_parts, marker) for marker in markers}
        self._ribbons.prepare(ribbons, clipmap, view)
        self._any_standing = bool(wanted)
        if wanted:
            self._standing.prepare(wanted, clipmap.terrain, view)

    @property
    def worn(self) -> Points | None:
        return self._ribbons.worn

    def draw_ribbons(self, view: View) -> None:
        self._ribbons.draw(view)

    def draw_standing(self, translucent: bool) -> None:
        """The solid parts, or else the shafts of light and the faded gates."""
        if self._any_standing:
            self._standing.draw(translucent)
