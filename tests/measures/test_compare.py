import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import limbwise as lw
import scenes
from exercises import in_a_row, lunges, pulses, up_and_go
from limbwise import compare
from limbwise.body import mannequin
from limbwise.body.angles import BASIC_ANGLES
from limbwise.cli import main
from limbwise.measures.comparing.numbers import compare_measures
from limbwise.measures.comparing.recording import Recording, mirror_image
from limbwise.measures.comparing.results import change_of
from limbwise.report.comparison import _charted, _parts
from limbwise.support.statistics import student_quantile
from rotating import rotations


def squats(count, knee=100, period=2.5, fps=30, lead_in=0.0, rest=0.0, heading=45, size=1.0):
    times = scenes.clock(lead_in + count * (period + rest), fps)
    own = np.minimum(np.maximum(times - lead_in, 0) % (period + rest), period)
    angles = mannequin.squatting(own, period, knee) | {"heading": heading}
    return lw.Motion(size * mannequin.pose(times, angles).positions, lw.JOINTS, times)


def lifted(motion, seed=0):
    return lw.lift(scenes.film(motion, jitter=2, seed=seed), height=1.7)


def arm_raise(side, top, seconds=2.0, lead_in=0.0):
    """Up, and held there: no repetition."""
    times = scenes.clock(lead_in + seconds + 0.5)
    share = 0.5 - 0.5 * np.cos(np.pi * np.clip((times - lead_in) / seconds, 0, 1))
    return mannequin.pose(times, {f"{side}_shoulder_abduction": top * share})


def dance(times, clock):
    """Limbs that wander and never repeat."""
    rng = np.random.default_rng(0)
    kinds = ("shoulder_flexion", "elbow_flexion", "hip_flexion", "knee_flexion")
    return mannequin.pose(
        times,
        {
            f"{side}_{kind}": 40 + 7 * np.sin(np.outer(clock, rng.uniform(0.5, 4, 6))).sum(axis=1)
            for side in ("left", "right")
            for kind in kinds
        },
    )


def test_pace_rate_rest_count_heading_and_size_are_no_change_of_angle():
    after = squats(3, period=3.5, fps=50, lead_in=2, rest=1.5, heading=200, size=0.7)
    found = compare(squats(5), after)
    (movement,) = found.movements
    assert (movement.name, len(movement.before.times), len(movement.after.times)) == ("squat", 5, 3)
    assert found.changed == [] and found.measures["repetitions"].difference == -2
    assert max(abs(c.difference) for a in found.angles.values() for c in a.figures().values()) < 1.5
    assert movement.duration.exceeds and movement.duration.difference == pytest.approx(1, abs=0.1)
    assert "within 3°" in " ".join(found.notes)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("knee", [45, 90])
def test_warping_does_not_hide_a_change_of_range(count, knee):
    before, after = squats(count), squats(count, knee, period=2, lead_in=1)
    angle, back = (
        compare(*p).angles["left_knee_flexion"] for p in ((before, after), (after, before))
    )
    assert angle.verdict == "changed" and not angle.lowest.exceeds
    assert angle.peak.difference == pytest.approx(knee - 100, abs=0.5)
    assert angle.range.difference == pytest.approx(knee - 100, abs=1.5)
    assert angle.mean.difference == pytest.approx((knee - 100) / 2, rel=0.2)
    assert back.mean.difference == pytest.approx(-angle.mean.difference, rel=0.05)


def test_a_movement_that_is_done_once_is_aligned_whole():
    found = compare(arm_raise("left", 80), arm_raise("left", 150, seconds=3, lead_in=4))
    (movement,) = found.movements
    assert movement.cycle == "whole" and found.changed == ["left_shoulder_abduction"]
    assert found.angles[found.changed[0]].peak.difference == pytest.approx(70, abs=1)
    before, after = movement.before.times[0], movement.after.times[0]
    assert np.interp(1, before, after) == pytest.approx(5.5, abs=0.25)


@pytest.mark.parametrize("seconds", [1.5, 3, 12])
def test_an_arm_that_rises_three_times_as_far_is_the_same_movement(seconds):
    times = scenes.clock(seconds)
    share = 0.5 - 0.5 * np.cos(2 * np.pi * times / 3)
    found = compare(
        *(mannequin.pose(times, {"left_shoulder_flexion": t * share}) for t in (55, 165))
    )
    assert found.angles["left_shoulder_flexion"].peak.difference == pytest.approx(110, abs=2)


def test_a_small_turn_of_a_limb_between_two_planes_is_no_large_change():
    times = scenes.clock(6)
    raised = np.radians(120) * (0.5 - 0.5 * np.cos(2 * np.pi * times / 2))
    motions = [mannequin.pose(times, {}) for _ in "ab"]
    for motion, plane in zip(motions, np.radians([38, 48]), strict=True):
        way = [np.sin(raised) * np.sin(plane), -np.cos(raised), np.sin(raised) * np.cos(plane)]
        for joint, length in ((2, 0.3), (4, 0.56)):
            motion.positions[:, joint] = motion.positions[:, 0] + length * np.transpose(way)
    found = compare(*motions, capture_margin=8)
    peak = found.angles["left_shoulder_flexion"].peak
    assert "hard to tell apart" in found.notes[0] and "left shoulder" in found.notes[0]
    assert abs(peak.difference) > 25 and not peak.exceeds


def test_a_glitch_of_one_frame_is_no_change():
    glitched = arm_raise("left", 120)
    glitched.positions[30, lw.JOINTS.index("right_ankle"), 2] -= 0.2
    found = compare(arm_raise("left", 120), glitched)
    assert found.angles["right_knee_flexion"].peak.difference > 20 and found.changed == []


def test_a_peak_that_falls_between_slow_frames_is_no_change():
    peak = compare(squats(3), squats(3, fps=2)).angles["left_knee_flexion"].peak
    assert peak.difference < -5 and not peak.exceeds


def test_a_part_of_a_dance_is_found_in_the_whole_at_an_uneven_pace():
    times = scenes.clock(30)
    clock = 12 + times[:240] + 0.4 * np.sin(times[:240])
    found = compare(dance(times, times), dance(times[:240], clock))
    (movement,) = found.movements
    expected = np.interp(movement.after.times[0], times[:240], clock)
    assert np.abs(movement.before.times[0] - expected).max() < 0.1 and found.changed == []
    assert any("recording before was compared" in note for note in found.notes)


def test_lifted_margins_do_not_shrink_with_length_and_cover_another_view():
    short, long = (
        compare(lifted(squats(count)), lifted(squats(count, heading=-30), 1)) for count in (3, 12)
    )
    assert short.changed == long.changed == []
    margins = [found.angles["left_knee_flexion"].mean.margin for found in (short, long)]
    assert margins[1] == pytest.approx(margins[0], rel=0.2) and margins[1] > 3
    assert "left_knee_flexion" in compare(short.before, lifted(squats(3, 70))).changed


def test_scatter_between_cycles_widens_the_margin():
    assert change_of([100, 100, 100], [92, 92, 92], 4).exceeds
    assert not change_of([90, 100, 110], [82, 92, 102], 4).exceeds
    assert not change_of([90, 100, 110], 92, 4).exceeds
    rng = np.random.default_rng(0)
    chance = [change_of(rng.normal(0, 1, 4), rng.normal(0, 2, 7), 0).exceeds for _ in range(1500)]
    assert 0.02 < np.mean(chance) < 0.06


def test_each_shared_movement_is_compared_and_gait_has_its_numbers():
    assert {m.name for m in compare(mannequin.routine(), mannequin.routine(24)).movements} == {
        "walk",
        "squat",
    }
    found = compare(scenes.walk(scenes.clock(8)), scenes.walk(scenes.clock(6), period=1.3))
    assert found.movements[0].cycle == "stride" and found.changed == []
    cadence = found.measures["cadence"]
    assert cadence.exceeds and cadence.after == pytest.approx(120 / 1.3, rel=0.02)


def test_different_movements_get_no_verdicts():
    times = scenes.clock(5)
    standing = mannequin.pose(times, mannequin.standing(times))
    for other in (scenes.walk(times), arm_raise("left", 120), standing):
        for pair in ((squats(2), other), (other, squats(2))):
            found = compare(*pair)
            assert not found.same_movement and found.angles == found.measures == {}
            assert "do not show the same movement" in str(found)


@pytest.mark.parametrize("jitter", [0.003, 0.01])
def test_jitter_adds_up_to_no_movement(jitter):
    rng, still = np.random.default_rng(0), mannequin.pose(scenes.clock(70), {})
    before, after = (
        lw.Motion(rng.normal(still.positions, jitter), lw.JOINTS, still.times) for _ in range(2)
    )
    (held,) = compare(before, after.between(0, 35)).movements
    assert held.duration is None
    assert held.before.times[0] == pytest.approx(np.linspace(0, 70, held.before.times.size))


def test_a_held_posture_is_compared():
    times = scenes.clock(2)
    found = compare(*(mannequin.pose(times, {"left_knee_flexion": bend}) for bend in (40, 60)))
    assert found.changed == ["left_knee_flexion"] and found.movements[0].duration is None


def test_the_other_side_is_named_and_can_be_mirrored():
    left, right = arm_raise("left", 150), arm_raise("right", 120)
    assert "left and right are exchanged" in compare(left, right).notes[0]
    peak = compare(left, right, mirror=True).angles["left_shoulder_abduction"].peak
    assert peak.difference == pytest.approx(-30, abs=1)
    motion = lifted(squats(1))
    own, mirrored = lw.angle_margins(motion), lw.angle_margins(mirror_image(motion))
    np.testing.assert_allclose(mirrored["left_knee_flexion"], own["right_knee_flexion"], rtol=0.05)


def test_what_was_not_seen_or_has_no_uncertainty_is_not_judged():
    before, after = squats(3), squats(3, 70)
    status = after.status
    status[:, lw.JOINTS.index("right_ankle")] = lw.Status.INFERRED
    after.positions[:, lw.JOINTS.index("left_wrist")] = np.nan
    found = compare(before, lw.Motion(after.positions, lw.JOINTS, after.times, status=status))
    for name in ("left_elbow_flexion", "right_knee_flexion"):
        assert (found.angles[name].verdict, found.angles[name].unseen) == ("not seen", ("after",))
    assert "left_knee_flexion" in found.changed and "left elbow flexion" in found.notes[0]
    after.camera = scenes.camera()
    assert compare(before, after).angles["left_knee_flexion"].verdict == "not judged"


def test_an_angle_whose_peak_was_hidden_is_not_called_unchanged():
    before, after = squats(3), squats(3, 98)
    status = after.status
    status[lw.clinical_angles(after)["left_knee_flexion"] > 90, lw.JOINTS.index("left_ankle")] = (
        lw.Status.INFERRED
    )
    found = compare(before, lw.Motion(after.positions, lw.JOINTS, after.times, status=status))
    left, right = (found.angles[f"{side}_knee_flexion"] for side in ("left", "right"))
    assert left.peak.exceeds is None and left.lowest.exceeds is False
    assert (left.verdict, right.verdict) == ("not judged", "no clear change")


@pytest.mark.parametrize("seed", range(5))
def test_figures_and_mean_curves_equal_plain_numpy(seed):
    rng = np.random.default_rng(seed)
    motions = [
        squats(int(rng.integers(2, 5)), rng.uniform(70, 110), rng.uniform(2, 3)) for _ in "ab"
    ]
    for motion in motions:
        motion.positions += rng.normal(0, 0.002, motion.positions.shape)
    (movement,) = compare(*motions).movements
    for which, motion in zip(("before", "after"), motions, strict=True):
        aligned, angles = getattr(movement, which), lw.clinical_angles(motion)
        for name in BASIC_ANGLES:
            curves = np.interp(aligned.times, motion.times, angles[name])
            np.testing.assert_allclose(aligned.angles[name], curves.mean(axis=0), atol=1e-6)
            ends = np.rint(30 * aligned.times[:, [0, -1]]).astype(int)
            own = [angles[name][first : last + 1] for first, last in ends]
            expected = [np.mean([*map(of, own)]) for of in (np.max, np.min, np.ptp)]
            found = [getattr(c, which) for c in movement.angles[name].figures().values()]
            np.testing.assert_allclose(found, [*expected, curves.mean()], atol=1e-6)


def test_the_margin_is_that_of_welchs_test():
    rng = np.random.default_rng(0)
    for _ in range(20):
        sides = [rng.normal(0, rng.uniform(1, 5), rng.integers(2, 9)) for _ in "ab"]
        parts = np.array([side.var(ddof=1) / len(side) for side in sides])
        freedom = parts.sum() ** 2 / (parts**2 / [len(side) - 1 for side in sides]).sum()
        scatter = student_quantile(0.98, freedom) * np.sqrt(parts.sum())
        assert change_of(*sides, 3).margin == pytest.approx(np.hypot(3, scatter))


def test_bad_input_is_refused():
    motion = squats(1)
    for other in (
        motion.between(0, 0),
        lw.Motion(motion.positions * np.nan, lw.JOINTS, motion.times),
    ):
        with pytest.raises(lw.InputError, match="recording after needs two frames"):
            compare(motion, other)
    with pytest.raises(lw.InputError, match="expected a Motion"):
        compare(motion, motion.positions)
    with pytest.raises(lw.InputError, match="capture_margin"):
        compare(motion, motion, capture_margin=-1)


def test_the_command_prints_and_writes(tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("a.npz", "b.npz")]
    for path, knee in zip(paths, (100, 80), strict=True):
        lw.write_motion(squats(3, knee), path)
    assert main(["compare", *paths, "-o", str(tmp_path / "out")]) == 0
    row = next(x for x in capsys.readouterr().out.splitlines() if "left knee flexion" in x)
    assert "100 to 80" in row and "-20 ±4*" in row and row.endswith("changed")
    assert main(["compare", *paths, "-o", str(tmp_path / "out"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((tmp_path / "out" / "comparison.json").read_text())
    assert printed["after"] == "b.npz" and "left_knee_flexion" in printed["movements"][0]["changed"]
    assert main(["compare", paths[0], str(tmp_path / "c.npz"), "-o", str(tmp_path / "no")]) == 1
    assert "does not exist" in capsys.readouterr().err and not (tmp_path / "no").exists()


def test_the_page_works_offline_and_keeps_names_as_text(tmp_path):
    from browser import PHONE, chromium, opened, settle

    source = tmp_path / "<img src=x onerror=alert(1)>.npz"
    lw.write_motion(squats(3), source)
    path = compare(source, squats(2, 70, period=3)).write(tmp_path / "same")
    other = compare(source, scenes.walk()).write(tmp_path / "other")
    assert "do not show the same movement" in other.read_text()
    with chromium() as browser, opened(browser, path, **PHONE) as page:
        assert source.name in page.inner_text("h1")
        assert page.evaluate("document.querySelector('.joints table').scrollWidth") <= 340
        page.click("tr:has-text('left knee flexion') td.exceeds")
        settle(page)
        readouts = page.inner_text(".chart:has-text('left knee flexion') .readouts")
        assert "before 100°" in readouts and "after 70°" in readouts


def test_shoulder_rotation_is_compared_where_it_leads(tmp_path):
    found = compare(rotations(80), rotations(40))
    assert set(found.changed) == {"left_shoulder_rotation", "right_shoulder_rotation"}
    assert found.angles["left_shoulder_rotation"].range.difference == pytest.approx(-40, abs=1)
    assert "left shoulder rotation" in found.write(tmp_path).read_text()
    filmed = compare(lifted(rotations(80)), rotations(40))
    assert filmed.angles["left_shoulder_rotation"].verdict == "changed"
    assert not compare(lifted(rotations(60)), lifted(rotations(60), seed=1)).changed


def test_angles_that_a_recording_cannot_show_are_left_out_and_not_called_hidden():
    found = compare(squats(2), squats(2))
    shown = {"pelvis_obliquity", "pelvis_rotation", "left_knee_valgus", "right_knee_valgus"}
    assert set(found.angles) == {*BASIC_ANGLES, *shown}
    assert "Out of view" not in str(found)


def test_another_zero_is_no_change():
    motion = squats(2)
    assumed, measured = (motion._with(foot_slopes=[slope] * 2) for slope in (np.nan, 35))
    assert not compare(assumed, measured).changed


def test_running_does_not_count_towards_the_cadence_of_walking():
    before, after = (Recording(scenes.walk(scenes.clock(6)), 3) for _ in "ab")
    (walk,) = before.measures.walks
    run = replace(walk, running=True, steps=tuple(replace(s, duration=0.3) for s in walk.steps))
    after.measures = replace(before.measures, walks=(walk, run))
    assert compare_measures(before, after, ())["cadence"].difference == 0
    after.measures = replace(before.measures, walks=(run,))
    assert "cadence" not in compare_measures(before, after, ())


def test_few_cycles_get_the_whole_width_of_students_t():
    table = [(0.95, 1, 6.314), (0.98, 1, 15.895), (0.98, 2, 4.849), (0.95, 10, 1.812)]
    for share, freedom, value in [*table, (0.975, 1.5, 6.017), (0.975, 1e6, 1.96)]:
        assert student_quantile(share, freedom) == pytest.approx(value, rel=1e-3)
    rng = np.random.default_rng(0)
    chance = [change_of(rng.normal(0, 1, 2), rng.normal(), 0).exceeds for _ in range(2000)]
    assert 0.025 < np.mean(chance) < 0.055


def test_one_comparison_does_not_wait_for_another(monkeypatch):
    meeting = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(
        "limbwise.measures.comparing.recording.measures_of", lambda *_: meeting.wait()
    )
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: Recording(squats(1), 3).measures, "ab")) == {0, 1}


def test_an_exercise_that_only_one_recording_has_stays_out_of_the_measures():
    found = compare(squats(3), in_a_row(squats(3), lunges(scenes.clock(14)), pause=10))
    assert found.measures["repetitions"].difference == 0
    assert found.measures["depth"].difference == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("suffix", [".bvh", ".c3d", ".csv", ".trc"])
@pytest.mark.parametrize("has_margins", [True, False])
def test_an_export_of_a_lifted_motion_does_not_pass_for_capture(suffix, has_margins, tmp_path):
    paths = [tmp_path / f"{name}{suffix}" for name in ("lifted", "captured")]
    motion = lifted(squats(1, 70))
    if not has_margins:  # as by the paper's method
        motion = lw.Motion(motion.positions, motion.names, motion.times, camera=motion.camera)
    lw.write_motion(motion, paths[0])
    lw.write_motion(squats(1), paths[1])
    assert compare(paths[0], squats(1)).angles["left_knee_flexion"].verdict == "not judged"
    assert "left_knee_flexion" in compare(paths[1], squats(1, 70)).changed


def test_resampling_keeps_the_uncertainty(tmp_path):
    motion = lifted(squats(1))
    lw.write_motion(motion, tmp_path / "a.npz", rate=15)
    back = lw.read_motion(tmp_path / "a.npz")
    np.testing.assert_allclose(back.margins, motion.margins[::2])
    np.testing.assert_allclose(back.link_spreads, motion.link_spreads[::2])


def test_the_page_names_no_folder_and_leads_with_the_angle_that_moves(tmp_path):
    times, paths = scenes.clock(8), [tmp_path / who / "a.npz" for who in ("Ann", "Bob")]
    for path, knee in zip(paths, (0, 20), strict=True):
        angles = {"shoulder_flexion": -50 * pulses(times, 3)[0], "knee_flexion": knee}
        lw.write_motion(mannequin.pose(times, angles), path)
    found = compare(*paths)
    assert found.names == ("a.npz (before)", "a.npz (after)")
    assert "left_knee_flexion" in found.changed
    assert _charted(found.movements)[0] == "left_shoulder_flexion"
    (part,) = _parts(found.movements)
    turn = part.moment("left_shoulder_flexion", "range")
    assert turn == pytest.approx(part.clock.mean(), abs=0.1)


@pytest.mark.parametrize(("pace", "verdict"), [(1.03, "no clear change"), (1.3, "changed")])
def test_a_timed_test_leads_with_its_score(pace, verdict, tmp_path):
    before = up_and_go(scenes.clock(14, 20))
    after = lw.Motion(before.positions, before.names, before.times * pace)
    found, scores = compare(before, after), [lw.measure(m).tests[0].score for m in (before, after)]
    change = found.measures["timed up-and-go"]
    assert [change.before, change.after] == scores
    told = "Timed up-and-go: {:.1f} s before, {:.1f} s after; {}.".format(*scores, verdict)
    assert str(found).startswith(told) and "time in motion" not in str(found)
    assert told in found.write(tmp_path).read_text("utf-8").replace("\N{NO-BREAK SPACE}", " ")
    assert found.to_dict()["measures"]["timed up-and-go"]["unit"] == "s"
