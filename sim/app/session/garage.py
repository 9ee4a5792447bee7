"""The vehicles that V goes round: the built-in ones, and any that the user has brought."""

from sim.app.session.cycle import next_in
from sim.terrain.formats.saves import SavedVehicle
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import BUILT_IN, load_vehicle
from sim.world import State


class Garage:
    def __init__(self) -> None:
        self.vehicles = [load_vehicle(name) for name in BUILT_IN]

    def admit(self, vehicle: Vehicle) -> Vehicle:
        """The garage's own copy of this vehicle, which is added if it is new."""
        for known in self.vehicles:
            if known.source == vehicle.source:
                return known
        self.vehicles.append(vehicle)
        return vehicle

    def after(self, vehicle: Vehicle) -> Vehicle:
        return next_in(self.vehicles, vehicle)

    def place_of(self, state: State) -> SavedVehicle:
        """What a save remembers. It holds a vehicle's whole file, unless that one is built in."""
        vehicle, (x, y, _) = state.vehicle, state.pose.position.tolist()
        built_in = vehicle in self.vehicles[: len(BUILT_IN)]
        return SavedVehicle(vehicle.name, x, y, float(state.pose.yaw), None if built_in else vehicle.source)
