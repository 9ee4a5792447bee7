"""One frame, pass by pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from OpenGL import GL

from sim.arrays import Floats
from sim.render.camera.view import View
from sim.render.daylight import DEFAULT_TIME, Daylight, daylight_at
from sim.render.gpu.gl import Texture, UniformBlock, blend_by_opacity, enabled, flush, translucent
from sim.render.gpu.target import Target
from sim.render.ground.border import BorderPass
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.cross_section import CrossSectionPass
from sim.render.ground.draw import Choice, GroundPass
from sim.render.ground.grain import GRAIN_SIZE, grain_texels
from sim.render.ground.palettes import palette_for
from sim.render.props.draw import PropsPass
from sim.render.props.items import Gate, Ribbon
from sim.render.quality import Quality
from sim.render.scenery.draw import SceneryPass
from sim.render.shadows import ShadowMap, shadow_box
from sim.render.sky import SkyPass
from sim.render.vehicle.draw import VehiclePass
from sim.render.vehicle.dust import DustPass, thrown_up
from sim.render.vehicle.interpolation import Snapshot
from sim.render.vehicle.marks import MarksPass
from sim.render.vehicle.rivals import RivalsPass
from sim.render.vehicle.trail import Trail
from sim.terrain.ground import Terrain
from sim.vehicles.spec.bodywork import Colour

_DUSK = (0.2, 0.29, 0.38)
_NO_CUT = (0.0, 0.0, 0.0, 1.0)
_NO_BOUNDS = (-1e9, -1e9, 1e9, 1e9)
_NO_WATER = -1e7  # m
_WRAP = 4096.0  # m; the ground's patterns all repeat within this


@dataclass(frozen=True)
class Scene:
    terrain: Terrain
    snapshot: Snapshot
    trail: Trail
    view: View
    wireframe: bool = False
    see_through: bool = False  # the driver's own vehicle, as the explanation needs
    time_of_day: str = DEFAULT_TIME
    rivals: Snapshot | None = None  # of a fleet of up to seven, without the driver's own vehicle
    ghost: Snapshot | None = None  # of one vehicle
    ribbons: Sequence[Ribbon] = ()  # later ones lie over earlier ones
    gates: Sequence[Gate] = ()
    next_gate: int = 0  # it stands out, and those before it are faded


class Renderer:
    """Needs a current OpenGL 3.3 context."""

    def __init__(self, quality: Quality, offscreen: bool) -> None:
        self._quality = quality
        self.target = Target(quality.samples, offscreen)
        self.clipmap: Clipmap | None = None
        self._frame = UniformBlock("frame")
        self._ground, self._scenery = GroundPass(quality), SceneryPass(quality)
        self._vehicle, self._marks, self._sky = VehiclePass(quality), MarksPass(), SkyPass(quality)
        self._props, self._rivals = PropsPass(quality), RivalsPass(quality)
        self._shadow = ShadowMap("shadowMap", quality.shadow_size)
        grain = Texture("grain", "colour", (GRAIN_SIZE, GRAIN_SIZE))
        grain.write(grain_texels())
        grain.repeat_with_mipmaps(blend_levels=quality.rich)
        GL.glDepthFunc(GL.GL_LEQUAL)
        blend_by_opacity()

    # Passes that many drives never need are compiled on first use.
    _cut = cached_property(lambda _: CrossSectionPass())
    _dust = cached_property(lambda _: DustPass())
    _border = cached_property(lambda _: BorderPass())

    def draw(self, scene: Scene, when_prepared: Callable[[], None] = lambda: None) -> None:
        """`when_prepared` is called before the picture is touched, so it can still show the last frame.

        On a software rasteriser, other threads fill in that frame while this one is prepared.
        Each flush then gives them more to do while Python goes on to the next pass.
        """
        view = scene.view
        clipmap, streamed = self._stream(scene.terrain, daylight_at(scene.time_of_day), view.origin)
        sunlight = clipmap.levels[0].sunlight_at(*view.origin[:2].tolist())
        self._vehicle.pose(scene.snapshot, scene.terrain, view.eye)
        self._rivals.prepare(scene.rivals, scene.ghost, clipmap, view)
        self._props.prepare(scene.ribbons, scene.gates, scene.next_gate, clipmap, view)
        margin = 0.8 if self._quality.rich else 0.1  # m; the rich ground also shades under the vehicle there
        to_shadow, shadow_planes = shadow_box(self._vehicle.box, clipmap.daylight.sun_axes, margin)
        shows_cells = scene.wireframe or scene.see_through
        blocks = self._ground.choose(clipmap, view, shadow_planes, shows_cells)
        self._scenery.prepare(clipmap, view, self._vehicle.box, shows_cells, streamed)
        self._set_uniforms(scene, to_shadow)
        with self._shadow.recording(), enabled(GL.GL_DEPTH_TEST), enabled(GL.GL_CULL_FACE):
            self._vehicle.draw_silhouette()  # first, since reading it waits for all that was drawn before
        self.target.begin(view.size)
        when_prepared()

        with enabled(GL.GL_DEPTH_TEST):
            self._begin(view.size, self._palette.horizon if blocks.skyline is None else None)
            self._draw_solid(scene, blocks, sunlight)
            self._sky.draw(view, self._palette, clipmap.daylight, blocks.skyline)
            self._draw_translucent(scene, sunlight)
            self._scenery.draw_translucent(view)
        self.target.resolve()
        flush()

    def clear(self, size: tuple[int, int]) -> None:
        """A plain picture, for before there is any ground."""
        self._begin(size, _DUSK)
        self.target.resolve()

    def _begin(self, size: tuple[int, int], colour: Colour | None) -> None:
        """A picture that ground and sky will cover needs no colour."""
        self.target.begin(size)
        if colour:
            GL.glClearColor(*colour, 1.0)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT | (GL.GL_COLOR_BUFFER_BIT if colour else 0))

    def _draw_solid(self, scene: Scene, blocks: Choice, sunlight: float) -> None:
        """From front to back, so that hidden pixels fail the depth test before they are shaded."""
        view = scene.view
        with enabled(GL.GL_CULL_FACE):
            if not scene.see_through:
                self._vehicle.draw(sunlight)
            self._rivals.draw()
        with enabled(GL.GL_CLIP_DISTANCE0):
            self._props.draw_standing(translucent=False)
        if view.cut is not None:
            self._cut.draw(scene.terrain, view, view.cut)
        self._ground.draw_near(blocks, scene.wireframe)
        flush()
        self._scenery.draw(view)
        self._ground.draw_far(blocks)
        self._ground.draw_water(blocks)
        flush()

    def _draw_translucent(self, scene: Scene, sunlight: float) -> None:
        terrain, view, time = scene.terrain, scene.view, scene.snapshot.time
        with translucent(), enabled(GL.GL_CLIP_DISTANCE0):
            if not (scene.wireframe or scene.see_through):  # nothing may hide the cells
                self._props.draw_ribbons(view)
            self._marks.draw(scene.trail, terrain, view, time)
            self._rivals.draw_shadows()
            self._props.draw_standing(translucent=True)
            if terrain.extent:
                self._border.draw(terrain, terrain.extent, view)
        with enabled(GL.GL_CULL_FACE):
            self._rivals.draw_ghost()
        if scene.see_through:
            self._vehicle.draw_see_through(sunlight)
        elif any(map(len, particles := thrown_up(scene.trail, terrain, time))):
            with translucent():
                self._dust.draw(particles, view, sunlight)

    def _stream(self, terrain: Terrain, daylight: Daylight, origin: Floats) -> tuple[Clipmap, bool]:
        """The levels around this place, and whether any of them changed."""
        if self.clipmap is None or not self.clipmap.shows(terrain, daylight):
            self.clipmap = Clipmap(terrain, self._quality, daylight)
            self._palette = palette_for(terrain).lit_by(daylight)
            self._frame.set(sun=daylight.sun, SUN_GLOW=daylight.glow, blending=self._quality.blending)
            self._frame.set(SUNLIGHT=daylight.sunlight, SKYLIGHT=daylight.skylight)
            self._frame.set(viewDistance=self.clipmap.view_distance, **self._palette.uniforms())
        version = self.clipmap.version
        self.clipmap.follow(*origin[:2].tolist())
        return self.clipmap, self.clipmap.version != version

    def _set_uniforms(self, scene: Scene, to_shadow: Floats) -> None:
        view, extent, level = scene.view, scene.terrain.extent, scene.terrain.water_level
        x, y, z = view.origin
        self._frame.set(
            viewProjection=view.matrix,
            toShadow=to_shadow,
            eye=np.append(view.axes[2], 0) if view.orthographic else np.append(view.eye, 1),
            cut=_NO_CUT if view.cut is None else view.cut,
            footprint=self._vehicle.footprint(),
            mapBounds=(-x, -y, extent[0] - x, extent[1] - y) if extent else _NO_BOUNDS,
            origin=(x % _WRAP, y % _WRAP, z),
            time=scene.snapshot.time,
            waterLevel=_NO_WATER if level is None else level - z,
            pixelSize=2 * view.half_height / view.size[1],
            originInCell=(x % 1, y % 1),
            hazeDensity=0.0 if view.orthographic else 1 / self._palette.visibility,
        )
        self._frame.upload()
