"""The sky pass. Its colours are worked out at vertices, which is far cheaper than at pixels."""

import math

import numpy as np

from sim.arrays import Floats, Ints, smoothstep
from sim.meshes.shapes import grid_triangles
from sim.render.camera.view import View
from sim.render.daylight import Daylight
from sim.render.gpu.gl import VertexArray, depth_kept, translucent
from sim.render.gpu.program import Program
from sim.render.ground.grain import cloudy_noise
from sim.render.ground.palettes import Palette
from sim.render.quality import Quality

_COLUMNS, _ROWS = 9, 15
_A_ROW = 2 * (_COLUMNS - 1)  # triangles
_LOWEST_SKY = 0.18  # the sine of the angle below the horizon at which only haze can show
_SECTORS = 24  # of the dome, culled as one
_HIGHEST_CLOUD = np.radians(50)


class SkyPass:
    def __init__(self, quality: Quality) -> None:
        self._gradient, self._paint = Program("sky"), Program("sky", "DOME", *["RICH"] * quality.rich)
        self._screen, self._dome = VertexArray((2,)), VertexArray((3, 4, 3))
        grid = np.stack(np.meshgrid(np.linspace(-1, 1, _COLUMNS), np.linspace(-1, 1, _ROWS)), axis=-1)
        self._screen.fill(grid.reshape(-1, 2), grid_triangles(_ROWS, _COLUMNS))
        self._steps = 30 if quality.rich else 9  # across a sector
        self._rows = 120 if quality.rich else 28
        self._weather: tuple[Palette, Daylight] | None = None

    def draw(self, view: View, palette: Palette, daylight: Daylight, skyline: float | None) -> None:
        """After all that is solid, and only where nothing is. Below the `skyline` it need not even try."""
        if view.orthographic:
            return
        (right, up, back), (across, high) = view.axes.tolist(), (1 / view.projection.diagonal()[:2]).tolist()
        # With no skyline, rows that look well below the horizon keep the clearing colour.
        rise = -_LOWEST_SKY if skyline is None else min(0.5 * skyline, 1.6 * skyline) - 0.01
        lowest = (back[2] + rise - abs(right[2]) * across) / max(up[2] * high, 1e-6)  # from -1 to 1
        lowest_row = int(min(max((lowest + 1) / 2, 0.0), 1.0) * (_ROWS - 1))
        lens = {"right": (*right, across), "up": (*up, high), "ahead": (-back[0], -back[1], -back[2], 0)}
        if (palette, daylight) != self._weather:
            self._build_dome(palette, daylight)

        with depth_kept():
            self._gradient.use(**lens)
            self._screen.draw_span(range(lowest_row * _A_ROW, (_ROWS - 1) * _A_ROW))
        # The sectors whose middles are in view, or nearly. They may run on past the last to the first.
        heading, spread = math.atan2(right[0], -right[1]), min(math.atan(across) + 0.3, math.pi)
        first, last = (math.ceil((heading + side) / math.tau * _SECTORS - 0.5) for side in (-spread, spread))
        first, last = first % _SECTORS, first % _SECTORS + last - first
        self._paint.use(**lens)
        with translucent():
            starts = self._sector_starts
            self._dome.draw_span(range(starts[max(last - _SECTORS, 0)]))
            self._dome.draw_span(range(starts[first], starts[min(last, _SECTORS)]))

    def _build_dome(self, palette: Palette, daylight: Daylight) -> None:
        """The sun's triangles come first, and then each sector's."""
        self._weather = palette, daylight
        (sun, sun_triangles), (clouds, cloud_triangles) = (
            _sun(daylight),
            _clouds(palette, daylight, self._steps, self._rows),
        )
        self._dome.fill(np.vstack([sun, clouds]), np.vstack([sun_triangles, cloud_triangles + len(sun)]))
        sectors = cloud_triangles.min(axis=1) // (len(clouds) // (_SECTORS * self._steps + 1)) // self._steps
        counts = [len(sun_triangles), *np.bincount(sectors, minlength=_SECTORS)]
        self._sector_starts = np.cumsum(counts).tolist()


def _sun(daylight: Daylight) -> tuple[Floats, Ints]:
    """Rows of direction, RGBA and `cloud` in sky.glsl: rings that fade outwards."""
    radii, around = (
        np.radians([0, 1.3, 1.6, 2.4, 4, 7, 12])[:, None, None],
        np.linspace(0, 2 * np.pi, 25)[:, None],
    )
    right, up, sun = daylight.sun_axes
    vertices = np.ones((len(radii), len(around), 10))
    vertices[..., 9] = 2.0  # thicker than any cloud
    vertices[..., :3] = sun + np.tan(radii) * (np.cos(around) * right + np.sin(around) * up)
    vertices[..., 3:6] = 1.0, 0.98, 0.9
    vertices[..., 6] = np.array([1, 1, 0.8, 0.58, 0.36, 0.15, 0])[:, None]
    return vertices.reshape(-1, 10), grid_triangles(len(radii), len(around))


def _clouds(palette: Palette, daylight: Daylight, steps: int, rows: int) -> tuple[Floats, Ints]:
    """A flat layer seen from below, on a grid of bearings by elevations. Clear sky has no triangles."""
    bearing = np.linspace(0, 2 * np.pi, _SECTORS * steps + 1)[:, None]
    elevation = np.geomspace(0.21, 0.16 + _HIGHEST_CLOUD, rows) - 0.16  # finest where clouds look flattest
    level, up = np.cos(elevation), np.sin(elevation) + 0 * bearing
    east, north = np.cos(bearing) * level, np.sin(bearing) * level

    pattern = cloudy_noise(128, seed=3, finest=2.2, coarsest=55, roughness=1.5)

    def thickness_at(u: Floats, v: Floats) -> Floats:
        i, j = u.astype(int), v.astype(int)
        low, high = (
            pattern[j + k, i] + (pattern[j + k, i + 1] - pattern[j + k, i]) * (u - i) for k in (0, 1)
        )
        return 0.165 * (low + (high - low) * (v - j)) + 0.3 * palette.cloud_cover - 0.24

    u, v = 64 + 11 * east / (up + 0.16), 64 + 12 * north / (up + 0.16)
    thickness = thickness_at(u, v) - 0.4 * smoothstep(0.55, 0.76, up)
    # A cloud is shaded where more of it lies just above in the picture, or towards the sun.
    above = thickness_at(u - 0.9 * east + 0.4 * daylight.sun[0], v - 0.9 * north + 0.4 * daylight.sun[1])
    shade = smoothstep(-0.02, 0.3, 1.5 * above - 0.6 * thickness)[..., None]
    white, grey = (
        0.68 + 0.32 * np.array(palette.glow),
        0.8 * np.array(palette.horizon) + 0.2 * np.array(palette.zenith),
    )
    opacity = 0.92 * smoothstep(0.04, 0.22, up)
    triangles = grid_triangles(*opacity.shape)
    triangles = triangles[(thickness.ravel()[triangles] > -0.015).any(axis=1)]
    in_order = triangles[np.argsort(triangles.min(axis=1), kind="stable")]
    return np.dstack([east, north, up, white + (grey - white) * shade, opacity, u, v, thickness]).reshape(
        -1, 10
    ), in_order
