"""A motion on a character: its limbs follow the person's, and its feet stay planted."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import exercises
import limbwise as lw
import scenes
from characters import Played, node_of, rig, saved

SIDES = ("left", "right")
BUILDS = {
    "usual": {},
    "stocky": {"thigh": 0.22, "shank": 0.3, "hips": 0.17, "foot": 0.22, "ankle": 0.11},
    "lanky": {"thigh": 0.7, "shank": 0.5, "hips": 0.06, "foot": 0.1, "ankle": 0.05},
    "heeled": {"ankle": 0.16, "foot": 0.09, "floor": -0.9},
}


@pytest.fixture
def play(tmp_path):
    def play(motion, scene=None, **options):
        character = saved(tmp_path / "character.glb", scene)
        lw.write_motion(motion, tmp_path / "out.glb", onto=character, **options)
        return Played(tmp_path / "out.glb")

    return play


def stepping(fps=30, noise=0.0):
    """A walk whose feet land on the heel, lie flat and leave from the toe, with its contacts."""
    times = scenes.clock(4, fps)
    motion = scenes.squat(times, heading=0, knee=0)
    positions, contacts = motion.positions.copy(), np.zeros((len(times), 4), bool)
    pelvis = np.column_stack([0 * times, 0.86 + 0.012 * np.cos(4 * np.pi * (times - 0.3)), times])
    positions += (pelvis - scenes.pelvis(motion))[:, None]
    for side in range(2):
        stride, phase = np.divmod(times + side / 2, 1)
        swing = exercises.eased(phase, 0.6, 1)
        turns = [(15, 0, 0.1), (40, 0.4, 0.7), (-55, 0.7, 1)]
        pitch = sum(by * exercises.eased(phase, start, end) for by, start, end in turns) - 15
        cos, sin = np.cos(np.radians(pitch)), np.sin(np.radians(pitch))

        def turned(y, z, cos=cos, sin=sin):
            return np.column_stack([0 * cos, y * cos - z * sin, y * sin + z * cos])

        hip = positions[:, 6 + side]
        lift, ahead = 0.05 * np.sin(np.pi * swing), stride - side / 2 + 0.25 + swing
        flat = np.column_stack([hip[:, 0], 0.07 + lift, ahead])
        on_heel = flat - turned(-0.07, -0.04) - (0, 0.07, 0.04)
        on_toe = flat - turned(-0.055, 0.13) - (0, 0.055, -0.13)
        ankle = np.where(pitch[:, None] < 0, on_heel, on_toe)
        length = np.linalg.norm(ankle - hip, axis=1, keepdims=True)
        front = np.cross((ankle - hip) / length, (1, 0, 0))
        positions[:, 8 + side] = (hip + ankle) / 2 + front * np.sqrt(0.42**2 - length**2 / 4)
        positions[:, 10 + side], positions[:, 12 + side] = ankle, ankle + turned(-0.055, 0.13)
        contacts[:, side], contacts[:, 2 + side] = phase <= 0.4, (phase >= 0.1) & (phase <= 0.6)
    positions += np.random.default_rng(0).normal(0, noise, positions.shape)
    return lw.Motion(positions, lw.JOINTS, times, contacts=contacts)


def squatting(fps=30):
    """With feet that do not slide apart, as the mannequin's do."""
    motion = scenes.squat(scenes.clock(2.5, fps))
    positions = motion.positions.copy()
    positions[:, 10:14] = positions[0, 10:14]
    return lw.Motion(positions, motion.names, motion.times)


def bare(motion):
    return lw.Motion(motion.positions, motion.names, motion.times)


def assert_planted(played, contacts, floor=0):
    for column in range(4):
        path = played.sole(SIDES[column % 2], floor)[column // 2]
        edges = np.flatnonzero(np.diff(contacts[:, column], prepend=False, append=False))
        assert len(edges)
        for first, end in edges.reshape(-1, 2):
            assert np.linalg.norm(np.ptp(path[first:end], axis=0)) < 0.01
            assert np.abs(path[first:end, 1] - floor).max() < 0.02
    assert min(np.array(played.sole(side, floor))[..., 1].min() for side in SIDES) > floor - 0.01


def angle(first, second):
    across = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.degrees(np.arctan2(across, (first * second).sum(axis=-1)))


def bone(body, start, end, side="left"):
    return body.joint(f"{side}_{end}") - body.joint(f"{side}_{start}")


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("noise", [0, 0.004])
def test_planted_feet_stay_on_the_floor(play, build, noise):
    motion = stepping(noise=noise)
    played = play(motion, rig(**BUILDS[build], seed=1))
    assert_planted(played, motion.contacts, BUILDS[build].get("floor", 0))


@pytest.mark.parametrize("build", ["stocky", "lanky"])
@pytest.mark.parametrize("fps", [30, 120])
def test_without_contacts_a_still_foot_is_planted(play, build, fps):
    motion = stepping(fps)
    flat = np.tile(motion.contacts[:, :2] & motion.contacts[:, 2:], 2)
    assert_planted(play(bare(motion), rig(**BUILDS[build])), flat)
    squat = squatting(fps)
    assert_planted(play(squat, rig(**BUILDS[build])), np.ones((len(squat), 4), bool))


@pytest.mark.parametrize("build", BUILDS)
def test_nothing_pops_at_the_ends_of_contacts(play, build):
    motion, shape = stepping(120), BUILDS[build]
    # The person slides and bobs, so that there is something to correct.
    slide = np.sin(2 * np.pi * motion.times[:, None] * [0.7, 0.5, 0.9]) * [0.03, 0.02, 0.03]
    motion = exercises.moved(motion, slide, contacts=motion.contacts)
    played = play(motion, rig(**shape))
    assert_planted(played, motion.contacts, shape.get("floor", 0))
    scale = (shape.get("thigh", 0.42) + shape.get("shank", 0.41)) / 0.84
    for joint in ("left_hip", "left_knee", "left_ankle", "left_toe"):
        kinks = np.linalg.norm(np.diff(played.joint(joint), 2, axis=0), axis=1)
        assert kinks.max() < 0.01 * scale, joint


def test_a_hovering_person_comes_down_with_the_knees_as_they_were(play):
    squat = scenes.squat()
    contacts = np.ones((len(squat), 4), bool)
    played = play(exercises.moved(squat, np.array([[0, 0.19, 0]]), contacts=contacts))
    assert_planted(played, contacts)
    bends = [angle(bone(b, "hip", "knee"), bone(b, "knee", "ankle")) for b in (played, squat)]
    assert np.abs(bends[0] - bends[1])[bends[1] > 30].max() < 3


@pytest.mark.parametrize("build", BUILDS)
def test_knees_bend_forwards(play, build):
    overstretched = exercises.figure(scenes.clock(1), knee_flexion=np.linspace(-8, 60, 31))
    for motion in (stepping(), scenes.squat(knee=140), overstretched):
        played = play(motion, rig(**BUILDS[build], seed=2))
        left = played.joint("left_hip") - played.joint("right_hip")
        for side in SIDES:
            hinge = np.cross(bone(played, "hip", "knee", side), bone(played, "knee", "ankle", side))
            assert (hinge * left).sum(axis=1).min() > -1e-6
            # The thigh has turned with its knee, so that the skin is not wrung.
            own = played.carried(f"{side}_hip", (1, 0, 0)) - played.carried(
                f"{side}_hip", (0, 0, 0)
            )
            assert angle(own, hinge)[np.linalg.norm(hinge, axis=1) > 0.01].max() < 1


@pytest.mark.parametrize(
    "changes",
    [
        {"seed": 3},
        {"arms_down": 50, "seed": 4},
        {"unit": 0.01, "facing": 180},
        {"facing": 70, "matrices": True, "seed": 5, "unit": 2.54},
        {"unit": -1, "matrices": True, "seed": 6},
        {"size": 100},
        {"style": "rigify", "seed": 7},
    ],
    ids=str,
)
def test_the_same_body_moves_alike_however_it_is_rigged(play, changes):
    motion = scenes.walk()
    plain, other = play(motion), play(motion, rig(**changes))
    for part in plain.world.keys() - {None}:
        assert other.joint(part) / changes.get("size", 1) == pytest.approx(
            plain.joint(part), abs=1e-4
        ), part


@pytest.mark.parametrize("style", ["mixamo", "unreal", "rigify", "max"])
def test_limbs_point_as_the_persons_and_keep_their_lengths(play, style):
    motion = exercises.in_a_row(scenes.squat(), exercises.jumping_jacks(scenes.clock(3), 2))
    played = play(motion, rig(style, arms_down=40, seed=8))
    for side in SIDES:
        for ends in ("shoulder elbow", "elbow wrist", "hip knee", "knee ankle"):
            found, wanted = (bone(body, *ends.split(), side) for body in (played, motion))
            is_arm = "elbow" in ends
            assert np.median(angle(found, wanted)) < (0.01 if is_arm else 5), ends
            assert np.ptp(np.linalg.norm(found, axis=1)) < 1e-5
    trunks = [body.joint("neck") - body.joint("left_hip") for body in (played, motion)]
    assert angle(*trunks).max() < 6


def test_a_loose_bone_follows_the_nearest(play):
    played = play(scenes.squat(), rig("rigify"))
    on_chest = played.carried("chest", played.rest["breast"][:3, 3])
    assert played.joint("breast") == pytest.approx(on_chest, abs=0.02)


def test_the_path_is_scaled_by_the_legs(play):
    travel = play(stepping(), rig(thigh=0.21, shank=0.21)).joint("pelvis")[:, 2]
    assert travel[-1] - travel[0] == pytest.approx(2, abs=0.04)


def test_a_jump_leaves_the_floor(play):
    heights = play(exercises.jump(scenes.clock(3), height=0.3)).sole("left")[0][:, 1]
    assert heights.max() == pytest.approx(0.3, abs=0.03)


def test_a_still_foot_above_the_floor_stays_there(play):
    times = scenes.clock(4)
    raised = 70 * exercises.eased(times, 0.5, 1.5)
    motion = exercises.figure(times, left_hip_flexion=raised, left_knee_flexion=raised)
    wanted = motion.joint("left_ankle")[-1, 1] - 0.07
    assert play(motion).sole("left")[0][-1, 1] == pytest.approx(wanted, abs=0.03)


def test_a_slow_slide_is_no_row_of_stances(play):
    still = exercises.figure(scenes.clock(4))
    path = play(exercises.moved(still, still.times[:, None] * [0.08, 0, 0])).joint("left_ankle")
    assert np.diff(path[:, 0]) * 30 == pytest.approx(0.08, abs=0.01)


def test_the_edge_of_a_tilted_sole_stays_out_of_the_floor(play):
    motion = exercises.figure(scenes.clock(1), hip_abduction=25)
    contacts = np.zeros((len(motion), 4), bool)
    played = play(exercises.moved(motion, np.array([[0, -0.05, 0]]), contacts=contacts))
    corners = [(0.09 + x, 0, z) for x in (-0.035, 0.035) for z in (-0.04, 0.13)]
    assert min(played.carried("left_ankle", corner)[:, 1].min() for corner in corners) > -0.003


def test_a_wide_stance_is_flat_and_a_flag_that_lapses_turns_no_foot(play):
    motion = exercises.figure(scenes.clock(1), hip_abduction=55)
    motion.positions[16:, 12] += (0.01, 0, -0.01)
    contacts = np.ones((len(motion), 4), bool)
    contacts[15, 2] = False
    played = play(exercises.moved(motion, np.zeros((1, 3)), contacts=contacts))
    assert np.ptp(played.world["left_ankle"], axis=0).max() < 1e-4
    assert played.joint("left_ankle")[:, 1] == pytest.approx(0.08, abs=1e-4)


@pytest.mark.parametrize("roll", [0, 60, 85, 130, 175, -150])
def test_a_lying_leg_does_not_twitch_with_its_toes_flag(play, roll):
    still = exercises.figure(scenes.clock(3), heading=0, knee_flexion=35, ankle_flexion=-50)
    positions = Rotation.from_euler("x", -100, degrees=True).apply(still.positions[0])
    for hip in (6, 7):
        leg = positions[hip + 2 : 14 : 2] - positions[hip]
        about = Rotation.from_rotvec(roll * leg[1] / np.linalg.norm(leg[1]), degrees=True)
        positions[hip + 2 : 14 : 2] = positions[hip] + about.apply(leg)
    positions[:, 1] += 0.07 - positions[10, 1]
    contacts = np.tile([True, True, False, False], (len(still), 1))
    contacts[20, 2:] = contacts[45:65, 2:] = True
    positions = np.tile(positions, (len(still), 1, 1))
    played = play(lw.Motion(positions, lw.JOINTS, still.times, contacts=contacts))
    for side in SIDES:
        knee = angle(bone(played, "hip", "knee", side), bone(played, "knee", "ankle", side))
        assert np.abs(np.diff(knee)).max() < 8
        assert np.linalg.norm(np.diff(played.joint(f"{side}_toe"), axis=0), axis=1).max() < 0.025
        # A foot on its side has its heel's middle off the floor, and one on its instep its heel.
        lowest = played.sole(side)[0] if abs(roll) < 90 else played.joint(f"{side}_ankle")
        assert lowest[:, 1].max() < (0.06 if roll else 0.01)


def test_a_planted_foot_eases_onto_its_side(play):
    still = exercises.figure(scenes.clock(2), heading=0)
    rolls = np.interp(still.times, [0.8, 1.1], [0, 90])
    ankle, turns = still.positions[:, 10:11], Rotation.from_rotvec(np.outer(rolls, [0, 0, 1]), True)
    positions = ankle + np.einsum("fab,fjb->fja", turns.as_matrix(), still.positions - ankle)
    contacts = np.tile([True, False, False, False], (len(still), 1))
    played = play(lw.Motion(positions, lw.JOINTS, still.times, contacts=contacts))
    left = played.carried("left_ankle", (1, 0, 0)) - played.carried("left_ankle", (0, 0, 0))
    assert angle(left[0], left[-1]) > 85 and angle(left[1:], left[:-1]).max() < 22


@pytest.mark.parametrize("pitch", [80, 110, 150])
def test_toes_stay_out_of_the_floor_under_a_steep_foot(play, pitch):
    still = exercises.figure(scenes.clock(1), heading=0)
    positions = Rotation.from_euler("x", pitch, degrees=True).apply(still.positions[0])
    positions[:, 1] += 0.02 - positions[12, 1]
    contacts = np.tile([False, False, True, True], (len(still), 1))
    prone = lw.Motion(
        np.tile(positions, (len(still), 1, 1)), lw.JOINTS, still.times, contacts=contacts
    )
    played = play(prone)
    tip = played.carried("left_toe", (0.09, 0.02, 0.19))
    assert np.array([played.joint("left_toe"), tip])[..., 1] == pytest.approx(0.02, abs=0.005)


def test_a_persons_longer_leg_does_not_lock_the_characters_knee(play):
    motion = exercises.figure(scenes.clock(1), knee_flexion=18, hip_flexion=9)
    hip, leg = motion.positions[:, 6:7], motion.positions[:, 8:13:2]
    leg += 0.04 * (leg - hip)
    played = play(motion)
    assert angle(bone(played, "hip", "knee"), bone(played, "knee", "ankle")).min() > 12


def test_tiptoes_are_kept(play):
    times = scenes.clock(3)
    motion = exercises.figure(times, ankle_flexion=-30 * exercises.eased(times, 1, 1.5))
    heel, ball, tip = play(motion).sole("left")
    assert heel[-1, 1] > 0.05
    assert np.abs([ball[:, 1], tip[:, 1]]).max() < 0.005


def test_a_rig_needs_no_toes_collarbones_or_head(play):
    motion = stepping()
    played = play(motion, rig(without=("toe", "head")))
    flat = motion.contacts[:, 0] & motion.contacts[:, 2]
    assert played.joint("left_ankle")[flat, 1] == pytest.approx(0.08, abs=1e-3)
    scene = rig()
    chest, collar = node_of(scene, "chest"), node_of(scene, "left_collar")
    chest["children"].remove(scene["nodes"].index(collar))
    chest["children"] += collar.pop("children")
    node_of(scene, "left_shoulder")["translation"] = [0.18, 0.09, 0]
    arms = [bone(body, "shoulder", "elbow") for body in (play(motion, scene), motion)]
    assert angle(*arms).max() < 0.01


def test_a_motion_without_toes_stands_flat(play):
    squat = exercises.without(squatting(), ["toe"])
    assert_planted(play(squat), np.ones((len(squat), 4), bool))


@pytest.mark.parametrize("missing", [["knee", "ankle", "toe"], ["wrist"], lw.JOINTS])
def test_bones_wait_through_a_gap(play, missing):
    played = play(exercises.without(scenes.walk(), missing, 1, 1.5))
    assert all(np.isfinite(world).all() for world in played.world.values())
    part = "left_elbow" if missing == ["wrist"] else "left_knee"
    turns = played.tracks[played.scene["nodes"].index(node_of(played.scene, part)), "rotation"]
    assert np.ptp(turns, axis=0).max() > 0.05
    if missing == ["wrist"]:
        assert np.ptp(turns[31:45], axis=0).max() < 1e-6


def test_an_upper_body_and_a_single_frame_work(play):
    upper = exercises.without(scenes.walk(), ["hip", "knee", "ankle", "toe"])
    for motion in (upper, scenes.squat().between(1, 1)):
        arms = [bone(body, "shoulder", "elbow") for body in (play(motion), motion)]
        assert angle(*arms).max() < 0.01


def test_rate_and_seen_only_are_applied(play):
    motion = stepping()
    assert len(play(motion, rate=60).times) == 241
    status = motion.status.copy()
    status[:, lw.JOINTS.index("left_wrist")] = lw.Status.INFERRED
    motion = lw.Motion(motion.positions, motion.names, motion.times, status=status)
    played = play(motion, seen_only=True)
    assert angle(bone(played, "shoulder", "elbow"), bone(played, "elbow", "wrist")).max() < 0.01
