"""One frame, pass by pass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sim.arrays import Colour
from sim.jobs import Jobs
from sim.render.camera.view import View
from sim.render.daylight import DEFAULT_TIME, daylight_at
from sim.render.features.buildings import BuildingPass
from sim.render.features.roads import RoadPass
from sim.render.frame_block import FrameBlock
from sim.render.gpu.api import GL
from sim.render.gpu.gl import Texture, blend_by_opacity, enabled, flush, translucent
from sim.render.gpu.target import Target
from sim.render.ground.border import BorderPass
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.cross_section import CrossSectionPass, foreground
from sim.render.ground.draw import GroundPass, under_water
from sim.render.ground.grain import GRAIN_SIZE, grain_texels
from sim.render.ground.palettes import palette_for
from sim.render.ground.reflection import Mirror, mirrored
from sim.render.props.draw import PropsPass
from sim.render.props.items import Gate, Ribbon
from sim.render.quality import Quality
from sim.render.scenery.draw import SceneryPass
from sim.render.shadows import SCENERY_SHADOW_REACH, SceneryShadows, ShadowMap, shadow_box
from sim.render.sky import SkyPass
from sim.render.tiles.overview import OverviewPass
from sim.render.tiles.store import TileStore
from sim.render.vehicle.draw import VehiclePass
from sim.render.vehicle.dust import DustPass, raises_dust
from sim.render.vehicle.fleets import FleetsPass
from sim.render.vehicle.liveries import Painted, as_rivals
from sim.render.vehicle.marks import MarksPass
from sim.render.vehicle.trail import Trail
from sim.terrain.ground import Terrain
from sim.world.frame import Frame

_DUSK = (0.2, 0.29, 0.38)


@dataclass(frozen=True)
class Scene:
    terrain: Terrain
    followed: Frame | None  # the driver's own vehicle, at the view's origin. A free camera has none
    trail: Trail | None
    view: View
    wireframe: bool = False
    see_through: bool = False  # the driver's own vehicle, as the explanation needs
    time_of_day: str = DEFAULT_TIME
    rivals: Frame | None = None  # without the driver's own vehicle
    fleets: Sequence[Painted] = ()  # any others
    ghosts: Mapping[str, Frame] = field(default_factory=dict)  # up to two of one kind, by driver
    ribbons: Sequence[Ribbon] = ()  # later ones lie over earlier ones
    gates: Sequence[Gate] = ()
    next_gate: int = 0  # it stands out, and those before it are faded

    markers: Sequence[complex] = ()

    @property
    def frame(self) -> Frame:
        assert self.followed
        return self.followed

    @property
    def time(self) -> float:
        return (
            self.followed.time
            if self.followed
            else max((each.frame.time for each in self.fleets), default=0.0)
        )

    @property
    def shows_cells(self) -> bool:
        """Nothing may then hide them."""
        return self.wireframe or self.see_through


class Renderer:
    """Needs a current OpenGL 3.3 context. Without `jobs`, a frame waits for its tiles."""

    def __init__(self, quality: Quality, offscreen: bool, jobs: Jobs | None = None) -> None:
        self._quality, self.tiles = quality, TileStore(jobs)
        self.target = Target(quality.samples, offscreen)
        self.clipmap: Clipmap | None = None
        self._built_on = False  # whether the last ground had features
        self._frame = FrameBlock(quality)
        self._ground, self._scenery = GroundPass(quality), SceneryPass(quality)
        self._vehicle, self._marks, self._sky = VehiclePass(quality), MarksPass(), SkyPass(quality)
        self._props, self._fleets = PropsPass(quality), FleetsPass(quality)
        self._shadow = ShadowMap("shadowMap", quality.shadow_size)
        self._scenery_shadows = SceneryShadows() if quality.rich else None
        self._mirror = Mirror() if quality.rich else None
        grain = Texture("grain", "colour", (GRAIN_SIZE, GRAIN_SIZE))
        grain.repeat_with_mipmaps(grain_texels(), blend_levels=quality.rich)
        GL.glDepthFunc(GL.GL_LEQUAL)
        blend_by_opacity()

    # Passes that many drives never need are compiled on first use.
    _cut = cached_property(lambda _: CrossSectionPass())
    _overview = cached_property(lambda self: OverviewPass(self.tiles))
    _roads = cached_property(lambda self: RoadPass(self._quality))
    _buildings = cached_property(lambda self: BuildingPass(self._quality))
    _dust = cached_property(lambda _: DustPass())
    _border = cached_property(lambda _: BorderPass())

    def draw(self, scene: Scene, when_prepared: Callable[[], None] = lambda: None) -> None:
        """`when_prepared` is called before the picture is touched, so it can still show the last frame.

        On a software rasteriser, other threads fill in that frame while this one is prepared.
        Each flush then gives them more to do while Python goes on to the next pass.
        """
        clipmap = self._prepare(scene)
        view, mirror = scene.view, None
        level = scene.terrain.water_level if self._blocks.shows_water else self._blocks.lake
        with enabled(GL.GL_DEPTH_TEST):
            # Textures are drawn first, since using one waits for all that was drawn before.
            self._draw_shadow_maps(scene, clipmap)
            if self._mirror and level is not None and (reflection := mirrored(view, level)):
                mirror = level - float(view.origin[2])
                with self._mirror.recording(reflection.size):
                    self._draw_reflection(scene, clipmap, reflection)
            self.target.begin(view.size)
            when_prepared()

            if view.cut is None:
                self._begin(view.size, self._palette.horizon if self._blocks.skyline is None else None)
            else:
                self._draw_foreground(scene, clipmap, foreground(view, view.cut))
            self._frame.project_by(view)
            self._draw_solid(scene, mirror)
            self._sky.draw(view, self._palette, clipmap.daylight, self._blocks.skyline)
            self._draw_translucent(scene)
        self.target.resolve()
        flush()

    def follow(self, terrain: Terrain) -> None:
        """Let go of other ground. `draw` does this too, so it is needed only in frames that show no scene."""
        self.tiles.follow(terrain)
        if self.clipmap and not self.clipmap.shows(terrain):
            self.clipmap = None
            self._forget_streams()

    def clear(self, size: tuple[int, int]) -> None:
        """A plain picture, for before there is any ground."""
        self._begin(size, _DUSK)
        self.target.resolve()

    def _forget_streams(self) -> None:
        self._scenery.forget()
        if self._built_on:
            self._buildings.forget()

    def _begin(self, size: tuple[int, int], colour: Colour | None) -> None:
        """A picture that ground and sky will cover needs no colour."""
        self.target.begin(size)
        if colour:
            GL.glClearColor(*colour, 1.0)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT | (GL.GL_COLOR_BUFFER_BIT if colour else 0))

    def _prepare(self, scene: Scene) -> Clipmap:
        """All the work of a frame that draws nothing."""
        terrain, view, daylight = scene.terrain, scene.view, daylight_at(scene.time_of_day)
        self.follow(terrain)
        if self.clipmap is None or self.clipmap.daylight is not daylight:
            self._forget_streams()
            self._built_on = terrain.has_features
            self.clipmap, in_air = (
                Clipmap(terrain, self._quality, daylight),
                palette_for(terrain).lit_by(daylight),
            )
            self._palettes = in_air, in_air.from_under_water()
        clipmap = self.clipmap
        busy = clipmap.follow(*view.origin[:2].tolist())
        self._palette = self._palettes[under_water(view, terrain.water_level)]
        self._sunlight = clipmap.levels[0].sunlight_at(*view.origin[:2].tolist())

        self._vehicle.pose(scene.followed, terrain, view.eye)
        fleets = [as_rivals(scene.rivals), *scene.fleets] if scene.rivals else scene.fleets
        self._fleets.prepare(fleets, scene.ghosts, clipmap, view, driven=scene.followed is not None)
        # The course's signs hang in the way of a close-up, and the side camera sees their edges.
        signs = not scene.see_through and view.cut is None
        self._props.prepare(scene.ribbons, scene.gates, scene.next_gate, scene.markers, clipmap, view, signs)
        margin = 0.8 if self._quality.rich else 0.1  # m; the rich ground also shades under the vehicle there
        to_shadow, shadow_planes = shadow_box(self._vehicle.box, daylight.sun_axes, margin)
        watched = self._vehicle.box if scene.followed else None
        self._scenery.prepare(
            clipmap, view, watched, scene.shows_cells, busy, self._props.worn, self.target.offscreen
        )
        if self._built_on:
            self._buildings.prepare(clipmap, view, busy)
            self._roads.prepare(clipmap, view)
        shade = self._scenery.shade.sun_taken
        self._blocks = self._ground.choose(clipmap, view, shadow_planes, scene.shows_cells, shade)
        self._sunlight *= self._scenery.sunlight_at(*view.origin[:2].tolist())
        if view.cut is not None:
            self._cut.prepare(clipmap, view, view.cut)
        self._far_above = view.far_above and not scene.wireframe
        if self._far_above and self._overview.prepare(terrain, daylight, view):
            self._blocks = self._blocks._replace(
                far=[], water=self._blocks.water[:1], inland=self._blocks.inland[:1]
            )

        self._frame.set_light(clipmap, self._palette)
        self._frame.set_view(view, terrain, self._palette.visibility)
        self._frame.set(toShadow=to_shadow, footprint=self._vehicle.footprint(), time=scene.time)
        return clipmap

    def _draw_shadow_maps(self, scene: Scene, clipmap: Clipmap) -> None:
        if shadows := self._scenery_shadows:
            sun_view, stale = shadows.follow(
                scene.terrain, scene.view.origin, clipmap.daylight, scene.shows_cells
            )
            self._frame.set(toSceneryShadow=sun_view.matrix, sceneryShadowReach=SCENERY_SHADOW_REACH)
            if stale:
                self._frame.project_by(sun_view)
                with shadows.map.recording():
                    self._scenery.draw_shadows(sun_view)
                    if self._built_on and not scene.shows_cells:
                        self._buildings.draw(sun_view, plain=True)
        self._frame.upload()
        with self._shadow.recording(), enabled(GL.GL_CULL_FACE):
            self._vehicle.draw_silhouette()

    def _draw_reflection(self, scene: Scene, clipmap: Clipmap, view: View) -> None:
        blocks = self._ground.choose(clipmap, view, None, False, self._scenery.shade.sun_taken)
        self._frame.project_by(view)
        self._draw_standing(scene)
        self._draw_buildings(view)
        self._scenery.draw()
        self._ground.draw_near(blocks, wireframe=False)
        self._ground.draw_far(blocks)
        self._sky.draw(view, self._palette, clipmap.daylight, skyline=-1.0)

    def _draw_foreground(self, scene: Scene, clipmap: Clipmap, view: View) -> None:
        """Its depth is then forgotten, so that not even a cliff in front of the cut can hide anything."""
        blocks = self._ground.choose_all(clipmap, view)
        self._begin(view.size, self._palette.biome.rock)  # shows under a cliff that the fold leaves standing
        self._frame.project_by(view)
        self._ground.draw_near(blocks, scene.wireframe)
        self._ground.draw_far(blocks)
        self._ground.draw_water(blocks, mirror=None)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        with translucent(), enabled(GL.GL_CLIP_DISTANCE0):
            if self._built_on:
                self._roads.draw_blended(view, scene.wireframe, whole=True)
            if not scene.shows_cells:
                self._props.draw_ribbons(view)

    def _draw_solid(self, scene: Scene, mirror: float | None) -> None:
        """From front to back, so that hidden pixels fail the depth test before they are shaded."""
        ground, blocks = self._ground, self._blocks
        if self._far_above:  # the overview covers the ground, and all else stands on it
            ground.draw_near(blocks, wireframe=False)
            ground.draw_far(blocks)
            ground.draw_water(blocks, mirror)
            self._overview.draw()
            self._draw_road_edges(scene)
            self._draw_standing(scene)
            self._draw_buildings(scene.view)
            self._scenery.draw()
            return
        self._draw_standing(scene)
        if scene.view.cut is not None:
            self._cut.draw_earth()
        if self._built_on:
            with enabled(GL.GL_CLIP_DISTANCE0):
                self._roads.draw_opaque(scene.view, scene.wireframe)
        ground.draw_near(blocks, scene.wireframe)
        self._draw_buildings(scene.view)  # after the ground, which hides their footings
        self._scenery.draw()
        ground.draw_far(blocks)
        self._draw_road_edges(scene)  # a ford lies under its water
        ground.draw_water(blocks, mirror)
        flush()

    def _draw_road_edges(self, scene: Scene) -> None:
        if self._built_on:
            with translucent(), enabled(GL.GL_CLIP_DISTANCE0):
                self._roads.draw_blended(scene.view, scene.wireframe)

    def _draw_buildings(self, view: View) -> None:
        if self._built_on:
            with enabled(GL.GL_CULL_FACE):
                self._buildings.draw(view)

    def _draw_standing(self, scene: Scene) -> None:
        with enabled(GL.GL_CULL_FACE):
            if not scene.see_through:
                self._vehicle.draw(self._sunlight)
            self._fleets.draw()
        with enabled(GL.GL_CLIP_DISTANCE0):
            self._props.draw_standing(translucent=False)

    def _draw_translucent(self, scene: Scene) -> None:
        terrain, view, time = scene.terrain, scene.view, scene.time
        with translucent(), enabled(GL.GL_CLIP_DISTANCE0):
            if not scene.shows_cells:
                self._props.draw_ribbons(view)
            if scene.trail:
                self._marks.draw(scene.trail, terrain, view, time)
            self._fleets.draw_shadows()
            self._props.draw_standing(translucent=True)
            if terrain.extent:
                self._border.draw(terrain, terrain.extent, view)
        with enabled(GL.GL_CULL_FACE):
            self._fleets.draw_ghosts()
        if scene.see_through:
            self._vehicle.draw_see_through(from_side=view.cut is not None)
        elif scene.trail and not scene.wireframe and raises_dust(scene.trail, terrain, time):
            with translucent():
                self._dust.draw(scene.trail, terrain, view, time, self._sunlight)
        self._scenery.draw_translucent()
        if view.cut is not None:
            self._cut.draw_water(self._blocks.see_through)
