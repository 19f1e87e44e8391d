import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.analysis import analyze
from limbwise.body import mannequin

UPPER = [name for name in lw.JOINTS[:6]] + ["head"]
LOWER = list(lw.JOINTS[6:14])


def arm_raises(count=4):
    times = scenes.clock(2.5 * count)
    raised = 10 + 65 * (1 - np.cos(2 * np.pi * times / 2.5))
    return mannequin.pose(times, {"shoulder_abduction": raised, "elbow_flexion": 10})


def summary_of(keypoints, folder):
    lw.write_motion(lw.lift(keypoints), folder / "take.npz")
    return analyze(folder / "take.npz", folder / "out")[0].summary


def test_from_the_waist_up_shoulders_are_measured_against_the_trunk_that_shows():
    truth = arm_raises()
    motion = lw.lift(scenes.changed(scenes.film(truth, jitter=1), names=UPPER))
    angles, margins, true = (
        lw.clinical_angles(motion),
        lw.angle_margins(motion),
        lw.clinical_angles(truth),
    )
    for name in ("left_shoulder_abduction", "right_shoulder_abduction"):
        error = np.abs(angles[name] - true[name])
        assert error.mean() < 6 and np.mean(error < margins[name]) > 0.8
    assert (motion.status[:, 6:14] == lw.Status.MISSING).all()
    assert np.isnan([angles[name] for name in ("left_hip_flexion", "trunk_forward_lean")]).all()


def test_the_summary_says_so_and_how_to_film_it_better(tmp_path):
    summary = summary_of(scenes.changed(scenes.film(arm_raises(), jitter=1), names=UPPER), tmp_path)
    notes = " ".join(summary["notes"])
    assert "against the trunk as far as it shows" in notes
    assert "To measure the trunk and legs too, film with the whole body" in notes
    assert summary["angles"]["left_shoulder_abduction"]["max"] == pytest.approx(140, abs=12)
    assert [one["count"] for one in summary["measures"]["sets"]] == [4]


def test_legs_alone_give_knees_and_no_hips(tmp_path):
    angles = summary_of(scenes.changed(scenes.film(scenes.squat()), names=LOWER), tmp_path)[
        "angles"
    ]
    assert angles["left_knee_flexion"]["max"] > 70
    assert angles["left_hip_flexion"] is None and angles["left_shoulder_flexion"] is None


def test_an_angle_that_was_only_ever_inferred_has_no_value_in_the_summary(tmp_path):
    keypoints = scenes.film(scenes.squat(heading=90))
    confidence = np.ones(keypoints.xy.shape[:2])
    confidence[:, [2, 4]] = 0.1
    summary = summary_of(scenes.changed(keypoints, confidence=confidence), tmp_path)
    assert summary["joints"]["left_elbow"]["inferred"] == 1
    assert summary["angles"]["left_elbow_flexion"] is None
    assert summary["angles"]["right_elbow_flexion"] is not None
    assert "To measure the left arm too, film from the person's front left." in summary["notes"]


@pytest.mark.parametrize(("distance", "advised"), [(5, False), (20, True)])
def test_only_a_small_person_is_asked_to_come_nearer(tmp_path, distance, advised):
    keypoints = scenes.film(scenes.squat(), scenes.camera((0, 1.1, distance)))
    assert any("film" in note for note in summary_of(keypoints, tmp_path)["notes"]) == advised
