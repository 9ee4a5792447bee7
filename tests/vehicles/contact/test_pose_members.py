"""What a `Pose` offers beside its arrays, and what a vehicle carries with it."""

import dataclasses
import gc
import pickle
import weakref

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import flat

import sim
from benchmarks import contact_accuracy as judge
from sim.vehicles.contact.chassis import chassis_of
from sim.vehicles.spec.files import parse_vehicle

CAR, CRESTS = sim.load_vehicle("car"), judge.saw_tooth(30)
WHERE = judge.placements(CRESTS, 120).reshape(3, 10, 12)
POSES = sim.settle(CRESTS, CAR, *WHERE)


@pytest.mark.parametrize(
    "index",
    [3, -1, (2, 5), slice(1, 7, 2), (..., 4), [4, 4, 0], POSES.scraping, slice(0), (None, 1)],
    ids=str,
)
def test_poses_are_indexed_as_arrays_are(index):
    numbers, chosen = np.arange(120).reshape(10, 12)[index], POSES[index]
    for name in (
        "position",
        "rotation",
        "loads",
        "skid_loads",
        "clearance",
        "scraping",
        "matrix",
        "tip_margin",
    ):
        whole = getattr(POSES, name)
        np.testing.assert_allclose(
            getattr(chosen, name), whole.reshape(120, *whole.shape[2:])[numbers], atol=1e-9
        )


def test_one_pose_is_true_and_is_no_sequence():
    one = POSES[0, 0]
    assert one
    assert len(POSES) == len(list(POSES)) == 10
    for attempt in (len, iter, lambda pose: pose[0]):
        with pytest.raises(TypeError, match="one pose"):
            attempt(one)
    with pytest.raises(IndexError):
        POSES[10]
    assert np.array([one, one]).shape == (2,)


def test_the_matrix_and_the_quaternion_place_the_body():
    hubs = np.column_stack([CAR.hubs[:, :2], CAR.hubs[:, 2] + POSES.travel[1, 2], np.ones(4)])
    assert hubs @ POSES.matrix[1, 2].T == pytest.approx(
        np.column_stack([POSES.wheel_centers[1, 2], np.ones(4)])
    )
    for pose in (POSES[0], POSES[3, 3], sim.settle(flat(20), CAR, 10, 10, [0, np.pi, -np.pi])):
        assert Rotation.from_quat(pose.quaternion).as_matrix() == pytest.approx(pose.rotation, abs=1e-9)
        assert np.linalg.norm(pose.quaternion, axis=-1) == pytest.approx(1)


@pytest.mark.parametrize("gravity", ["body", "vertical"])
def test_clearance_is_zero_just_where_the_belly_bears(gravity):
    poses = sim.settle(CRESTS, CAR, *WHERE, gravity=gravity)
    bearing = poses.skid_loads.any(axis=-1)
    assert 5 < bearing.sum() < 100
    assert np.array_equal(poses.clearance == 0, bearing)
    assert np.array_equal(poses.scraping, bearing)
    for contact in ("sprung", "basic"):
        assert sim.settle(flat(20), CAR, 10, 10, 0, contact).clearance == pytest.approx(0.32, abs=1e-5)


def test_basic_clearance_is_negative_where_the_belly_is_buried():
    poses = sim.settle(CRESTS, CAR, *WHERE, "basic")
    buried = judge.underside_depth(CRESTS, CAR, poses)
    assert (buried > 0.1).any()
    assert (poses.clearance[buried > 0.1] < 0).all()
    assert not poses.scraping[buried < -0.03].any()


def test_any_number_of_vehicles_keep_their_constants_and_take_them_when_they_go():
    vehicles = [parse_vehicle(f"{CAR.source}# {number}") for number in range(40)]
    first = [chassis_of(vehicle) for vehicle in vehicles]
    assert all(chassis_of(vehicle) is chassis for vehicle, chassis in zip(vehicles, first, strict=True))
    assert sim.load_vehicle("car") is CAR
    gone = weakref.ref(first[0])
    del vehicles, first
    gc.collect()
    assert gone() is None


def test_vehicles_pickle_small_and_whole():
    assert len(pickle.dumps(CAR)) < 2000
    pickled = pickle.dumps(parse_vehicle(CAR.source.replace('name = "car"', ""), "my.own.toml"))
    assert pickle.loads(pickled).name == "my.own"
    assert pickle.loads(pickle.dumps(dataclasses.replace(CAR, mass_height=2.0))).mass_height == 2.0
    assert np.array_equal(pickle.loads(pickle.dumps(POSES)).tip_margin, POSES.tip_margin)
