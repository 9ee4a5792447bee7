"""The rest position of a rigid hull on supports that push and never pull.

The hull makes a small move: it lifts, pitches and rolls. A support at (x, y) is then relieved by
lift + y * pitch - x * roll, which is its `lever` times the move, and while it is still pressed it pushes
back with stiffness * depth. The move that balances the weight minimises

    weight · move  +  ½ inertia · move²  +  ½ Σ stiffness * max(depth - lever · move, 0)²

This is convex, and quadratic as long as the same supports stay pressed. So one Newton step is exact
unless it changes that set, and a few steps are enough when it does.
"""

import numpy as np

from sim.arrays import ONE, TINY, ZERO, Floats, Ints, clamp, which

_MOST_STEPS = 40
_SEARCH_STEPS = 3
_MOST_PRODUCTS = 250_000  # in one call; BLAS starts threads for more, which stalls on a busy machine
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
        weight, inertia = np.full(moves.shape, weight), np.full(moves.shape, inertia)
        for _ in range(_MOST_STEPS):
            if not open_hulls.size:
                break
            resisting = inertia.take(open_hulls, 1)
            load = weight.take(open_hulls, 1) + resisting * moves.take(open_hulls, 1)
            move, depths[:, open_hulls], still_open = self._step(depths.take(open_hulls, 1), load, resisting)
            moves[:, open_hulls] += move
            open_hulls = open_hulls[still_open]
        return moves, depths

    def shares(self, depths: Floats) -> Floats:
        """Each support's share of the whole load, from the depths that `balance` leaves."""
        forces = self.stiffness * np.maximum(depths, ZERO)
        return forces / np.maximum(forces.sum(axis=0), TINY)

    def _step(self, depths: Floats, load: Floats, inertia: Floats) -> tuple[Floats, Floats, Ints]:
        """One Newton step: the move, the new depths, and the hulls that did not reach the minimum."""
        pressed = depths > ZERO
        surplus = _product(self._pushes, np.maximum(depths, ZERO)) - load
        curvature = _product(self._curvatures, pressed.astype(np.float64))
        curvature[::4] += inertia
        move = solve(curvature, surplus)
        relief = _product(self.levers, move)
        after = depths - relief
        if not np.count_nonzero(changed := (after > ZERO) != pressed):
            return move, after, _NONE

        rough = which(changed.any(axis=0))
        depths, relief = depths.take(rough, 1), relief.take(rough, 1)
        share = self._search(
            depths,
            relief,
            descent=(surplus * move).sum(axis=0)[rough],
            work=(load * move).sum(axis=0)[rough],
            drag=(inertia * move * move).sum(axis=0)[rough],
        )
        move[:, rough] *= share
        after[:, rough] = depths - share * relief
        return move, after, rough[abs(move).max(axis=0)[rough] >= 1e-10]

    def _search(self, depths: Floats, relief: Floats, descent: Floats, work: Floats, drag: Floats) -> Floats:
        """The share of a step at which the energy stops falling; a whole one may hit a stiff support."""
        share: Floats = np.ones(len(work))
        push = self.stiffness * relief
        for _ in range(_SEARCH_STEPS):
            left = depths - share * relief
            pushing = push * (left > ZERO)
            ascent = np.maximum(work + share * drag - np.einsum("sh,sh->h", pushing, left), ZERO)
            if not np.count_nonzero(ascent):
                break
            tangent = share - ascent / (drag + np.einsum("sh,sh->h", pushing, relief) + TINY)
            chord = share * descent / (descent + ascent + TINY)
            share = clamp(np.maximum(tangent, chord), ZERO, ONE)
        return share


def _product(matrix: Floats, columns: Floats) -> Floats:
    """`matrix @ columns`, on one thread."""
    most = max(_MOST_PRODUCTS // matrix.size, 1)
    if columns.shape[1] <= most:
        return np.asarray(matrix.dot(columns))
    return np.hstack([matrix @ columns[:, at : at + most] for at in range(0, columns.shape[1], most)])


def solve(matrix: Floats, vector: Floats) -> Floats:
    """Symmetric 3x3 systems, shapes (9, n) and (3, n), by Cramer's rule."""
    products = matrix.take(_COFACTORS[0], axis=0) * matrix.take(_COFACTORS[1], axis=0)
    cofactors = products[0] - products[1]
    determinant = (cofactors[:3] * matrix[:3]).sum(axis=0)
    return (cofactors.reshape(3, 3, -1) * vector).sum(axis=1) / np.maximum(determinant, TINY)
