"""Keypoints that form no body."""

import json

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.cli import main


def coco_points(motion):
    """(time, 17, 2), with the face's points around the head."""
    xy = dict(zip(lw.JOINTS, scenes.film(motion, jitter=1).xy.swapaxes(0, 1), strict=True))
    face = {
        "nose": (0, 8),
        "left_eye": (8, 0),
        "right_eye": (-8, 0),
        "left_ear": (20, 0),
        "right_ear": (-20, 0),
    }
    xy |= {name: xy["head"] + offset for name, offset in face.items()}
    return np.stack([xy[name] for name in lw.LAYOUTS["coco17"]], axis=1)


def named(xy, layout):
    return lw.Keypoints(xy, lw.LAYOUTS[layout], np.arange(len(xy)) / 30, (1920, 1080))


@pytest.mark.parametrize("method", ["learnt", "paper"])
@pytest.mark.parametrize(
    "motion", [scenes.squat(heading=0), scenes.squat(heading=90), scenes.walk()]
)
def test_another_layout_is_refused_and_the_right_one_named(motion, method):
    with pytest.raises(lw.InputError, match=r"do not form a human body.*as coco17"):
        lw.lift(named(coco_points(motion), "h36m17"), method=method)


def test_the_command_fails_and_writes_nothing(tmp_path, capsys):
    points = np.dstack([xy := coco_points(scenes.squat()), np.ones(xy.shape[:2])])
    poses = [
        {"image_id": t, "category_id": 1, "keypoints": row.ravel().tolist()}
        for t, row in enumerate(points)
    ]
    (tmp_path / "take.json").write_text(json.dumps(poses))
    facts = ["--layout", "h36m17", "--fps", "30", "--image-size", "1920x1080"]
    assert main(["analyze", str(tmp_path / "take.json"), "-o", str(tmp_path / "out"), *facts]) != 0
    assert "--layout coco17" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize("seed", range(8))
def test_dots_at_random_are_refused(seed):
    rng = np.random.default_rng(seed)
    dots = rng.uniform(200, 900, (17, 2)) + rng.normal(0, rng.choice([1, 30]), (60, 17, 2))
    with pytest.raises(lw.InputError, match="do not form a human body"):
        lw.lift(named(dots, "coco17"))


def test_a_stretch_of_nonsense_is_missing_and_the_rest_is_kept():
    xy = coco_points(scenes.squat(scenes.clock(8)))
    xy[180:] = xy[180:, np.random.default_rng(0).permutation(17)]
    known = ~np.isnan(lw.lift(named(xy, "coco17")).joint("left_knee")[:, 0])
    assert known[:160].all() and not known[195:].any()


def test_live_lifting_gives_no_joints_for_another_layout():
    keypoints = named(coco_points(scenes.squat()), "h36m17")
    lifter = lw.LiveLifter(keypoints.names, keypoints.image_size)
    poses = [pose for pose in map(lifter.push, keypoints.xy, keypoints.times) if pose]
    assert len(poses) > 50 and np.isnan([pose.positions for pose in poses[10:]]).all()
