"""Standing vehicles on the ground: when they are placed, when they come to rest, and when it is sculpted."""

import numpy as np

from sim.arrays import Bools, Ints, gather, scatter, turned_by, which
from sim.vehicles.contact.chassis import chassis_of
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import body_axes
from sim.vehicles.dynamics.model import FleetModel
from sim.vehicles.dynamics.motion import Bodies, Motion, Stance, frame_of, remembered
from sim.vehicles.spec.definition import Vehicle

_LONGEST_ROCKING = 180  # ticks that an idle vehicle gets to come to rest by itself
_IDLE_RADIUS = 0.1  # m; one that gets no further in that time is wedged
_CALM = 1e-3  # m/s and rad/s
_NEAR_REST = 0.04  # m and rad; a hull that is further from the pose of `settle` has found another rest
_UNTOUCHED = 0.003  # m; a smaller change under a vehicle is left to its springs


def seated(model: FleetModel, numbers: Ints, motion: Motion) -> Bodies:
    """The vehicles with these numbers, in their rest poses."""
    stance, count = model.settled(motion), len(numbers)
    model.surroundings.around(numbers, motion.place)
    return Bodies(
        motion=motion,
        stance=stance,
        energy_budget=np.full(count, np.inf),
        asleep=~(motion.moving | model.slides(motion, stance)),
        idle_ticks=np.zeros(count, np.int64),
        idle_place=motion.place,
        way_in=1j * turned_by(motion.yaw),
        checksum=model.surroundings.checksums[numbers],
        **dict.fromkeys(("rolled", "turned", "throttle", "impact"), np.zeros(count)),
        water_depth=model.water_depth(numbers, motion.place),
        earlier=remembered(motion, stance),
    )


def put_to_sleep(model: FleetModel, before: Stance, bodies: Bodies, idle: Bools) -> Bodies:
    """Idle vehicles that have come to rest stand exactly still, until something moves them."""
    motion, stance, handling = bodies.motion, bodies.stance, model.vehicle.handling
    if not np.count_nonzero(idle):
        return bodies._replace(idle_ticks=np.zeros(len(idle), np.int64), idle_place=motion.place)
    radius = min(_IDLE_RADIUS, handling.reverse_speed / 2, handling.top_speed / 2)
    staying = idle & (abs(motion.place - bodies.idle_place) < radius)
    ticks = (bodies.idle_ticks + 1) * staying
    bodies = bodies._replace(idle_ticks=ticks, idle_place=np.where(staying, bodies.idle_place, motion.place))
    if not np.count_nonzero(staying):
        return bodies

    # At the top of a bounce the hull is still too, but only for one tick.
    calm = (np.maximum(abs(before.rates), abs(stance.rates)).max(axis=0) < _CALM) & ~motion.moving
    resting = which(staying & stance.grounded & (calm | (ticks >= _LONGEST_ROCKING)))
    if not resting.size:
        return bodies
    some = gather(bodies, resting)
    motion, rest = some.motion.stopped(), model.settled(some.motion.stopped())
    elsewhere = which(abs(rest.attitude - some.stance.attitude).max(axis=0) > _NEAR_REST)
    rest = scatter(rest, elsewhere, gather(_stilled(some.stance), elsewhere))
    asleep, unlimited = np.ones(len(resting), bool), np.full(len(resting), np.inf)
    some = some._replace(motion=motion, stance=rest, earlier=remembered(motion, rest))
    return scatter(bodies, resting, some._replace(asleep=asleep, energy_budget=unlimited))


def held(before: Stance, attempt: Stance) -> Stance:
    """Hulls that stay as they were, because they are wedged. They bear on whatever `attempt` met."""
    missed = which(~attempt.grounded)
    return _stilled(scatter(attempt, missed, gather(before, missed)))._replace(
        grounded=np.ones_like(before.grounded),
        attitude=before.attitude,
        support_plane=before.support_plane,
        travel=before.travel,
        contacts=before.contacts,
        clearance=np.minimum(before.clearance, attempt.clearance),
    )


def follow_ground(model: FleetModel, bodies: Bodies) -> Bodies:
    """The vehicles on today's ground. Those whose ground has not changed stay exactly as they are."""
    ground = model.surroundings.around(model.everyone, bodies.motion.place)
    if ((depth := model.water_depth(model.everyone, bodies.motion.place)) != bodies.water_depth).any():
        bodies = bodies._replace(water_depth=depth)
    changed = which(model.surroundings.checksums != bodies.checksum)
    if not changed.size:
        return bodies
    some = gather(bodies, changed)
    if model.contact == "basic":
        stance, asleep = model.settled(some.motion), np.zeros_like(some.asleep)
    else:
        stance = _carried(model.vehicle, ground[changed], some.motion, some.stance)
        parked = which(some.asleep)
        # A wedged hull keeps its place: `settle` would stand it on top of whatever it is wedged in.
        rest = model.settled(gather(some.motion, parked))
        fitting = which(rest.attitude[0] < stance.attitude[0, parked] + model.vehicle.reach / 4)
        stance, asleep = scatter(stance, parked[fitting], gather(rest, fitting)), np.zeros_like(some.asleep)
        asleep[parked[fitting]] = True
    some = some._replace(
        stance=stance,
        asleep=asleep & ~model.slides(some.motion, stance),
        energy_budget=np.full(len(changed), np.inf),
        idle_ticks=np.zeros_like(some.idle_ticks),
        checksum=model.surroundings.checksums[changed],
        earlier=remembered(some.motion, stance),  # an edit is no jolt
    )
    return scatter(bodies, changed, some)


def _carried(vehicle: Vehicle, ground: LocalGround, motion: Motion, stance: Stance) -> Stance:
    """Hulls go up or down with the ground under their loaded wheels, and out of any that buries them.

    They keep their rates, so a jump goes on and so does a bounce.
    """
    chassis, frame = chassis_of(vehicle), frame_of(ground, motion, stance.attitude)
    touch, skids = chassis.touch(ground, frame, stance.travel), chassis.skid_depths(ground, frame)
    carried = (touch.depth * stance.loads).sum(axis=0) / (stance.loads.sum(axis=0) + 1e-30)
    past_stops = touch.depth - (chassis.bump - stance.travel) * frame[2, 2]
    lift = np.maximum(np.maximum(past_stops.max(axis=0), skids.max(axis=0)), carried)

    attitude = stance.attitude.copy()
    attitude[0] += lift
    frame = frame_of(ground, motion, attitude)
    touch = chassis.touch(ground, frame, stance.travel)
    travel = chassis.within_limits(touch.travel)
    position = np.array([motion.place.real, motion.place.imag, attitude[0]])
    _, contacts = chassis.wheel_points(position, body_axes(motion.yaw, *attitude[1:]), travel, touch.sines)
    clearance = chassis.clearance((skids - lift) * frame[2, 2])
    followed = stance._replace(attitude=attitude, travel=travel, contacts=contacts, clearance=clearance)
    untouched = which((abs(lift) < _UNTOUCHED) & (abs(travel - stance.travel).max(axis=0) < _UNTOUCHED))
    return scatter(followed, untouched, gather(stance, untouched))


def _stilled(stance: Stance) -> Stance:
    """At rest, with loads that add up to the weight."""
    on_skids = np.array([0.0 if each is None else each.sum() for each in stance.skid_loads])
    total = np.maximum(stance.loads.sum(axis=0) + on_skids, 1e-30)
    scaled = (
        None if each is None else each / whole for each, whole in zip(stance.skid_loads, total, strict=True)
    )
    return stance._replace(
        rates=np.zeros_like(stance.rates), loads=stance.loads / total, skid_loads=np.fromiter(scaled, object)
    )
