import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
from heads import ACTIONS, degrees_apart, depth_image, dome, head, landscape
from limbwise._core import faces as core
from limbwise.faces import EXPRESSIONS, Scan, depth_scan
from limbwise.faces.analysis import MODEL


def error(found, landmarks):
    return np.linalg.norm(found.landmarks - landmarks, axis=1)[17:].mean()


@pytest.mark.parametrize("seed", range(6))
def test_any_unit_place_orientation_and_order(seed, vector_level):
    rng, (scan, landmarks) = np.random.default_rng(seed), head(seed)
    turn, unit = Rotation.random(random_state=rng), 10.0 ** (seed - 4)
    shift, order = rng.uniform(-1e5, 1e5, 3), rng.permutation(len(scan.vertices))
    triangles = np.argsort(order)[scan.triangles]
    windings = (triangles, triangles[:, ::-1], rng.permuted(triangles, axis=1))
    found = lw.analyze_face(unit * (turn.apply(scan.vertices[order]) + shift), windings[seed % 3])
    assert degrees_apart(found.rotation, turn.as_matrix()) < 2.5
    assert error(found, unit * (turn.apply(landmarks) + shift)) < 1.5 * unit
    assert found.scale == pytest.approx(unit, rel=0.08)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions(expression):
    scan, landmarks = head(3, ACTIONS[expression])
    found = lw.analyze_face(scan)
    assert found.expression == expression
    assert sum(found.probabilities.values()) == pytest.approx(1)
    assert error(found, landmarks) < 2


def test_angles_and_symmetry_plane():
    scan, landmarks = head(1)
    turn = Rotation.from_euler("YXZ", [35, -20, 10], degrees=True)
    found = lw.analyze_face(turn.apply(scan.vertices), scan.triangles)
    angles = [found.yaw, found.pitch, found.roll]
    np.testing.assert_allclose(angles, [35, -20, 10], atol=2)
    again = Rotation.from_euler("YXZ", angles, degrees=True).as_matrix()
    np.testing.assert_allclose(again, found.rotation, atol=1e-4)
    point, normal = found.symmetry_plane
    assert normal @ turn.apply([1, 0, 0]) > np.cos(np.radians(1.5))
    assert abs((turn.apply(landmarks[30]) - point) @ normal) < 1
    assert found.asymmetry < 1


def test_views_part_the_nose_from_the_eyes():
    found = lw.analyze_face(head(2)[0])
    assert [view.yaw for view in found.views] == [-40, 0, 40]
    front = found.views[1]
    nose, corner = (tuple(np.rint(front.landmarks[i, 1::-1]).astype(int)) for i in (30, 39))
    assert front.curvature[nose] > 0.04 > 0 > front.curvature[corner]
    assert front.regions[nose] != front.regions[corner]
    np.testing.assert_array_equal(front.regions < 0, np.isnan(front.curvature))
    smile = lw.analyze_face(head(2, ("mouthSmile",))[0]).views[1]
    assert smile.angles["corner_48_33_54"] > front.angles["corner_48_33_54"] + 10


def test_a_cloud_with_missing_and_stray_points():
    scan, landmarks = head(4)
    strays = np.random.default_rng(0).normal(0, 3000, (15, 3))
    found = lw.analyze_face(np.vstack([scan.vertices, strays, np.full((50, 3), np.nan)]))
    assert error(found, landmarks) < 2


def test_a_depth_image_with_a_wall():
    scan, landmarks = head(5)
    intrinsics = (300, 300, 120, 90)
    depth = depth_image(scan, intrinsics, (180, 240), distance=600, wall=1200)
    found = lw.analyze_face(depth_scan(depth.round().astype(np.uint16), intrinsics))
    assert degrees_apart(found.rotation, np.eye(3)) < 3
    assert error(found, landmarks - [0, 0, 600]) < 2.5


def test_what_was_not_scanned_is_marked_and_gives_no_expression():
    scan, landmarks = head(0)
    scan.vertices[scan.vertices[:, 1] < landmarks[33, 1] - 4] = np.nan
    found = lw.analyze_face(scan)
    assert found.seen[27:31].all() and not found.seen[55:60].any()
    assert found.expression is None and found.probabilities == {}
    assert json.loads(json.dumps(found.summary(), allow_nan=False))["expression"] is None


def test_deformation_shows_what_moved_whatever_the_head_did():
    (resting, before), (moved, after) = head(6), head(6, ("mouthSmile_L",))
    turn = Rotation.from_euler("y", 70, degrees=True)
    found = lw.analyze_face(turn.apply(moved.vertices) / 1000, moved.triangles, neutral=resting)
    parts = found.deformation.parts
    assert next(iter(parts)) == "left_mouth_corner" and parts["right_brow"] < 1
    assert np.linalg.norm(found.deformation.landmarks - (after - before), axis=1).mean() < 1
    gaps = found.deformation.field(resting.vertices) - (moved.vertices - resting.vertices)
    assert np.linalg.norm(gaps, axis=1).mean() < 1


@pytest.mark.parametrize(
    "height",
    [
        lambda x, y: 0 * x,
        lambda x, y: dome(x, y, 30),
        lambda x, y: dome(x, y, 30) + 5 * np.exp(-(x**2) / 8 - y**2 / 20),
        lambda x, y: 3 * np.sin(x / 3) * np.cos(y / 4),
    ],
    ids=["plane", "ball", "ball with a nose", "waves"],
)
def test_what_is_no_face_is_refused(height):
    with pytest.raises(lw.InputError, match="no face was found"):
        lw.analyze_face(landscape(height))


@pytest.mark.parametrize(
    ("vertices", "triangles", "cause"),
    [
        (np.zeros((5, 2)), None, "shape"),
        (np.zeros((0, 3)), None, "fewer than three"),
        (np.full((9, 3), np.nan), [[0, 1, 2]], "fewer than three"),
        (np.ones((9, 3)), [[0, 1, 2]], "one place"),
        (np.full((3, 3), np.inf), None, "infinite"),
        (np.eye(3), [[0, 1, 3]], "names vertex 3"),
        (np.eye(3), np.array([[0, 1, 2**32 + 2]]), "names vertex 4294967298"),
        (np.eye(3), [[0, 1, 1.5]], "whole numbers"),
        (np.eye(3), np.zeros((1, 4), int), "shape"),
        (Scan(np.eye(3)), [[0, 1, 2]], "not both"),
    ],
)
def test_bad_input_names_its_cause(vertices, triangles, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.analyze_face(vertices, triangles)


def test_threads_do_not_change_the_result():
    summaries = []
    for threads in (1, 3):
        lw.set_threads(threads)
        summaries.append(lw.analyze_face(head(7, ACTIONS["fear"])[0]).summary())
    assert summaries[0] == summaries[1]


def test_pose_derivatives():
    place, direction = np.random.default_rng(0).normal(size=(2, 3))
    steps = 0.01 * np.eye(7)
    slopes = [
        (core.pose_step(s, place) - core.pose_step(-s, place)) @ direction / 0.02 for s in steps
    ]
    np.testing.assert_allclose(core.pose_derivatives(place, direction), slopes, atol=1e-4)


def test_mirror_derivatives():
    place, direction = np.random.default_rng(0).normal(size=(2, 3))

    def mirrored(step):
        normal = np.r_[step[:2], 1] / np.hypot(1, np.linalg.norm(step[:2]))
        return (place - 2 * (place @ normal - step[2]) * normal) @ direction

    slopes = [(mirrored(step) - mirrored(-step)) / 2e-4 for step in 1e-4 * np.eye(3)]
    np.testing.assert_allclose(core.mirror_derivatives(place, direction), slopes, atol=1e-5)


def test_the_model_is_small_and_damage_is_refused():
    content = MODEL.read_bytes()
    assert len(content) < 2_000_000
    for damaged, cause in (
        (content[:-9], "cut off"),
        (content[:13] + b"\1" + content[14:], "version"),
    ):
        with pytest.raises(lw.InputError, match=cause):
            core.FaceModel(damaged)
