"""The rest position of a rigid hull on supports that push and never pull.

The hull makes a small move: it lifts, pitches and rolls. A support at (x, y) is then relieved by
lift + y * pitch - x * roll, which is its `lever` times the move, and while it is still pressed it pushes
back with stiffness * depth. The move that balances the weight minimises

    weight · move  +  ½ inertia · move²  +  ½ Σ stiffness * max(depth - lever · move, 0)²

This is convex, and quadratic as long as the same supports stay pressed. So one Newton step is exact
unless it changes that set, and a few steps are enough when it does.
"""

import numpy as np

from sim.arrays import TINY, ZERO, Floats, Ints, which

_MOST_STEPS = 40
_SEARCH_STEPS = 3
_NONE = np.zeros(0, np.intp)

# A 3x3 matrix is held as nine rows. Its cofactors are m[a] * m[b] - m[c] * m[d]; here are (a, c) and (b, d).
_COFACTORS = np.array(
    [
        [(row + down) % 3 * 3 + (column + right) % 3 for row in range(3) for column in range(3)]
        for down, right in ((1, 1), (1, 2), (2, 2), (2, 1))
    ]
).reshape(2, 2, 9)


class Supports:
    """Springs at fixed places (supports, 2) under a hull, with stiffness in weights per metre."""

    def __init__(self, places: Floats, stiffness: Floats) -> None:
        x, y = places.T
        self.levers = np.stack([np.ones_like(x), y, -x], axis=1)
        self.stiffness = stiffness[:, None]
        self._pushes = np.ascontiguousarray((self.levers * self.stiffness).T)
        self._curvatures = (self._pushes[:, None] * self.levers.T).reshape(9, -1)

    def balance(self, depths: Floats, weight: Floats, inertia: Floats) -> tuple[Floats, Floats]:
        """The move (3, hulls), and the depths (supports, hulls) that are left after it.

        `weight` is the force and the two moments to be borne. `inertia` resists the move, and must be above
        zero, or a hull on fewer than three supports would have no single answer. Each is (3, 1 or hulls).
        """
        moves, depths, open_hulls = self._step(depths, weight, inertia)
        if not open_hulls.size:
            return moves, depths
        weight, inertia = np.broadcast_to(weight, moves.shape), np.broadcast_to(inertia, moves.shape)
        for _ in range(_MOST_STEPS):
            if not open_hulls.size:
                break
            resisting = inertia[:, open_hulls]
            load = weight[:, open_hulls] + resisting * moves[:, open_hulls]
            move, depths[:, open_hulls], still_open = self._step(depths[:, open_hulls], load, resisting)
            moves[:, open_hulls] += move
            open_hulls = open_hulls[still_open]
        return moves, depths

    def shares(self, depths: Floats) -> Floats:
        """Each support's share of the whole load, from the depths that `balance` leaves."""
        forces = self.stiffness * np.maximum(depths, 0.0)
        return forces / np.maximum(forces.sum(axis=0), 1e-30)

    def _step(self, depths: Floats, load: Floats, inertia: Floats) -> tuple[Floats, Floats, Ints]:
        """One Newton step: the move, the new depths, and the hulls that did not reach the minimum."""
        pressed = depths > ZERO
        surplus = self._pushes.dot(np.maximum(depths, ZERO)) - load
        curvature = self._curvatures.dot(pressed.astype(np.float64))
        curvature[::4] += inertia
        move = solve(curvature, surplus)
        relief = self.levers.dot(move)
        after = depths - relief
        if not np.count_nonzero(changed := (after > ZERO) != pressed):
            return move, after, _NONE

        rough = which(changed.any(axis=0))
        share = self._search(
            depths[:, rough],
            relief[:, rough],
            descent=(surplus * move).sum(axis=0)[rough],
            work=(load * move).sum(axis=0)[rough],
            drag=(inertia * move * move).sum(axis=0)[rough],
        )
        move[:, rough] *= share
        after[:, rough] = depths[:, rough] - share * relief[:, rough]
        return move, after, rough[abs(move[:, rough]).max(axis=0) >= 1e-10]

    def _search(self, depths: Floats, relief: Floats, descent: Floats, work: Floats, drag: Floats) -> Floats:
        """The share of a step at which the energy stops falling; a whole one may hit a stiff support."""
        share = np.ones_like(work)
        push = self.stiffness * relief
        for _ in range(_SEARCH_STEPS):
            left = depths - share * relief
            pushing = push * (left > 0)
            ascent = np.maximum(work + share * drag - (pushing * left).sum(axis=0), 0.0)
            tangent = share - ascent / (drag + (pushing * relief).sum(axis=0) + 1e-30)
            chord = share * descent / (descent + ascent + 1e-30)
            share = np.maximum(tangent, chord).clip(0.0, 1.0)
        return share


def solve(matrix: Floats, vector: Floats) -> Floats:
    """Symmetric 3x3 systems, shapes (9, n) and (3, n), by Cramer's rule."""
    products = matrix.take(_COFACTORS[0], axis=0) * matrix.take(_COFACTORS[1], axis=0)
    cofactors = products[0] - products[1]
    determinant = (cofactors[:3] * matrix[:3]).sum(axis=0)
    return (cofactors.reshape(3, 3, -1) * vector).sum(axis=1) / np.maximum(determinant, TINY)
