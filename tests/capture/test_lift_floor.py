"""Lifted bodies stand on the floor, and their planted feet stay."""

import pickle

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.body import mannequin
from scenes import FOCAL, clock, film, squat, walk

#: Of planted ankles and toes.
HEIGHTS = np.array([0.07, 0.07, 0.015, 0.015])


def lifted(truth, jitter=1.5, **options):
    return lw.lift(film(truth, jitter=jitter), FOCAL, mannequin.HEIGHT, **options)


def stances(motion):
    """Which of the feet's joints, and its positions, for each unbroken contact."""
    for joint, planted in enumerate(motion.contacts.T):
        for first, end in np.flatnonzero(np.diff(np.r_[0, planted, 0])).reshape(-1, 2):
            yield joint, motion.positions[first:end, 10 + joint]


def moved(motion, shift):
    return lw.Motion(motion.positions + shift[:, None], lw.JOINTS, motion.times)


@pytest.mark.parametrize(
    "truth", [squat(), walk(heading=10), walk(heading=90), mannequin.routine()], ids=range(4)
)
def test_planted_feet_are_still_and_on_the_floor(truth):
    motion = lifted(truth)
    assert motion.contacts.any(axis=1).mean() > 0.7
    for joint, places in stances(motion):
        assert np.linalg.norm(np.ptp(places, axis=0)) < 0.01
        assert np.abs(places[:, 1] - HEIGHTS[joint]).max() < 0.02
    assert motion.positions[..., 1].min() > -0.005


def test_a_swinging_foot_is_not_planted():
    truth = walk(clock(3), heading=70)
    speeds = 30 * np.linalg.norm(np.gradient(truth.positions[:, 10:14], axis=0), axis=-1)
    assert not lifted(truth).contacts[speeds > 1].any()


def test_a_jump_leaves_the_floor():
    times = clock(3)
    flight = np.clip(0.3 - 4.9 * (times - 1.5) ** 2, 0, None)
    crouch = np.exp(-(((np.abs(times - 1.5) - 0.55) / 0.18) ** 2))
    angles = mannequin.squatting(0.6 * crouch) | {"heading": 45}
    truth = moved(mannequin.pose(times, angles), flight[:, None] * [0, 1, 0])
    motion = lifted(truth)
    assert not motion.contacts[flight > 0.15].any()
    assert motion.positions[:, 10:12, 1].min(axis=1).max() == pytest.approx(0.37, abs=0.07)


def test_a_step_keeps_its_height():
    times = clock(5)
    climb = np.clip((times - 2.2) / 0.5, 0, 1)
    truth = moved(squat(times, knee=30), climb[:, None] * [0.4, 0.35, 0])
    heights = lifted(truth).joint("left_ankle")[:, 1]
    assert heights[:50].mean() == pytest.approx(0.07, abs=0.02)
    assert heights[-50:].mean() == pytest.approx(0.42, abs=0.06)


def test_a_treadmills_belt_does_not_hold_the_feet():
    truth = walk(clock(4), heading=80)
    truth = moved(truth, -scenes.pelvis(truth) * [1, 0, 1])
    motion = lifted(truth)
    assert np.ptp(scenes.pelvis(motion)[:, 0]) < 0.1
    assert scenes.angle_error(motion, truth) < 5


def test_raised_heels_leave_the_toes_planted():
    times = clock(4)
    rise = -35 * np.clip(2 * np.sin(np.pi * times / 4) - 0.7, 0, 1)
    truth = mannequin.pose(
        times, mannequin.standing(times) | {"ankle_flexion": rise, "heading": 70}
    )
    toe = truth.joint("left_toe")
    motion = lifted(moved(truth, toe[0] - toe))
    assert motion.contacts[:10].all() and not motion.contacts[55:65, :2].any()
    assert np.ptp(motion.joint("left_ankle")[:, 1]) > 0.035


def test_no_contacts_are_claimed_where_they_cannot_be_found():
    assert lifted(squat(), method="paper").contacts is None
    panned = scenes.changed(film(squat()), camera_moves=True)
    assert lw.lift(panned, FOCAL).contacts is None


def test_the_solver_says_how_it_ended():
    brief, patient = (lifted(squat(), options=lw.LiftOptions(iterations=n)) for n in (1, 40))
    assert brief.solver[:2] == ("iteration limit", 1)
    assert patient.solver.stop == "converged" and patient.solver.last_move < 0.001
    assert patient.solver.last_cost < patient.solver.initial_cost
    assert pickle.loads(pickle.dumps(patient)).solver == patient.solver
    assert lifted(squat(), method="paper").solver is None


@pytest.mark.parametrize("pitch", [72, 90])
def test_a_plank_rests_on_the_hands_whether_the_feet_are_on_the_floor_or_a_bench(pitch):
    times = clock(3)
    upright = mannequin.pose(times, {"shoulder_flexion": pitch, "shoulder_abduction": 8})
    sine, cosine = np.sin(np.radians(pitch)), np.cos(np.radians(pitch))
    body = upright.positions @ np.array([[0, 0, -1], [sine, cosine, 0], [cosine, -sine, 0]])
    body[..., 1] += 0.03 - body[0, 4, 1]
    truth = lw.Motion(body, lw.JOINTS, times)
    motion = lw.lift(film(truth, scenes.camera((0.7, 0.8, 3.5), (0.7, 0.3, 0))), FOCAL, 1.7)
    heights = (m.positions[:, [4, 12], 1].mean(axis=0) for m in (motion, truth))
    np.testing.assert_allclose(*heights, atol=0.12)
    assert np.abs(lw.clinical_angles(motion)["left_knee_flexion"]).max() < 12


@pytest.mark.parametrize(
    ("movement", "raised"), [(mannequin.walking, 15), (mannequin.standing, 30)]
)
def test_staying_on_the_toes_is_not_taken_for_the_ankles_zero(movement, raised):
    times = clock(4)
    angles = movement(times) | {"heading": 80}
    for name in ("left_ankle_flexion", "right_ankle_flexion"):
        angles[name] = angles.get(name, 0) - raised
    truth = mannequin.pose(times, angles)
    found, true = (
        lw.clinical_angles(m)["left_ankle_flexion"].mean() for m in (lifted(truth), truth)
    )
    assert found == pytest.approx(true, abs=8)


def test_someone_who_reappears_on_much_lower_ground_stays_at_their_distance():
    truth = scenes.squat(scenes.clock(8))
    truth.positions[:150, :, 1] += 2
    view = scenes.camera((0, 1.9, 7), (0, 1.9, 0))
    keypoints = scenes.film(truth, view)
    keypoints.xy[150:190] = np.nan
    motion = lw.lift(keypoints, focal=scenes.FOCAL)
    assert motion.camera.view(motion.joint("waist")[190:])[:, 2] == pytest.approx(7, abs=2)
