"""Motions that are recorded as points: TRC, C3D and CSV."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from limbwise.formats.csv.writer import write_joints
from recordings import TURNS, c3d, long, plug_in_gait, saved, table, trc, wide

WALK = scenes.walk(scenes.clock(0.5))


@pytest.fixture(params=["trc", "csv", "c3d"])
def write(request, tmp_path):
    def write(labels, points, units="m"):
        path, times = tmp_path / f"trial.{request.param}", np.arange(len(points)) / 30
        if request.param == "c3d":
            return c3d(path, labels, points, units=units)
        is_trc = request.param == "trc"
        return saved(
            path, trc(labels, points, times, units) if is_trc else wide(labels, points, times)
        )

    return write


@pytest.fixture
def read(tmp_path):
    def read(text, suffix="csv", **options):
        return lw.read_motion(saved(tmp_path / f"trial.{suffix}", text), **options)

    return read


def stacked(markers):
    return list(markers), np.stack(list(markers.values()), axis=1)


@pytest.mark.filterwarnings("ignore:.*unit that the file states")
@pytest.mark.parametrize("up", TURNS)
@pytest.mark.parametrize(("units", "scale"), [("m", 1), ("mm", 1000), ("mm", 1), ("", 100)])
def test_units_and_up_axis_even_if_the_header_lies(write, up, units, scale):
    motion = lw.read_motion(write(lw.JOINTS, WALK.positions @ TURNS[up].T * scale, units))
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)
    assert_allclose(motion.times, WALK.times, atol=1e-6)


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("heading", [0, 90, 180, 270])
def test_someone_lying_down_is_not_stood_up(read, up, heading):
    turn = Rotation.from_euler("xy", [-90, heading], degrees=True).as_matrix()
    lying = (scenes.squat(scenes.clock(0.1), heading=0).positions - [0, 0.9, 0]) @ turn.T
    lying += [0, 0.1, 0]
    text = wide(lw.JOINTS, lying @ TURNS[up].T, np.arange(4) / 30)
    assert_allclose(read(text, up=up).positions, lying, atol=1e-5)
    if (up, heading) in (("y", 180), ("z", 0)):  # It might as well stand, on no floor.
        with pytest.raises(lw.InputError, match="which way is up"):
            read(text)
    else:
        assert_allclose(read(text).positions, lying, atol=1e-5)


def test_a_cameras_axes_are_not_taken_for_a_handstand(read):
    points = (WALK.positions - [0, 1.75, 4]) * [1, -1, -1]
    with pytest.raises(lw.InputError, match="which way is up"):
        read(wide(lw.JOINTS, points, WALK.times))
    motion = read(wide(lw.JOINTS, points, WALK.times), up="-y")
    assert_allclose(motion.positions[..., 1], WALK.positions[..., 1], atol=0.05)


def test_triangulated_points_with_mediapipes_names_are_a_motion(read):
    names = [joint.replace("toe", "foot_index") for joint in lw.JOINTS]
    motion = read(wide(names, WALK.positions @ TURNS["z"].T * 1000, WALK.times))
    assert_allclose(motion.positions, WALK.positions, atol=1e-6)


def test_our_own_csv_after_a_spreadsheet(read, tmp_path):
    write_joints(WALK, tmp_path / "joints.csv")
    rows = [line.split(",")[::-1] for line in (tmp_path / "joints.csv").read_text().splitlines()]
    motion = read(table([cell.replace("_", " ").title() for cell in rows[0]], rows[1:]))
    assert motion.names == lw.JOINTS
    assert_allclose(motion.positions, WALK.positions, atol=1e-4)


def test_the_floor_is_put_at_zero(write):
    motion = lw.read_motion(write(lw.JOINTS, WALK.positions + np.array([0, -1.2, 3])))
    assert_allclose(motion.positions[..., 1], WALK.positions[..., 1], atol=0.05)


def test_left_handed_axes_are_mirrored_back(write):
    motion = lw.read_motion(write(lw.JOINTS, WALK.positions * [1, 1, -1]))
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)


@pytest.mark.parametrize("written", [np.nan, 0])
def test_a_missing_marker_stays_missing(write, written):
    points = WALK.positions.copy()
    points[3, 4] = points[5, 17] = points[7] = written
    motion = lw.read_motion(write(lw.JOINTS, points))
    missing = ~np.nan_to_num(points).any(axis=-1)
    assert_array_equal(motion.status == lw.Status.MISSING, missing)
    assert np.isnan(motion.positions[missing]).all()


@pytest.mark.parametrize("scene", [scenes.walk, scenes.squat])
def test_plug_in_gait_gives_joint_centres(write, scene):
    truth = scene(scenes.clock(1.5))
    labels, points = stacked(plug_in_gait(truth))
    path = write([f"Anna:{label}" for label in labels], points @ TURNS["z"].T * 1000, "mm")
    motion = lw.read_motion(path)
    errors = np.linalg.norm(motion.positions - truth.positions, axis=-1).max(axis=0)
    # The elbow's estimate allows for the slant of a real forearm, which the mannequin lacks.
    assert errors[2:4].max() < 0.025 and np.delete(errors[:16], [2, 3]).max() < 0.01
    assert np.abs(lw.limb_angles(motion) - lw.limb_angles(truth))[:, 4:].mean() < 1
    assert motion.status[0, 14:].tolist() == [1, 2, 0, 0]


def test_opencap_prefers_markers_on_both_sides_of_a_joint(write):
    markers = {}
    for side in ("left", "right"):
        at = {name: WALK.joint(f"{side}_{name}") for name in ("hip", "knee", "ankle")}
        own = {".ASIS": at["hip"] + 0.1, "HJC": at["hip"]}
        for joint in ("knee", "ankle"):
            own |= {f"_{joint}": at[joint] + 0.03, f"_m{joint}": at[joint] - 0.03}
        markers |= {f"{side[0]}{label}_study": points for label, points in own.items()}
    motion = lw.read_motion(write(*stacked(markers)))
    assert_allclose(motion.positions[:, 6:12], WALK.positions[:, 6:12], atol=1e-5)
    assert np.isnan(motion.positions[:, :6]).all()


def test_two_subjects_need_a_choice(write):
    labels = [f"{who}:{joint}" for who in ("Anna", "Ben") for joint in lw.JOINTS]
    path = write(labels, np.hstack([WALK.positions + np.array([2, 0, 0]), WALK.positions]))
    with pytest.raises(lw.InputError, match="--subject"):
        lw.read_motion(path)
    motion = lw.read_motion(path, options=lw.ReadOptions(subject="Ben"))
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)


def test_anonymous_markers_are_refused_until_mapped(write):
    path = write([f"M{i}" for i in range(18)], WALK.positions)
    with pytest.raises(lw.InputError, match="--joints"):
        lw.read_motion(path)
    motion = lw.read_motion(path, joints={joint: f"M{i}" for i, joint in enumerate(lw.JOINTS)})
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)


@pytest.mark.parametrize("fps", [24, 29.97, 240])
def test_trc_times_overrule_its_rate_unless_they_are_rounded(read, fps):
    times = 1 + np.arange(len(WALK)) / fps
    for written, rate in ((times, 100), (times.round(2), fps), (times.round(3), fps)):
        motion = read(trc(lw.JOINTS, WALK.positions, written, rate=rate), "trc")
        assert_allclose(motion.times, times, atol=1e-6)


@pytest.mark.parametrize(("first", "start"), [(0, 0), (1, 0), (61, 2)])
def test_a_trc_file_without_times_starts_at_its_first_frame(read, first, start):
    lines = trc(lw.JOINTS, WALK.positions, 0 * WALK.times, rate=30).splitlines()
    head, rows = lines[: -len(WALK)], lines[-len(WALK) :]
    rows = [str(first + i) + row.lstrip("0123456789") for i, row in enumerate(rows)]
    assert_allclose(read("\n".join(head + rows), "trc").times, start + WALK.times)


def test_uneven_times_are_kept(read):
    times = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.06, len(WALK)))
    for suffix, writer in (("trc", trc), ("csv", wide)):
        assert_allclose(
            read(writer(lw.JOINTS, WALK.positions, times), suffix).times, times, atol=1e-6
        )


@pytest.mark.parametrize(
    ("heading", "scale"),
    [("time_ms", 1e3), ("Time (s)", 1), ("timestamp", 1e3), ("time [us]", 1e6), ("frame", 30)],
)
def test_a_csv_time_column_in_any_unit(read, heading, scale):
    motion = read(wide(lw.JOINTS, WALK.positions, WALK.times * scale, time=heading), fps=30)
    assert_allclose(motion.times, WALK.times, atol=1e-6)


@pytest.mark.parametrize("form", ["{}.{}", "{} {} (m)", "{1}_{0}", "{}{}", "{}.position.{}"])
def test_csv_headings(read, form):
    motion = read(wide(lw.JOINTS, WALK.positions, WALK.times, form))
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)


@pytest.mark.parametrize("suffix", ["csv", "trc"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", "\t").replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", ",").replace(",", ", "),
        lambda text: text.replace(",", "\t").replace("\t", "  "),
        lambda text: "\ufeffTrial 3, walking\n\n" + text.upper().replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("_z\n", "_z\ns" + ",m" * 53 + ",-\n"),
        lambda text: text.replace("-0.", "\u22120.") + "# the end, at last\n",
        lambda text: text.replace("\t", ",").replace("\n", ",,\n") + ",,,\n",
        lambda text: "\n".join(
            '"' + line.replace("\t", ",").replace(",", '","').replace(".", ",") + '"'
            for line in text.splitlines()
        ),
    ],
)
def test_tables_as_people_save_them(read, suffix, change):
    text = (trc if suffix == "trc" else wide)(lw.JOINTS, WALK.positions, WALK.times)
    motion = read(change(text), suffix)
    assert_allclose(motion.positions, WALK.positions, atol=1e-5)
    assert_allclose(motion.times, WALK.times, atol=1e-6)


def test_a_long_table_in_any_order(read):
    header, *rows = long(lw.JOINTS, WALK.positions, ("Frame", "Joint", "X", "Y", "Z")).splitlines()
    motion = read("\n".join([header, *np.random.default_rng(0).permutation(rows)]), fps=30)
    assert_allclose(motion.positions, WALK.positions, atol=1e-9)


def test_a_vicon_export(read):
    names = ["", ""] + [cell for joint in lw.JOINTS for cell in (f"Anna:{joint}", "", "")]
    rows = [[i + 251, 0, *pose.ravel() * 1000] for i, pose in enumerate(WALK.positions)]
    rows = [["Frame", "Sub Frame", *"XYZ" * 18], ["", ""] + ["mm"] * 54, *rows]
    motion = read("Trajectories\n100\n" + table(names, rows))
    assert_allclose(motion.positions, WALK.positions, atol=1e-9)
    assert motion.times[10] == 2.6


def test_our_own_csv_comes_back_as_it_was(tmp_path):
    status = np.full(WALK.status.shape, 2)
    status[3:6, 4], status[:, 12] = 1, 0
    points = np.where(status[..., None] > 0, WALK.positions[..., ::-1] * 1.2, np.nan)
    motion = lw.Motion(points, [*lw.JOINTS[:-1], "tail"], WALK.times * 90, status=status)
    write_joints(motion, tmp_path / "joints.csv")
    back = lw.read_motion(tmp_path / "joints.csv")
    assert back.names == motion.names
    assert_allclose(back.positions, motion.positions, atol=1e-4)
    assert_allclose(back.times, motion.times)
    assert_array_equal(back.status, status)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-40], "line 17: the row is cut off"),
        (lambda text: text.replace("\n0.1,", "\n0.1,7,"), "line 5: the row has more cells"),
        (lambda text: text.replace("\n0.1,", "\nlost,"), "line 5: 'lost' is not a number"),
        (lambda text: text.replace("\n0.1,", "\n0.0,"), "line 5: its time or frame is not after"),
        (lambda text: text.replace("\n0.1,", "\n,"), "line 5: the time is missing"),
        (lambda text: text.replace("\n0.1,", '\n"0,1",'), "line 5: .* another decimal mark"),
        (lambda text: text.replace("neck_", "head_"), "two columns 'head_x'"),
        (lambda text: text.replace("\n0.1,", "\n#DIV/0!,"), "line 5: '#DIV/0!' is not a number"),
        (lambda text: text.replace("neck_z", "note"), "neck has no z"),
        (lambda text: text.replace("neck_y", "note"), "neck has a z column, but not both"),
        (lambda text: text.replace("time", "take"), "--fps"),
        (lambda text: text.partition("\n")[0], "no rows"),
        (lambda text: text.partition("\n")[2], "no header"),
    ],
)
def test_a_bad_csv_names_the_cause(read, change, cause):
    with pytest.raises(lw.InputError, match=cause):
        read(change(wide(lw.JOINTS, WALK.positions, WALK.times)))
