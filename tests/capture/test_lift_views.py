"""Lifting one take from several cameras."""

import numpy as np
import pytest

import dances
import exercises
import limbwise as lw
import scenes
from limbwise import _core
from limbwise.body import mannequin

SECONDS = 8


def dance(times, seed=1):
    return dances.dance(seed, times)


def camera(bearing, focal=1400, size=(1920, 1080), distance=4):
    x, z = distance * np.sin(np.radians(bearing)), distance * np.cos(np.radians(bearing))
    return scenes.camera((x, 1.1, z), focal=focal, size=size)


def filmed(view, movement=dance, start=0.0, seconds=SECONDS, fps=30, speed=1.0, seed=0):
    """On a clock of its own, which starts `start` seconds into the movement."""
    view = view if isinstance(view, lw.Camera) else camera(view)
    own = scenes.clock(seconds, fps)
    points = scenes.film(movement(start + speed * own), view, jitter=3, seed=[seed, round(fps)])
    return scenes.changed(points, times=own)


@pytest.fixture(scope="module")
def front():
    return filmed(0)


@pytest.fixture(scope="module")
def side():
    return filmed(camera(80, 900, (720, 1280)), start=1.013, seconds=6, fps=50)


@pytest.fixture(scope="module")
def both(front, side):
    return lw.lift([front, side])


def test_two_views_are_closer_to_the_truth_and_surer_than_one(front, both):
    truth, alone = dance(front.times), lw.lift(front)
    assert scenes.angle_error(both, truth) < 0.85 * scenes.angle_error(alone, truth)
    shared = slice(60, 180)
    assert both.link_spreads[shared, :, 0].mean() < 0.7 * alone.link_spreads[shared, :, 0].mean()
    np.testing.assert_array_equal(both.times, front.times)


def test_the_clock_and_the_camera_are_found(both, side):
    first, second = both.views
    assert (first.offset, first.angle, second.standing) == (0, 0, "joined")
    assert second.own_time(4.013) == pytest.approx(3, abs=0.005)
    assert (second.start, second.end) == pytest.approx((1.013, 7.013), abs=0.02)
    assert second.angle == pytest.approx(80, abs=5)
    assert second.camera.focal == pytest.approx(900, rel=0.15)
    np.testing.assert_array_equal(first.camera.rotation, both.camera.rotation)
    row = np.abs(side.times - second.own_time(both.times[120])).argmin()
    assert np.abs(second.camera.project(both.positions[120]) - side.xy[row])[:12].mean() < 8


@pytest.mark.parametrize("seed", range(6))
def test_any_rate_place_and_start(seed, front):
    rng = np.random.default_rng(seed)
    start, bearing = rng.uniform(-3, 3), rng.choice([-1, 1]) * rng.uniform(30, 150)
    other = filmed(bearing, start=start, fps=rng.choice([15, 24, 29.97, 60, 120]), seed=seed)
    view = lw.lift([front, other]).views[1]
    assert view.own_time(4) == pytest.approx(4 - start, abs=0.01)
    assert view.angle == pytest.approx(abs(bearing), abs=7)


def test_a_repeated_movement_does_not_slip_by_a_cycle():
    def squats(times):
        return exercises.squats(times + 0.12 * np.sin(0.9 * times), 8, period=1.6, first=0)

    views = filmed(10, squats, seconds=11), filmed(85, squats, start=3.3, seconds=9)
    assert lw.lift(views).views[1].own_time(7) == pytest.approx(3.7, abs=0.02)


def test_a_clock_that_runs_slow_is_followed():
    views = filmed(0, seconds=90, fps=15), filmed(70, seconds=90, fps=15, speed=1.001)
    view = lw.lift(views).views[1]
    assert [view.own_time(1.001 * t) for t in (5, 85)] == pytest.approx([5, 85], abs=0.015)


@pytest.mark.parametrize("epoch", [3000, 1.7e9])
def test_clocks_that_began_long_before_keep_their_offset(epoch, front, side):
    views = [scenes.changed(view, times=epoch + view.times) for view in (front, side)]
    assert lw.lift(views).views[1].starting_offset == pytest.approx(1.013, abs=0.01)


def test_a_view_that_never_meets_the_first_is_joined_through_another():
    views = filmed(0, seconds=4), filmed(120, start=6, seconds=4), filmed(60, start=1, seconds=8.5)
    found = lw.lift(views).views
    assert [view.offset for view in found] == pytest.approx([0, 6, 1], abs=0.02)
    assert np.isnan([found[1].start, found[1].end]).all()


def test_eight_views(front, both):
    motion = lw.lift([front, *(filmed(44 * i, start=0.1 * i, seed=i) for i in range(1, 8))])
    assert [view.offset for view in motion.views] == pytest.approx(np.arange(8) / 10, abs=0.01)
    assert scenes.angle_error(motion, dance(front.times)) < scenes.angle_error(
        both, dance(front.times)
    )


def test_whoever_moves_alike_is_taken(front, side):
    others = [filmed(80, lambda times, seed=seed: dance(times, seed)) for seed in (2, 3)]
    assert lw.lift([front, [others[0], side, others[1]]]).views[1].person == 1


@pytest.mark.parametrize("hidden", [[2, 4], slice(None)], ids=["an arm", "everything"])
def test_what_one_camera_misses_is_taken_from_the_other(hidden, front, side):
    xy = front.xy.copy()
    xy[75:170, hidden] = np.nan
    blind = scenes.changed(front, xy=xy)
    assert np.isnan(lw.lift(blind).positions[120, 4]).all()
    motion = lw.lift([blind, side])
    assert (motion.status[75:170] == motion.status[0]).all()
    errors = lw.limb_angles(motion) - lw.limb_angles(dance(front.times))
    assert np.abs(errors[75:170]).mean() < 6


def test_a_person_who_walks_past_the_first_camera_is_followed_behind_it():
    def walk(times):
        body = dance(times)
        return exercises.moved(body, np.outer(times, [0, 0, 0.9]))

    near = filmed(scenes.camera((1.5, 1.1, 4.5), focal=900), walk)
    xy = np.where((near.times < 3.5)[:, None, None], near.xy, np.nan)
    far = filmed(scenes.camera((9, 1.1, 3), (0, 0.9, 3)), walk)
    motion = lw.lift([scenes.changed(near, xy=xy), far])
    assert motion.camera.view(motion.positions[-2])[:, 2].max() < 0
    assert np.abs(lw.limb_angles(motion) - lw.limb_angles(walk(near.times)))[-60:-1].mean() < 7


def test_a_wrong_detection_is_outvoted(front):
    xy = front.xy.copy()
    xy[100:140, [8, 10, 12]] += [70, -50]
    wrong, truth = scenes.changed(front, xy=xy), lw.limb_angles(dance(front.times))
    alone, together = (
        np.abs(lw.limb_angles(lw.lift(views)) - truth)[105:135, 4:].mean()
        for views in ([wrong], [wrong, filmed(60, seed=1), filmed(-70, seed=2)])
    )
    assert together < 0.5 * alone


def test_keypoints_that_form_no_body_count_as_a_gap(front):
    side = filmed(80)
    xy = side.xy.copy()
    xy[100:145] = xy[100:145].mean(axis=(0, 1)) + np.random.default_rng(0).normal(
        0, 150, (45, 18, 2)
    )
    truth = lw.limb_angles(dance(front.times))
    alone, together = (
        np.abs(lw.limb_angles(lw.lift(views)) - truth)[100:145].mean()
        for views in ([front], [front, scenes.changed(side, xy=xy)])
    )
    assert together < 1.15 * alone


def test_one_view_twice_is_too_close_and_no_surer(front):
    alone, twice = lw.lift(front), lw.lift([front, front])
    assert twice.views[1].standing == "too close"
    assert twice.margins.mean() >= 0.98 * alone.margins.mean()
    assert twice.link_spreads.mean() == pytest.approx(alone.link_spreads.mean(), rel=0.02)
    assert scenes.angle_error(twice, alone) < 1


def test_a_camera_that_was_knocked_counts_until_then(front):
    before, after = filmed(80), filmed(scenes.camera((3.94, 1.1, 0.69), (0, 0.9, 0.6)))
    knocked = scenes.changed(before, xy=np.r_[before.xy[:165], after.xy[165:]])
    motion = lw.lift([front, knocked])
    assert motion.views[1].standing == "moved"
    assert motion.views[1].start < 0.1 and 4 < motion.views[1].end < 5.5
    assert scenes.angle_error(motion, dance(front.times)) < scenes.angle_error(
        lw.lift(front), dance(front.times)
    )


@pytest.mark.parametrize("travels", [0, 1])
def test_a_camera_that_travels_leaves_the_first_view_alone(travels, front, side):
    views = [front, side]
    views[travels] = scenes.changed(views[travels], camera_moves=True)
    motion = lw.lift(views)
    assert motion.views[1].standing == "unsteady" and motion.views[1].camera is None
    np.testing.assert_array_equal(motion.positions, lw.lift(views[0]).positions)


def test_a_person_who_keeps_still_is_joined():
    def still(times):
        return lw.Motion(dance(2 + 1e-3 * times).positions, lw.JOINTS, times)

    assert lw.lift([filmed(0, still), filmed(70, still, seed=1)]).views[1].angle == pytest.approx(
        70, abs=10
    )


def calibrations(*cameras, unit=1):
    return [
        lw.Calibration(
            c.calibration.matrix, c.calibration.image_size, pose=(c.rotation, unit * c.translation)
        )
        for c in cameras
    ]


@pytest.mark.parametrize("unit", [1, 1000])
def test_calibrated_poses_give_the_lengths(unit):
    def tall(times):
        return lw.Motion(1.12 * dance(times).positions, lw.JOINTS, times)

    views, given = (
        [filmed(0, tall), filmed(80, tall)],
        calibrations(camera(0), camera(80), unit=unit),
    )
    motion = lw.lift(views, calibration=given)
    assert motion.assumed_height is None
    found, true = (_core.body.stature(m.positions).mean() for m in (motion, tall(motion.times)))
    assert found == pytest.approx(true, rel=0.03)
    first, second = (view.camera for view in motion.views)
    np.testing.assert_allclose(
        second.rotation @ first.rotation.T, camera(80).rotation @ camera(0).rotation.T, atol=1e-5
    )
    assert lw.lift(views, height=1.6, calibration=given).lifted_height == 1.6


@pytest.mark.parametrize(
    "cameras",
    [
        (camera(80), camera(0)),
        (camera(0), camera(80, distance=6)),
        (camera(0), scenes.camera((3.94, 1.1, 0.69), (0, 0.9, -0.7), focal=1400)),
    ],
    ids=["exchanged", "further off", "turned by 10 degrees"],
)
def test_poses_that_the_person_contradicts_are_refused(cameras, front):
    with pytest.raises(lw.InputError, match="does not have view 2 where it stood"):
        lw.lift([front, filmed(80)], calibration=calibrations(*cameras))


def test_one_calibration_for_all_gives_only_the_lens(front):
    motion = lw.lift([front, filmed(80)], calibration=calibrations(camera(0))[0])
    assert motion.assumed_height and motion.views[1].camera.focal == 1400


@pytest.mark.parametrize(
    ("movement", "message"),
    [
        (lambda times: dance(times, 5), "side.mp4 is not of the same take as front.mp4"),
        (lambda times: dance(1.15 * times), "side.mp4 is not of the same take"),
        (exercises.squats, "side.mp4 is not of the same take"),
        (lambda times: scenes.mirrored(dance(times)), "side.mp4 is a mirror image of front.mp4"),
    ],
)
def test_another_take_is_refused_by_name(movement, message, front):
    with pytest.raises(lw.InputError, match=message):
        lw.lift([front, filmed(80, movement)], names=["front.mp4", "side.mp4"])


def test_people_who_hold_different_postures_are_of_different_takes():
    def holding(**angles):
        return lambda times: exercises.figure(times, **angles)

    sitting = holding(hip_flexion=90, knee_flexion=90, shoulder_abduction=150)
    with pytest.raises(lw.InputError, match="not of the same take"):
        lw.lift([filmed(0, holding()), filmed(70, sitting, seed=1)], offsets=[None, 0])


def test_part_of_an_even_exercise_needs_its_offset():
    def squats(times):
        arms = 140 * (np.exp(-((times - 1.5) ** 2)) + np.exp(-((times - 13.5) ** 2)))
        return exercises.figure(
            times, **mannequin.squatting(times, 1.5) | {"shoulder_abduction": arms}
        )

    views = filmed(0, squats, seconds=10), filmed(80, squats, start=5, seconds=10)
    with pytest.raises(lw.InputError, match="more than one repetition"):
        lw.lift(views)
    assert lw.lift(views, offsets=[None, 4.9]).views[1].offset == pytest.approx(5, abs=0.02)


@pytest.mark.parametrize("offset", [3.0, 100.0])
def test_a_wrong_offset_is_refused(offset, front, side):
    with pytest.raises(lw.InputError, match="at the offset given"):
        lw.lift([front, side], offsets=[None, offset])


@pytest.mark.parametrize(
    ("count", "arguments", "message"),
    [
        (0, {}, "1 to 8 views, not 0"),
        (9, {}, "1 to 8 views, not 9"),
        (1, {"offsets": [0]}, "for several views"),
        (2, {"focal": [1400] * 3}, "focal must be a list with an entry for each of the 2 views"),
        (2, {"focal": [1400, 3]}, "view 2: the focal length"),
        (2, {"offsets": 1.0}, "offsets must be a list"),
        (2, {"offsets": [1, 1]}, "the first view's offset must be 0"),
        (2, {"offsets": [0, np.nan]}, "view 2: its offset"),
        (2, {"method": "paper"}, "one view only"),
        (2, {"calibration": [None, "rig.toml"]}, "view 2: a calibration must be"),
        (2, {"calibration": [None, *calibrations(camera(0))]}, "all calibrations must have a pose"),
    ],
)
def test_bad_arguments_are_named(count, arguments, message, front):
    with pytest.raises(lw.InputError, match=message):
        lw.lift([front] * count, **arguments)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda k: scenes.changed(k, xy=k.xy * np.nan), "view 2: no frame shows a person"),
        (lambda k: scenes.changed(k, slice(10)), "together for a second"),
        (lambda k: scenes.changed(k, slice(1)), "together for a second"),
        (lambda k: scenes.changed(k, times=1e6 * k.times), "view 2: its times must be in seconds"),
        (lambda k: k.xy, "view 2: a view is Keypoints"),
        (lambda k: [], "view 2"),
    ],
)
def test_a_bad_view_is_named(spoil, message, front, side):
    with pytest.raises(lw.InputError, match=message):
        lw.lift([front, spoil(side)])


def test_views_are_stored(both, tmp_path):
    lw.write_motion(both, tmp_path / "both.npz")
    for found, due in zip(lw.read_motion(tmp_path / "both.npz").views, both.views, strict=True):
        assert (found.offset, found.drift, found.standing) == (due.offset, due.drift, due.standing)
        np.testing.assert_array_equal(found.camera.translation, due.camera.translation)


def test_the_result_does_not_depend_on_the_threads(front, side, both):
    lw.set_threads(1)
    np.testing.assert_array_equal(lw.lift([front, side]).positions, both.positions)


def test_a_second_camera_from_the_side_shows_a_walk_that_the_first_sees_end_on():
    truth = scenes.walk(scenes.clock(4), heading=0)
    middle = truth.joint("waist").mean(axis=0)
    front, side = (
        scenes.film(truth, scenes.camera(middle + place, middle), 1)
        for place in ([0, 0, 7], [7, 0, 0])
    )
    (alone,), (together,) = (lw.measure(lw.lift(views)).walks for views in ([front], [front, side]))
    assert alone.overstride is None and together.overstride is not None
