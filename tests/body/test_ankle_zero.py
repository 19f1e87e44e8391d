"""The ankle is at 0 when the flat sole is square to the shank, however the foot is marked."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import limbwise as lw
from limbwise.body import mannequin

TIMES = np.arange(120) / 30
#: Flat for a second, and then up on the toes for good.
RAISED = 25 * np.clip((TIMES - 1) / 0.3, 0, 1)


def feet(slope, raised=RAISED, heel_height=None, **fields):
    """Standing, with the heels `raised` by these degrees about the toes."""

    def towards_toe(length, degrees):
        pitch = np.radians(degrees)
        return length * np.column_stack([0 * pitch, -np.sin(pitch), np.cos(pitch)])[:, None]

    positions = mannequin.pose(TIMES, {}).positions
    toes = positions[:, 12:14].copy()
    positions += (toes - towards_toe(0.14, slope + raised) - positions[:, 10:12])[:, :1]
    positions[:, 12:14] = toes
    if heel_height is not None:
        heels = toes - towards_toe(0.2, raised + heel_height)
        fields["landmarks"] = {"left_heel": heels[:, 0], "right_heel": heels[:, 1]}
    return lw.Motion(positions, lw.JOINTS, TIMES, **fields)


def ankle(motion):
    return lw.clinical_angles(motion)["right_ankle_flexion"]


@pytest.mark.parametrize("slope", [5, 12, 27, 40])
@pytest.mark.parametrize("heel_height", [None, 0, 6])
def test_the_zero_is_that_of_the_flat_foot(slope, heel_height):
    assert_allclose(ankle(feet(slope, heel_height=heel_height)), -RAISED, atol=1e-6)


def test_standing_on_the_heels_is_not_flat():
    motion = feet(30, 0 * RAISED)
    pitch = np.radians(30 - RAISED)[:, None]
    motion.positions[:, 12:14, 1] = motion.positions[:, 10:12, 1] - 0.14 * np.sin(pitch)
    motion.positions[:, 12:14, 2] = motion.positions[:, 10:12, 2] + 0.14 * np.cos(pitch)
    assert_allclose(ankle(motion), RAISED, atol=1e-6)


def test_contacts_say_when_it_is_flat_at_any_height():
    contacts = np.column_stack([RAISED == 0] * 2 + [RAISED >= 0] * 2)
    motion = feet(10, contacts=contacts)
    motion.positions[..., 1] += 0.6
    assert_allclose(ankle(motion), -RAISED, atol=1e-6)


def test_a_foot_that_is_never_flat_takes_its_heel_s_line_or_the_usual_slope():
    tiptoe = 0 * RAISED + 40
    assert_allclose(ankle(feet(12, tiptoe, heel_height=0)), -40)
    assert_allclose(ankle(feet(12, tiptoe)), -40 + 20 - 12)


def test_a_cut_keeps_the_zero_of_the_whole_even_when_stored(tmp_path):
    motion = feet(10)
    lw.write_motion(motion.between(2, 4).between(2, 3), tmp_path / "cut.npz")
    assert_allclose(ankle(lw.read_motion(tmp_path / "cut.npz")), -25)
    assert_allclose([ankle(motion.between(t, t))[0] for t in TIMES[::9]], -RAISED[::9], atol=1e-6)


def test_a_form_model_that_judges_ankles_keeps_the_zero_that_it_was_trained_on():
    from limbwise.postures.form import _angles_of

    motion = feet(35, 0 * RAISED)
    assert_allclose(_angles_of(motion, ["left_ankle_flexion"]), 20 - 35)
