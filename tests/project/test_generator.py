import sys
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw

sys.path.append(str(Path(__file__).parents[2] / "training"))

from generator import figure, performer
from generator.exercises import EXERCISES

ONE_OF_EACH = list(EXERCISES)


@pytest.fixture(scope="module")
def takes():
    rng = np.random.default_rng(0)
    # A seed each, so that a new form of one exercise leaves the others' takes alone.
    scripts = [performer.exercise_script(np.random.default_rng(0), name) for name in ONE_OF_EACH]
    return dict(zip(ONE_OF_EACH, performer.perform(rng, scripts), strict=True))


def motion_of(take):
    return lw.Motion(take.positions, lw.JOINTS, np.arange(len(take.positions)) / 30)


def random_states(rng, count):
    angles = rng.uniform(
        figure.LEAST.clip(-180), figure.MOST.clip(max=180), (count, len(figure.NAMES))
    )
    return np.c_[rng.normal(size=(count, 3)), angles]


def test_derivatives_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    builds, states = figure.draw_builds(rng, 4), random_states(rng, 4)
    slopes = figure.place(builds, states, derive=True)[1]
    for i, step in enumerate(1e-5 * np.eye(states.shape[1])):
        change = figure.place(builds, states + step)[0] - figure.place(builds, states - step)[0]
        np.testing.assert_allclose(slopes[..., i], change / 2e-5, atol=1e-7)


def test_mirrored_angles_make_the_mirror_image():
    rng = np.random.default_rng(1)
    states, twins = random_states(rng, 4), lw.body.keypoints.twin_columns(figure.POINTS)
    builds = figure.draw_builds(rng, 4)
    mirrored = np.c_[
        states[:, :3] * [-1, 1, 1], states[:, 3:][:, figure.TWINS] * figure.MIRROR_SIGNS
    ]
    found = figure.place(builds[:, twins] * [-1, 1, 1], mirrored)[0]
    np.testing.assert_allclose(
        found, figure.place(builds, states)[0][:, twins] * [-1, 1, 1], atol=1e-9
    )


@pytest.mark.parametrize(
    ("hinge", "angle"),
    [
        ("knee", "knee_flexion"),
        ("elbow", "elbow_flexion"),
        ("hip", "hip_flexion"),
        ("leg_out", "hip_abduction"),
        ("shoulder", "shoulder_flexion"),
        ("arm_out", "shoulder_abduction"),
    ],
)
def test_hinges_are_the_clinical_angles(hinge, angle):
    states = np.zeros((2, 3 + len(figure.NAMES)))
    states[1, 3:] = 40 * (hinge == figure.NAMES)
    points = figure.place(figure.draw_builds(np.random.default_rng(0), 1), states)[0]
    angles = lw.clinical_angles(lw.Motion(points[:, :18], lw.JOINTS, [0, 1]))
    for side in ("left", "right"):
        assert np.diff(angles[f"{side}_{angle}"]) == pytest.approx(40, abs=2)


def test_every_take_keeps_its_bones_and_stays_out_of_the_floor(takes):
    for name, take in takes.items():
        shanks = np.linalg.norm(take.positions[:, 8] - take.positions[:, 10], axis=-1)
        assert np.ptp(shanks) < 1e-4 and take.positions[..., 1].min() > -0.01, name


@pytest.mark.parametrize(
    ("name", "angle"),
    [
        ("squat", "knee_flexion"),
        ("heel slide", "knee_flexion"),
        ("push-up", "elbow_flexion"),
        ("pull-up", "elbow_flexion"),
        ("deadlift", "hip_flexion"),
        ("jumping jack", "shoulder_abduction"),
    ],
)
def test_the_leading_angle_moves(takes, name, angle):
    angles = lw.clinical_angles(motion_of(takes[name]))
    assert max(np.ptp(angles[f"{side}_{angle}"]) for side in ("left", "right")) > 35


@pytest.mark.parametrize(
    ("name", "joints"), [("pull-up", [4, 5]), ("squat", [12, 13]), ("plank", [12, 13])]
)
def test_what_bears_the_weight_stays_where_it_is(takes, name, joints):
    assert np.ptp(takes[name].positions[:, joints], axis=0).max() < 0.1


def test_takes_of_one_exercise_differ_and_a_seed_repeats_them():
    def depths(seed):
        rng = np.random.default_rng(seed)
        takes = performer.perform(rng, [performer.exercise_script(rng, "squat") for _ in range(8)])
        return [lw.clinical_angles(motion_of(take))["left_knee_flexion"].max() for take in takes]

    assert np.ptp(first := depths(0)) > 25 and first == depths(0)
