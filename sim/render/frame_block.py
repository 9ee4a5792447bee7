"""Fills the uniform block that every shader reads. `frame.glsl` says what its members mean."""

from sim.render.camera.view import View
from sim.render.gpu.program import UniformBlock
from sim.render.ground.clipmap import Clipmap
from sim.render.ground.palettes import Palette
from sim.render.quality import Quality
from sim.terrain.ground import Terrain

_NO_CUT = (0.0, 0.0, 0.0, 1.0)
_NO_BOUNDS = (-1e9, -1e9, 1e9, 1e9)
_NO_WATER = -1e7  # m
_WRAP = 4096.0  # m; the ground's patterns all repeat within this


class FrameBlock(UniformBlock):
    def __init__(self, quality: Quality) -> None:
        super().__init__("frame")
        self.set(blending=quality.blending)
        self._palette: Palette | None = None

    def set_light(self, clipmap: Clipmap, palette: Palette) -> None:
        if palette is not self._palette:
            self._palette, daylight = palette, clipmap.daylight
            self.set(sun=daylight.sun, SUNLIGHT=daylight.sunlight)
            self.set(viewDistance=clipmap.view_distance, **palette.uniforms())

    def set_view(self, view: View, terrain: Terrain, visibility: float) -> None:
        (x, y, z), extent, level = view.origin.tolist(), terrain.extent, terrain.water_level
        self.set(
            eye=(*view.axes[2].tolist(), 0) if view.orthographic else (*view.eye.tolist(), 1),
            mapBounds=(-x, -y, extent[0] - x, extent[1] - y) if extent else _NO_BOUNDS,
            origin=(x % _WRAP, y % _WRAP, z),
            originInCell=(x % 1, y % 1),
            waterLevel=_NO_WATER if level is None else level - z,
            pixelSize=2 * view.half_height / view.size[1],
            hazeDensity=0.0 if view.orthographic else 1 / visibility,
        )

    def project_by(self, view: View) -> None:
        """Send the block, for drawing with this view's matrix and cut."""
        self.set(viewProjection=view.matrix, cut=_NO_CUT if view.cut is None else view.cut)
        self.upload()
