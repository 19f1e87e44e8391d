"""Pictures on their side, upside down or mirrored."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import exercises
import limbwise as lw
import recordings
import scenes
from clips import decode, encode
from limbwise.body.orientation import QUARTER_TURNS, Orientation
from limbwise.capture.detection import find_people
from limbwise.capture.turning import turn_to_upright, turned_calibration, turned_keypoints
from limbwise.cli import main

TIMES = scenes.clock(6)
SWING = exercises.pulses(TIMES, 3, first=0)[0]
EVERY_WAY = [Orientation(turn, mirror) for turn in QUARTER_TURNS for mirror in (False, True)]


def needing(turn, keypoints):
    return turned_keypoints(keypoints, Orientation(-turn % 360))


def tipped(motion, degrees, still):
    """Turned about the camera's axis, with this joint held in place."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    body = motion.positions - motion.joint(still)[:, None]
    body = body @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    return lw.Motion(body - [0, body[..., 1].min(), 0], motion.names, motion.times)


def from_the_side(**angles):
    return exercises.figure(TIMES, heading=90, **angles)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("turn", QUARTER_TURNS)
@pytest.mark.parametrize("move", [scenes.squat, scenes.walk])
def test_someone_on_their_feet_shows_the_way_up(move, turn, seed):
    heading = np.random.default_rng(seed).uniform(0, 360)
    keypoints = scenes.film(move(scenes.clock(3), heading), jitter=2, seed=seed)
    assert turn_to_upright(needing(turn, keypoints)) == turn


def test_someone_who_stands_still_is_turned_only_from_upside_down():
    keypoints = scenes.film(exercises.figure(TIMES), jitter=2)
    assert [turn_to_upright(needing(turn, keypoints)) for turn in QUARTER_TURNS] == [0, 0, 180, 0]


OFF_THE_FEET = {
    "lying": tipped(from_the_side(), 90, "waist"),
    "heel slides": tipped(
        from_the_side(hip_flexion=55 * SWING, knee_flexion=110 * SWING), 90, "waist"
    ),
    "push-ups": tipped(
        from_the_side(shoulder_flexion=80 - 70 * SWING, elbow_flexion=90 * SWING), -75, "left_wrist"
    ),
    "a handstand": tipped(from_the_side(shoulder_flexion=175), 180, "left_wrist"),
}


@pytest.mark.parametrize("shake", [0, 25])
@pytest.mark.parametrize("name", OFF_THE_FEET)
def test_someone_off_their_feet_is_left_so(name, shake):
    keypoints = scenes.film(OFF_THE_FEET[name], jitter=2)
    keypoints.xy += shake * np.sin(TIMES[:, None, None] * [2, 3.1])
    assert turn_to_upright(keypoints) == 0


def test_someone_upside_down_for_a_while_is_left_so():
    upright = scenes.film(scenes.squat(TIMES))
    upright.xy[40:] = needing(180, upright).xy[40:]
    assert turn_to_upright(upright) == 0


@pytest.mark.parametrize("orientation", EVERY_WAY)
def test_a_lens_turns_with_its_picture(orientation):
    size, matrix = (1920, 1080), [[1400, 0, 940], [0, 1380, 560], [0, 0, 1]]
    played = lw.Calibration(matrix, size, [-0.1, 0.05, 0.01, -0.02])
    rays = np.random.default_rng(0).uniform(-0.35, 0.35, (20, 2))
    turned = turned_calibration(played, orientation, orientation.size(size))
    np.testing.assert_allclose(
        turned.lens(orientation.size(size)).pixels(rays @ orientation.matrix.T),
        orientation.pixels(played.lens(size).pixels(rays), size),
    )


@pytest.mark.parametrize("orientation", EVERY_WAY)
def test_a_calibrated_pose_turns_with_its_picture(orientation):
    size, matrix = (1920, 1080), [[1400, 0, 940], [0, 1380, 560], [0, 0, 1]]
    pose = Rotation.from_rotvec([0.3, -0.5, 0.2]).as_matrix(), [0.1, -0.2, 4]
    played = lw.Calibration(matrix, size, pose=pose)
    turned = turned_calibration(played, orientation, orientation.size(size))
    points = np.random.default_rng(0).uniform(-1, 1, (20, 3))
    unmirrored = points * [-1 if orientation.mirror else 1, 1, 1]
    np.testing.assert_allclose(
        lw.Camera(*turned.pose, turned).project(unmirrored),
        orientation.pixels(lw.Camera(*played.pose, played).project(points), size),
    )


def test_a_lens_for_the_turned_picture_is_taken_as_it_is():
    upright = lw.Calibration([[1400, 0, 530], [0, 1400, 970], [0, 0, 1]], (1080, 1920))
    assert (
        turned_calibration(upright, Orientation(90), (1080, 1920)).matrix == upright.matrix
    ).all()


@pytest.mark.parametrize(
    "options", [{"rotate": 45}, {"rotate": True}, {"rotate": "90"}, {"mirror": 1}]
)
def test_other_turns_are_refused(options):
    with pytest.raises(lw.InputError, match=f"{next(iter(options))} must be"):
        lw.ReadOptions(**options)


def as_file(path, keypoints):
    recordings.saved(
        path, recordings.wide(keypoints.names, keypoints.xy, keypoints.times, channels="xy")
    )
    return path


def test_a_keypoint_file_is_turned_unless_the_user_says_otherwise(tmp_path, capsys):
    upright = scenes.film(scenes.squat())
    path = as_file(tmp_path / "a.csv", needing(90, upright))
    found = lw.read_keypoints(path, image_size=(1080, 1920))
    assert found.orientation == Orientation(90) and found.image_size == upright.image_size
    np.testing.assert_allclose(
        found.xy[:, found.names.index("left_knee")], upright.xy[:, 8], atol=0.01
    )
    for name, choice, turn in (("a.npz", [], 90), ("b.npz", ["--rotate", "0"], 0)):
        command = ["convert", path, tmp_path / name, "--image-size", "1080x1920", *choice]
        assert main(list(map(str, command))) == 0
        assert ("turned by 90 degrees" in capsys.readouterr().err) == bool(turn)
        assert lw.read_motion(tmp_path / name).camera.orientation.rotate == turn


def test_a_mirror_gives_each_side_back(tmp_path):
    motion = exercises.figure(TIMES, left_knee_flexion=80 * SWING)
    path = as_file(tmp_path / "a.csv", scenes.film(scenes.mirrored(motion)))
    found = lw.read_keypoints(path, image_size=(1920, 1080), options=lw.ReadOptions(mirror=True))
    angles = lw.clinical_angles(lw.lift(found))
    assert angles["left_knee_flexion"].max() > 65 and angles["right_knee_flexion"].max() < 20


@pytest.mark.parametrize("orientation", EVERY_WAY[1::2])
def test_footage_is_turned_as_asked_in_every_picture_of_it(marker_video, tmp_path, orientation):
    upright = decode(marker_video[0])[:8]
    played = [np.rot90(image[:, ::-1], orientation.rotate // 90) for image in upright]
    path = encode(tmp_path / "a.mp4", played)
    (person,) = find_people(path, 1, lw.MarkerOptions(), None, True, **vars(orientation))
    expected = lw.detect(marker_video[0], lw.MarkerOptions()).xy[:8]
    assert np.nanmedian(np.abs(person.keypoints.xy - expected)) < 1 and not person.turned

    (tmp_path / "preview.mp4").write_bytes(person.preview.mp4)
    lw.write_motion(lw.lift(person.keypoints), tmp_path / "a.npz")
    lw.write_motion(lw.read_motion(tmp_path / "a.npz"), tmp_path / "overlay.mp4", footage=path)
    for name in ("preview.mp4", "overlay.mp4"):
        gaps = np.abs(decode(tmp_path / name)[0].astype(int) - upright[0]).max(axis=-1)
        assert (gaps[len(gaps) // 2 :] > 40).mean() < 0.04, name  # The overlay has text above.


@pytest.mark.parametrize(("turn", "mirror"), [(90, False), (180, False), (90, True)])
def test_the_detector_finds_the_way_up(models, person_video, tmp_path, turn, mirror):
    images = [image[:, ::-1] if mirror else image for image in decode(person_video[0])]
    path = encode(tmp_path / "a.mp4", [np.rot90(image, turn // 90) for image in images])
    (person,) = find_people(path, 1, lw.DetectOptions(), None, mirror=mirror)
    assert person.turned == turn and person.keypoints.orientation == Orientation(turn, mirror)
    gaps = np.abs(person.keypoints.xy - lw.detect(person_video[0]).xy)
    assert np.nanmedian(gaps) < 3


def test_live_takes_a_turn(models, marker_video, tmp_path, capsys):
    path = encode(tmp_path / "a.mp4", [np.rot90(image, 2) for image in decode(marker_video[0])])
    assert main(["live", str(path), "--rotate", "180", "--mirror"]) == 0
    joints = json.loads(capsys.readouterr().out.splitlines()[-1])["joints"]
    assert joints["neck"]["position"][1] > joints["left_ankle"]["position"][1] + 0.5


@pytest.mark.parametrize("name", ["plank", "bridges_mixed", "heel_slide"])
def test_real_floor_exercises_are_not_turned(models, shared, name):
    assert lw.detect(shared / f"everyday/{name}.mp4", end=6).orientation == Orientation()
