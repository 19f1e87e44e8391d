import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
import scenes
from recordings import deeplabcut, filmed, long, mediapipe, openpose, saved, wide

SIZE = (1920, 1080)
FACTS = {"fps": 30, "image_size": SIZE}
COCO, BLAZE = lw.LAYOUTS["coco17"], lw.LAYOUTS["blazepose33"]


def assert_holds(keypoints, names, points):
    assert keypoints.names == tuple(names)
    assert_allclose(keypoints.xy, points[..., :2], atol=2e-3)
    assert_allclose(keypoints.confidence, points[..., 2], atol=1e-6)
    assert_allclose(keypoints.times, np.arange(len(points)) / 30, atol=1e-6)
    assert keypoints.image_size == SIZE


def smaller(points):
    return points * [0.5, 0.5, 1]


def results(frames, name="{}.jpg"):
    return [
        {"image_id": name.format(i), "category_id": 1, "keypoints": pose.ravel().tolist()}
        for i, people in enumerate(frames)
        for pose in people
    ]


@pytest.mark.parametrize("layout", lw.LAYOUTS)
def test_openpose_in_every_layout(tmp_path, layout):
    points = filmed(layout)
    points[3, 5] = 0
    frames = [[] if i in (0, 7) else [pose] for i, pose in enumerate(points)]
    keypoints = lw.read_keypoints(openpose(tmp_path, frames, "cam2_{}.json"), layout, **FACTS)
    points[3, 5] = points[0] = points[7] = [np.nan, np.nan, 0]
    assert_holds(keypoints, lw.LAYOUTS[layout], points)


@pytest.mark.parametrize(
    ("layout", "choices"), [("body25", "body25 or body25b"), ("coco17", "coco17 or h36m17")]
)
def test_a_layout_is_never_guessed_from_the_shape(tmp_path, layout, choices):
    folder = openpose(tmp_path, filmed(layout)[:, None])
    with pytest.raises(lw.InputError, match=f"--layout {choices}.*--fps.*--image-size"):
        lw.read_keypoints(folder)
    with pytest.raises(lw.InputError, match=f"has 26 points.*{choices}"):
        lw.read_keypoints(folder, "HALPE_26", **FACTS)


def test_an_image_size_the_wrong_way_round_is_refused(tmp_path):
    folder = openpose(tmp_path, (filmed("body25") + np.array([400, 0, 0]))[:, None])
    with pytest.raises(lw.InputError, match="width, then height"):
        lw.read_keypoints(folder, "body25", 30, SIZE[::-1])


def test_a_folder_of_two_videos_or_with_a_bad_frame(tmp_path):
    openpose(tmp_path, filmed("body25")[:, None])
    bad = saved(tmp_path / "clip_000000000003_keypoints.json", '{"people": [')
    with pytest.raises(lw.InputError, match=f"{bad.name}: not valid JSON"):
        lw.read_keypoints(tmp_path, "body25", **FACTS)
    openpose(tmp_path, filmed("body25")[:, None], "other_{}.json")
    with pytest.raises(lw.InputError, match="several videos: clip_, other_"):
        lw.read_keypoints(tmp_path, "body25", **FACTS)


@pytest.mark.parametrize("kind", ["openpose", "alphapose", "deeplabcut"])
def test_people_in_any_order_become_one_track_each(tmp_path, kind):
    rng, points = np.random.default_rng(0), filmed("coco17")
    frames = np.array([rng.permutation([pose, smaller(pose)]) for pose in points])
    path = {
        "openpose": lambda: openpose(tmp_path, frames),
        "alphapose": lambda: saved(tmp_path / "a.json", json.dumps(results(frames)[::-1])),
        "deeplabcut": lambda: saved(tmp_path / "a.csv", deeplabcut(COCO, frames)),
    }[kind]()
    first, second = lw.read_people(path, "coco17", **FACTS)
    assert_holds(first, COCO, points)
    assert_holds(second, COCO, smaller(points))
    assert_array_equal(lw.read_keypoints(path, "coco17", **FACTS, person=2).xy, second.xy)
    with pytest.raises(lw.InputError, match=r"no person 3.*shows 2"):
        lw.read_keypoints(path, "coco17", **FACTS, person=3)


def test_alphapose_leaves_out_empty_frames_and_may_score_to_six(tmp_path):
    points = filmed("halpe26")
    whole = np.hstack([points, points[:, :1].repeat(110, axis=1)]) * [1, 1, 6 / 0.9]
    frames = [[] if i == 4 else [pose] for i, pose in enumerate(whole)]
    path = saved(tmp_path / "alphapose-results.json", json.dumps(results(frames)))
    points[..., 2], points[4] = 1, [np.nan, np.nan, 0]
    assert_holds(lw.read_keypoints(path, "halpe136", **FACTS), lw.LAYOUTS["halpe26"], points)


def coco(points, sizes, step=1):
    images = [
        {"id": f"i{i}", "file_name": f"take2/{i * step:06}.jpg", "width": w, "height": h}
        for i, (w, h) in enumerate(sizes)
    ]
    categories = [{"id": 1, "name": "person", "keypoints": COCO[::-1]}]
    poses = results(points[:, None, ::-1], "i{}")
    return json.dumps({"images": images, "annotations": poses, "categories": categories})


def test_coco_names_its_own_points_and_size(tmp_path):
    points = filmed("coco17")
    points[..., 2], points[2, 3, 2] = 2, 1
    path = saved(tmp_path / "a.json", coco(points, [SIZE] * len(points)))
    keypoints = lw.read_keypoints(path, "h36m17", 30, (640, 480))
    assert_holds(keypoints, COCO[::-1], points[:, ::-1] * [1, 1, 0.5])


@pytest.mark.parametrize(("sizes", "step"), [([SIZE, (2000, 1500)], 1), ([SIZE, SIZE], 5000)])
def test_unrelated_pictures_are_no_movement(tmp_path, sizes, step):
    path = saved(tmp_path / "a.json", coco(filmed("coco17")[:2], sizes, step))
    assert [(len(k), k.image_size) for k in lw.read_people(path)] == [(1, size) for size in sizes]


def test_deeplabcut_with_its_users_names(tmp_path):
    points = filmed("coco17")[:, 5:]
    names = [name.replace("left_", "L").replace("right_", "R") for name in COCO[5:]]
    path = saved(tmp_path / "a.csv", deeplabcut(names, points[:, None]))
    assert_holds(lw.read_keypoints(path, **FACTS), COCO[5:], points)
    saved(path, deeplabcut([*names[:-1], "boot"], points[:, None]))
    with pytest.raises(lw.InputError, match=r"maps to right_ankle.*boot"):
        lw.read_keypoints(path, **FACTS)
    assert_holds(lw.read_keypoints(path, **FACTS, joints={"right_ankle": "boot"}), COCO[5:], points)


def test_deeplabcuts_own_human_model(tmp_path):
    names = "ankle1 knee1 hip1 hip2 knee2 ankle2 wrist1 elbow1 shoulder1 shoulder2 elbow2 wrist2"
    order, points = [*range(6), *range(10, 16)], filmed("mpii16")
    text = deeplabcut([*names.split(), "chin", "forehead"], points[:, None, [*order, 8, 9]])
    keypoints = lw.read_keypoints(saved(tmp_path / "a.csv", text), **FACTS)
    assert_holds(keypoints, [lw.LAYOUTS["mpii16"][i] for i in order], points[:, order])


ENUM = [name.replace("toe", "foot_index").upper() for name in BLAZE]
CHANNELS = ["x", "y", "z", "visibility"]


@pytest.mark.parametrize(
    "write",
    [
        lambda rows, frames: wide(ENUM, rows, frames, "{}_{}", CHANNELS, "frame"),
        lambda rows, frames: wide(range(33), rows, frames, "landmark_{}_{}", CHANNELS, "frame_id"),
        lambda rows, frames: wide(range(1, 34), rows, frames, "{1}{0}", "xyzv", "class"),
        lambda rows, frames: wide(ENUM, rows, frames / 0.03, "{}.{}", CHANNELS, "timestamp_ms"),
        lambda rows, _: long(range(33), rows),
        lambda rows, _: long([f"PoseLandmark.{name}" for name in ENUM], rows),
    ],
)
@pytest.mark.parametrize("divisor", [SIZE, (1, 1)], ids=["fractions", "pixels"])
def test_mediapipe_wide_and_long(tmp_path, write, divisor):
    points = filmed("blazepose33")
    rows = mediapipe(points, divisor)
    rows[4], points[4] = np.nan, [np.nan, np.nan, 0]
    path = saved(tmp_path / "a.csv", write(rows, np.arange(len(rows))))
    assert_holds(lw.read_keypoints(path, **FACTS), BLAZE, points)
    with pytest.raises(lw.InputError, match="--image-size"):
        lw.read_keypoints(path, fps=30)
    with pytest.raises(lw.InputError, match="use read_keypoints"):
        lw.read_motion(path, fps=30)


@pytest.mark.parametrize("divisor", [SIZE, (1, 1)], ids=["fractions", "pixels"])
def test_a_few_landmarks_with_a_depth_are_no_motion(tmp_path, divisor):
    points = filmed("coco17")[:, 5:]
    rows = mediapipe(points, divisor)[..., :3]
    rows[..., 2] = [0.05, -0.05] * 6
    path = saved(tmp_path / "a.csv", wide(COCO[5:], rows, np.arange(len(rows)) / 30))
    assert_allclose(lw.read_keypoints(path, **FACTS).xy, points[..., :2], atol=2e-3)


def test_mediapipes_world_landmarks_are_a_motion(tmp_path):
    truth = scenes.squat(scenes.clock(1))
    columns = [lw.JOINTS.index(name if name in lw.JOINTS else "head") for name in BLAZE]
    world = (truth.positions - scenes.pelvis(truth)[:, None])[:, columns] * [1, -1, -1]
    path = saved(tmp_path / "a.csv", long(range(33), np.dstack([world, world[..., 0] * 0 + 1])))
    motion = lw.read_motion(path, fps=30)
    for name, angles in lw.clinical_angles(truth).items():
        assert_allclose(lw.clinical_angles(motion)[name], angles, atol=0.01)
    with pytest.raises(lw.InputError, match="use read_motion"):
        lw.read_keypoints(path, **FACTS)


def test_a_long_table_with_a_point_twice(tmp_path):
    text = long(range(33), mediapipe(filmed("blazepose33")))
    path = saved(tmp_path / "a.csv", text + text.splitlines()[1])
    with pytest.raises(lw.InputError, match="line 2: its frame has this point twice"):
        lw.read_keypoints(path, **FACTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "no person"),
        ('{"frames": 3}', "not keypoints"),
        ("[3]", "list of objects"),
        ('[{"keypoints": [1, 2, 3]}]', "no image_id"),
        ('[{"keypoints": [1, 2, 3, 4], "image_id": 1}]', "x, y and confidence"),
        ('[{"keypoints": [1, "a", 3], "image_id": 1}]', "not an array of numbers"),
        ('[{"keypoints": [1, 2, 3]}, {"keypoints": [1, 2, 3, 4, 5, 6]}]', "differ"),
        ('{"people": 3}', 'no list "people"'),
        pytest.param("[" * 100_000, "not valid JSON", id="nested"),
    ],
)
def test_bad_json_names_the_cause(tmp_path, text, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.read_keypoints(saved(tmp_path / "a.json", text), "coco17", **FACTS)
