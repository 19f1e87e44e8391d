"""All formats together: the command line, damaged files, and files from real producers."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import limbwise as lw
import recordings
import scenes
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import load_motion
from limbwise.cli import main
from limbwise.formats.c3d.reader import read_c3d
from limbwise.formats.kinds import is_input
from limbwise.formats.mocap import motion_of
from recordings import filmed, saved

FILES = lw.ReadOptions(fps=30, image_size=(1920, 1080), layout="blazepose33")
ARGUMENTS = ["--fps", "30", "--image-size", "1920x1080", "--layout", "blazepose33"]
NAMES = ["a.bvh", "a.amc", "a.c3d", "a.trc", "a.csv", "long.csv", "dlc.csv", "a.json", "frames"]


def write_samples(folder):
    walk, points = scenes.walk(scenes.clock(0.2)), filmed("blazepose33", 0.2)
    asf, amc, _ = recordings.acclaim()
    poses = [{"image_id": i, "keypoints": pose.ravel().tolist()} for i, pose in enumerate(points)]
    texts = {
        "a.bvh": recordings.bvh()[0],
        "a.asf": asf,
        "a.amc": amc,
        "a.trc": recordings.trc(lw.JOINTS, walk.positions, walk.times),
        "a.csv": recordings.wide(lw.JOINTS, walk.positions, walk.times),
        "long.csv": recordings.long(range(33), recordings.mediapipe(points)),
        "dlc.csv": recordings.deeplabcut(lw.LAYOUTS["blazepose33"], points[:, None]),
        "a.json": json.dumps(poses),
    }
    for name, text in texts.items():
        saved(folder / name, text)
    recordings.c3d(folder / "a.c3d", lw.JOINTS, walk.positions)
    recordings.openpose(folder / "frames", points[:, None])
    return folder


@pytest.fixture
def samples(tmp_path):
    return write_samples(tmp_path)


def analyze(path, out, *arguments):
    return main(["analyze", str(path), "-o", str(out), *map(str, arguments)])


def test_a_plain_folder_gives_all_of_its_inputs_or_names_those_that_it_cannot(samples):
    (samples / "clip.mp4").write_bytes(b"footage")
    for unusable in (["a.json", "clip.mp4", "frames"], ["a.amc"], ["dlc.csv"], ["long.csv"]):
        with pytest.raises(lw.InputError, match=".*".join([*unusable, "limbwise index"])):
            lw.Library.from_folder(samples)
        for name in unusable:
            (samples / name).rename(samples / f".{name}")
    assert lw.Library.from_folder(samples).names == ["a", "a.c3d", "a.csv", "a.trc"]


@pytest.mark.parametrize("name", NAMES)
def test_analyze_takes_every_format(samples, name):
    needed = {"a.amc": ARGUMENTS[:2], "dlc.csv": ARGUMENTS[:4]}.get(name, ARGUMENTS)
    needed = [] if name in ("a.bvh", "a.c3d", "a.trc", "a.csv") else needed
    assert analyze(samples / name, samples / "out", *needed) == 0
    summary = json.loads((samples / "out" / "summary.json").read_text())
    assert summary["frames"] == {"a.bvh": 9, "a.amc": 6}.get(name, 7)
    assert summary["settings"]["files"]["fps"] == (30 if needed else None)
    assert summary["angles"]["left_knee_flexion"]["seen"] == 1


def test_mapping_units_and_axis_from_arguments_or_config(tmp_path):
    text, truth = recordings.bvh(unit=0.02, up="-z")
    path = saved(tmp_path / "a.bvh", text.replace("LeftLeg", "b7"))
    mapping = saved(tmp_path / "rig.toml", 'left_knee = "b7"')
    config = '[files]\nunits = 0.02\nup = "-z"\n[files.joints]\nleft_knee = "b7"'
    for arguments in (
        ["--joints", mapping, "--units", "0.02", "--up=-Z"],
        ["--config", saved(tmp_path / "config.toml", config)],
    ):
        assert analyze(path, tmp_path / "out", *arguments) == 0
        assert_allclose(lw.read_motion(tmp_path / "out/motion.npz").positions, truth, atol=1e-6)


@pytest.mark.parametrize(
    "given",
    [{"fps": 0}, {"layout": "coco"}, {"up": "w"}, {"units": "yd"}, {"joints": {"tail": "a"}}],
    ids=str,
)
def test_options_check_themselves(given):
    with pytest.raises(lw.InputError, match=next(iter(given))):
        lw.ReadOptions(**given)


def test_walking_a_folder_finds_each_recording_once(samples):
    analyze(samples / "a.bvh", samples / "out")
    for name in ("clip.MP4", "notes.txt", "._a.bvh", "trial.mot"):
        saved(samples / name, "text")
    found = {path.relative_to(samples).as_posix() for path in samples.rglob("*") if is_input(path)}
    assert found == {*NAMES, "clip.MP4", "out", "out/motion.npz"}
    assert not is_input(samples / "absent.bvh")


def damaged(content, rng):
    content, at = bytearray(content), int(rng.integers(len(content)) * rng.choice([1, 0.2]))
    size, kind = rng.integers(1, 30), rng.integers(4)
    if kind == 0:
        del content[at:]
    elif kind == 1:
        del content[at : at + size]
    elif kind == 2:
        content[at:at] = content[at : at + size]
    else:
        content[at] = rng.choice([*b'\n\t ,;"{}[]-.e90x', rng.integers(256)])
    return content


@pytest.mark.parametrize("name", [*NAMES[:-1], "a.asf"])
def test_damage_gives_a_motion_or_an_input_error(samples, name):
    rng, content, refused = np.random.default_rng(0), (samples / name).read_bytes(), 0
    options = InputOptions(settings=lw.Settings(files=FILES), shared=True)
    for _ in range(40):
        saved(samples / name, damaged(content, rng))
        try:
            assert load_motion(samples / name.replace("asf", "amc"), options).names == lw.JOINTS
        except lw.InputError as error:
            assert str(samples) in str(error)
            refused += 1
    assert refused


@pytest.mark.parametrize("size", [100, 520, 1051, 1074])
def test_a_c3d_cut_off_before_its_frames(samples, size):
    with pytest.raises(lw.InputError, match=r"not a C3D|cut off"):
        lw.read_motion(saved(samples / "a.c3d", (samples / "a.c3d").read_bytes()[:size]))


@pytest.mark.parametrize(
    ("name", "frames", "fps", "leg", "deepest_knee"),
    [
        ("02_01.amc", 343, 120, 0.84, 73),
        ("Qualisys.c3d", 340, 200, 0.74, 65),
        ("cmu1_jumping_jacks.bvh", 125, 30, 0.84, 63),
        ("cmu_daz_09_01.bvh", 145, 120, 0.82, 122),
        ("cmu_motionbuilder_05_20.bvh", 1095, 120, 0.82, 80),
        ("fair1_dab.bvh", 339, 30, 0.83, 57),
        ("rokoko_jesse_dance.bvh", 1007, 100, 0.865, 132),
        ("opencap_markers.trc", 861, 100, 0.94, 97),
        ("pose2sim_balancing.trc", 100, 60, 0.84, 67),
    ],
)
def test_real_motions_stand_on_the_floor(shared, name, frames, fps, leg, deepest_knee):
    motion = lw.read_motion(shared / "formats" / name, fps=120)
    body, knee = motion.positions, lw.clinical_angles(motion)["left_knee_flexion"]
    assert len(motion) == frames
    assert (frames - 1) / motion.duration == pytest.approx(fps, rel=1e-3)
    bones = np.linalg.norm(np.diff(body[:, [6, 8, 10]], axis=1), axis=-1)
    assert np.median(bones.sum(axis=1)) == pytest.approx(leg, abs=0.01)
    assert abs(body[:, :14, 1].min()) < 0.07
    assert np.median(body[:, 0, 1] - body[:, 6, 1]) > 0.3
    assert knee.min() > -3 and knee.max() == pytest.approx(deepest_knee, abs=1)


def test_the_real_amc_matches_the_same_take_from_another_converter(shared):
    found = lw.read_motion(shared / "formats/02_01.amc", fps=120).positions[::4, :14]
    errors = found - np.load(shared / "mocap/clips/cmu_02_01.npy")[:, :14]
    assert np.abs(errors - errors.mean(axis=(0, 1))).mean() < 0.002


def test_outer_markers_alone_give_nearly_the_same_joints(shared):
    capture = read_c3d(shared / "formats/Qualisys.c3d", FILES)
    outer = ["" if label[2:] in ("FME", "TAM", "HME") else label for label in capture.labels]
    both, alone = (motion_of(c, FILES) for c in (capture, replace(capture, labels=outer)))
    errors = np.linalg.norm(both.positions - alone.positions, axis=-1).mean(axis=0)
    assert np.all(errors[[2, 3, 8, 9, 10, 11]] < np.repeat([0.0075, 0.0105, 0.0155], 2))
    assert np.abs(lw.limb_angles(both) - lw.limb_angles(alone)).mean(axis=0).max() < 2.5


def test_real_keypoints(shared, tmp_path):
    folder, stills = shared / "formats/openpose_body25b", shared / "formats/coco_annotations.json"
    calibration = ["--calibration", shared / "formats/calibration.toml", "--camera", "cam01"]
    assert analyze(folder, tmp_path, "--layout", "body25b", "--fps", "60", *calibration) == 0
    triangulated = lw.read_motion(shared / "formats/pose2sim_balancing.trc")
    assert scenes.angle_error(lw.read_motion(tmp_path / "motion.npz"), triangulated) < 15
    assert len(lw.read_people(stills)) == 12
    assert lw.read_keypoints(stills).xy[0, 0].tolist() == [367, 81]
    assert analyze(stills, tmp_path) == 0


@pytest.mark.parametrize(
    ("name", "cause"), [("Optotrak.c3d", "Marker_1, Marker_2"), ("pose2sim_ik.mot", "no joint pos")]
)
def test_real_files_without_a_body_are_refused(shared, name, cause):
    with pytest.raises(lw.InputError, match=cause):
        load_motion(shared / "formats" / name)
