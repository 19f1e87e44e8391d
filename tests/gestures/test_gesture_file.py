from pathlib import Path

import numpy as np
import pytest

import gesturing
import limbwise as lw

#: Trained on `gesturing.examples(4, seed=0)` with one network, and never to be written again.
VERSION_1 = Path(__file__).parents[1] / "data" / "gestures-version-1.model"
#: The same, with the kernels too.
VERSION_2 = VERSION_1.with_name("gestures-version-2.model")
NEW, LABELS = gesturing.examples(2, seed=9)


def altered(path, **changes):
    with np.load(VERSION_1) as arrays, path.open("wb") as file:
        np.savez(file, **dict(arrays) | changes)
    return path


def core_bytes(file=VERSION_1):
    with np.load(file) as arrays:
        return arrays["core"]


def test_a_saved_model_gives_the_same(tmp_path):
    model = gesturing.trained()
    model.save(tmp_path / "new" / "gestures.model")
    loaded = lw.GestureModel.load(tmp_path / "new" / "gestures.model")
    for found, expected in zip(loaded.classify(NEW), model.classify(NEW), strict=True):
        assert (found == expected).all()
    assert loaded.joints == lw.JOINTS and loaded.spot(NEW[0]) == model.spot(NEW[0]) != []


def test_a_file_of_version_1_still_works():
    model = lw.GestureModel.load(VERSION_1)
    found = model.classify(NEW)
    assert list(found.labels) == list(LABELS) and found.known.all()
    # As when it was written: features that change their meaning need a new version.
    assert found.familiarity[::2] == pytest.approx([0.993, 0.999, 0.995, 0.992], abs=0.002)
    assert [event.name for event in model.spot(NEW[-1])] == ["squat"]


def test_a_model_of_version_1_is_saved_as_it_was(tmp_path):
    lw.GestureModel.load(VERSION_1).save(tmp_path / "model")
    with np.load(tmp_path / "model") as arrays:
        assert arrays["version"] == 1 and (arrays["core"] == core_bytes()).all()


def test_a_file_of_version_2_still_works():
    model = lw.GestureModel.load(VERSION_2)
    found = model.classify(NEW)
    assert list(found.labels) == list(LABELS) and found.known.all()
    kicks = model.classify(gesturing.examples(2, seed=0, names=["kick"])[0])
    assert kicks.probabilities[0] == pytest.approx([0.005, 0.982, 0.009, 0.004], abs=0.005)
    assert not kicks.known.any() and [event.name for event in model.spot(NEW[-1])] == ["squat"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 3}, "newer Limbwise"),
        ({"format": "limbwise-motion"}, "not a Limbwise gestures file"),
        ({"classes": ["one"]}, "labels do not fit"),
        ({"classes": np.array([{}] * 4)}, "damaged"),
        ({"joints": ["head"]}, "names do not fit"),
        ({"fps": -1}, "fps"),
        ({"core": np.zeros(9)}, "not a Limbwise gesture model"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, changes, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.GestureModel.load(altered(tmp_path / "model", **changes))


def test_a_file_of_the_wrong_length_is_refused(tmp_path):
    core, path = core_bytes(), tmp_path / "model"
    for content in (core[:4], core[:1001], core[:-4], np.r_[core, core[:4]]):
        with pytest.raises(lw.InputError, match=r"cut off|after its end"):
            lw.GestureModel.load(altered(path, core=content))
    path.write_bytes(VERSION_1.read_bytes()[:-50])
    with pytest.raises(lw.InputError, match="damaged"):
        lw.GestureModel.load(path)


@pytest.mark.parametrize("file", [VERSION_1, VERSION_2])
def test_no_damaged_number_crashes_or_gives_nan(file):
    model, rng = lw.GestureModel.load(file), np.random.default_rng(0)
    words = core_bytes(file).view(np.int32)
    # Small whole numbers are sizes and indices; the last few are window lengths or tolerances.
    small = np.flatnonzero(
        (np.abs(words) < 1 << 20) & ((words != 0) | (np.arange(len(words)) < 99))
    )
    places = [
        *small[:80],
        *small[-30:],
        *rng.choice(small, 30),
        *rng.choice(len(words), 30),
        -1,
        -2,
    ]
    refused = 0
    for place in places:
        for value in rng.choice([-1, 0, words[place] + 1, 4000, 2**31 - 1, 0x7F000000], 2):
            damaged = words.copy()
            damaged[place] = value
            try:
                other = lw.GestureModel(damaged.tobytes(), model.classes, model._layout)
                assert np.isfinite(other.classify(NEW[:1]).probabilities).all()
                other.spot(NEW[0])
            except lw.InputError:
                refused += 1
    assert refused > len(places)
