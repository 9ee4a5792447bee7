"""The vehicle's passes: its outline as the sun sees it, and then the vehicle itself."""

from functools import lru_cache
from itertools import product

import numpy as np
from OpenGL import GL

from sim.meshes.joints import Joints
from sim.meshes.model import Model, build_model
from sim.render.gpu.gl import Mesh, Program, Texture, translucent
from sim.render.quality import Quality
from sim.render.vehicle.interpolation import Snapshot
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle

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

    def pose(self, snapshot: Snapshot, terrain: Terrain) -> None:
        """Take this frame's vehicle, and place its joints."""
        if snapshot.vehicle is not self._vehicle:
            self._vehicle = snapshot.vehicle
            self._joints, self._model = _rigged(snapshot.vehicle)
            self._mesh.fill(self._model.vertices, self._model.triangles)
            self._shadow_mesh.fill(self._model.vertices, self._model.shadow_triangles)
            self._matrices.resize((3, self._joints.count))
            self._corners = np.array(list(product(*zip(self._model.low, self._model.high, strict=True))))
        self._rotation = snapshot.pose.rotation
        self.box = self._corners @ self._rotation.T
        """The eight corners around the vehicle, from its origin. The first and the last are opposite."""
        self._matrices.write(self._joints.place(snapshot, terrain).astype(np.float32))

    def footprint(self) -> tuple[float, ...]:
        """The heading as a unit vector, then half the width and half the length."""
        heading = self._rotation[:2, 1]
        return *heading / max(np.hypot(*heading), 1e-6), *(self._model.high - self._model.low)[:2] / 2

    def draw_silhouette(self) -> None:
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
