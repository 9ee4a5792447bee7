"""One tick of driving, for one vehicle or for ten thousand: a model, bodies and controls in, bodies out.

It reads no clock, key or global, and changes none of its arguments but for the model's cache of ground.
Every choice is made for each vehicle by itself, so it drives the same alone or among others, but for a
rounding error that grows.
"""

import numpy as np

from sim.arrays import ONE, ZERO, Floats, Ints, clamp, gather, scatter, turned_by, which
from sim.vehicles.dynamics import energy
from sim.vehicles.dynamics.barriers import WALL, deflected, kept_on_map, outside_walls, within_border
from sim.vehicles.dynamics.collisions import collide
from sim.vehicles.dynamics.controls import TICK, Amount, Controls
from sim.vehicles.dynamics.driving import advance, drive, land, slowed
from sim.vehicles.dynamics.model import FleetModel
from sim.vehicles.dynamics.motion import GRAVITY, Bodies, Motion, Stance, remembered
from sim.vehicles.dynamics.outline import outline_of
from sim.vehicles.dynamics.scenery import outside_buildings, outside_solids, surface_under, wading
from sim.vehicles.dynamics.seating import held, put_to_sleep
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.dynamics.suspension import suspension_of

_SCRAPE = 0.25  # m/s of speed lost for each m/s that stops and skids take from a fall
_DIVE, _FASTEST_DIVE = 0.1, 1.3  # rad/s of pitch for each m/s that a crash takes; and the most
_KNOCK = 0.5  # m/s; to lose less than this in a tick is only to lean on something
_HIGHEST_STEP = 0.15  # m that a hull may rise in one tick, besides what a steep ramp would give
_WEDGED = 0.05 * GRAVITY  # J/kg past the energy budget at which a hull is held, even though it has not moved


def step(model: FleetModel, bodies: Bodies, controls: Controls) -> Bodies:
    """The bodies a tick later. They must be on today's ground: see `follow_ground`."""
    vehicle, start, zero = model.vehicle, bodies.motion, np.zeros(len(bodies.asleep))
    brake = np.maximum(controls.brake, controls.handbrake)
    throttle = zero + controls.throttle
    idle = (throttle == ZERO) | (brake == ONE)
    if steering_of(vehicle).by_sides and np.count_nonzero(idle):
        idle &= controls.steer == 0

    driven, bodies = _driven(model, bodies, controls)
    if (parked := which(bodies.asleep & idle)).size:  # a wedged vehicle does not try to slide again
        driven = scatter(driven, parked, gather(start, parked)._replace(steer=driven.steer[parked]))
    free = advance(vehicle, driven)
    awake = ~bodies.asleep
    if np.count_nonzero(bodies.asleep):
        awake |= free.moving
    end, touched = collide(vehicle, free, bodies.stance.attitude) if model.collide else (free, False)
    if np.count_nonzero(touched):
        awake |= touched
        budget = np.where(touched, np.inf, bodies.energy_budget)  # the other vehicle's engine gave energy
        bodies = bodies._replace(energy_budget=budget, idle_ticks=np.where(touched, 0, bodies.idle_ticks))

    bodies, trim = bodies._replace(throttle=throttle, impact=zero), np.maximum(throttle - brake, -1.0)
    if len(numbers := which(awake)) == len(awake):
        moved = _moved(model, model.everyone, bodies, free, end, trim)
        return put_to_sleep(model, bodies.stance, moved, idle)
    bodies = bodies._replace(motion=start._replace(steer=driven.steer))
    if not numbers.size:
        return bodies
    some = gather(bodies, numbers)
    moved = _moved(model, numbers, some, gather(free, numbers), gather(end, numbers), trim[numbers])
    return scatter(bodies, numbers, put_to_sleep(model, some.stance, moved, idle[numbers]))


def _driven(model: FleetModel, bodies: Bodies, controls: Controls) -> tuple[Motion, Bodies]:
    """The speeds that the controls and the ground give, before anything is in the way."""
    vehicle, terrain, stance, scenery = model.vehicle, model.terrain, bodies.stance, model.terrain.land
    if scenery.plain:
        motion = drive(vehicle, bodies.motion, stance, controls, 1.0)
    else:
        grip, drag = surface_under(scenery, vehicle, bodies.motion, stance)
        motion = slowed(drive(vehicle, bodies.motion, stance, controls, grip), drag * TICK)
        if scenery.has_water:
            motion, way_in = wading(scenery, motion, bodies)
            bodies = bodies if way_in is bodies.way_in else bodies._replace(way_in=way_in)
    return within_border(vehicle, motion, terrain.extent) if terrain.extent else motion, bodies


def _moved(
    model: FleetModel, numbers: Ints, bodies: Bodies, free: Motion, end: Motion, trim: Floats
) -> Bodies:
    """Take awake vehicles towards `end`. `free` is where they would be if they met nothing."""
    vehicle, start, before = model.vehicle, bodies.motion, bodies.stance
    end, impact = _outside_barriers(model, numbers, start, end, before), bodies.impact
    if end is not free:
        before, impact = _struck(free, end, before)
    motion, stance, blow = _stood(model, numbers, start, end, before, trim)
    impact = np.maximum(impact, blow)

    grip = model.terrain.land.best_grip
    budget = bodies.energy_budget + energy.work(vehicle, start, end, before, bodies.throttle, grip)
    stored = energy.potential(vehicle, stance, model.gravity)
    climbed = stance.attitude[0] - before.attitude[0] - np.maximum(before.rates[0], ZERO) * TICK
    leapt = climbed > _HIGHEST_STEP + 2 * WALL * abs(end.place - start.place)
    if (blocked := which(leapt | (stored > budget))).size:
        # The ground there is higher than the vehicle can get, so it stays where it is.
        here, wanted = gather(start, blocked), gather(end, blocked)
        stopped = _turned_back(here, wanted)
        stood = _stood_still(
            model, numbers[blocked], stopped, gather(before, blocked), bodies.energy_budget[blocked]
        )
        motion, stance = scatter(motion, blocked, stopped), scatter(stance, blocked, stood)
        budget[blocked] = bodies.energy_budget[blocked]
        impact[blocked] = abs(stopped.velocity - free.velocity[blocked])
        stored = energy.potential(vehicle, stance, model.gravity)

    moving = energy.kinetic(vehicle, motion, stance)
    if np.count_nonzero(moving > budget - stored):
        motion, stance = energy.capped(vehicle, motion, stance, before.rates[0], budget - stored)
    return Bodies(
        *(motion, stance, np.minimum(budget, energy.budget_over(stored, moving))),
        *(np.zeros(len(numbers), bool), bodies.idle_ticks, bodies.idle_place, bodies.way_in),
        checksum=model.surroundings.checksums[numbers],
        rolled=bodies.rolled + motion.speed * TICK,
        turned=bodies.turned + motion.yaw_rate * TICK,
        throttle=bodies.throttle,
        impact=impact * (impact > _KNOCK),
        water_depth=model.water_depth(numbers, motion.place),
        earlier=remembered(start, bodies.stance),
    )


def _outside_barriers(model: FleetModel, numbers: Ints, start: Motion, end: Motion, stance: Stance) -> Motion:
    """`end` itself if nothing is in the way."""
    vehicle, terrain, free = model.vehicle, model.terrain, end
    ground = model.surroundings.around(numbers, end.place)
    if (steep := which(model.surroundings.may_block[numbers])).size:
        some = gather(end, steep)
        clear = outside_walls(
            terrain, vehicle, ground[steep], gather(start, steep), some, gather(stance, steep)
        )
        end = end if clear is some else scatter(end, steep, clear)
    if (scenery := terrain.land).has_solids:
        reach = outline_of(vehicle).radius + abs(end.place - start.place)
        if (near := which(model.surroundings.near_solids(numbers, end.place, reach))).size:
            before, some, z = gather(start, near), gather(end, near), stance.attitude[0, near]
            clear = outside_solids(scenery, vehicle, before, some, z)
            if scenery.has_features:
                clear = outside_buildings(scenery, vehicle, before, clear, z)
            end = end if clear is some else scatter(end, near, clear)
    if terrain.extent and (model.collide or end is not free):
        end = end._replace(place=kept_on_map(start.place, end.place, terrain.extent))
    return end


def _struck(free: Motion, end: Motion, stance: Stance) -> tuple[Stance, Floats]:
    """A blow makes the hull dive or lean towards it. Also gives its strength in m/s."""
    lost = (free.velocity - end.velocity) / turned_by(end.yaw)
    tipping = np.array([-lost.imag, lost.real]) * (abs(lost) > _KNOCK)
    rates = stance.rates.copy()
    rates[1:] += clamp(_DIVE * tipping, -_FASTEST_DIVE, _FASTEST_DIVE)
    return stance._replace(rates=rates), abs(lost)


def _stood(
    model: FleetModel, numbers: Ints, start: Motion, end: Motion, before: Stance, trim: Amount
) -> tuple[Motion, Stance, Floats]:
    """The hulls at `end`; the motion after any landing or scrape; and the m/s of fall that was stopped."""
    ground = model.surroundings.around(numbers, end.place)
    if model.contact == "basic":
        return end, model.settled(end), np.zeros(len(numbers))
    push = np.array([(end.speed - start.speed) / TICK, end.speed * end.yaw_rate])
    if model.gravity == "vertical":  # the tyres push along the ground, which on a slope is partly up or down
        rates, plane, gained = before.rates.copy(), before.support_plane * before.grounded, push * TICK
        rates[0] += gained[0] * np.sin(plane[0]) + (gained[1] + start.slip - end.slip) * np.tan(plane[1])
        before = before._replace(rates=rates)
    sheer = model.surroundings.may_be_sheer[numbers]
    stance, blow = suspension_of(model.vehicle).step(ground, sheer, end, before, push, trim, model.gravity)
    return slowed(land(end, before, stance), _SCRAPE * blow), stance, blow


def _turned_back(start: Motion, wanted: Motion) -> Motion:
    """Still at `start`, with a rebound as from a wall that stands square across the way."""
    velocity = wanted.velocity
    inward = np.where(velocity, velocity, 1.0)
    back = deflected(wanted, inward / abs(inward), np.zeros(len(velocity)))
    return start.stopped()._replace(
        speed=back.speed * (back.speed * wanted.speed < 0) + 0.0, steer=wanted.steer
    )


def _stood_still(model: FleetModel, numbers: Ints, motion: Motion, before: Stance, budget: Floats) -> Stance:
    """The hulls after a tick in the same place. One that would be pushed up even there is wedged."""
    _, stance, _ = _stood(model, numbers, motion, motion, before, 0.0)
    stored, was = (energy.potential(model.vehicle, each, model.gravity) for each in (stance, before))
    climbed = stance.attitude[0] - before.attitude[0] - np.maximum(before.rates[0], 0.0) * TICK
    wedged = which((stored > np.maximum(budget + _WEDGED, was)) | (climbed > _HIGHEST_STEP))
    return scatter(stance, wedged, held(gather(before, wedged), gather(stance, wedged)))
