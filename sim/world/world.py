"""`World`: a fleet of one, with plain numbers in place of arrays."""

from sim.arrays import Floats, finite_number
from sim.errors import InputError
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.dynamics.controls import Controls
from sim.vehicles.spec.definition import Vehicle
from sim.world.fleet import Fleet
from sim.world.state import FleetState, State


class World:
    """Assigning to `terrain`, `vehicle`, `contact` or `gravity` seats the vehicle again at once."""

    _shown: tuple[FleetState, State] | None = None

    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        x: float = 0.0,
        y: float = 0.0,
        yaw: float = 0.0,
        contact: str = "sprung",
        gravity: str = "body",
    ) -> None:
        self._fleet = Fleet(terrain, vehicle, *one_place(x, y, yaw), contact, gravity)

    @property
    def state(self) -> State:
        if self._shown is None or self._shown[0] is not self._fleet.state:
            self._shown = self._fleet.state, self._own(self._fleet.state)
        return self._shown[1]

    @property
    def pose(self) -> Pose:
        return self.state.pose

    @property
    def speed(self) -> float:
        """In m/s along the ground; negative in reverse."""
        return self.state.speed

    @property
    def velocity(self) -> Floats:
        """In m/s east, north and up. Its length is the true speed, also in a fall or a slide."""
        return self.state.velocity

    @property
    def time(self) -> float:
        """In seconds since the world was made."""
        return self._fleet.time

    @property
    def terrain(self) -> Terrain:
        return self._fleet.terrain

    @terrain.setter
    def terrain(self, terrain: Terrain) -> None:
        self._fleet.terrain = terrain

    @property
    def vehicle(self) -> Vehicle:
        return self._fleet.vehicle

    @vehicle.setter
    def vehicle(self, vehicle: Vehicle) -> None:
        self._fleet.vehicle = vehicle

    @property
    def contact(self) -> str:
        return self._fleet.contact

    @contact.setter
    def contact(self, contact: str) -> None:
        self._fleet.contact = contact

    @property
    def gravity(self) -> str:
        return self._fleet.gravity

    @gravity.setter
    def gravity(self, gravity: str) -> None:
        self._fleet.gravity = gravity

    def step(self, controls: Controls) -> None:
        """Drive on for one tick."""
        self._fleet.step(controls)

    def place(self, x: float, y: float, yaw: float) -> None:
        """Stand the vehicle there, at rest."""
        self._fleet.place(*one_place(x, y, yaw))

    def recover(self) -> None:
        """Stand the vehicle on the nearest ground that it can drive away from."""
        self._fleet.recover()

    def follow_ground(self) -> None:
        """Move the vehicle with any ground that has been sculpted. `step` does so by itself."""
        self._fleet.follow_ground()

    def restore(self, state: State) -> None:
        """Go back to an earlier `state` exactly, with its vehicle, contact and gravity, on today's ground."""
        if not isinstance(state, State):
            raise InputError(f"restore needs a world's state, not {state!r:.60}")
        whole = self._whole(state)
        self._fleet.restore(whole)
        self._shown = whole, state

    def _own(self, whole: FleetState) -> State:
        """This vehicle's part of its fleet's state."""
        return State(whole)

    def _whole(self, state: State) -> FleetState:
        """The reverse of `_own`."""
        return state._fleet


def one_place(x: float, y: float, yaw: float) -> tuple[float, float, float]:
    return finite_number("x", x), finite_number("y", y), finite_number("yaw", yaw)
