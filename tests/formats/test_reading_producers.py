"""The files of capture systems and pose detectors, and 3D files that hold no sound 3D."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import laboratory as lab
import limbwise as lw
import scenes
from limbwise.cli import main
from limbwise.formats.kinds import is_input
from recordings import c3d, filmed, saved, trc, wide

WALK = scenes.walk(scenes.clock(1))
CENTRES = lab.marked(WALK, "hip={C}HJC knee={C}KJC ankle={C}AJC toe={C}TOE")
BONES = lab.marked(WALK, "hip={C}Thigh knee={C}Shin ankle={C}Foot toe={C}Toe")
COCO, FACTS = lw.LAYOUTS["coco17"], {"fps": 30, "image_size": (1920, 1080)}


@pytest.fixture
def read(tmp_path):
    def read(text, suffix="csv", **options):
        path = saved(tmp_path / f"trial.{suffix}", text)
        assert is_input(path)
        return lw.read_motion(path, **options)

    return read


def assert_legs(motion, start=0):
    assert_allclose(motion.positions[:, 6:14], WALK.positions[:, 6:14], atol=1e-5)
    assert_allclose(motion.times, start + WALK.times, atol=1e-5)


def _nexus_1():
    lines = (
        lab.nexus(*CENTRES).partition("Trajectories\n30\n")[2].partition("Joints")[0].split("\n")
    )
    rows = [line.replace(",0,", ",", 1) for line in lines[3:]]
    head = [lines[0][1:], lines[1].replace("Frame,Sub Frame", "Field #")]
    return "\n".join(["Walk", "Date:", "", "TRAJECTORIES", "30,Hz", *head, *rows, "ANALOG", "1,2"])


TABLES = {
    "Nexus": (lab.nexus(*CENTRES), 1 / 3),
    "Nexus 1": (_nexus_1(), 1 / 3),
    "Nexus's model": (lab.nexus_model_outputs(WALK), 1 / 3),
    "Motive's markers": (lab.motive({"Bone": (BONES[0], BONES[1] + 1), "Marker": CENTRES}), 0),
    "Motive's bones": (lab.motive({"Bone": BONES, "Marker": (["Unlabeled 7"], BONES[1])}), 0),
    "Qualisys": (lab.qualisys(*CENTRES), 0),
    "Qualisys with times": (lab.qualisys(*CENTRES, times=True), 0),
    "Qualisys with types": (lab.qualisys(*CENTRES, times=True, types=True), 0),
    "Qualisys with headings": (lab.qualisys(*CENTRES, headings=True, types=True), 0),
    "Qualisys with both": (lab.qualisys(*CENTRES, times=True, headings=True), 0),
    "from 0": (wide(*CENTRES, WALK.times, "{}[{}]", "012", time=""), 0),
    "from 1": (wide(*CENTRES, WALK.times, "{}[{}]", "123"), 0),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeffA title\n" + text.upper().replace("\n", "\r\n\r\n"),
        lambda text: (
            text.replace(",", "\t").replace("\t", ";").replace(".", ",").replace("\n", ";;\r")
        ),
    ],
    ids=["clean", "capitals", "semicolons"],
)
def test_tables(read, name, change):
    text, start = TABLES[name]
    assert_legs(read(change(text)), start)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lab.motive({"Bone": BONES}, "Local"), "world coordinates"),
        (lab.qualisys(*CENTRES).replace("\tLTOE", ""), "cells of 7 markers"),
        (lab.qualisys(*CENTRES).replace("FREQUENCY\t30", "FREQUENCY\tEXT"), "--fps"),
        (lab.nexus(*CENTRES).replace("\n12,0,", "\n12,lost,0,"), "line 133: the row has more"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, text, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(saved(tmp_path / "a.csv", text))


@pytest.mark.parametrize("word", ["NULL", "", "0.000"])
def test_qualisys_may_start_with_a_missing_marker(read, word):
    points = CENTRES[1].copy()
    points[0, 0] = np.nan
    motion = read(
        lab.qualisys(CENTRES[0], points).replace("\n0.0\t0.0\t0.0", "\n" + "\t".join([word] * 3))
    )
    assert_allclose(motion.positions[:, 6:14], points, atol=1e-5)


def test_theias_segments(tmp_path):
    motion = lw.read_motion(path := lab.theia(tmp_path / "pose_filt_0.c3d", WALK))
    truth = WALK.positions[:, :14].copy()
    truth[3, 8] = np.nan
    assert_allclose(motion.positions[:, :14], truth, atol=1e-5)
    frames = lw.segment_frames(WALK)
    for name in ("pelvis", "right_thigh"):
        assert_allclose(motion.rotations[name], frames[name], atol=1e-3)
    heel = WALK.joint("left_ankle") + frames["left_foot"] @ [0, -0.04, -0.05]
    assert_allclose(motion.landmarks["left_heel"], heel, atol=1e-5)
    with pytest.raises(lw.InputError, match="cut off"):
        lw.read_motion(saved(path, path.read_bytes()[:-3001]))


POSES = filmed("coco17")
FRAMES = [[] if i == 4 else [pose] for i, pose in enumerate(POSES)]
RESULTS = [lab.ultralytics(people) for people in FRAMES]
JSON = {
    "MMPose": (lab.mmpose(FRAMES), "coco17"),
    "MMPose with names": (lab.mmpose(FRAMES, COCO), None),
    "Ultralytics": (json.dumps(RESULTS), None),
    "as text": (json.dumps([*map(json.dumps, RESULTS)]), None),
    "in lines": ("\n".join(map(json.dumps, RESULTS)), None),
    "numbered": (json.dumps([{"frame": i, "detections": r} for i, r in enumerate(RESULTS)]), None),
    "UTF-16": (json.dumps(RESULTS).encode("utf-16"), None),
}


def assert_poses(keypoints):
    truth = POSES.copy()
    truth[4] = [np.nan, np.nan, 0]
    assert keypoints.names == COCO
    assert_allclose(np.dstack([keypoints.xy, keypoints.confidence]), truth)


@pytest.mark.parametrize("name", JSON)
def test_detectors_json(tmp_path, name):
    text, layout = JSON[name]
    assert_poses(lw.read_keypoints(path := saved(tmp_path / "take1.json", text), layout, **FACTS))
    assert is_input(path) or name in ("as text", "UTF-16")


def test_ultralytics_with_a_file_a_frame(tmp_path):
    for number, result in enumerate(RESULTS):
        assert not is_input(saved(tmp_path / f"clip_{number}.json", json.dumps(result)))
    assert is_input(tmp_path)
    assert_poses(lw.read_keypoints(tmp_path, **FACTS))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"instances": [{"keypoints": [[1, 2, 3]], "keypoint_scores": [1]}]}], "2D predictions"),
        ([{"instances": [{"keypoints": [[1, 2]], "keypoint_scores": [1, 1]}]}], "differ in number"),
        ([{"frame_id": 1, "instances": []}] * 2, "frame 1 twice"),
        ([[{"keypoints": {"x": [1], "y": True}}]], "not an array of numbers"),
        ([[{"name": "person", "box": {}}]], "has no keypoints"),
    ],
)
def test_bad_poses_name_the_cause(tmp_path, content, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.read_keypoints(saved(tmp_path / "a.json", json.dumps(content)), "coco17", **FACTS)


def test_numbers_in_json_are_as_python_reads_them(tmp_path):
    points = POSES + np.random.default_rng(0).random(POSES.shape) / 100
    points[1, 2, :2], points[2, 3, :2] = np.nan, -1.7e308
    poses = [
        {"note": '\\"keypoints": [', "image_id": i, "keypoints": pose.ravel().tolist()}
        for i, pose in enumerate(points)
    ]
    keypoints = lw.read_keypoints(saved(tmp_path / "a.json", json.dumps(poses)), "coco17", **FACTS)
    points[2, 3] = np.nan
    np.testing.assert_array_equal(keypoints.xy, points[..., :2])


FILMED = scenes.film(WALK)
PIXELS = np.dstack([FILMED.xy, 0 * FILMED.xy[..., 0]])
_SCALE = 0.42 / np.linalg.norm(PIXELS[:, 6] - PIXELS[:, 8], axis=1).max()
METRES = (PIXELS - [900, np.nanmax(PIXELS[..., 1]), 0]) * [_SCALE, -_SCALE, 0]
#: Sports2D gives each joint a standard depth.
DEEP = METRES + np.outer([0.1, -0.1] * 7 + [0] * 4, [0, 0, 1])


@pytest.mark.parametrize(
    ("points", "suffix"),
    [(PIXELS, "trc"), (METRES, "trc"), (DEEP, "trc"), (DEEP, "c3d"), (METRES, "csv")],
    ids=["pixels", "metres", "standard depths", "C3D", "CSV"],
)
def test_flat_points_are_lifted_and_never_a_capture(tmp_path, points, suffix):
    path = tmp_path / f"person00.{suffix}"
    if suffix == "c3d":
        c3d(path, lw.JOINTS, np.roll(points, 1, axis=-1), units="m")
    else:
        saved(path, (trc if suffix == "trc" else wide)(lw.JOINTS, points, WALK.times))
    with pytest.raises(lw.InputError, match="no measured depth"):
        lw.read_motion(path)
    keypoints = lw.read_keypoints(path)
    seen, true = (xy - xy.mean(axis=(0, 1)) for xy in (keypoints.xy, FILMED.xy))
    assert_allclose(seen * true.std() / seen.std(), true, atol=0.01)
    errors = lw.limb_angles(lw.lift(keypoints)) - lw.limb_angles(WALK)
    assert np.abs(errors).mean() < 8


def test_flat_pixels_take_their_pictures_size(tmp_path):
    path = saved(tmp_path / "a.trc", trc(lw.JOINTS, PIXELS, WALK.times))
    assert lw.read_keypoints(path, image_size=(2000, 1500)).image_size == (2000, 1500)
    assert_allclose(lw.read_keypoints(path).xy, FILMED.xy, atol=1e-5)


def test_flat_points_that_cannot_be_lifted(read):
    with pytest.raises(lw.InputError, match="z is the same for all points"):
        read(trc(CENTRES[0], METRES[:, 6:14], WALK.times), "trc")
    with pytest.raises(lw.InputError, match="one plane"):
        read(trc(lw.JOINTS, METRES[..., [0, 1, 0]], WALK.times), "trc")


@pytest.mark.parametrize("units", [None, "mm"])
@pytest.mark.parametrize("channels", ["xyz", [*"xyz", "visibility"]])
def test_a_four_metre_forearm_is_refused_by_name(read, units, channels):
    points = (WALK.positions - [-3, 2, 0] - scenes.pelvis(WALK)[:, None] * [0, 0, 1]) * [1, -1, -1]
    points[:, 5] += 14 * (points[:, 5] - points[:, 3])
    rows = np.dstack([1000 * points, np.ones(points.shape[:2])])[..., : len(channels)]
    with pytest.raises(lw.InputError, match="right forearm" + ", of 3.. m," * bool(units)):
        read(wide(lw.JOINTS, rows, WALK.times, channels=channels), units=units)


def test_a_unit_that_gives_nobodys_size_is_refused(read):
    with pytest.raises(lw.InputError, match=r"legs are 8\.\d m long"):
        read(wide(lw.JOINTS, 1000 * WALK.positions, WALK.times), units="cm")


def test_a_triangulated_table_with_visibilities_is_a_motion(read):
    points = np.add(WALK.positions, [5, 0, 5])
    rows = np.dstack([1000 * points, np.ones((len(WALK), 18))])
    motion = read(wide(lw.JOINTS, rows, WALK.times, channels=[*"xyz", "visibility"]))
    assert_allclose(motion.positions, points, atol=1e-6)


def test_a_joint_that_flies_off_is_missing(read):
    points = WALK.positions.copy()
    points[3, 4] += 3
    points[5, 9] -= 2
    motion = read(wide(lw.JOINTS, points, WALK.times))
    points[3, 4] = points[5, 9] = np.nan
    assert_allclose(motion.positions, points, atol=1e-5)


def test_an_overruled_unit_is_told(tmp_path, capsys):
    def written(scale):
        return saved(tmp_path / "a.trc", trc(lw.JOINTS, WALK.positions * scale, WALK.times, "mm"))

    assert lw.read_motion(written(1000)).unit_doubt is None
    path = written(100)
    assert lw.read_motion(path, units="cm").unit_doubt is None
    with pytest.warns(UserWarning, match=r"a\.trc: .* multiplied by 10\."):
        lw.read_motion(path, options=lw.ReadOptions(end=0.5))
    assert main(["convert", str(path), str(tmp_path / "a.npz")]) == 0
    assert "multiplied by 10." in capsys.readouterr().err
    (tmp_path / "a.npz").unlink()
    (one,) = lw.Study(tmp_path, tmp_path / "out").run()
    assert any("multiplied by 10." in problem for problem in one.problems)
    assert "multiplied by 10." in (one.folder / "report.html").read_text("utf-8")
