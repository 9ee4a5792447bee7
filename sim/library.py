"""The public names, which `sim` offers as its own."""

from sim.errors import InputError
from sim.meshes.gltf.drive import export_drive
from sim.navigation.piloting.autopilot import Autopilot
from sim.navigation.planning.orders import plan_routes
from sim.navigation.planning.planner import plan_route
from sim.navigation.reach import Reach, reach
from sim.navigation.route import NoRoute, Route
from sim.navigation.track_check import TrackCheck, check_track
from sim.places.loading import load_place
from sim.terrain.features.feature import Feature
from sim.terrain.formats.export.writing import export_terrain
from sim.terrain.formats.loading import load_terrain
from sim.terrain.formats.saves.writing import save_terrain
from sim.terrain.formats.tracks import load_track
from sim.terrain.ground import Terrain
from sim.terrain.heightmap import HeightMap
from sim.terrain.mesh import Mesh
from sim.terrain.perlin import PerlinTerrain
from sim.terrain.proving_ground import proving_ground
from sim.vehicles.contact.pose import Pose
from sim.vehicles.contact.settle import settle
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import load_vehicle
from sim.vehicles.traversability import passability
from sim.world import TICK, Controls, Fleet, FleetState, State, World

__all__ = [
    "TICK",
    "Autopilot",
    "Controls",
    "Feature",
    "Fleet",
    "FleetState",
    "HeightMap",
    "InputError",
    "Mesh",
    "NoRoute",
    "PerlinTerrain",
    "Pose",
    "Reach",
    "Route",
    "State",
    "Terrain",
    "TrackCheck",
    "Vehicle",
    "World",
    "check_track",
    "export_drive",
    "export_terrain",
    "load_place",
    "load_terrain",
    "load_track",
    "load_vehicle",
    "passability",
    "plan_route",
    "plan_routes",
    "proving_ground",
    "reach",
    "save_terrain",
    "settle",
]
