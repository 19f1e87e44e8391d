from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise import Status
from limbwise.body import mannequin
from scenes import FOCAL, angle_error, changed, clock, film, pelvis, squat, walk

BONES = [(0, 2), (2, 4), (1, 3), (3, 5), (6, 8), (8, 10), (7, 9), (9, 11), (6, 7), (10, 12)]


def knee(motion):
    return lw.clinical_angles(motion)["left_knee_flexion"]


@pytest.mark.parametrize("movement", [squat, walk])
def test_angles_come_back(movement, vector_level):
    truth = movement()
    assert angle_error(lw.lift(film(truth, jitter=2), FOCAL), truth) < 4


def test_result_projects_onto_the_keypoints():
    keypoints = film(walk())
    motion = lw.lift(keypoints)
    assert np.abs(motion.camera.project(motion.positions) - keypoints.xy)[:, :14].mean() < 2


@pytest.mark.parametrize("layout", lw.LAYOUTS)
def test_every_layout_lifts(layout):
    truth = squat()
    stand_ins = {"big_toe": "toe", "small_toe": "toe", "ear": "head"}
    seen = dict(zip(lw.JOINTS, film(truth).xy.transpose(1, 0, 2), strict=True))
    columns = []
    for name in lw.LAYOUTS[layout]:
        side, _, part = name.partition("_")
        part = stand_ins.get(part, part)
        columns.append(
            seen.get(f"{side}_{part}", seen.get(name, seen.get(part, seen["head"] * np.nan)))
        )
    keypoints = lw.Keypoints(np.stack(columns, 1), lw.LAYOUTS[layout], truth.times, (1920, 1080))
    assert len(keypoints.names) == int(layout.rstrip("b")[-2:])
    assert keypoints.from_detector
    assert angle_error(lw.lift(keypoints, FOCAL), truth) < 6


def test_order_of_columns_does_not_matter():
    keypoints = film(walk())
    backwards = changed(keypoints, names=keypoints.names[::-1])
    np.testing.assert_array_equal(lw.lift(backwards).positions, lw.lift(keypoints).positions)


UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.06, 78))


@pytest.mark.parametrize(
    "times", [*(clock(2.5, f) for f in (10, 24, 29.97, 60, 240)), UNEVEN], ids=len
)
def test_frame_rate_does_not_change_angles(times):
    usual, motion = lw.lift(film(squat()), FOCAL), lw.lift(film(squat(times)), FOCAL)
    np.testing.assert_array_equal(motion.times, times)
    assert np.abs(knee(motion) - np.interp(times, usual.times, knee(usual))).mean() < 1.5


def test_clip_length_hardly_matters_and_one_frame_works():
    truth = walk(clock(10), heading=10)
    keypoints = film(truth, scenes.camera((4, 1.2, 13), (1, 0.9, 7)), jitter=1)
    whole = lw.limb_angles(lw.lift(keypoints, FOCAL))
    for rows, limit in ((slice(150, 180), 3), (slice(160, 161), 7)):
        alone = lw.limb_angles(lw.lift(changed(keypoints, rows), FOCAL))
        assert np.abs(alone - whole[rows]).mean() < limit


def test_bones_are_constant_and_in_metres_while_walking_up_to_the_camera():
    truth = walk(clock(3.8), heading=0)
    keypoints = film(truth, scenes.camera((0.8, 1, 6), (0, 0.9, 2)), jitter=1.5)
    motion = lw.lift(keypoints, FOCAL, height=mannequin.HEIGHT)
    for a, b in BONES:
        found, true = (
            np.linalg.norm(m.positions[:, a] - m.positions[:, b], axis=1) for m in (motion, truth)
        )
        assert np.ptp(found) < 1e-9
        assert found[0] == pytest.approx(true[0], abs=0.02)
    assert np.ptp(pelvis(truth)[:, 2]) > 3.5
    assert np.ptp(pelvis(motion)[:, 2]) == pytest.approx(np.ptp(pelvis(truth)[:, 2]), rel=0.06)


def test_height_scales_lengths_and_nothing_else():
    keypoints = film(squat())
    short, tall = lw.lift(keypoints, height=1.2), lw.lift(keypoints, height=1.8)
    np.testing.assert_allclose(1.5 * short.positions, tall.positions, atol=1e-9)


def test_world_is_level_under_a_pitched_camera():
    truth = walk(heading=40)
    middle = pelvis(truth).mean(axis=0)
    view = scenes.camera(middle + np.array([0, 5 * np.tan(np.radians(15)), 5]), middle)
    motion = lw.lift(film(truth, view, jitter=1), FOCAL)
    assert np.degrees(np.arccos(motion.camera.rotation[:, 1] @ view.rotation[:, 1])) < 2.5
    assert np.abs(motion.positions[:, 10:12, 1].min(axis=1) - 0.07).max() < 0.05
    assert abs(lw.clinical_angles(motion)["trunk_forward_lean"].mean() - 3) < 4


@pytest.mark.parametrize("heading", [10, 90])
def test_travel_is_measured_and_planted_feet_stay(heading):
    truth = walk(clock(2.9), heading=heading)
    motion = lw.lift(film(truth, jitter=1), FOCAL)
    found, true = (np.linalg.norm(pelvis(m)[-1] - pelvis(m)[0]) for m in (motion, truth))
    assert true > 2.8
    assert found == pytest.approx(true, rel=0.06)
    speed, true_speed = (
        30 * np.linalg.norm(np.diff(m.joint("left_ankle"), axis=0), axis=1) for m in (motion, truth)
    )
    assert np.median(speed[true_speed < 0.05]) < 0.2


@pytest.mark.parametrize("heading", [30, 45, 60])
def test_peak_of_a_deep_squat_seen_obliquely(heading):
    motion = lw.lift(film(squat(heading=heading, knee=100), jitter=2))
    assert knee(motion).max() == pytest.approx(100, abs=5)


@pytest.mark.parametrize(
    ("joints", "rows"),
    [
        (np.arange(8, 14), slice(30, 35)),
        (np.arange(6, 14), slice(30, 35)),
        (np.arange(14), slice(20, 50)),
    ],
)
def test_exchanged_sides_are_repaired(joints, rows):
    keypoints = film(walk(heading=30), jitter=1)
    clean = lw.lift(keypoints, FOCAL)
    keypoints.xy[rows, joints] = keypoints.xy[rows, joints ^ 1]
    np.testing.assert_allclose(lw.lift(keypoints, FOCAL).positions, clean.positions, atol=1e-6)


def test_legs_follow_a_trunk_that_is_taken_back_to_front():
    """The detector is undecided about the legs at both ends, so only the trunk shows it."""
    truth = mannequin.pose(clock(3), {"left_hip_abduction": 15, "right_hip_abduction": 15})
    keypoints = film(truth, jitter=1)
    exchanged = np.zeros((len(keypoints), 14, 1))
    exchanged[30:60, :8] = 1
    exchanged[:, 8:, 0] = np.interp(np.arange(len(keypoints)), [30, 38, 52, 60], [0, 1, 1, 0])[
        :, None
    ]
    paired = keypoints.xy[:, :14]
    paired += exchanged * (paired[:, np.arange(14) ^ 1] - paired)
    found = lw.lift(keypoints, FOCAL)
    seen = found.camera.view(found.positions)
    assert (seen[40:50, 10, 0] > seen[40:50, 11, 0] + 0.3).all()


@pytest.mark.parametrize("step", [2, 3])
def test_interpolated_keypoints_do_not_pass_for_noiseless_ones(step):
    truth = squat(clock(4))
    noisy = film(truth, jitter=5)
    rows = np.arange(len(noisy))
    between = np.apply_along_axis(lambda x: np.interp(rows, rows[::step], x[::step]), 0, noisy.xy)

    def roughness(xy):
        return np.diff(knee(lw.lift(changed(noisy, xy=xy), FOCAL)) - knee(truth)).std()

    assert roughness(between) < 3 * roughness(noisy.xy)


@pytest.mark.parametrize(("fps", "period"), [(30, 1.1), (30, 0.6), (12, 1.1)])
def test_legs_that_really_cross_are_left_alone(fps, period):
    keypoints = film(walk(clock(2, fps), heading=90, period=period), jitter=2)
    untouched = lw.lift(keypoints, FOCAL, options=lw.LiftOptions(repair_sides=False))
    np.testing.assert_array_equal(lw.lift(keypoints, FOCAL).positions, untouched.positions)


@pytest.mark.parametrize("rows", [slice(40, 41), slice(40, 42)])
def test_a_stray_keypoint_is_ignored(rows):
    keypoints = film(squat(), jitter=1)
    clean = knee(lw.lift(keypoints, FOCAL))
    keypoints.xy[rows, 8] += 90
    assert np.abs(knee(lw.lift(keypoints, FOCAL)) - clean).max() < 5


def test_a_hidden_wrist_is_inferred_for_a_while_and_then_missing():
    keypoints = film(squat(clock(10)))
    keypoints.xy[30:75, 4] = keypoints.xy[120:240, 4] = np.nan
    motion = lw.lift(keypoints, FOCAL)
    expected = np.full(len(motion), Status.SEEN)
    expected[30:75], expected[120:240] = Status.INFERRED, Status.MISSING
    np.testing.assert_array_equal(motion.status[:, 4], expected)
    np.testing.assert_array_equal(
        np.isnan(motion.positions).any(axis=-1), motion.status == Status.MISSING
    )
    assert motion.margins[50:60, 4].mean() > 1.5 * motion.margins[50:60, 5].mean()


def test_legs_that_were_never_seen_are_not_invented():
    motion = lw.lift(changed(film(squat()), names=lw.JOINTS[:8]), FOCAL)
    assert np.isnan(motion.positions[:, 8:14]).all()
    assert np.isnan(knee(motion)).all()
    assert np.isfinite(lw.clinical_angles(motion)["left_elbow_flexion"]).all()


def test_a_detectors_guesses_at_unseen_legs_stay_missing():
    keypoints = film(squat())
    confidence = np.ones((len(keypoints), 18))
    confidence[:, 8:14], confidence[:, 4] = 0.05, 0.05
    motion = lw.lift(changed(keypoints, confidence=confidence))
    assert (motion.status[:, 8:14] == Status.MISSING).all()
    assert (motion.status[:, 4] == Status.INFERRED).all()


def test_an_absence_stays_empty_and_both_stays_share_one_body():
    truth = squat(clock(10))
    keypoints = film(truth)
    keypoints.xy[:10] = keypoints.xy[100:200] = keypoints.xy[250:256] = np.nan
    motion = lw.lift(keypoints, FOCAL)
    assert np.isnan(motion.positions[[*range(10), *range(100, 200)]]).all()
    assert (motion.status[250:256] == Status.INFERRED).all()
    thigh = np.linalg.norm(motion.joint("left_hip") - motion.joint("left_knee"), axis=1)
    assert thigh[50] == pytest.approx(thigh[280])
    assert np.nanmean(np.abs(knee(motion) - knee(truth))) < 4


def test_a_moving_camera_gives_angles_but_no_travel():
    truth = walk(heading=90)
    views = [scenes.camera((1.5, 1.1, 4.5), target) for target in pelvis(truth)]
    xy = [view.project(pose) for view, pose in zip(views, truth.positions, strict=True)]
    motion = lw.lift(
        lw.Keypoints(xy, lw.JOINTS, truth.times, (1920, 1080), camera_moves=True), FOCAL
    )
    assert motion.camera.moves
    assert np.ptp(pelvis(motion)[:, [0, 2]], axis=0).max() < 1e-6
    assert np.abs(knee(motion) - knee(truth)).mean() < 6


def test_lens_distortion_is_undone():
    truth, straight = squat(), scenes.camera(target=(1.6, 0.9, 0), focal=1000)
    lens = lw.Calibration(straight.calibration.matrix, (1920, 1080), [-0.25, 0.08, 0.002, -0.001])
    bent = film(truth, lw.Camera(straight.rotation, straight.translation, lens))
    assert np.abs(bent.xy - film(truth, straight).xy).max() > 15
    expected = lw.lift(film(truth, straight), 1000).positions
    np.testing.assert_allclose(lw.lift(bent, calibration=lens).positions, expected, atol=1e-3)


def test_focal_length_is_estimated_in_the_right_direction():
    truth, found = walk(clock(3), heading=10), []
    for focal, distance in ((850, 5.5), (2300, 9)):
        view = scenes.camera((1.2, 1.1, distance), (0.3, 0.9, 2), focal)
        found.append(lw.lift(film(truth, view)).camera)
    assert found[0].focal < 1300 and found[1].focal > 1450
    assert all(0.05 < camera.focal_spread < 0.25 for camera in found)
    assert lw.lift(film(truth), FOCAL).camera.focal_spread == 0


def test_intervals_widen_with_noise_and_mostly_hold():
    truth = squat(clock(5))
    widths = []
    for jitter in (0, 5):
        motion = lw.lift(film(truth, jitter=jitter), FOCAL)
        margins = lw.angle_margins(motion)["left_knee_flexion"]
        assert np.mean(np.abs(knee(motion) - knee(truth)) <= margins) > 0.75
        widths.append(margins.mean())
    assert widths[0] < widths[1] < 15


def test_the_papers_chain_follows_a_clean_clip():
    times = clock(2)
    raised = {"shoulder_abduction": 14 + 40 * times, "elbow_flexion": 0, "knee_flexion": 0}
    truth = mannequin.pose(times, raised)
    motion = lw.lift(film(truth, scenes.camera((0, 1, 4), (0, 1, 0))), FOCAL, method="paper")
    assert angle_error(motion, truth) < 5
    assert motion.margins is None
    assert 900 < lw.lift(film(truth), method="paper").camera.focal < 2000


def test_long_clips_have_no_seams_and_threads_change_nothing():
    truth = squat(clock(120))
    keypoints = film(truth, jitter=1)
    lw.set_threads(1)
    motion = lw.lift(keypoints)
    lw.set_threads(3)
    np.testing.assert_array_equal(lw.lift(keypoints).positions, motion.positions)
    assert np.abs(np.diff(pelvis(motion), 2, axis=0)).max() < 0.02
    assert np.abs(knee(motion) - knee(truth)).max() < 10


def test_python_threads_agree():
    keypoints = film(walk())
    with ThreadPoolExecutor(3) as pool:
        for motion in pool.map(lw.lift, [keypoints] * 4):
            np.testing.assert_array_equal(motion.positions, lw.lift(keypoints).positions)


def test_array_layout_does_not_matter_and_fitting_arrays_are_not_copied():
    keypoints = film(walk())
    xy = keypoints.xy.astype(np.float32).astype(float)
    xy.flags.writeable = False
    assert changed(keypoints, xy=xy).xy is xy
    expected = lw.lift(changed(keypoints, xy=xy)).positions
    for form in (
        xy.astype(np.float32),
        np.asfortranarray(xy),
        np.repeat(xy, 2, 1)[:, ::2],
        xy.tolist(),
    ):
        np.testing.assert_array_equal(lw.lift(changed(keypoints, xy=form)).positions, expected)


@pytest.mark.parametrize("method", ["learnt", "paper"])
@pytest.mark.parametrize("seed", range(12))
def test_nonsense_gives_an_error_or_a_consistent_result(seed, method):
    rng = np.random.default_rng(seed)
    frames = rng.integers(1, 60)
    xy = rng.normal(500, 10.0 ** rng.uniform(-4, 4), (frames, 18, 2))
    xy[rng.random((frames, 18)) < rng.random()] = np.nan
    times = np.cumsum(10.0 ** rng.uniform(-5, 1, frames))
    try:
        motion = lw.lift(lw.Keypoints(xy, lw.JOINTS, times, (1000, 1000)), method=method)
    except lw.InputError:
        return
    np.testing.assert_array_equal(np.isfinite(motion.positions).all(axis=-1), motion.status > 0)
