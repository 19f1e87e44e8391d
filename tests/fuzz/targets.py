"""Every parser and loader. Each must give a usable result or raise `InputError`."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import limbwise as lw
import scenes
from fuzz import model_seeds, seeds
from fuzz.edits import edit_library, edited_archive, pick
from limbwise.analysis.indexing import stored_options
from limbwise.capture import inputs
from limbwise.faces.files import MESHES
from limbwise.formats.kinds import is_input
from recordings import saved

DATA = Path(__file__).parents[1] / "data"
FILES = lw.ReadOptions(fps=30, layout="coco17", image_size=(1920, 1080))


class Target(NamedTuple):
    #: Given a scratch folder, sound inputs.
    seeds: Callable
    #: Given a scratch folder and an input, reads it. None for a fuzzer in cpp/.
    read: Callable | None = None


def _use(content):
    for one in content if isinstance(content, list) else [content]:
        assert np.isfinite(one.times).all() and (np.diff(one.times) > 0).all()
        if isinstance(one, lw.Motion):
            assert not np.isinf(lw.limb_angles(one)).any()


def _recording(suffix, files=FILES):
    def read(folder, data):
        path = saved(folder / f"input{suffix}", data)
        is_input(path)
        _use(inputs._read(path, inputs.InputOptions(settings=lw.Settings(files=files)))[0])

    return read


def _acclaim(folder, data):
    skeleton, _, motion = data.partition(b"\f")
    saved(folder / "input.asf", skeleton)
    _recording(".amc")(folder, motion)


def _static(folder, data):
    static, _, trial = data.partition(b"\f")
    _recording(".trc", lw.ReadOptions(static=saved(folder / "static.trc", static)))(folder, trial)


def _openpose(folder, data):
    for number, frame in enumerate(data.split(b"\f")):
        saved(folder / f"clip_{number}_keypoints.json", frame)
    _use(lw.read_people(folder, options=FILES))


def _calibration(folder, data, name="lens.toml"):
    for calibration in lw.read_calibrations(saved(folder / name, data)).values():
        calibration.lens((1920, 1080))


def _settings(folder, data):
    settings = lw.Settings.read(saved(folder / "settings.toml", data))
    stored_options.deserialize(stored_options.serialize(inputs.InputOptions(settings=settings)))


def _stored_options(folder, data):
    stored_options.serialize(stored_options.deserialize(data.decode(errors="replace")))


def _mesh(folder, data):
    path = folder / f"scan{pick(MESHES, sum(data[:1]))}"
    lw.read_scan(saved(path, data[1:])).present()


def _points(folder, data):
    vertices, parted, triangles = data.partition(b"\f")
    if parted:
        saved(folder / "scan.tri", triangles)
    lw.read_scan(saved(folder / "scan.vert", vertices)).present()


@cache
def _arrays(path):
    with np.load(path) as arrays:
        return dict(arrays)


@cache
def _lifted(folder):
    lw.write_motion(lw.lift(scenes.film(seeds.WALK)), folder / "lifted.npz")
    return _arrays(folder / "lifted.npz")


def _motion(folder, data):
    motion = lw.read_motion(saved(folder / "a.npz", edited_archive(_lifted(folder), data)))
    _use(motion)
    if motion.link_spreads is not None:
        lw.angle_margins(motion)


def _fuzzy(folder, data):
    content = edited_archive(_arrays(DATA / "fuzzy-1.npz"), data)
    model = lw.DRFNNClassifier.load(saved(folder / "a.npz", content))
    samples = np.eye(2, model.n_features_in_)
    assert np.isfinite(model.predict_proba(samples)).all()
    model.partial_fit(samples, model.predict(samples))


def _form(folder, data):
    content = edited_archive(_arrays(DATA / "form-1.npz"), data)
    assert 0 <= lw.FormModel.load(saved(folder / "a.npz", content)).score(seeds.WALK).score <= 1


def _gestures(folder, data):
    original = {"format": "limbwise-gestures", "version": 1, "classes": ["a", "b"], "fps": 30.0}
    original |= {"core": np.frombuffer(model_seeds.gesture(), np.uint8), "joints": lw.JOINTS[:3]}
    content = edited_archive(original, data)
    model = lw.GestureModel.load(saved(folder / "a.model", content))
    clip = scenes.changed(scenes.film(seeds.WALK), names=lw.JOINTS[:3])
    assert np.isfinite(model.classify([clip]).probabilities).all()


def _library(folder, data):
    edit_library(shutil.copytree(DATA / "library-1", folder / "library"), data)
    with lw.Library(folder / "library", create=False) as library:
        uses = [library.check, library.entries, lambda: library.nearest_poses(seeds.WALK)]
        uses += [lambda: library.search(seeds.WALK, exclude=library.names[:1])]
        uses += [lambda: library.add(seeds.WALK, "new"), library.compact, library.rebuild]
        for use in uses:
            with suppress(lw.InputError):
                use()


def _as_bytes(seed):
    return seed.encode() if isinstance(seed, str) else seed


def _one_of(*kinds):
    """Of pairs of seeds and a reader, an input's first byte chooses one."""
    return Target(
        lambda _: [bytes([i]) + _as_bytes(s) for i, (made, _) in enumerate(kinds) for s in made()],
        lambda folder, data: pick(kinds, sum(data[:1]))[1](folder, data[1:]),
    )


TARGETS = {
    "bvh": Target(lambda _: seeds.bvh()),
    "amc": Target(lambda _: [":DEGREES\n1\nroot 1 2 3 4 5 6\nknee 1.5\nhip 1 2e1 -3\n2\nknee 4\n"]),
    "table": Target(lambda _: [b'\0\3\x06# a\n1.5,,"b"\n-2e3,nan,c\n', b"\1\2\0a;b\r1,5;2\r"]),
    "number_lists": Target(lambda _: ['[{"x": [[1.5, -2], [NaN, 1e300]], "a\\"": 1, "x": 3}]']),
    "npz": Target(lambda _: model_seeds.archives()),
    "lifter": Target(lambda _: [model_seeds.lifter()]),
    "gesture": Target(lambda _: [model_seeds.gesture()]),
    "face": Target(lambda _: [model_seeds.face()]),
    "acclaim": Target(lambda _: ["\f".join(seeds.acclaim())], _acclaim),
    "trc": Target(lambda _: seeds.trc(), _recording(".trc")),
    "csv": Target(lambda _: seeds.csv(), _recording(".csv", replace(FILES, layout=None))),
    "systems": Target(lambda _: seeds.capture_systems(), _recording(".csv")),
    "static": Target(lambda _: seeds.static(), _static),
    "gltf": Target(seeds.gltf, _recording(".glb")),
    "detectors": Target(lambda _: seeds.detectors(), _recording(".json")),
    "segments": Target(seeds.segments, _recording(".c3d")),
    "c3d": Target(seeds.c3d, _recording(".c3d")),
    "exports": _one_of(
        *((partial(seeds.exported, end), _recording(end)) for end in (".bvh", ".trc", ".c3d"))
    ),
    "json": _one_of((seeds.coco, _recording(".json")), (seeds.openpose, _openpose)),
    "settings": _one_of(
        (lambda: [seeds.CALIBRATION], _calibration),
        (lambda: [seeds.SETTINGS], _settings),
        (lambda: [seeds.OPTIONS], _stored_options),
        (lambda: [seeds.OPENCV], partial(_calibration, name="lens.yml")),
    ),
    "mesh": Target(lambda _: seeds.MESHES, _mesh),
    "points": Target(lambda _: seeds.POINTS, _points),
    "archive": _one_of(
        *((seeds.edits, read) for read in (_motion, _fuzzy, _form, _gestures)),
        (lambda: [next(model_seeds.archives())], _recording(".npz")),
    ),
    "library": Target(lambda _: seeds.edits(), _library),
}


def seeds_of(name, folder):
    return [_as_bytes(seed) for seed in TARGETS[name].seeds(folder)]
