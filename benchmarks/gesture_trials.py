"""Gesture sets made from captures and from the exercise generator, and a depth camera's faults.

The gesture model's settings are chosen on these, so that the public sets only measure. In each,
other people do the test clips. docs/training.md gives the layout of the captures.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from gesture_sets import Clips

sys.path.append(str(Path(__file__).parents[1] / "training"))
from captures import read_captures
from curves import sample_at
from generator import figure
from generator.exercises import EXERCISES
from generator.performer import exercise_script, perform

#: Words in the captures' descriptions.
ACTIVITIES = """basketball boxing salsa ladder steps drink laugh traffic stool windows mop
playground Unknown jump run walk""".split()  # noqa: SIM905
#: For each joint, its jitter relative to the trunk's.
_JITTER = np.r_[np.repeat([1.2, 2, 3, 1, 2, 3, 4], 2), 1, 1, 1.5, 1.5]
_ARM_RANGE = [10, 0, -40, 10], [130, 70, 50, 120]
_LIMBS = [[2, 4], [3, 5], [4], [5], [8, 10, 12], [9, 11, 13], [10, 12], [11, 13]]


def _clips(rows):
    clips, labels, people = zip(*rows, strict=True)
    return Clips(list(clips), np.array(labels), np.unique(people, return_inverse=True)[1])


def repetitions_in(take):
    """First and last frames, cut at the end of the movement where thighs and arms hang lowest."""
    offsets = take - take[:, 6:8].mean(axis=1, keepdims=True) * [1, 0, 1]
    flat = (offsets - offsets.mean(axis=0)).reshape(len(take), -1)
    depth = gaussian_filter1d(flat @ np.linalg.eigh(flat.T @ flat)[1][:, -1], 2)
    raised = (take[:, 8:10] - take[:, 6:8] + 0.3 * (take[:, 4:6] - take[:, 0:2]))[..., 1].sum(
        axis=1
    )
    depth *= np.sign(np.cov(depth, raised)[0, 1])
    peaks = find_peaks(depth, prominence=0.45 * np.ptp(depth))[0]
    cuts = [a + np.argmin(depth[a:b]) for a, b in pairwise(peaks)]
    return list(pairwise(cuts))


def rehabilitation_takes(folder, split="train"):
    return [c for c in read_captures(folder, split) if "uiprmd" in c.subject and c.label]


def rehabilitation(folder, split="train"):
    """UI-PRMD's ten exercises, a clip a repetition. Several differ only in one limb's direction."""
    return _clips(
        (take.positions[first : last + 1], take.label, take.subject)
        for take in rehabilitation_takes(folder, split)
        for first, last in repetitions_in(take.positions)[:5]
    )


def activities(folder, rng):
    """Cuts from anywhere in free activities, seen in 2D from any side. A take is a 'person'."""
    rows, takes = [], {word: [] for word in ACTIVITIES}
    for capture in read_captures(folder, "train"):
        words = [word for word in ACTIVITIES if word in capture.description]
        if words and "uiprmd" not in capture.subject and len(capture.positions) > 40:
            takes[words[0]].append(capture.positions)
    for word, own in takes.items():
        for number in range(40):
            take = own[(chosen := number % min(len(own), 10)) * len(own) // min(len(own), 10)]
            first = int((len(take) - 40) * rng.uniform(0.15, 0.85))
            cut, turn = take[first : first + rng.integers(25, 41)], rng.normal(0, 0.9)
            across = (cut[:, 6] - cut[:, 7]).mean(axis=0)
            turn += np.arctan2(across[2], across[0])
            rows.append((cut @ [[np.cos(turn), 0], [0, 1], [np.sin(turn), 0]], word, chosen))
    return _clips(rows)


def exercises(rng, people=10):
    """The generator's exercises, several repetitions a clip, in all their forms."""
    names = list(EXERCISES)[:24] * people
    takes = perform(rng, [exercise_script(rng, name) for name in names])
    return _clips((t.positions[::2], names[i], i // 24) for i, t in enumerate(takes))


def look_alikes(rng):
    """Five families of four: each one's key poses of the arm, and how many arms do it."""
    for _ in range(5):
        keys = rng.uniform(*_ARM_RANGE, (rng.integers(2, 5), 4))
        sides = 1 + (rng.random() < 0.3)
        yield from ((keys + rng.normal(0, 20, keys.shape), sides) for _ in range(4))


def nested(rng):
    """Families in which a short stroke resembles a part of a long or repeated one."""
    for _ in range(4):
        keys = rng.uniform(*_ARM_RANGE, (3, 4))
        for order in ([0], [0, 1, 0, 1, 0, 1], [2, -1, 2], [0, 2, 1, 2]):
            chosen = np.r_[keys[:3], [[10, 8, 0, 30]]][order]
            yield chosen + rng.normal(0, 15, 4), 1


def strokes(rng, people=10, takes=2, kinds=look_alikes):
    """Arm movements, in which people differ nearly as much as the look-alikes do."""
    hinges = ("shoulder", "arm_out", "arm_turn", "elbow")
    arms = np.array([np.flatnonzero(name == figure.NAMES) for name in hinges]).T
    classes, rows = list(kinds(rng)), []
    for person, build in enumerate(figure.draw_builds(rng, people)):
        idle = 0.7 * figure.SPREADS * rng.standard_normal(len(figure.NAMES))
        idle[arms] += [0, 8, 0, 15]
        for label, (keys, sides) in enumerate(classes):
            habit = keys * rng.uniform(0.8, 1.15) + rng.normal(0, 8, 4)
            habit += rng.normal(0, 8, keys.shape)
            for _ in range(takes):
                poses = idle + 0.3 * figure.SPREADS * rng.standard_normal(
                    (len(keys) + 4, len(idle))
                )
                for side in arms[::-1][:sides]:
                    poses[2:-2, side] = habit + rng.normal(0, 5, keys.shape)
                poses[[0, -1]] = poses[[1, -2]]
                ticks = np.cumsum(np.r_[0, rng.uniform(7, 17, len(poses) - 1)])
                steps = np.interp(np.arange(ticks[-1]), ticks, np.arange(len(poses)))
                angles = gaussian_filter1d(sample_at(poses, steps), 2, axis=0)
                states = np.c_[np.zeros((len(steps), 3)), angles.clip(figure.LEAST, figure.MOST)]
                points = figure.place(build[None], states)[0][:, :18]
                rows.append((points - points[:, 10:12].mean(axis=1, keepdims=True), label, person))
    return _clips(rows)


def damaged(clip, rng, zeros=False):
    """As a first Kinect sees it: jitter, limbs that jump away for a while, and
    dropped frames. Those are left out, or repeat the last, or with `zeros` hold 0."""
    clip, severity = clip[:: 1 + (len(clip) > 40)].astype(float), np.exp(rng.normal(0, 0.5))
    frames, axes = len(clip), clip.shape[2]
    noise = rng.standard_normal((2, *clip.shape))
    noise = noise[0] + 2.5 * gaussian_filter1d(noise[1], 3, axis=0)
    clip += 0.005 * severity * noise * _JITTER[:, None] * [1, 1, 1.5][:axes]
    for _ in range(rng.poisson(severity * frames / 8)):
        first, limb = rng.integers(frames), _LIMBS[rng.integers(len(_LIMBS))]
        jump = rng.normal(0, 0.16, axes) + rng.normal(0, 0.06, (len(limb), axes))
        clip[first : first + rng.geometric(0.35), limb] += jump
    if rng.random() < 0.12:  # The legs are never found.
        clip[:, 8:14] += rng.normal(0, 0.12, (6, axes)) + rng.normal(0, 0.05, (frames, 6, axes))
    kept = np.ones(frames, bool)
    for _ in range(rng.poisson(severity * frames / 20)):
        kept[rng.integers(1, frames - 1) :][: min(rng.geometric(0.4), frames // 5)] = False
    if zeros:
        return clip * kept[:, None, None]
    if rng.random() < 0.5:
        return clip[kept]
    return clip[np.maximum.accumulate(np.arange(frames) * kept)]


def all_damaged(clips, rng, zeros=False):
    return Clips([damaged(clip, rng, zeros) for clip in clips.clips], clips.labels, clips.people)


def trials(folder, seed):
    """For each set, a pair of training and test clips."""
    rng = np.random.default_rng(seed)
    sets = {
        "rehabilitation": (rehabilitation(folder), 3),
        "strokes": (strokes(rng), 2),
        "exercises": (exercises(rng), 2),
        "activities": (activities(folder, rng), 2),
    }
    for name, (clips, every) in sets.items():
        known = (clips.people + seed) % every == 0
        yield name, clips[known], clips[~known]
