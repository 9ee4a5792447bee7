"""The vehicle's passes: its outline as the sun sees it, and then the vehicle itself."""

from functools import lru_cache
from itertools import product

import numpy as np
from OpenGL import GL

from sim.arrays import Floats
from sim.meshes.joints import Joints
from sim.meshes.model import Model, build_model
from sim.render.gpu.gl import Mesh, Program, Texture, translucent
from sim.render.ground.relief import SUN
from sim.render.quality import Quality
from sim.render.vehicle.interpolation import Snapshot
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle

_SUN_AXES = np.array([(0.0, -1.0, 0.0), np.cross(SUN, (0.0, -1.0, 0.0)), -SUN])  # right, up and away
_SHADOW_SIDES = np.array([2.0, 2.0, 7.0])  # in radii of the vehicle; the last is down the sunbeam
_GHOST = 0.42  # the opacity that lets the explain overlay be read through it


@lru_cache(maxsize=4)
def _rigged(vehicle: Vehicle) -> tuple[Joints, Model]:
    joints = Joints(vehicle)
    return joints, build_model(vehicle, joints)


class VehiclePass:
    def __init__(self, quality: Quality) -> None:
        self._program = Program("vehicle", *["RICH"] * quality.rich)
        self._silhouette = Program("vehicle", "SILHOUETTE")
        self._mesh, self._shadow_mesh = Mesh((4, 4)), Mesh((4, 4))
        self._matrices = Texture("joints", "float", (3, 1), smooth=False)
        self._vehicle: Vehicle | None = None

        self._margin = 0.8 if quality.rich else 0.1  # m; the rich ground also shades under the vehicle there
        self._shadow_size = quality.shadow_size, quality.shadow_size
        depth = Texture("shadowMap", "depth", self._shadow_size)
        depth.configure(COMPARE_MODE=GL.GL_COMPARE_REF_TO_TEXTURE, COMPARE_FUNC=GL.GL_LEQUAL)
        self._framebuffer = GL.glGenFramebuffers(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_TEXTURE_2D, depth.id, 0)
        GL.glDrawBuffer(GL.GL_NONE)
        GL.glReadBuffer(GL.GL_NONE)

    def choose(self, snapshot: Snapshot) -> tuple[Floats, Floats]:
        """Take this frame's vehicle and its attitude. Returns `_shadow_box`."""
        if snapshot.vehicle is not self._vehicle:
            self._vehicle = snapshot.vehicle
            self._joints, self._model = _rigged(snapshot.vehicle)
            self._mesh.fill(self._model.vertices, self._model.triangles)
            self._shadow_mesh.fill(self._model.vertices, self._model.shadow_triangles)
            self._matrices.resize((3, self._joints.count))
            self._corners = np.array(list(product(*zip(self._model.low, self._model.high, strict=True))))
            # The map keeps its size as the vehicle turns, or the shadow's edge would crawl.
            self._radius = float(np.linalg.norm(self._model.high - self._model.low)) / 2 + 0.2
        self._rotation = snapshot.pose.rotation
        return self._shadow_box()

    def pose(self, snapshot: Snapshot, terrain: Terrain) -> None:
        self._matrices.write(self._joints.place(snapshot, terrain).astype(np.float32))

    def footprint(self) -> tuple[float, ...]:
        """The heading as a unit vector, then half the width and half the length."""
        heading = self._rotation[:2, 1]
        return *heading / max(np.hypot(*heading), 1e-6), *(self._model.high - self._model.low)[:2] / 2

    def _shadow_box(self) -> tuple[Floats, Floats]:
        """The matrix into the shadow map's unit cube, and the planes around all ground that it darkens."""
        lit = self._corners @ (_SUN_AXES @ self._rotation).T
        low, high = lit.min(axis=0) - self._margin, lit.max(axis=0) + self._margin
        sides, corner = self._radius * _SHADOW_SIDES, (low + high) / 2 - self._radius
        high[2] = corner[2] + sides[2]
        matrix, planes = np.eye(4), np.empty((6, 4))
        matrix[:3, :3], matrix[:3, 3] = _SUN_AXES / sides[:, None], -corner / sides
        planes[:3, :3], planes[:3, 3], planes[3:, :3], planes[3:, 3] = _SUN_AXES, -low, -_SUN_AXES, high
        return matrix, planes

    def cast_shadow(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, *self._shadow_size)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        self._silhouette.use()
        self._shadow_mesh.draw()

    def draw(self, sunlight: float) -> None:
        self._program.use(daylight=(sunlight, 0, 0, 1))
        self._mesh.draw()

    def draw_ghost(self, sunlight: float) -> None:
        """Depth first, so that only the nearest surface is blended."""
        GL.glColorMask(False, False, False, False)
        self.draw(sunlight)
        GL.glColorMask(True, True, True, True)
        self._program.use(daylight=(sunlight, 0, 0, _GHOST))
        with translucent():
            self._mesh.draw()
