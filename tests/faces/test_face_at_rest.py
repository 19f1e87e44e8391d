"""A person's own shape must not pass for an expression, however the scan is turned."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
from heads import ACTIONS, head
from limbwise.cli import main
from limbwise.faces import Scan


def turned(scan, count):
    """The scan's analyses in random places, units and orientations, with landmarks put back."""
    rng = np.random.default_rng(0)
    for turn in Rotation.random(count, random_state=rng):
        unit, shift = 10 ** rng.uniform(-3, 1), rng.uniform(-500, 500, 3)
        face = lw.analyze_face(unit * (turn.apply(scan.vertices) + shift), scan.triangles)
        yield face, turn.inv().apply(face.landmarks / unit - shift)


def frowning(strength, seed=3):
    return head(seed, ACTIONS["anger"], strength)[0]


@pytest.fixture(params=["mesh", "cloud"])
def as_scanned(request):
    return lambda vertices, triangles: Scan(
        vertices, triangles if request.param == "mesh" else None
    )


def test_pose_changes_nothing(as_scanned):
    scan = frowning(0.3)
    noise = np.random.default_rng(1).normal(0, 0.3, scan.vertices.shape)
    (first, landmarks), *others = turned(as_scanned(scan.vertices + noise, scan.triangles), 5)
    assert max(first.probabilities.values()) < 0.9  # Or any two answers would agree.
    for face, again in others:
        assert face.probabilities == pytest.approx(first.probabilities, abs=0.002)
        np.testing.assert_allclose(again, landmarks, atol=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_low_brows_and_thin_lips_are_not_anger(seed):
    assert lw.analyze_face(frowning(0.3, seed)).expression in ("neutral", "unsure")


def test_a_growing_frown_is_unsure_before_it_is_anger():
    faces = [lw.analyze_face(frowning(strength)) for strength in np.linspace(0, 1, 11)]
    assert list(dict.fromkeys(face.expression for face in faces)) == ["neutral", "unsure", "anger"]
    for face in faces:
        assert (face.expression == "unsure") == (max(face.probabilities.values()) < 0.8)


def test_a_neutral_scan_settles_it():
    scan = frowning(0.3)
    assert lw.analyze_face(scan).expression == "unsure"
    assert lw.analyze_face(scan, neutral=scan).expression == "neutral"
    assert lw.analyze_face(scan, neutral=frowning(0)).expression == "anger"


def test_the_command_says_unsure(tmp_path, capsys):
    lw.write_scan(frowning(0.3), tmp_path / "scan.ply")
    assert main(["face", str(tmp_path / "scan.ply"), "--picture", str(tmp_path / "face.png")]) == 0
    line = capsys.readouterr().out.splitlines()[1]
    assert "Expression: unsure (" in line and "anger" in line and "--neutral" in line


def test_a_real_face_at_rest(shared, as_scanned):
    with np.load(shared / "faces" / "scan_james.npz") as file:
        real = dict(file)
    results = list(turned(as_scanned(real["vertices"], real["triangles"]), 8))
    for face, landmarks in results:
        assert face.expression in ("neutral", "unsure")
        assert face.probabilities == pytest.approx(results[0][0].probabilities, abs=0.002)
        gaps = landmarks[real["landmark_ids"]] - real["landmarks"]
        assert np.linalg.norm(gaps, axis=1).mean() < 2.8
        assert np.linalg.norm(landmarks[62] - landmarks[66]) < 2  # The lips are closed.
