"""What the posture model learns from: labelled takes, each as it is and as filmed and lifted."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

import limbwise as lw
from bodies import unit
from captures import RATE, Capture, Floats, read_captures
from curves import sample_at
from filming import place_camera
from generator.exercises import EXERCISES
from generator.performer import exercise_script, mat_script, perform
from limbwise import _core
from limbwise.body.curves import spans
from limbwise.reference.postures import posture_features
from posture_labels import MAT, label_exercise, label_frames
from validate import keypoints_of

Source = Literal["capture", "altered", "treadmill", "generator"]
_TREADMILL_FRAMES, _EXERCISE_FRAMES = 90, 180
#: How many times as often the generator performs what is easily mistaken.
_EXTRA = {"squat": 10, "sit to stand": 3, "cycling": 4, "pull-up": 2, MAT: 5}


class _Gait(NamedTuple):
    """How a gait is put on a treadmill."""

    stride_frames: tuple[int, int]
    takes: int
    paces: tuple[float, float]
    #: The least share of its length that a step keeps.
    shortest: float


# Flight makes a run, not long steps: people jog nearly on the spot.
_GAITS = {
    "walking": _Gait((26, 48), 2, (0.35, 1.15), 0.5),
    "running": _Gait((17, 28), 8, (0.9, 1.15), 0.2),
}


@dataclass(frozen=True, eq=False)
class Take:
    subject: str
    source: Source
    #: Index into `POSTURES`, or -1.
    labels: Floats
    #: (time, feature)
    captured: Floats
    lifted: Floats


def _seeded(name: str) -> Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _lifted(positions: Floats, cache: Path | None) -> Floats:
    """From a simulated detector under a random camera. The positions seed both."""
    name = f"{zlib.crc32(positions.round(3).tobytes()):08x}-{len(positions)}.npy"
    if cache and (cache / name).exists():
        return np.load(cache / name)
    rng = _seeded(name)
    seen = place_camera(rng, positions).see(positions)
    keypoints = keypoints_of(rng, seen, rng.uniform(1100, 1700), from_detector=True)
    try:
        lifted = lw.lift(keypoints, height=float(np.median(_core.body.stature(positions)))).body()
    except lw.InputError:  # taken for no body, so that its frames have no posture
        lifted = np.full(positions.shape, np.nan)
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
        np.save(cache / name, lifted)
    return lifted


def _take(
    subject: str, source: Source, names: Floats, positions: Floats, cache: Path | None
) -> Take:
    times = np.arange(len(positions)) / RATE
    named = np.broadcast_to(names, times.shape)[:, None] == lw.POSTURES
    captured, lifted = (
        posture_features(lw.Motion(body, lw.JOINTS, times))
        for body in (positions, _lifted(positions, cache))
    )
    labels = np.where(named.any(axis=1), named.argmax(axis=1), -1)
    return Take(subject, source, labels, captured, lifted)


def _best_stride(positions: Floats, shortest: int, longest: int) -> Floats | None:
    """The stretch that ends most nearly as it starts, if any does so within 4 cm."""
    shapes = positions - positions[:, 6:8].mean(axis=1, keepdims=True)
    least, best = 0.04, None
    for frames in range(shortest, min(longest, len(positions) - 1) + 1):
        gaps = np.linalg.norm(shapes[frames:] - shapes[:-frames], axis=-1).mean(axis=1)
        if gaps.min() < least:
            least, best = gaps.min(), positions[gaps.argmin() :][: frames + 1]
    return best


def _on_a_treadmill(rng: Generator, stride: Floats, gait: _Gait) -> Floats:
    """One stride over and over on the spot, with steps as long or shorter."""
    travel = stride[-1] - stride[0]
    loop = stride - np.linspace(0, 1, len(stride))[:, None, None] * travel
    ahead = unit(travel[6] * [1, 0, 1])
    reach = (loop - loop[:, 6:8].mean(axis=1, keepdims=True)) @ ahead
    loop -= rng.uniform(0, 1 - gait.shortest) * reach[..., None] * ahead
    pace = rng.uniform(*gait.paces)
    return sample_at(loop, pace * np.arange(_TREADMILL_FRAMES) % (len(loop) - 1))


def _versions(capture: Capture) -> Iterator[tuple[Source, Floats, Floats]]:
    """The source, labels and positions of a capture, and of each take that is made from it."""
    rng, positions, labels = _seeded(capture.name), capture.positions, label_frames(capture)
    yield "capture", labels, positions
    # Nearly all were captured on a level floor, so walks are also sheared onto slopes.
    if capture.label == "walk":
        sloped = positions.copy()
        sloped[..., 1] += (sloped[..., ::2] - sloped[0, 6, ::2]) @ rng.normal(0, 0.2, 2)
        yield "altered", labels, sloped
    # The captures lie only face down, so exercises on the spot are laid on the back or side too.
    if "standing" in capture.description and len(labels) > 60:
        x, y, z = positions[:60].transpose(2, 0, 1)
        roll = rng.uniform(0, 2 * np.pi)
        up, across = x * np.cos(roll) + z * np.sin(roll), z * np.cos(roll) - x * np.sin(roll)
        yield "altered", np.array("lying"), np.stack([across, up - up.min(), -y], axis=-1)
    # Travel is what tells the lifter how long a step towards the camera is. A treadmill has none.
    for name, gait in _GAITS.items():
        first, end = max(spans(labels == name), key=np.ptp, default=(0, 0))
        if (stride := _best_stride(positions[first:end], *gait.stride_frames)) is not None:
            for _ in range(gait.takes):
                yield "treadmill", np.array(name), _on_a_treadmill(rng, stride, gait)
    # Only depth tells a seat from a squat, and it is misjudged anew from each place.
    if np.mean(labels == "sitting") > 0.1:
        for first in range(0, len(labels) - _EXERCISE_FRAMES, _EXERCISE_FRAMES):
            part = slice(first, first + _EXERCISE_FRAMES)
            yield "altered", labels[part], positions[part]


def takes_of_split(mocap: Path, split: str, cache: Path | None) -> list[Take]:
    return [
        _take(capture.subject, *version, cache)
        for capture in read_captures(mocap, split)
        for version in _versions(capture)
    ]


def generated_takes(seed: int, each: int, cache: Path | None) -> list[Take]:
    """At least `each` takes of every exercise, all by different people."""
    rng = np.random.default_rng(seed)
    names = [name for name in [*EXERCISES, MAT] for _ in range(each * _EXTRA.get(name, 1))]
    scripts = [mat_script(rng) if name == MAT else exercise_script(rng, name) for name in names]
    takes = []
    for number, (name, done) in enumerate(zip(names, perform(rng, scripts), strict=True)):
        positions = done.positions[:_EXERCISE_FRAMES].astype(float)
        labels = label_exercise(name, positions)
        takes.append(_take(f"{name} {number}", "generator", labels, positions, cache))
    return takes
