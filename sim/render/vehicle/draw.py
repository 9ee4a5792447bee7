"""The driver's own vehicle: its outline as the sun sees it, and then the vehicle itself."""

import math
from collections.abc import Callable

import numpy as np

from sim.arrays import Floats
from sim.meshes.cockpit import Cockpit, driver_seat
from sim.meshes.model import rigged
from sim.meshes.pieces import with_facet_normals
from sim.render.gpu.api import GL
from sim.render.gpu.gl import Texture, VertexArray, translucent
from sim.render.gpu.program import Program
from sim.render.quality import Quality
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world.frame import Frame

# Under the live numbers the vehicle is a blueprint. From above, the ground under it must show through.
_OPACITY_FROM_SIDE, _OPACITY_FROM_ABOVE = 0.9, 0.62
_NOWHERE = 0.01 * np.indices((2, 2, 2)).reshape(3, -1).T  # a box for the shadow map, with no vehicle


def blend_nearest_surface(draw: Callable[[], None]) -> None:
    """Draw a solid thing see-through. Its depth goes first, so that none of its inner parts show."""
    GL.glColorMask(False, False, False, False)
    draw()
    GL.glColorMask(True, True, True, True)
    with translucent():
        draw()


class VehiclePass:
    def __init__(self, quality: Quality) -> None:
        self._program = Program("vehicle", "RICH" if quality.rich else "FACETS")
        self._silhouette = Program("vehicle", "SILHOUETTE")
        self._mesh, self._shadow_mesh, self._cockpit_mesh = (
            VertexArray((4, 4, 3)),
            VertexArray((4, 4)),
            VertexArray((4, 4, 3)),
        )
        self._matrices = Texture("joints", "float", (3, 1), smooth=False)
        self._vehicle: Vehicle | None = None
        self._cockpit: Cockpit | None = None  # made when the eye first enters the cabin
        self._in_cabin = False

    def pose(self, frame: Frame | None, terrain: Terrain, eye: Floats) -> None:
        """Take this frame's vehicle, and place its joints. `eye` is relative to the vehicle's origin."""
        if frame is None:
            if self._vehicle:
                self._mesh.fill(np.zeros(0))
                self._shadow_mesh.fill(np.zeros(0))
            self._vehicle, self._in_cabin, self.box = None, False, _NOWHERE
            return
        if frame.vehicle is not self._vehicle:
            self._vehicle, self._cockpit = frame.vehicle, None
            self._joints, self._model = rigged(frame.vehicle)
            self._half_size = ((self._model.high - self._model.low)[:2] / 2).tolist()
            self._mesh.fill(*with_facet_normals(self._model.vertices, self._model.triangles))
            self._shadow_mesh.fill(self._model.vertices, self._model.shadow_triangles)
            self._matrices.resize((3, self._joints.count + Cockpit.JOINTS))
        self._rotation = frame.pose.rotation
        self.box = self._model.corners @ self._rotation.T
        """The eight corners around the vehicle, from its origin. The first and the last are opposite."""
        joints = self._joints.place(frame, terrain)
        cockpit = self._cockpit_around(frame.vehicle, eye)
        self._in_cabin = cockpit is not None
        if cockpit:
            moving = cockpit.joints(frame.steer_angles, abs(frame.speed) / frame.vehicle.top_speed)
            joints = np.concatenate([joints, self._rotation @ moving])
        self._matrices.write(joints)

    def footprint(self) -> tuple[float, ...]:
        """The heading as a unit vector, then half the width and half the length."""
        if self._vehicle is None:
            return 0.0, 1.0, -9.0, -9.0
        east, north, _ = self._rotation[:, 1].tolist()
        level = max(math.hypot(east, north), 1e-6)
        return east / level, north / level, *self._half_size

    def draw_silhouette(self) -> None:
        self._silhouette.use()
        self._shadow_mesh.draw()

    def draw(self, sunlight: float) -> None:
        self._program.use(daylight=(sunlight, 0, 0, 1))
        if self._in_cabin:
            self._cockpit_mesh.draw()
        self._mesh.draw()

    def draw_see_through(self, from_side: bool) -> None:
        self._program.use(daylight=(1, 0, 1, _OPACITY_FROM_SIDE if from_side else _OPACITY_FROM_ABOVE))
        if not self._in_cabin:  # or it would tint the whole view
            blend_nearest_surface(self._mesh.draw)

    def _cockpit_around(self, vehicle: Vehicle, eye: Floats) -> Cockpit | None:
        """The cockpit, if the eye is in a closed cabin."""
        if math.hypot(*eye.tolist()) > math.hypot(*self._model.high.tolist()):
            return None
        seat = driver_seat(vehicle)
        if seat.cabin is None or math.dist(eye, self._rotation @ seat.eye) > 0.2:
            return None
        if self._cockpit is None:
            self._cockpit = Cockpit(seat.eye, seat.cabin, first_joint=self._joints.count)
            self._cockpit_mesh.fill(*with_facet_normals(self._cockpit.vertices, self._cockpit.triangles))
        return self._cockpit
