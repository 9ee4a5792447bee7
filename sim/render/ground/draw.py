"""The passes of the ground and the water: they choose the blocks in view, and a shader for each."""

from functools import cache
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from sim.arrays import Bools, Floats
from sim.render.camera.view import View
from sim.render.gpu.gl import Program, depth_kept, enabled, flush, premultiplied
from sim.render.ground import culling
from sim.render.ground.clipmap import MOST_LEVELS, STRIP, Clipmap
from sim.render.ground.grids import BAREST, DENSE_WOODS, HIGHEST, LOWEST
from sim.render.ground.mesh import GroundMesh, Runs
from sim.render.ground.occlusion import horizon_for
from sim.render.ground.reflection import Outline
from sim.render.ground.relief import open_sea
from sim.render.quality import Quality

_ALL_SOIL = -0.6  # below this margin no pixel of a block is bare, however ragged the edge
_CLEAR_REACH = 12.0  # m from the vehicle within which `fast` water shows what is in it
_FAINT_WATER = 0.45  # its strength while the cells must be visible


class Part(NamedTuple):
    """Blocks that one shader draws."""

    flags: tuple[str, ...]
    runs: Runs


class Choice(NamedTuple):
    """What to draw for one view."""

    near: list[Part]  # the 1 m cells
    far: list[Part]
    water: list[Runs]  # near and far
    see_through: tuple[float, float, float]  # see water_colour.glsl
    skyline: float | None  # the rise per metre from the eye below which all is ground, if that is known

    @property
    def shows_water(self) -> bool:
        return any(len(firsts) for firsts, _ in self.water)


def under_water(view: View, level: float | None) -> bool:
    return level is not None and not view.orthographic and bool(view.origin[2] + view.eye[2] < level)


class GroundPass:
    def __init__(self, quality: Quality) -> None:
        self._mesh = GroundMesh(2 * (quality.reach + STRIP))
        self._rich = quality.rich
        self._outline = None if quality.rich else Outline(2 * (quality.reach + STRIP))
        self._water_uniforms: dict[str, tuple[float, ...]] = {}
        self._shader = ("ground", "RICH") if quality.rich else ("ground_lean",)
        self._program = cache(
            lambda *flags: Program(*flags, MOST_LEVELS=MOST_LEVELS, DENSE_WOODS=DENSE_WOODS)
        )

    def choose(
        self, clipmap: Clipmap, view: View, shadow_planes: Floats | None, cells_visible: bool
    ) -> Choice:
        mesh, level = self._mesh, clipmap.terrain.water_level
        mesh.follow(clipmap, view.origin)
        seen, skyline = self._seen(clipmap, view)
        shadowed = np.zeros_like(seen[0])
        if shadow_planes is not None:
            shadowed = seen[0] & culling.in_shadow(clipmap.levels[0], view.origin, shadow_planes)

        whole_bed = self._rich or cells_visible or view.cut is not None or under_water(view, level)
        water = []
        if level is not None:
            wet = seen & (mesh.bounds[LOWEST] <= level)
            water = [mesh.near_runs(wet[0], flat=wet[0]), mesh.far_runs(wet[1:])]
            if self._outline:
                self._water_uniforms["skylinePlace"] = self._outline.follow(clipmap, view.origin)
            if not whole_bed:
                seen[1:] &= mesh.bounds[HIGHEST, 1:] > level
        strength, sea = _FAINT_WATER if cells_visible else 1.0, float(open_sea(clipmap.terrain))
        see_through = 1e7 if whole_bed else _CLEAR_REACH, strength, sea

        if self._rich:
            near = [
                Part(("SHADOWED",), mesh.near_runs(shadowed)),
                Part((), mesh.near_runs(seen[0] & ~shadowed)),
            ]
            return Choice(near, [Part((), mesh.far_runs(seen[1:]))], water, see_through, skyline)
        flat = None if cells_visible else culling.looks_flat(clipmap.levels[0], view)
        return Choice(*self._lean_parts(clipmap, seen, shadowed, flat), water, see_through, skyline)

    def _seen(self, clipmap: Clipmap, view: View) -> tuple[Bools, float | None]:
        """The blocks in view and not behind a hill, and `Choice.skyline`."""
        mesh, level = self._mesh, clipmap.terrain.water_level
        lowest_top = -np.inf if level is None else level
        lowest, highest = mesh.row_heights
        seen = (
            culling.in_view(clipmap.levels, np.array([lowest, np.maximum(highest, lowest_top)]), view)
            & mesh.owned
        )
        # A GPU draws hidden ground sooner than Python can find it.
        horizon = None if self._rich else horizon_for(clipmap.levels, mesh.floors, view)
        if horizon is None:
            return seen, None
        levels, rows, columns = blocks = seen.nonzero()
        seen[blocks] = ~horizon.hides(
            levels, rows, columns, np.maximum(mesh.bounds[HIGHEST][blocks], lowest_top)
        )
        return seen, horizon.skyline

    def _lean_parts(
        self, clipmap: Clipmap, seen: Bools, shadowed: Bools, flat: Bools | None
    ) -> tuple[list[Part], list[Part]]:
        """Near and far. Each block gets the cheapest shader that can draw it."""
        mesh, rest = self._mesh, seen[0] & ~shadowed
        bare = seen & (mesh.bounds[BAREST] > _ALL_SOIL)
        soil = ("NEAR", "SAND") if clipmap.terrain.land.biome.sandy else ("NEAR",)
        near = [
            Part(soil, mesh.near_runs(rest & ~bare[0], flat)),
            Part((*soil, "BARE"), mesh.near_runs(rest & bare[0], flat)),
            # Reading the shadow map can wait for all earlier drawing, so the threads are given work first.
            Part((*soil, "SHADOWED", *["BARE"] * bool((bare[0] & shadowed).any())), mesh.near_runs(shadowed)),
        ]
        return near, [Part((), mesh.far_runs(seen[1:] & ~bare[1:])), Part(("BARE",), mesh.far_runs(bare[1:]))]

    def draw_near(self, choice: Choice, wireframe: bool) -> None:
        """With back faces: the border has slivers, which would leave pinholes if they were culled."""
        self._draw(choice.near, *["WIREFRAME"] * wireframe)

    def draw_far(self, choice: Choice) -> None:
        with enabled(GL.GL_CULL_FACE):
            self._draw(choice.far)

    def draw_water(self, choice: Choice, mirrored: bool) -> None:
        reach, strength, *_ = choice.see_through
        for runs, far in zip(choice.water, (False, True), strict=False):
            if len(runs[0]):
                program = self._program("water", "RICH") if self._rich else self._program("water_lean")
                program.use(
                    windows=self._mesh.windows,
                    seeThrough=(*choice.see_through, mirrored),
                    **self._water_uniforms,
                )
                with (
                    enabled(GL.GL_CLIP_DISTANCE0),
                    premultiplied(when=not far or reach > _CLEAR_REACH),
                    depth_kept(when=strength < 1),
                ):
                    self._mesh.draw(runs)

    def _draw(self, parts: list[Part], *flags: str) -> None:
        with enabled(GL.GL_CLIP_DISTANCE0):
            for part in parts:
                if len(part.runs[0]):
                    self._program(*self._shader, *part.flags, *flags).use(windows=self._mesh.windows)
                    self._mesh.draw(part.runs)
                    if not self._rich:
                        flush()
