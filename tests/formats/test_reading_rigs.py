"""BVH and ASF/AMC."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
from limbwise._core import formats
from recordings import RIGS, acclaim, bvh, saved


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: lw.read_motion(saved(tmp_path / "take.BVH", text), **options)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("moves", [None, "whole", "relative"])
def test_any_rotation_orders_and_channels(read, seed, moves, vector_level):
    text, truth = bvh(seed, moves=moves, frames=1 + seed)
    motion = read(text)
    assert motion.names == lw.JOINTS
    assert_allclose(motion.positions, truth, atol=1e-6)


@pytest.mark.parametrize("rig", RIGS)
def test_usual_rigs(read, rig):
    text, truth = bvh(rig=rig)
    assert_allclose(read(text).positions, truth, atol=1e-6)


@pytest.mark.parametrize("unit", [1, 0.1, 0.01, 0.001, 0.0254, 0.0254 / 0.45, 0.3048])
@pytest.mark.parametrize("up", ["y", "z", "x", "-y"])
def test_units_and_up_axis_are_worked_out(read, unit, up):
    text, truth = bvh(unit=unit, up=up)
    assert_allclose(read(text).positions, truth, atol=1e-5)


def test_arbitrary_units_give_a_usual_body_unless_told(read):
    text, truth = bvh(unit=0.039)
    assert_allclose(read(text).positions, truth, rtol=0.02, atol=1e-6)
    assert_allclose(read(text, height=1.2).positions, truth * 1.2 / 1.7, rtol=0.02, atol=1e-6)
    assert_allclose(read(text, units=0.039, height=1.2).positions, truth, atol=1e-6)


@pytest.mark.parametrize("fps", [24, 29.97, 60, 240])
def test_the_rate_is_the_files_own(read, fps):
    assert_allclose(read(bvh(step=1 / fps)[0], fps=10).times, np.arange(9) / fps, rtol=1e-6)


def test_a_missing_rate_is_asked_for(read):
    text = bvh(step=0)[0]
    with pytest.raises(lw.InputError, match="--fps"):
        read(text)
    assert read(text, fps=50).times[5] == 0.1


@pytest.mark.parametrize("declared", [0, 3, 10**12])
def test_rows_overrule_the_declared_count(read, declared):
    assert len(read(bvh()[0].replace("Frames: 9", f"Frames: {declared}"))) == 9


def test_a_leading_t_pose_is_dropped(read):
    text, truth = bvh(rest=True)
    motion = read(text)
    assert_allclose(motion.positions, truth[1:], atol=1e-6)
    assert motion.times[0] == pytest.approx(1 / 30)


def test_frames_in_which_a_rig_leaves_its_t_pose_go_with_it(read):
    text, truth = bvh(rest=True, step=1 / 240)
    lines = text.splitlines()
    rest, first = (np.array(line.split(), float) for line in lines[-9:-7])
    halfway = rest + ((first - rest + 180) % 360 - 180) / 2
    lines.insert(-8, " ".join(map(str, halfway)))
    assert_allclose(read("\n".join(lines)).positions, truth[1:], atol=1e-6)


def test_an_end_site_at_the_nose_is_no_head_top(read):
    text = bvh()[0].replace("OFFSET 0.00000000 13.00000000 0.00000000", "OFFSET 0 0 13")
    assert read(text).status[0, -2:].tolist() == [lw.Status.SEEN, lw.Status.MISSING]


def test_a_t_pose_that_is_held_stays(read):
    lines = bvh(rest=True)[0].splitlines()
    assert len(read("\n".join(lines[:-8] + [lines[-9]] * 8))) == 9


def test_results_do_not_depend_on_threads(read):
    text, truth = bvh(frames=1100)
    lw.set_threads(1)
    alone = read(text).positions
    lw.set_threads(3)
    assert_array_equal(read(text).positions, alone)
    assert_allclose(alone, truth, atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("\n", " \n\n").replace(" ", "\t"),
        lambda text: text.replace("\n{", " {").rstrip(),
        lambda text: text.replace(".", ","),
        lambda text: "Exported take\n" + text.lower(),
        lambda text: re.sub(r"-?\d+\.\d+", lambda number: f"{float(number[0]):+.10e}", text),
    ],
)
def test_other_spellings_of_one_file(read, change):
    text, truth = bvh()
    assert_allclose(read(change(text)).positions, truth, atol=1e-6)


def test_numbers_are_converted_as_python_does(vector_level):
    rng = np.random.default_rng(0)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-9, 10, 3000)
    forms = ["{:.0f}", "{:.1f}", "{:.4f}", "{:.8f}", "{:.9f}", "{:g}", "{!r}", "{:E}", "{:#.0f}"]
    words = [rng.choice(forms).format(v) for v in values.tolist()] + [".5", "-.5", "007", "+1"]
    head = "HIERARCHY ROOT a { CHANNELS 1 Xposition } MOTION Frames: 1 Frame Time: 1\n"
    found = formats.Bvh((head + "\n".join(words)).encode()).locate([0])[:, 0, 0]
    assert found.tolist() == [float(word) for word in words]


@pytest.mark.parametrize(
    "word", ["-", ".", "-.", "1..2", "1-2", "--1", "1e", "12x", "1e999", "+-1"]
)
def test_a_word_that_is_no_number(word, vector_level):
    head = "HIERARCHY ROOT a { CHANNELS 1 Xposition } MOTION Frames: 1 Frame Time: 1\n1\n"
    with pytest.raises(lw.InputError, match=r"line 3: .* is not a number"):
        formats.Bvh((head + word + "\n1" * 20).encode()).locate([0])


def test_long_numbers_with_a_decimal_comma_are_exact():
    values = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-25, 25).repeat(10)
    text = "\n".join(f"{value!r};{value:.3f}" for value in values.tolist()).replace(".", ",")
    found = formats.read_table(text.encode(), 0, ";", [formats.CellKind.NUMBER] * 2)[0]
    assert found.tolist() == [
        float(word) for word in text.replace(",", ".").replace(";", " ").split()
    ]


def test_an_unknown_rig_lists_what_did_not_map_and_takes_a_mapping(read):
    text, truth = bvh()
    text = text.replace("LeftForeArm", "Bone.012").replace("RightHand", "Bone.013")
    with pytest.raises(
        lw.InputError, match=r"maps to left_elbow, right_wrist\..*Bone.012, Bone.013"
    ):
        read(text)
    motion = read(text, joints={"left_elbow": "bone.012", "right_wrist": []})
    truth[:, 5] = np.nan
    assert_allclose(motion.positions, truth, atol=1e-6)
    assert not motion.status[:, 5].any()
    with pytest.raises(lw.InputError, match="mapped to 'Elbow', but it has Hips"):
        read(text, joints={"left_elbow": "Elbow"})


def test_a_rigs_controls_are_no_second_character(read):
    text, truth = bvh()
    names = (
        f"IK_{side}{part}" for side in ("Left", "Right") for part in ("Arm", "Hand", "Leg", "Foot")
    )
    controls = "".join(f"JOINT {name} {{ OFFSET 0 9 0 CHANNELS 0 }}\n" for name in names)
    motion = read(text.replace("JOINT Spine", controls + "JOINT Spine"))
    assert_allclose(motion.positions, truth, atol=1e-6)


def test_a_mapping_that_makes_no_body_is_refused(read):
    with pytest.raises(lw.InputError, match="proportions"):
        read(bvh()[0], joints={"left_knee": "LeftFoot", "right_knee": "RightFoot"})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-30], r"line \d+: \d+ values for 63 channels; the file is cut off"),
        (lambda text: text + "1 " * 64, "64 values for 63 channels"),
        (lambda text: text.partition("MOTION")[0], "ends before its MOTION"),
        (lambda text: text.partition("0.033333333")[0] + "0.03", "no frames"),
        (lambda text: text.replace("Frame Time", "Rate"), "Frame Time"),
        (lambda text: text.replace("}", "", 1), "never closed"),
        (lambda text: text.replace("Xposition", "Xscale"), "line 5: 'Xscale' is not a channel"),
        (lambda text: text.replace("91.000000", "nan"), "'nan' is not a number"),
        (lambda text: text.replace("0.200000 91", "0.2.0 91"), "'0.2.0' is not a number"),
        (lambda text: text.replace("RightArm", "LeftArm"), "name the same point"),
        (lambda text: text.encode("utf-16"), "UTF-8"),
        (lambda text: "hello", "not a BVH"),
        (lambda text: "", "is empty"),
        (lambda text: "HIERARCHY\n" + "JOINT a {\n" * 20_000, "over 10,000 joints"),
    ],
)
def test_a_bad_bvh_names_the_cause(read, change, cause):
    with pytest.raises(lw.InputError, match=f"take.BVH.*{cause}"):
        read(change(bvh()[0]))


@pytest.mark.parametrize("seed", range(6))
def test_acclaim_with_any_bone_axes(tmp_path, seed, vector_level):
    asf, amc, truth = acclaim(seed)
    saved(tmp_path / "07.asf", asf), saved(tmp_path / "08.asf", "another subject's")
    motion = lw.read_motion(saved(tmp_path / "07_01.amc", amc), fps=120)
    assert_allclose(motion.positions, truth, atol=1e-9)
    assert_allclose(motion.times, np.arange(6) / 120)


def test_acclaim_needs_its_rate_and_its_own_skeleton(tmp_path):
    asf, amc, truth = acclaim()
    path, skeleton = saved(tmp_path / "07_01.amc", amc), saved(tmp_path / "08.asf", asf)
    with pytest.raises(lw.InputError, match=r"08.asf\); give --skeleton"):
        lw.read_motion(path, fps=120)
    options = lw.ReadOptions(skeleton=skeleton)
    with pytest.raises(lw.InputError, match="--fps"):
        lw.read_motion(path, options=options)
    motion = lw.read_motion(saved(path, ":SAMPLES-PER-SECOND 60\n" + amc), options=options)
    assert motion.times[3] == 0.05
    assert_allclose(motion.positions, truth, atol=1e-9)
    with pytest.raises(lw.InputError, match="skeleton alone"):
        lw.read_motion(skeleton)


def test_acclaim_in_radians(tmp_path):
    asf, amc, truth = acclaim()
    lines = [line.split() for line in amc.replace("DEGREES", "RADIANS").splitlines()]
    for words in lines:
        first = 4 if words[0] == "root" else 1
        words[first:] = [str(np.radians(float(word))) for word in words[first:]]
    saved(tmp_path / "skeleton.asf", asf)
    path = saved(tmp_path / "walk.amc", "\n".join(map(" ".join, lines)))
    assert_allclose(lw.read_motion(path, fps=60).positions, truth, atol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\nlshin ", "\ntail ", "no bone 'tail'"),
        ("\nlshin ", "\nlshin 1 2 3 ", "'lshin' has . values"),
        ("root to_waist", "root to_waist to_waist", "two parents"),
        ("direction 0 0 1", "direction 0 up 1", "direction needs 3 numbers"),
        (":hierarchy", "", "no :hierarchy"),
        ("\n5\n", "\n3\n", "times must increase"),
    ],
)
def test_a_bad_acclaim_pair_names_the_cause(tmp_path, old, new, cause):
    asf, amc, _ = acclaim()
    saved(tmp_path / "a.asf", asf.replace(old, new) if old not in amc else asf)
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(saved(tmp_path / "a.amc", amc.replace(old, new)), fps=120)


def test_an_amc_cut_off_between_lines(tmp_path):
    asf, amc, _ = acclaim()
    saved(tmp_path / "a.asf", asf)
    with pytest.raises(lw.InputError, match="cut off"):
        lw.read_motion(saved(tmp_path / "a.amc", "\n".join(amc.splitlines()[:-3])), fps=120)
