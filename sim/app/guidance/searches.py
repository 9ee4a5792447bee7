"""The slow questions that the navigator asks in the background: a way to a goal, and a place to jump to."""

from sim.arrays import Place
from sim.navigation.route import Route
from sim.progress import Progress
from sim.terrain.ground import Terrain
from sim.vehicles.places import route_start
from sim.vehicles.spec.definition import Vehicle
from sim.world import World

Point = tuple[float, float]


def place_of(world: World) -> Place:
    x, y, _ = world.pose.position.tolist()
    return x, y, float(world.pose.yaw)


def route_from(
    start: Place,
    goal: Point,
    within: float,
    terrain: Terrain,
    vehicle: Vehicle,
    progress: Progress,
    work: int | None = None,
) -> Route:
    from sim.navigation.planning.planner import WORK, plan_through

    start = route_start(terrain, vehicle, start)
    return plan_through(terrain, vehicle, start, [goal], within=within, work=work or WORK, progress=progress)
