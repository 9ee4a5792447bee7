"""`sprung` contact: the rest position of a hull on springs, bump stops and skids.

Each pass measures how deep the rims and skids are, finds the move that balances the weight on them, and
makes it. The move carries them over slightly different ground, so passes repeat until it is tiny. Most
vehicles need two, with wheels alone; only those that scrape or are slow to rest pay for more.
"""

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.ground import Terrain
from sim.vehicles.contact.chassis import STEADYING, Chassis, chassis_of, upright
from sim.vehicles.contact.gravity import BODY_WEIGHT, vertical_weight
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.spec.definition import Vehicle

TOLERANCE = 0.002  # m; a move smaller than this ends the passes, and what is left is smaller again
_WHEEL_PASSES, _SKID_PASSES = 4, 24
_GREATEST_TURN = 0.3  # rad a pass; the measured depths say little about ground further round


def settle_sprung(
    terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats, gravity: str
) -> Pose:
    """Poses for x, y and yaw of shape (poses,)."""
    hulls = _Hulls(chassis_of(vehicle), LocalGround.around(terrain, x, y, vehicle.reach), x, y, yaw)
    hulls.vertical = gravity == "vertical"
    everyone = np.arange(len(x))
    restless = hulls.relax(everyone, _WHEEL_PASSES, with_skids=False)
    scraping = everyone[hulls.measure_skids(slice(None)).max(axis=0) > 0]
    hulls.lift_clear(hulls.relax(np.union1d(restless, scraping), _SKID_PASSES, with_skids=True))
    return hulls.pose()


class _Hulls:
    """Many copies of one vehicle on their way to rest. They run along the last axis of every array."""

    def __init__(self, chassis: Chassis, ground: LocalGround, x: Floats, y: Floats, yaw: Floats) -> None:
        self.chassis, self.ground, self.x, self.y = chassis, ground, x, y
        self.place = np.array([x - ground.origin[0], y - ground.origin[1], np.zeros_like(x)])
        self.angles = np.array([np.arctan2(np.sin(yaw), np.cos(yaw)), np.zeros_like(x), np.zeros_like(x)])
        self.travel, self.sines, self.loads = np.zeros((3, len(chassis.hubs), len(x)))
        self.clearance = np.zeros_like(x)
        self.skid_loads: dict[int, Floats] = {}  # only for those that scrape
        self.vertical, self.mass_height = False, np.full(len(x), chassis.vehicle.mass_height)
        self._guess()

    def frame(self, chosen: Ints | slice) -> Floats:
        axes = body_axes(*self.angles[:, chosen].astype(np.float32))
        return np.concatenate([axes, self.place[:, None, chosen]], axis=1, dtype=np.float32)

    def _guess(self) -> None:
        """Lie on the plane that best fits the ground under the wheels, which is exact on a plane."""
        chassis = self.chassis
        heights = self.ground.height(chassis.hubs @ self.frame(slice(None)))
        self.place[2], rise_ahead, rise_left = chassis.plane_fit @ heights
        self.angles[1:] = upright(np.arctan(rise_ahead), np.arctan2(rise_left, np.sqrt(1 + rise_ahead**2)))

    def relax(self, chosen: Ints, passes: int, with_skids: bool) -> Ints:
        """Move the chosen hulls towards rest, and return those that have not reached it."""
        step_scale, last_size = np.ones(len(chosen)), np.full(len(chosen), np.inf)
        for _ in range(passes):
            if not chosen.size:
                break
            size = self._pass(chosen, step_scale, with_skids)
            # On steep, broken ground a hull may overshoot back and forth. Shorter moves bring it in.
            step_scale = np.where(size > 0.9 * last_size, np.maximum(0.7 * step_scale, 0.25), step_scale)
            moving = size > TOLERANCE
            chosen, step_scale, last_size = chosen[moving], step_scale[moving], size[moving]
        return chosen

    def _pass(self, chosen: Ints, step_scale: Floats, with_skids: bool) -> Floats:
        """Measure, balance and move. Returns the size of the full move in metres."""
        chassis, wheels = self.chassis, len(self.travel)
        frame, travel = self.frame(chosen), self.travel.take(chosen, axis=1)
        touch = chassis.touch(self.ground[chosen], frame, travel)
        depths = [touch.travel + chassis.droop, touch.travel - chassis.bump]
        if with_skids:
            depths.append(self.measure_skids(chosen) * frame[2, 2])
        supports = chassis.on_skids if with_skids else chassis.on_wheels
        weight = BODY_WEIGHT
        if self.vertical:
            weight = vertical_weight(chassis.vehicle, frame[2, :3], self.mass_height[chosen])
        move, left = supports.balance(np.concatenate(depths), weight, STEADYING)

        relief = supports.levers[:wheels] @ move
        slide = chassis.within_limits(touch.travel - relief) - travel
        size = np.maximum(abs(relief).max(axis=0), abs(slide).max(axis=0))
        turn = np.maximum(abs(move[1:]).max(axis=0), _GREATEST_TURN)
        share = np.where(size > TOLERANCE, step_scale * _GREATEST_TURN / turn, 1.0)

        lift, nose_up, right_down = move * share
        pitch, roll = self.angles[1:, chosen]
        self.place[2, chosen] += lift / frame[2, 2]
        self.angles[1:, chosen] = upright(pitch + nose_up / np.cos(roll), roll + right_down)
        self.travel[:, chosen] = travel + slide * share
        self.sines[:, chosen] = touch.sines

        forces = supports.stiffness * np.maximum(left, 0.0)
        forces /= np.maximum(forces.sum(axis=0), 1e-30)
        self.loads[:, chosen] = forces[:wheels] + forces[wheels : 2 * wheels]
        self.mass_height[chosen] = chassis.mass_above_supports(
            travel + slide, self.loads[:, chosen], forces[2 * wheels :] if with_skids else None
        )
        if with_skids:
            self.clearance[chosen] = chassis.clearance(left[2 * wheels :])
            self.skid_loads.update(zip(chosen.tolist(), forces[2 * wheels :].T, strict=True))
        return size

    def measure_skids(self, chosen: Ints | slice) -> Floats:
        """The skids' vertical depths. Notes the clearance on the way."""
        frame = self.frame(chosen)
        depths = self.chassis.skid_depths(self.ground[chosen], frame)
        self.clearance[chosen] = self.chassis.clearance(depths * frame[2, 2])
        return depths

    def lift_clear(self, chosen: Ints) -> None:
        """Stand hulls that found no balance, on a cliff or a spike, on whatever touches first."""
        if not chosen.size:
            return
        wheels = len(self.travel)
        touch = self.chassis.touch(self.ground[chosen], self.frame(chosen), self.travel[:, chosen])
        depths = np.concatenate([touch.depth, self.measure_skids(chosen)])
        lift = depths.max(axis=0)
        self.place[2, chosen] += lift
        self.sines[:, chosen] = touch.sines
        self.measure_skids(chosen)

        loads = np.vstack([self.loads[:, chosen], np.array([self.skid_loads[k] for k in chosen.tolist()]).T])
        loads = (loads + 1e-9) * (depths >= lift - 0.01)
        loads /= loads.sum(axis=0)
        self.loads[:, chosen] = loads[:wheels]
        self.skid_loads.update(zip(chosen.tolist(), loads[wheels:].T, strict=True))

    def pose(self) -> Pose:
        position = np.array([self.x, self.y, self.ground.origin[2] + self.place[2]])
        axes = body_axes(*self.angles)
        travel = self.chassis.within_limits(self.travel)
        centres, contacts = self.chassis.wheel_points(position, axes, travel, self.sines)

        skids = len(self.chassis.skids)
        rows = SparseLoads.of(np.array(list(self.skid_loads.values())).reshape(-1, skids))
        places = np.array(list(self.skid_loads), np.int64)[rows.places // skids] * skids + rows.places % skids
        return Pose(
            position=position.T,
            rotation=axes.transpose(2, 0, 1),
            wheel_centers=centres.T,
            contact_points=contacts.T,
            travel=travel.T,
            loads=self.loads.T,
            clearance=self.clearance,
            _skid_loads=SparseLoads(skids, places, rows.values),
            _vehicle=self.chassis.vehicle,
        )
