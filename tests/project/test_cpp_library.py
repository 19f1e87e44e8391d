"""The installed C++ library, used by a project outside the build tree, agrees with Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
import scenes

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("LIMBWISE_BUILD", ROOT / "build" / "core"))
STREAM = (ROOT / "examples" / "squat.txt").read_text()
FORM = ROOT / "tests" / "data" / "form-1.npz"
MOVEMENTS = Path(lw.__file__).parent / "data" / "movements"

pytestmark = pytest.mark.skipif(
    not (BUILD / "liblimbwise.a").exists(), reason="needs the library that `make test` builds"
)


def cmake(*arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(["cmake", *arguments], check=True, env=os.environ | {"PATH": path})


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Built with assertions on, nothing inlined, and all the vectors that this processor has."""
    folder = tmp_path_factory.mktemp("consumer")
    cmake("--install", BUILD, "--component", "library", "--prefix", folder / "first")
    prefix = (folder / "first").rename(folder / "moved here")
    found_in = f"-DCMAKE_PREFIX_PATH={prefix};{';'.join(sys.path)}"
    flags = "-DCMAKE_CXX_FLAGS=-march=native -O0"
    cmake("-S", Path(__file__).with_name("consumer"), "-B", folder, "-G", "Ninja", found_in, flags)
    cmake("--build", folder)
    return folder


def stream(programs, *arguments, text=STREAM):
    command = [programs / "examples" / "stream", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def printed(done, label):
    assert done.returncode == 0, done.stderr
    return [line.split()[1:] for line in done.stdout.splitlines() if line.startswith(label)]


@pytest.fixture(scope="module")
def lifted():
    header, *lines = STREAM.splitlines()
    width, height, *names = header.split()
    lifter = lw.LiveLifter(names, (int(width), int(height)))
    poses = [lifter.push(row[1:].reshape(-1, 2), row[0]) for row in np.loadtxt(lines)]
    poses = [pose for pose in poses if pose]
    motion = lw.Motion([p.positions for p in poses], lw.JOINTS, [p.time for p in poses])
    return motion, [(pose.time, pose.angles["left_knee_flexion"]) for pose in poses]


def test_the_example_gives_the_numbers_that_python_gives(programs, lifted):
    motion, knees = lifted
    done = stream(programs, MOVEMENTS, FORM)
    np.testing.assert_allclose(np.array(printed(done, "knee"), float), knees, atol=1e-3)

    names, means = zip(*printed(done, "posture"), strict=True)
    assert names == lw.POSTURES
    expected = lw.posture_scores(motion).mean(axis=0)
    np.testing.assert_allclose(np.array(means, float), expected, atol=1e-5)

    form = lw.FormModel.load(FORM).score(motion)
    expected = [[form.score, form.posture, form.reach]]
    np.testing.assert_allclose(np.array(printed(done, "form"), float), expected, atol=1e-5)

    library = lw.Library()
    library.add_many({path.stem: lw.read_motion(path) for path in sorted(MOVEMENTS.iterdir())})
    for (name, *numbers), match in zip(
        printed(done, "match"), library.search(motion, k=3), strict=True
    ):
        assert name == match.name
        expected = [match.start, match.end, match.distance]
        np.testing.assert_allclose(np.array(numbers, float), expected, atol=1e-3)
    assert printed(stream(programs), "match") == printed(done, "match")


def test_the_counting_example_counts_a_piped_set(programs):
    keypoints = scenes.film(scenes.squat(scenes.clock(8.5)), jitter=1)
    rows = np.column_stack([keypoints.times, keypoints.xy.reshape(len(keypoints), -1)])
    rows[40, 1:5] = np.nan
    text = "\n".join(" ".join(map(str, row)) for row in [(1920, 1080, *keypoints.names), *rows])
    done = subprocess.run([programs / "examples/count"], input=text, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["1 squat", "2 squat", "3 squat"]


def test_motions_are_read_by_joint_name_in_any_memory_order(programs, lifted, tmp_path):
    motion, _ = lifted
    positions = np.concatenate([motion.positions[:, ::-1], motion.positions[:, :1] + 1], axis=1)
    arrays = {"names": [*lw.JOINTS[::-1], "épaule 🦴"], "times": motion.times}
    arrays["positions"] = np.asfortranarray(positions, np.float32)
    np.savez(tmp_path / "own.npz", format="limbwise-motion", version=1, **arrays)
    ((name, _, _, distance),) = printed(stream(programs, tmp_path), "match")
    assert name == "own" and float(distance) < 0.1


def test_bad_input_is_named(programs, tmp_path):
    def refusal(*arguments, **options):
        done = stream(programs, *arguments, **options)
        assert done.returncode == 1
        return done.stderr

    assert "first line" in refusal(text="")
    assert "too few" in refusal(text=STREAM + "9 1 2\n")
    assert "cannot read" in refusal(MOVEMENTS, tmp_path / "absent")
    assert "not a Limbwise form file" in refusal(MOVEMENTS, MOVEMENTS / "walk.npz")
    walk = dict(np.load(shutil.copy(MOVEMENTS / "walk.npz", tmp_path)))
    for save, changes, cause in [
        (np.savez_compressed, {}, "compressed"),
        (np.savez, {"version": 2}, "newer Limbwise"),
        (np.savez, {"times": walk["times"][1:]}, "do not fit"),
        (np.savez, {"times": walk["times"].astype(object)}, "type"),
        (np.savez, {"positions": walk["positions"][0]}, "wrong shape"),
    ]:
        save(tmp_path / "walk.npz", **walk | changes)
        assert cause in refusal(tmp_path)


def test_matrices_pass_between_the_library_and_code_built_with_other_flags(programs):
    assert subprocess.run([programs / "other_flags"]).returncode == 0
