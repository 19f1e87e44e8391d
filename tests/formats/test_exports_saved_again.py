"""Limbwise's exports after an editor, a spreadsheet or another program has saved them."""

import io
import re
import warnings
from functools import cache

import c3d
import ezc3d
import numpy as np
import pandas as pd
import pybvh
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
import scenes
from limbwise.analysis.pipeline import analyze
from limbwise.formats.trc.reader import read_trc
from recordings import TURNS, saved

OWN = [".bvh", ".c3d", ".csv", ".trc"]
WRIST, GAP = lw.JOINTS.index("right_wrist"), slice(20, 30)


@cache
def lifted():
    """With a gap in one wrist, one in the whole body, and a start after 0."""
    motion = lw.lift(scenes.film(scenes.squat(scenes.clock(2)), jitter=2))
    status = motion.status.copy()
    status[GAP, WRIST] = status[40:46] = lw.Status.MISSING
    positions = np.where(status[..., None], motion.positions, np.nan)
    return motion._with(positions=positions, status=status, times=motion.times + 2)


@pytest.fixture
def export(tmp_path):
    """The file, and what it reads as before anyone touches it."""

    def write(suffix, motion=None, **options):
        lw.write_motion(motion or lifted(), path := tmp_path / f"clean{suffix}", **options)
        return path, lw.read_motion(path)

    return write


def again(path, change, **options):
    text = change(path.read_text(encoding="utf-8"))
    return lw.read_motion(saved(path.with_stem("again"), text.encode()), **options)


def assert_same(motion, clean, metres=1e-4):
    assert motion.names == clean.names
    assert_array_equal(motion.status, clean.status)
    assert_allclose(motion.positions, clean.positions, atol=metres)
    assert_allclose(motion.times, clean.times, atol=1e-5)
    assert (motion.margins is None) == (clean.margins is None)
    if clean.margins is not None:
        assert_allclose(motion.margins, clean.margins, atol=1e-4)


def each_number(text, change):
    return re.sub(r"-?\d+\.\d+", lambda number: change(float(number[0])), text)


def in_frames(change):
    """For a BVH file's rows alone."""

    def changed(text):
        head, rows = re.split(r"(?<=\d{12}\n)", text)
        return head + change(rows)

    return changed


@pytest.mark.parametrize("suffix", [".bvh", ".csv", ".trc"])
@pytest.mark.parametrize("is_lifted", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", "  "),
        lambda text: text.upper(),
        lambda text: "Trial 3\n\n" + text.replace("\n", "\t\t\n"),
        lambda text: each_number(text, "{:.9g}".format),
        lambda text: text.replace(",", ";").replace(".", ","),
    ],
)
def test_spelling_changes_nothing(export, suffix, is_lifted, change):
    motion = lifted() if is_lifted else lifted()._with(camera=None, margins=None)
    path, clean = export(suffix, motion)
    assert (clean.margins is not None) == is_lifted
    assert_same(again(path, change), clean)


@pytest.mark.parametrize(("suffix", "head"), [(".trc", 6), (".csv", 1), (".bvh", -61)])
def test_trimmed_frames(export, suffix, head):
    path, clean = export(suffix)
    motion = again(path, lambda text: "\n".join((r := text.splitlines())[:head] + r[head:][22:44]))
    part = clean._rows(slice(22, 44))
    assert_same(motion, part._with(times=clean.times[:22]) if suffix == ".bvh" else part)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_trc_file_through_pandas(export, separator):
    def change(text):
        table = pd.read_csv(io.StringIO(text), sep="\t", names=range(56), dtype=str)
        return table.to_csv(sep=separator, header=False, index=False)

    path, clean = export(".trc")
    assert_same(again(path, change), clean)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_a_rounded_trc_file(export, decimals):
    path, clean = export(".trc")
    motion = again(path, lambda text: each_number(text, f"{{:.{decimals}f}}".format))
    assert_same(motion, clean, 10**-decimals)


def test_a_path_with_our_name_in_it_is_no_mark(export):
    path, _ = export(".trc", scenes.walk())
    text = path.read_text().replace("Limbwise", "Limbwise-lifted/take.trc")
    assert read_trc(saved(path, text), lw.ReadOptions()).marks is None


@pytest.mark.parametrize("decimals", range(6))
@pytest.mark.parametrize("shown", ["g", ".6f"])
def test_rounding_a_bvh_file_never_turns_a_gap_into_a_pose(export, decimals, shown):
    path, clean = export(".bvh")
    rounded = in_frames(lambda rows: each_number(rows, lambda x: f"{round(x, decimals):{shown}}"))
    motion = again(path, rounded)
    kept = np.arange(18) % 6 < decimals
    assert motion.margins is not None and not motion.status[clean.status == 0].any()
    assert_array_equal(motion.status[:, kept], clean.status[:, kept])
    assert motion.status[:, ~kept].max() == lw.Status.INFERRED
    known = motion.status > 0
    assert known.sum() > (0.9 if decimals > 1 else 0.4) * np.count_nonzero(clean.status)
    assert_allclose(
        motion.positions[known], clean.positions[known], atol=0.05 * 10 ** -min(decimals, 3)
    )


def test_a_bvh_file_through_pybvh(export, tmp_path):
    path, clean = export(".bvh", rigid=True)
    read, other = pybvh.read_bvh_file(path, world_up="+y"), tmp_path / "other.bvh"
    for changed in (read, read.scale(0.01), read.scale(10)):
        pybvh.write_bvh_file(changed, other)
        assert_same(lw.read_motion(other), clean._with(times=lw.read_motion(other).times))
    for changed in (
        read.change_euler_order("XYZ"),
        read.resample(90),
        read.reorient_world_up("+z"),
    ):
        pybvh.write_bvh_file(changed, other)
        motion = lw.read_motion(other)
        assert motion.margins is not None and motion.status.max() == lw.Status.INFERRED
        assert not motion.between(21 / 30, 28 / 30).status[:, WRIST].any()
        assert_allclose(motion.positions[0, :, 1], clean.positions[0, :, 1], atol=0.002)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: re.sub("(ROOT|JOINT) ", r"\1 Anna:", text),
        lambda text: text.replace("ForeArm", "LowerArm").replace("tArm", "tUpperArm"),
    ],
)
def test_renamed_bones_keep_their_statuses(export, change):
    path, clean = export(".bvh")
    assert_same(again(path, change), clean)


def test_a_c3d_file_through_other_libraries(export, tmp_path):
    (path, clean), other = export(".c3d"), tmp_path / "other.c3d"
    ezc3d.c3d(str(path)).write(str(other))
    assert_same(lw.read_motion(other), clean)
    with path.open("rb") as file, other.open("wb") as out, warnings.catch_warnings(action="ignore"):
        c3d.Writer.from_reader(c3d.Reader(file), "copy").write(out)
    assert_same(lw.read_motion(other), clean)


def test_a_c3d_file_whose_first_frame_was_moved(export):
    path, clean = export(".c3d")
    content = bytearray(path.read_bytes())
    content[6] += 15
    assert_allclose(lw.read_motion(saved(path, content)).times, clean.times + 0.5)


@pytest.mark.parametrize("suffix", OWN)
def test_options_are_applied_and_keep_the_marks(export, suffix):
    path, clean = export(suffix)
    metres = {".bvh": 0.01, ".c3d": 0.001}.get(suffix, 1)
    assert_same(lw.read_motion(path, units=metres, up="y"), clean)
    half = clean._with(positions=clean.positions / 2, margins=clean.margins / 2)
    assert_same(lw.read_motion(path, units=metres / 2), half)

    hand = "RightHand" if suffix == ".bvh" else "right_wrist"
    mapped = lw.read_motion(path, joints={"left_wrist": hand, "right_wrist": []})
    assert mapped.margins is not None and not mapped.status[:, WRIST].any()
    assert_array_equal(mapped.status[:, WRIST - 1], clean.status[:, WRIST])
    assert_array_equal(mapped.joint("left_wrist"), clean.joint("right_wrist"))

    path, _ = export(suffix, lifted()._with(positions=lifted().positions @ TURNS["z"].T))
    assert_same(lw.read_motion(path, up="z"), clean, 0.002)


def converted(factor, columns, heading=""):
    def change(text):
        table = pd.read_csv(io.StringIO(text))
        chosen = table.filter(regex=columns).columns
        table[chosen] *= factor
        return table.rename(columns={name: name + heading for name in chosen}).to_csv(index=False)

    return change


@pytest.mark.parametrize(("unit", "factor"), [("cm", 100), ("mm", 1000)])
@pytest.mark.parametrize("columns", ["_[xyz]$", "_([xyz]|margin)$"])
@pytest.mark.parametrize("heading", ["", " ({})", "_{}"])
def test_a_table_in_other_lengths(export, unit, factor, columns, heading):
    path, clean = export(".csv")
    assert_same(again(path, converted(factor, columns, heading.format(unit))), clean)


@pytest.mark.parametrize("heading", ["", "_ms"])
def test_a_table_in_milliseconds(export, heading):
    path, clean = export(".csv")
    assert_same(again(path, converted(1000, "^time$", heading)), clean)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (converted(1 / 0.0254, "_[xyz]$"), "unclear unit .a leg is .*--units"),
        (converted(1e6, "^time$"), "times are 33333 apart.*time_us"),
        (lambda text: text.replace("k_x", "k_x_cm").replace("k_y", "k_y_m"), "different units"),
    ],
)
def test_an_unclear_unit_is_named(export, change, cause):
    with pytest.raises(lw.InputError, match=cause):
        again(export(".csv")[0], change)


@pytest.mark.parametrize("suffix", [".csv", ".trc"])
@pytest.mark.parametrize("factor", [0.1, 3.281, 10])
def test_a_leg_that_no_person_has_is_refused(tmp_path, suffix, factor):
    motion = lifted()
    lw.write_motion(motion._with(positions=motion.positions * factor), tmp_path / f"a{suffix}")
    with pytest.raises(lw.InputError, match=r"a leg is .*--units"):
        lw.read_motion(tmp_path / f"a{suffix}")


@pytest.mark.parametrize("height", [0.3, 3])
def test_every_height_that_can_be_given_is_read_back(export, height):
    motion = lw.lift(scenes.film(scenes.squat()), height=height)
    assert_allclose(export(".csv", motion)[1].positions, motion.positions, atol=1e-4)


def test_a_lifted_joint_whose_status_was_deleted_is_not_seen(export):
    path, clean = export(".csv")
    motion = again(path, lambda text: text.replace("right_wrist_status", "note"))
    assert_array_equal(motion.status[:, WRIST], np.minimum(clean.status[:, WRIST], 1))


def test_trc_and_bvh_files_in_other_units(export):
    def in_thousandths(text):
        head, rows = text.split("\n\n")
        return f"{head}\n\n{each_number(rows, lambda x: str(x * 1000))}"

    path, clean = export(".trc")
    assert_same(again(path, in_thousandths), clean)
    path, clean = export(".bvh")
    assert_same(again(path, lambda text: text.replace("Time: 0.033333", "Time: 33.333")), clean)


@pytest.mark.parametrize("suffix", OWN)
@pytest.mark.parametrize(("scale", "rate"), [(0.25, 30), (1, 1), (1, 0.2), (1, 1000)])
@pytest.mark.parametrize("joints", [18, 1])
def test_a_small_child_or_an_odd_rate_is_left_alone(export, suffix, scale, rate, joints):
    walk = scenes.walk(np.arange(12) / rate)
    motion = lw.Motion(walk.positions[:, :joints] * scale, lw.JOINTS[:joints], walk.times)
    assert_same(export(suffix, motion)[1], motion, 0.001)


def test_a_result_folder_is_read(tmp_path):
    lw.write_motion(lifted(), tmp_path / "take.npz")
    analyze(tmp_path / "take.npz", tmp_path / "all/person_1")
    assert_same(lw.read_motion(tmp_path / "all/person_1"), lifted())
    with pytest.raises(lw.InputError, match=r"each person \(person_1\); read one"):
        lw.read_motion(tmp_path / "all")
    with pytest.raises(lw.InputError, match="a folder, but neither a result"):
        lw.read_motion(tmp_path)
