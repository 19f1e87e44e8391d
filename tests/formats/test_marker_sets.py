"""Markers by their anatomy: labels in any convention, checked by geometry, and static trials."""

import tomllib

import ezc3d
import numpy as np
import pytest
from numpy.testing import assert_allclose

import limbwise as lw
import scenes
from laboratory import marked
from limbwise.cli import main
from recordings import c3d, saved, trc

WALK = scenes.walk(scenes.clock(1.2))
LEGS = [joint for joint in lw.JOINTS if joint.endswith(("hip", "knee", "ankle", "toe"))]
ARMS = list(lw.JOINTS[:6])
PELVIS = "asis={C}ASI psis={C}PSI "
LOWER = PELVIS + "knee_out={C}KNE ankle_out={C}ANK toe={C}TOE heel={C}HEE"
CLUSTERS = " ".join(
    f"{s}{i}={{C}}.{s}.{w}"
    for s in ("thigh", "shank")
    for i, w in enumerate(("Upper", "Front", "Rear"), 1)
)

#: Those with arms come first.
CONVENTIONS = {
    "CGM2": LOWER + " knee_in={C}KNM ankle_in={C}MED acromion={C}SHO elbow_out={C}ELB"
    " radius={C}WRA ulna={C}WRB",
    "Plug-in Gait's centres": "hip={C}FEP knee={C}FEO ankle={C}TIO toe={C}FOO shoulder={C}CLO"
    " elbow={C}HUO wrist={C}RAO thigh1={C}FEL",
    "CAST": "asis={C}_IAS psis={C}_IPS knee_out={C}_FLE knee_in={C}_FME ankle_out={C}_FAL"
    " ankle_in={C}_TAM toe_in={C}_FM1 toe_out={C}_FM5 acromion={C}_SAE elbow_out={C}_HLE"
    " elbow_in={C}_HME radius={C}_RSP ulna={C}_USP",
    "Cleveland": "asis={C}.ASIS sacrum=V.Sacral knee_out={C}.Knee.Lat knee_in={C}.Knee.Med"
    " ankle_out={C}.Ankle.Lat ankle_in={C}.Ankle.Med toe={C}.Toe.Tip acromion={C}.Acromium"
    f" elbow_out={{C}}.Elbow ulna={{C}}.Wrist.Med radius={{C}}.Wrist.Lat {CLUSTERS}",
    "Rajagopal": PELVIS + "knee_out={C}LFC knee_in={C}MFC ankle_out={C}LMAL ankle_in={C}MMAL"
    " toe={C}TOE acromion={C}ACR elbow_out={C}LEL elbow_in={C}MEL radius={C}FAradius"
    " ulna={C}FAulna",
    "Qualisys sports": "asis=Q_Waist{C}Front sacrum=Q_WaistBack knee_out=Q_{C}KneeOut"
    " ankle_out=Q_{C}AnkleOut toe=Q_{C}Forefoot2 acromion=Q_{C}ShoulderTop elbow_out=Q_{C}ElbowOut"
    " radius=Q_{C}WristIn ulna=Q_{C}WristOut",
    "OptiTrack": "asis=Waist{C}Front psis=Waist{C}Back knee_out={C}KneeOut ankle_out={C}AnkleOut"
    " toe_in={C}ToeIn toe_out={C}ToeOut acromion={C}ShoulderTop elbow_out={C}ElbowOut"
    " radius={C}WristIn ulna={C}WristOut thigh1={C}Thigh shank1={C}Shin",
    "Xsens": "asis=p{S}ASI sacrum=pSacrum knee_out=p{S}KneeLatEpicondyle"
    " knee_in=p{S}KneeMedEpicondyle ankle_out=p{S}LatMalleolus ankle_in=p{S}MedMalleolus"
    " toe=p{S}Toe acromion=p{S}Acromion elbow_out=p{S}ArmLatEpicondyle"
    " elbow_in=p{S}ArmMedEpicondyle radius=p{S}RadialStyloid ulna=p{S}UlnarStyloid",
    "spelt out": "asis=AnteriorSuperiorIliacSpine{C} psis=PosteriorSuperiorIliacSpine{C}"
    " knee_out=LateralFemoralEpicondyle{C} knee_in=MedialFemoralEpicondyle{C}"
    " ankle_out=LateralMalleolus{C} ankle_in=MedialMalleolus{C} toe_in=TarsalMetaHead1{C}"
    " toe_out=TarsalMetaHead5{C} acromion=Acromion{C} elbow_out=LateralEpicondyle{C}"
    " elbow_in=MedialEpicondyle{C} radius=RadialStyloid{C} ulna=UlnarStyloid{C}",
    "Master Motor Map": LOWER + " acromion={C}SHO elbow_out={C}AEL elbow_in={C}AOL radius={C}WTS"
    " ulna={C}WPS",
    "Western Australia": PELVIS + "knee_out={C}LFC knee_in={C}MFC ankle_out={C}LMAL"
    " ankle_in={C}MMAL toe_in={C}MT1 toe_out={C}MT5 acromion={C}ACR1 elbow_out={C}LEL"
    " elbow_in={C}MEL radius={C}WRR ulna={C}WRU",
    "Human Body Model": PELVIS + "knee_out={C}LEK knee_in={C}MEK ankle_out={C}LM ankle_in={C}MM"
    " toe={C}MT2 acromion={C}SHO elbow_out={C}LEE elbow_in={C}MEE radius={C}LW ulna={C}MW",
    "OpenCap, with its keypoints": "hip={C}Hip knee={C}Knee ankle={C}Ankle shoulder={C}Shoulder"
    " asis={s}.ASIS_study psis={s}.PSIS_study knee_out={s}_knee_study knee_in={s}_mknee_study"
    " ankle_out={s}_ankle_study ankle_in={s}_mankle_study toe={s}_toe_study"
    " acromion={s}_shoulder_study elbow_out={s}_lelbow_study elbow_in={s}_melbow_study"
    " radius={s}_lwrist_study ulna={s}_mwrist_study",
    "IOR": "asis={C}ASIS psis={C}PSIS trochanter={C}GT knee_out={C}LE knee_in={C}ME"
    " ankle_out={C}LM ankle_in={C}MM heel={C}CA toe_in={C}FM toe_out={C}VM acromion={C}A",
    "Davis": "asis={s}~asis sacrum=sacrum thigh1={s}~bar~1 knee_out={s}~knee~1 shank1={s}~knee~2"
    " ankle_out={s}~mall toe={s}~met heel={s}~heel acromion={s}~should",
    "LAMB": "asis=ASIS_{C} sacrum=PSIS_MX knee_out=LATCON_{C} knee_in=MEDCON_{C}"
    " ankle_out=LATMAL_{C} ankle_in=MEDMAL_{C} toe_out=META5_{C} toe_in=META1_{C}",
    "epicondyles": PELVIS + "knee_out={C}LEPI knee_in={C}MEPI ankle_out={C}LMA ankle_in={C}MMA"
    " toe={C}TOE",
    "trochanters": "trochanter={C}_GTR knee_out={C}_Knee_Lat knee_in={C}_Knee_Med"
    " ankle_out={C}_Ankle_Lat ankle_in={C}_Ankle_Med toe={C}_Toe",
    "cut short": LOWER + " knee_in={C}KNE ankle_in={C}ANK",
    "Shadow": "hip={S}Thigh knee={S}Leg ankle={S}Foot toe={S}Toe thigh1=Sensor{C}",
}


@pytest.fixture
def write(tmp_path):
    def write(labels, points, name="trial"):
        return saved(
            tmp_path / f"{name}.trc", trc(labels, 1000 * points, WALK.times[: len(points)], "mm")
        )

    return write


def assert_near(motion, joints, metres=0.025):
    for joint in joints:
        assert np.linalg.norm(motion.joint(joint) - WALK.joint(joint), axis=1).max() < metres, joint


@pytest.mark.parametrize("name", CONVENTIONS)
def test_conventions(write, name):
    labels, points = marked(WALK, CONVENTIONS[name])
    motion = lw.read_motion(write(labels, points))
    has_arms = "elbow" in CONVENTIONS[name]
    assert_near(motion, LEGS + ARMS * has_arms, 0.03)
    assert_near(motion, ARMS[:2] * ("acromion" in CONVENTIONS[name]))
    assert has_arms or np.isnan(motion.positions[:, 2:6]).all()
    if "knee_in" in CONVENTIONS[name]:
        assert_near(motion, LEGS[2:], 1e-5)
    shouted = [f"Anna_{label.upper().replace('.', '_')}" for label in labels[::-1]]
    again = lw.read_motion(write(shouted, points[:, ::-1]))
    assert_allclose(again.positions, motion.positions, atol=1e-9)


@pytest.mark.parametrize("sides", [slice(None), slice(1, None, 2)], ids=["both", "right"])
def test_arms_alone(write, sides):
    convention = "acromion={s}_acromion elbow_out={C}LE elbow_in={C}ME radius={C}RS ulna={C}US"
    labels, points = marked(WALK, convention)
    motion = lw.read_motion(write(labels[sides], points[:, sides]))
    assert_near(motion, ARMS[sides])
    assert np.isnan(motion.positions[:, 6:14]).all()


@pytest.mark.parametrize("stem", ["AOL", "WRIR"])
def test_a_last_letter_is_no_side_where_the_first_is(write, stem):
    labels, points = marked(WALK, LOWER + f" acromion={{C}}SHO elbow_in={{C}}{stem}")
    assert np.isnan(lw.read_motion(write(labels, points)).positions[:, 2:6]).all()


@pytest.mark.parametrize("ending", ["_{C}", "{C}"])
def test_a_side_that_completes_another_word(write, ending):
    convention = " ".join(word.replace("{C}", "") + ending for word in LOWER.split())
    motion = lw.read_motion(write(*marked(WALK, convention)))  # with ANKL and HEEL
    assert_near(motion, LEGS)
    assert {"left_heel", "right_heel"} <= motion.landmarks.keys()


def test_inner_markers_that_were_taken_off_are_passed_over(write):
    labels, points = marked(WALK, LOWER + " knee_in={C}KNM")
    points[2:, -2:] = np.nan
    assert_near(lw.read_motion(write(labels, points)), LEGS)


def test_someone_in_view_for_a_moment(tmp_path):
    labels, points = marked(WALK, CONVENTIONS["IOR"])
    whole = np.full((3000, *points.shape[1:]), np.nan)
    whole[1001:1011] = points[:10]
    motion = lw.read_motion(c3d(tmp_path / "a.c3d", labels, 1000 * whole), up="y")
    assert_allclose(motion.joint("left_knee")[1001:1011], WALK.joint("left_knee")[:10], atol=1e-5)


def test_a_guess_that_is_no_part_of_the_joint_is_left_out(write):
    motion = lw.read_motion(
        write(*marked(WALK, LOWER + " shank3={C}KNM thigh1={C}LE radius={C}A heel={C}HEL"))
    )
    assert_near(motion, LEGS)
    assert np.isnan(motion.positions[:, :6]).all()


@pytest.mark.parametrize(
    ("exchanged", "fault"),
    [
        (("LKNE", "LTHI"), "left thigh, from LASI to LKNE, is 0.[56]"),
        (("LANK", "RANK"), "left shank, from LKNE to LANK, changes its length"),
    ],
)
def test_labels_that_the_geometry_contradicts_are_refused(write, exchanged, fault):
    labels, points = marked(WALK, LOWER + " thigh1={C}THI")
    twins = dict(zip(exchanged, exchanged[::-1], strict=True))
    with pytest.raises(lw.InputError, match=fault):
        lw.read_motion(write([twins.get(label, label) for label in labels], points))


def test_descriptions_tell_labels_apart(tmp_path):
    whole, points = marked(WALK, CONVENTIONS["Cleveland"])
    content = ezc3d.c3d(str(c3d(path := tmp_path / "a.c3d", whole, 1000 * points)))
    content["parameters"]["POINT"]["DESCRIPTIONS"]["value"] = whole
    content.write(str(path))
    stored, width = path.read_bytes(), max(map(len, whole))
    for label in whole:  # Labels come first. ezc3d would not write two that are the same.
        short = label.replace(".", "")[:4].upper()
        stored = stored.replace(label.ljust(width).encode(), short.ljust(width).encode(), 1)
    motion = lw.read_motion(saved(path, stored), up="y")
    assert_near(motion, LEGS[2:], 1e-5)
    assert "left_lateral_knee" in motion.landmarks


@pytest.mark.parametrize("form", ["{}:{}", "{}_{}", "Take 1|{} {}"])
def test_two_subjects(write, form):
    labels, points = marked(WALK, LOWER)
    both = [form.format(who, label) for who in ("Anna", "Ben") for label in labels]
    path = write(both, np.hstack([points + 2, points]))
    with pytest.raises(lw.InputError, match="--subject"):
        lw.read_motion(path)
    subject = form.format("Ben", "")[:-1]
    assert_near(lw.read_motion(path, options=lw.ReadOptions(subject=subject)), LEGS)
    with pytest.raises(lw.InputError, match=r"no subject 'Cleo'.*Anna"):
        lw.read_motion(path, options=lw.ReadOptions(subject="Cleo"))


def test_the_printed_mapping_can_be_edited_and_given_back(write, tmp_path, capsys):
    path = write(*marked(WALK, LOWER.replace("{C}KNE", 'genou"{C}')))
    assert main(["convert", str(path), str(tmp_path / "a.npz")]) == 1
    message, mapping = capsys.readouterr().err.split("\n", 1)
    assert "nothing maps to left_knee, right_knee" in message
    assert tomllib.loads(mapping)["left_lateral_ankle"] == "LANK"
    for side in ("left", "right"):
        line = f"{side}_lateral_knee = 'genou\"{side[0].upper()}'"
        mapping = mapping.replace(f"{side}_knee = []", line)
    joints = saved(tmp_path / "joints.toml", mapping)
    assert main(["convert", str(path), str(tmp_path / "a.npz"), "--joints", str(joints)]) == 0
    assert_near(lw.read_motion(tmp_path / "a.npz"), LEGS)


TRACKING = f"asis={{C}}.ASIS sacrum=V.Sacral heel={{C}}.Heel toe={{C}}.Toe.Tip {CLUSTERS}"
ANATOMICAL = (
    " knee_out={C}.Knee.Lat knee_in={C}.Knee.Med ankle_out={C}.Ankle.Lat ankle_in={C}.Ankle.Med"
)


@pytest.fixture
def static(write):
    standing = scenes.squat(scenes.clock(0.1))
    labels, points = marked(standing, TRACKING + ANATOMICAL + " ulna={C}.Hand")
    points[:, -2:] = marked(standing, "thigh1={C}")[1] + [0, 0.03, 0.02]  # It hangs by the thigh.
    return lw.ReadOptions(static=write(labels, points, "static"))


def test_a_static_trial_gives_clusters_their_knees_and_ankles(write, static):
    labels, points = marked(WALK, TRACKING + " ulna={C}.Hand")
    points[4, labels.index("L.thigh.Rear")] = np.nan
    with pytest.raises(lw.InputError, match=r"left_knee.*--static"):
        lw.read_motion(path := write(labels, points))
    motion = lw.read_motion(path, options=static)
    truth = WALK.positions[:, 8:12].copy()
    truth[4, 0] = np.nan
    assert_allclose(motion.positions[:, 8:12], truth, atol=1e-5)
    assert "left_lateral_knee" in motion.landmarks


def test_a_static_trial_that_does_not_belong(write, static):
    labels, points = marked(WALK, TRACKING)
    moved = points + np.random.default_rng(0).normal(0, 0.15, points.shape[1:])
    with pytest.raises(lw.InputError, match="same person and session"):
        lw.read_motion(write(labels, moved), options=static)
    with pytest.raises(lw.InputError, match="static does not apply"):
        lw.read_motion(write(*marked(WALK, TRACKING + ANATOMICAL)), options=static)
