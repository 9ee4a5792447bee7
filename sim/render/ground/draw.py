"""The passes of the ground and the water: they choose the blocks in view, and a shader for each."""

from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.arrays import Bools, Floats
from sim.render.camera.view import View
from sim.render.gpu.api import GL
from sim.render.gpu.gl import depth_kept, enabled, flush, premultiplied
from sim.render.gpu.program import Program
from sim.render.ground import culling
from sim.render.ground.clipmap import BLOCK, MOST_LEVELS, STRIP, Clipmap
from sim.render.ground.grids import BAREST, DENSE_WOODS, HIGHEST, LOWEST, ROCKIEST
from sim.render.ground.mesh import GroundMesh, Runs
from sim.render.ground.reflection import SkylineMap
from sim.render.ground.relief import HEIGHT, open_sea
from sim.render.ground.simplify import ALL_SOIL, THINNED_FROM, Simplifier
from sim.render.ground.visibility import Visibility, blocks_in_view
from sim.render.quality import Quality

_NO_ROCK = -0.75  # below this margin, rock and snow do not even tint the other layers
_CLEAR_REACH = 12.0  # m from the vehicle within which `fast` water shows what is in it
_ALOFT_FROM = 0.03  # m a pixel, from which the fine grain fades out of a picture from above
_LAKE = 0.6  # m; deeper than any stream
_FAINT_WATER = 0.45  # its strength while the cells must be visible
WIREFRAME_INKS = {  # its shader and its legend share them
    "CORNER_INK": (0.93, 0.96, 1.0),
    "CELL_INK": (0.03, 0.07, 0.14),  # of the borders, and of the triangles' shades
    "DIAGONAL_INK": (1.0, 0.86, 0.2),
    "CENTRE_INK": (1.0, 0.2, 0.12),
}
_CONSTANTS: dict[str, float | tuple[float, ...]] = {
    "MOST_LEVELS": MOST_LEVELS,
    "DENSE_WOODS": DENSE_WOODS,
    "THINNED_FROM": THINNED_FROM,
    "ALOFT_FROM": _ALOFT_FROM,
    **WIREFRAME_INKS,
}


class DrawCall(NamedTuple):
    """Blocks that one shader draws."""

    flags: tuple[str, ...]
    triangles: Runs | range  # of the whole mesh, or of those that were chosen for this frame


class Choice(NamedTuple):
    """What to draw for one view."""

    near: list[DrawCall]  # the 1 m cells
    far: list[DrawCall]
    water: list[Runs]  # near and far
    inland: list[Runs]  # likewise, of lakes and streams
    lake: float | None  # the level of the nearest lake in view
    see_through: tuple[float, float, float]  # see water_colour.glsl
    skyline: float | None  # the rise per metre from the eye below which all is ground, if that is known

    @property
    def shows_water(self) -> bool:
        return any(len(firsts) for firsts, _ in self.water)


def under_water(view: View, level: float | None) -> bool:
    if level is None or view.orthographic or view.cut is not None:
        return False
    return bool(view.origin[2] + view.eye[2] < level)


def _lake_level(clipmap: Clipmap, deep: Bools) -> float | None:
    """Of the first of these blocks. The finer levels, which are nearer, come first."""
    for number, row, column in np.argwhere(deep)[:1].tolist():
        level, block = clipmap.levels[number], np.s_[BLOCK * row :, BLOCK * column :]
        assert level.depths is not None
        depths, heights = (
            each[block][: BLOCK + 1, : BLOCK + 1] for each in (level.depths, level.vertices[..., HEIGHT])
        )
        return float((depths + heights).take(depths.argmax()))
    return None


class GroundPass:
    def __init__(self, quality: Quality) -> None:
        self._mesh = GroundMesh(2 * (quality.reach + STRIP))
        self._rich, self._simplifier = quality.rich, Simplifier(quality, self._mesh)
        self._direct, self._mirrored = (Visibility(self._mesh, quality.rich) for _ in range(2))
        self._seen: object = None
        self._made_for: object = None
        self._skyline_map = None if quality.rich else SkylineMap(2 * (quality.reach + STRIP))
        self._water_uniforms: dict[str, tuple[float, ...]] = {}
        self._shader = ("ground", "RICH") if quality.rich else ("ground_lean",)
        self._program = cache(lambda name, *flags: Program(name, *flags, **_CONSTANTS))
        self._view_flags: list[str] = []

    def choose(
        self,
        clipmap: Clipmap,
        view: View,
        shadow_planes: Floats | None,
        cells_visible: bool,
        shade: NDArray[np.uint8],
    ) -> Choice:
        """`shade` is the trees', as `Simplifier.follow` takes it. A reflection has no `shadow_planes`."""
        mesh, level = self._mesh, clipmap.terrain.water_level
        mesh.follow(clipmap, view.origin)
        self._visibility = self._mirrored if shadow_planes is None else self._direct
        self._visibility.follow(clipmap, view)
        seen = self._visibility.blocks
        shadowed = np.zeros_like(seen[0])
        if shadow_planes is not None:
            shadowed = seen[0] & culling.in_shadow(clipmap.levels[0], view.origin, shadow_planes)
        if clipmap.terrain.land.has_water and self._skyline_map:
            self._water_uniforms["skylinePlace"] = self._skyline_map.follow(clipmap, view.origin)

        aloft = view.orthographic and 2 * view.half_height / view.size[1] > _ALOFT_FROM
        self._view_flags = ["ALOFT"] * (aloft and not self._rich)
        whole_bed = self._rich or cells_visible or under_water(view, level)
        made_for = whole_bed, cells_visible, view.size, shadowed.tobytes()
        if seen is not self._seen or made_for != self._made_for:
            if not self._rich and not cells_visible:
                self._simplifier.follow(clipmap.levels, view, shade)
            self._seen, self._made_for = seen, made_for
            self._choice = self._sort(clipmap, seen.copy(), shadowed, cells_visible, whole_bed)
        return self._choice

    def choose_all(self, clipmap: Clipmap, view: View) -> Choice:
        """After `choose`, for a second view of a little ground: every block in it, with all its triangles."""
        seen = blocks_in_view(clipmap, self._mesh, view.origin, view.planes)
        choice = self._sort(clipmap, seen, np.zeros_like(seen[0]), cells_visible=True, whole_bed=True)
        return choice._replace(see_through=(choice.see_through[0], *self._choice.see_through[1:]))

    def _sort(
        self, clipmap: Clipmap, seen: Bools, shadowed: Bools, cells_visible: bool, whole_bed: bool
    ) -> Choice:
        mesh, level, water = self._mesh, clipmap.terrain.water_level, []
        if level is not None:
            wet = seen & (mesh.bounds[LOWEST] <= level)
            water = [mesh.near_runs(wet[0], flat=True), mesh.far_runs(wet[1:])]
            if not whole_bed:
                seen[1:] &= mesh.bounds[HIGHEST, 1:] > level
        inland, lake = [], None
        if clipmap.terrain.has_features:
            wet = seen & (mesh.deepest > 0)
            inland = [mesh.near_runs(wet[0], flat=True), mesh.far_runs(wet[1:])]
            lake = _lake_level(clipmap, seen & (mesh.deepest > _LAKE)) if self._rich else None
        strength, sea = _FAINT_WATER if cells_visible else 1.0, float(open_sea(clipmap.terrain))
        see_through = 1e7 if whole_bed else _CLEAR_REACH, strength, sea

        if self._rich:
            near = [
                DrawCall(("SHADOWED",), mesh.near_runs(shadowed)),
                DrawCall((), mesh.near_runs(seen[0] & ~shadowed)),
            ]
            far = [DrawCall((), mesh.far_runs(seen[1:]))]
        else:
            near, far = self._lean_parts(clipmap, seen, shadowed, cells_visible)
        return Choice(near, far, water, inland, lake, see_through, self._visibility.skyline)

    def _lean_parts(
        self, clipmap: Clipmap, seen: Bools, shadowed: Bools, cells_visible: bool
    ) -> tuple[list[DrawCall], list[DrawCall]]:
        """Near and far. Each block gets the cheapest shader that can draw it."""
        mesh, rest = self._mesh, seen[0] & ~shadowed
        bare = seen & (mesh.bounds[BAREST] > ALL_SOIL)
        soil = ("NEAR", "SAND") if clipmap.terrain.land.biome.sandy else ("NEAR",)
        flags = [(*soil, "SHADOWED", *["BARE"] * bool((bare[0] & shadowed).any())), soil, (*soil, "BARE")]
        rocky = bare[1:] & (mesh.bounds[ROCKIEST, 1:] > _NO_ROCK)
        near = [shadowed, rest & ~bare[0], rest & bare[0]]
        far = [seen[1:] & ~bare[1:], bare[1:] & ~rocky, rocky]
        triangles: list[Runs | range]
        if cells_visible:
            triangles = [*map(mesh.near_runs, near), *map(mesh.far_runs, far)]
        else:
            blocks = [*map(np.flatnonzero, near), *(np.flatnonzero(each) + rest.size for each in far)]
            chosen, counts = self._simplifier.triangles(np.concatenate(blocks))
            mesh.choose(chosen)
            ends = np.append(0, counts.cumsum())[[0, *accumulate(map(len, blocks))]].tolist()
            triangles = [range(*span) for span in pairwise(ends)]
        parts = [
            DrawCall(*each)
            for each in zip([*flags, (), ("BARE", "NO_ROCK"), ("BARE",)], triangles, strict=True)
        ]
        return parts[: len(near)], parts[len(near) :]

    def draw_near(self, choice: Choice, wireframe: bool) -> None:
        """With back faces: the border has slivers, which would leave pinholes if they were culled."""
        self._draw(choice.near, *["WIREFRAME"] * wireframe)
        flush()

    def draw_far(self, choice: Choice) -> None:
        with enabled(GL.GL_CULL_FACE):
            self._draw(choice.far)

    def draw_water(self, choice: Choice, mirror: float | None) -> None:
        """`mirror` is the height, from the origin, of the water whose reflection has been drawn."""
        reach, strength, sea = choice.see_through
        shader = ("water", "RICH") if self._rich else ("water_lean",)
        for water, flags in ((choice.inland, ("INLAND",)), (choice.water, ())):
            for runs, far in zip(water, (False, True), strict=False):
                if not len(runs[0]):
                    continue
                self._program(*shader, *flags).use(
                    windows=self._mesh.windows,
                    seeThrough=(reach, strength, sea * (not flags), 1e9 if mirror is None else mirror),
                    **self._water_uniforms,
                )
                with (
                    enabled(GL.GL_CLIP_DISTANCE0),
                    premultiplied(when=not far or reach > _CLEAR_REACH),
                    depth_kept(when=strength < 1),
                ):
                    self._mesh.draw(runs)

    def _draw(self, parts: list[DrawCall], *flags: str) -> None:
        with enabled(GL.GL_CLIP_DISTANCE0):
            for own_flags, triangles in parts:
                if len(triangles if isinstance(triangles, range) else triangles[0]):
                    self._program(*self._shader, *own_flags, *self._view_flags, *flags).use(
                        windows=self._mesh.windows
                    )
                    self._mesh.draw(triangles)
