"""A vehicle as a tree of rigid glTF nodes: the hull, and on it each part that moves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.arrays import Floats, Ints
from sim.meshes.belt import LINKS
from sim.meshes.gltf.asset import Asset
from sim.meshes.joints import BODY, STEERING, pulley_places
from sim.meshes.model import body_pieces, rigged
from sim.meshes.pieces import Finish, Piece
from sim.meshes.running_gear import running_gear
from sim.meshes.shapes import Shape
from sim.meshes.vehicle_mesh import faceted, resting_joints
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import quaternions
from sim.vehicles.spec.definition import Vehicle
from sim.world.frame import Frame

_STILL = 1e-5  # a value that changes by less is not animated
_MOST_SPIN = np.pi / 2  # rad between keys; a player blends the short way, so past half a turn it goes back
_FASTEST_SPIN = 6000.0  # rad/s, the smallest wheel at 60 m/s. A faster change is a reset, and gets no keys


class Take(NamedTuple):
    """One vehicle through a drive."""

    keys: Ints  # which of the drive's frames it is in
    frames: Frame  # those, with time as the first axis


class Rig:
    """The meshes of one kind of vehicle, which any number of takes share."""

    def __init__(self, asset: Asset, vehicle: Vehicle) -> None:
        self._document, self._joints = asset, rigged(vehicle)[0]
        joints, pieces = self._joints, [*body_pieces(vehicle), *running_gear(vehicle, self._joints)]
        self._names = {BODY: "hull", STEERING: "steering"}
        kinds = {"wheel": joints.wheels, "carrier": joints.carriers, "spring": joints.springs}
        for kind, numbers in (kinds | {"pulley": joints.pulleys, "link": joints.links}).items():
            self._names |= {joint: f"{kind} {k}" for k, joint in enumerate(numbers.tolist())}

        on_joint: dict[int, list[Piece]] = defaultdict(list)
        self._rods = []  # each reaches from one joint to another, and so needs a node of its own
        for piece in pieces:
            if isinstance(piece.joint, np.ndarray):
                ends = piece.shape.points.reshape(2, -1, 3).mean(axis=1)
                axes = _aimed(ends[1:] - ends[:1], ends[1] - ends[0])[0]
                shape = Shape((piece.shape.points - ends[0]) @ np.linalg.inv(axes).T, piece.shape.triangles)
                self._rods.append(
                    (piece.joint[[0, -1]], ends, self._mesh("arm", [replace(piece, shape=shape)]))
                )
            else:
                on_joint[piece.joint].append(piece)
        self._meshes = {
            joint: self._mesh(self._names[joint], each)
            for joint, each in on_joint.items()
            if joint not in joints.links[2:]
        }
        self._meshes |= {
            joint: self._meshes[joints.links[k % 2]] for k, joint in enumerate(joints.links.tolist())
        }
        self._link_lengths = np.linalg.norm(resting_joints(vehicle, joints)[joints.links, :, 1], axis=1)

    def add(self, take: Take, terrain: Terrain, seconds: Floats, origin: Floats, most_belt_keys: int) -> None:
        """`seconds` has the times of all the drive's frames. The vehicle shows only in its own."""
        asset, pose, times = self._document, take.frames.pose, self._document.add_times(seconds[take.keys])
        place = {"translation": pose.position - origin, "rotation": pose.quaternion}
        hull = asset.add_node(
            take.frames.vehicle.name, None, self._meshes[BODY], **{k: v[0] for k, v in place.items()}
        )
        for path, values in place.items():
            asset.animate(hull, path, times, values)
        if len(take.keys) < len(seconds):
            shown = np.isin(np.arange(len(seconds)), take.keys)[:, None].repeat(3, axis=1)
            asset.animate(hull, "scale", asset.add_times(seconds), shown * 1.0, smooth=False)

        matrices = pose.rotation.swapaxes(1, 2)[:, None] @ self._joints.place_all_but_links(take.frames)
        spins = dict(zip(self._joints.wheels.tolist(), take.frames.wheel_spin.T, strict=True))
        if tracks := take.frames.vehicle.tracks:
            rolled = np.repeat(take.frames.track_travel, 2, -1) / pulley_places(tracks)[:, 3]
            spins |= zip(self._joints.pulleys.tolist(), rolled.T, strict=True)
        for joint in sorted(set(self._meshes) - {BODY, *self._joints.links.tolist()}):
            part = self._names[joint], hull, self._meshes[joint], times, matrices[:, joint]
            self._add_part(*part, spin=(seconds[take.keys], spins[joint]) if joint in spins else None)
        for number, (joints, ends, mesh) in enumerate(self._rods):
            start, end = (
                matrices[:, joint] @ np.append(at, 1) for joint, at in zip(joints, ends, strict=True)
            )
            aimed = np.dstack([_aimed(end - start, ends[1] - ends[0]), start])
            self._add_part(f"arm {number}", hull, mesh, times, aimed)
        if take.frames.vehicle.tracks:
            self._add_belts(take.frames, terrain, seconds[take.keys], hull, most_belt_keys)

    def _add_belts(self, frames: Frame, terrain: Terrain, seconds: Floats, hull: int, most_keys: int) -> None:
        """Links take most of a file, so a long drive gives them fewer keys. Between those they hold still."""
        keys = np.linspace(0, len(seconds) - 1, min(len(seconds), most_keys)).round().astype(int).tolist()
        links, times = self._joints.links, self._document.add_times(seconds[keys])
        matrices = np.empty((len(keys), len(links), 3, 4), np.float32)
        for row, frame in enumerate(frames[key] for key in keys):
            matrices[row] = frame.pose.rotation.T @ self._joints.place(frame, terrain)[links]
        # A link's length hardly changes, so it is not animated.
        matrices[..., 1] = np.cross(matrices[..., 2], matrices[..., 0]) * np.median(self._link_lengths)
        belts = [self._document.add_node(f"{side} belt", hull) for side in ("left", "right")]
        for number, joint in enumerate(links.tolist()):
            part = self._names[joint], belts[number // LINKS], self._meshes[joint]
            self._add_part(*part, times, matrices[:, number], smooth=len(keys) == len(seconds))

    def _add_part(
        self,
        name: str,
        parent: int,
        mesh: int,
        times: int,
        matrices: Floats,
        *,
        smooth: bool = True,
        spin: tuple[Floats, Floats] | None = None,
    ) -> None:
        """`matrices` (keys, 3, 4) place it on its parent. Their axes are square to each other.

        For a wheel, `spin` has each key's seconds, and how far it has rolled by then in radians.
        """
        axes = matrices[..., :3].astype(np.float64)
        scale = np.maximum(np.linalg.norm(axes, axis=1), 1e-9)
        scale[:, 2] *= np.where(np.linalg.det(axes) < 0, -1, 1)  # a spring that is pressed past flat
        place = {
            "translation": matrices[..., 3],
            "rotation": quaternions(axes / scale[:, None]),
            "scale": scale,
        }
        node = self._document.add_node(name, parent, mesh, **{path: each[0] for path, each in place.items()})
        if spin and (finer := _with_more_keys(place["rotation"], *spin)):
            self._document.animate(node, "rotation", self._document.add_times(finer[0]), finer[1])
            del place["rotation"]
        for path, values in place.items():
            if np.ptp(values, axis=0).max() > _STILL:
                self._document.animate(node, path, times, values, smooth=smooth)

    def _mesh(self, name: str, pieces: Sequence[Piece]) -> int:
        by_finish: dict[Finish, list[Floats]] = defaultdict(list)
        for piece in pieces:
            by_finish[piece.finish].append(piece.shape.points[piece.shape.triangles])
        parts = []
        for (*colour, gloss), corners in by_finish.items():
            if len((mesh := faceted(np.vstack(corners), colour)).triangles):
                code = "#" + bytes(round(255 * each) for each in colour).hex()
                parts.append((mesh, self._document.add_material(code, colour, gloss)))
        return self._document.add_mesh(name, parts)


def _with_more_keys(rotations: Floats, seconds: Floats, spin: Floats) -> tuple[Floats, Floats] | None:
    """Seconds and quaternions for a wheel that rolls too far between its keys; None if it never does."""
    turns = abs(np.diff(spin))
    steps = np.where(turns < _FASTEST_SPIN * np.diff(seconds), np.ceil(turns / _MOST_SPIN).clip(1), 1)
    if (steps == 1).all():
        return None
    from scipy.spatial.transform import Rotation, Slerp

    ends = np.append(0, steps.cumsum())
    times = np.interp(np.arange(ends[-1] + 1), ends, seconds)
    times = times[np.unique(times.astype(np.float32), return_index=True)[1]]  # they must rise as stored
    # Take the roll out, blend the steer and camber that are left, and put the roll back.
    unrolled = Rotation.from_quat(rotations) * Rotation.from_rotvec(np.outer(spin, (1, 0, 0)))
    roll = Rotation.from_rotvec(np.outer(np.interp(times, seconds, spin), (-1, 0, 0)))
    return times, (Slerp(seconds, unrolled)(times) * roll).as_quat()


def _aimed(spans: Floats, resting: Floats) -> Floats:
    """Axes (n, 3, 3) whose y is the span, and whose x and z have unit length. They twist little near rest."""
    along = spans / np.maximum(np.linalg.norm(spans, axis=1, keepdims=True), 1e-9)
    across = np.cross(along, np.eye(3)[abs(resting).argmin()])
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-9)
    return np.stack([across, spans, np.cross(across, along)], axis=-1)
