"""One frame, pass by pass."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from OpenGL import GL

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.gpu.gl import Texture, UniformBlock, enabled, flush, translucent
from sim.render.gpu.target import Target
from sim.render.ground.border import BorderPass
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.cross_section import CrossSectionPass
from sim.render.ground.draw import GroundPass
from sim.render.ground.grain import GRAIN_SIZE, grain_texels
from sim.render.ground.palettes import palette_for
from sim.render.ground.relief import SUN
from sim.render.ground.scatter import ScatterPass
from sim.render.quality import Quality
from sim.render.sky import SkyPass
from sim.render.vehicle.draw import VehiclePass
from sim.render.vehicle.interpolation import Snapshot
from sim.render.vehicle.marks import DustPass, MarksPass
from sim.render.vehicle.trail import Trail
from sim.terrain.ground import Terrain
from sim.vehicles.spec.bodywork import Colour

_DUSK = (0.2, 0.29, 0.38)
_NO_CUT = (0.0, 0.0, 0.0, 1.0)
_NO_BOUNDS = (-1e9, -1e9, 1e9, 1e9)
_WRAP = 4096.0  # m; the ground's patterns all repeat within this


@dataclass(frozen=True)
class Scene:
    terrain: Terrain
    snapshot: Snapshot
    trail: Trail
    view: View
    wireframe: bool = False
    ghost: bool = False  # see through the vehicle


class Renderer:
    """Needs a current OpenGL 3.3 context."""

    def __init__(self, quality: Quality, offscreen: bool) -> None:
        self._quality = quality
        self.target = Target(quality.samples, offscreen)
        self.clipmap: Clipmap | None = None
        self._frame = UniformBlock("frame")
        self._ground, self._scatter = GroundPass(quality), ScatterPass(quality)
        self._vehicle, self._marks, self._sky = VehiclePass(quality), MarksPass(), SkyPass(quality)
        grain = Texture("grain", "colour", (GRAIN_SIZE, GRAIN_SIZE))
        grain.write(grain_texels())
        grain.repeat_with_mipmaps(blend_levels=quality.rich)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFuncSeparate(
            GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA
        )

    # Passes that many drives never need are compiled on first use.
    _cut = cached_property(lambda _: CrossSectionPass())
    _dust = cached_property(lambda _: DustPass())
    _border = cached_property(lambda _: BorderPass())

    def draw(self, scene: Scene) -> None:
        """Each flush sets a software rasteriser's threads to work while Python prepares the next pass."""
        view = scene.view
        clipmap, streamed = self._stream(scene.terrain, view.origin)
        sunlight = clipmap.levels[0].sunlight_at(*view.origin[:2].tolist())
        to_shadow, shadow_planes = self._vehicle.choose(scene.snapshot)
        self._set_uniforms(scene, to_shadow)

        self._begin(view.size, self._palette.horizon)
        self._sky.draw_gradient(view)
        flush()
        self._ground.cull(clipmap, view, shadow_planes)
        with enabled(GL.GL_DEPTH_TEST):
            self._draw_ground(scene, "far", "near")
            self._vehicle.pose(scene.snapshot, scene.terrain)
            with enabled(GL.GL_CULL_FACE):
                self._vehicle.cast_shadow()
                self.target.begin(view.size)
                if not scene.ghost:
                    self._vehicle.draw(sunlight)
            if view.cut is not None:
                self._cut.draw(scene.terrain, view, view.cut)
            self._draw_ground(scene, "shadowed")  # late, since it must wait for the shadow map
            if not (scene.wireframe or scene.ghost):  # nothing may hide the cells
                self._scatter.draw(clipmap, self._palette, view, busy=streamed)
            self._draw_translucent(scene, sunlight)
        self.target.resolve()
        flush()

    def clear(self, size: tuple[int, int]) -> None:
        """A plain picture, for before there is any ground."""
        self._begin(size, _DUSK)
        self.target.resolve()

    def _begin(self, size: tuple[int, int], colour: Colour) -> None:
        self.target.begin(size)
        GL.glClearColor(*colour, 1.0)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)

    def _draw_ground(self, scene: Scene, *parts: str) -> None:
        for part in parts:
            # The 1 m cells' border has slivers, which would leave pinholes if they were culled.
            with enabled(GL.GL_CLIP_DISTANCE0), enabled(GL.GL_CULL_FACE, when=part == "far"):
                self._ground.draw(part, self._palette, scene.wireframe)
            flush()

    def _draw_translucent(self, scene: Scene, sunlight: float) -> None:
        terrain, view, time = scene.terrain, scene.view, scene.snapshot.time
        self._sky.draw_clouds(view, self._palette)
        with translucent(), enabled(GL.GL_CLIP_DISTANCE0):
            self._marks.draw(scene.trail, terrain, view, time)
            if terrain.extent:
                self._border.draw(terrain, terrain.extent, view)
        if scene.ghost:
            self._vehicle.draw_ghost(sunlight)
        elif self._palette.sand:
            with translucent():
                self._dust.draw(scene.trail, terrain, view, time, sunlight)

    def _stream(self, terrain: Terrain, origin: Floats) -> tuple[Clipmap, bool]:
        """The levels around this place, and whether any of them changed."""
        if self.clipmap is None or self.clipmap.terrain is not terrain:
            self.clipmap, self._palette = Clipmap(terrain, self._quality), palette_for(terrain)
            self._frame.set(sun=SUN, blending=self._quality.blending)
            self._frame.set(viewDistance=self.clipmap.view_distance, **self._palette.uniforms())
        version = self.clipmap.version
        self.clipmap.follow(*origin[:2].tolist())
        self._ground.upload(self.clipmap)
        return self.clipmap, self.clipmap.version != version

    def _set_uniforms(self, scene: Scene, to_shadow: Floats) -> None:
        view, extent = scene.view, scene.terrain.extent
        x, y, z = view.origin
        self._frame.set(
            viewProjection=view.matrix.ravel(),
            toShadow=to_shadow.ravel(),
            eye=np.append(view.axes[2], 0) if view.orthographic else np.append(view.eye, 1),
            cut=_NO_CUT if view.cut is None else view.cut,
            footprint=self._vehicle.footprint(),
            mapBounds=(-x, -y, extent[0] - x, extent[1] - y) if extent else _NO_BOUNDS,
            origin=(x % _WRAP, y % _WRAP, z),
            originInCell=(x % 1, y % 1),
            hazeDensity=0.0 if view.orthographic else 1 / self._palette.visibility,
        )
        self._frame.upload()
