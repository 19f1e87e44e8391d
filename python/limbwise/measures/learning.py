"""A user's own exercise, from a take or two."""

from collections.abc import Sequence

import numpy as np

from limbwise._core import InputError, measures
from limbwise.body.motion import Motion, Status, checked
from limbwise.body.skeleton import body_status
from limbwise.measures.catalogue import MAX_PROTOTYPES, Exercise, Prototypes, unnamed
from limbwise.measures.signals import Signals
from limbwise.support.arrays import Floats
from limbwise.support.checks import check_type

_FIRST, _SIDE = measures.FEATURE_COLUMNS, measures.SIDE_FEATURES
#: The left side's columns among the core's features, by the joint that moves them.
_COLUMNS = {
    "shoulder": _FIRST["upper arm"] + np.arange(3),
    "elbow": _FIRST["forearm"] + np.arange(3),
    "hip": _FIRST["thigh"] + np.arange(3),
    "knee": _FIRST["shank"] + np.arange(3),
    "ankle": _FIRST["toes"] + np.arange(1),
}
_TRUNK = _FIRST["vertical"] + np.arange(3)
_CHANGE = slice(measures.FEATURES, 2 * measures.FEATURES)
# Deviations of a feature: about 12 degrees, and anything at all.
_NARROW, _WIDE = 0.2, 0.6
_DEPTH_SPREAD = 0.25
_MOVES = 0.3  # Of the largest change. A joint that moves less does not matter to the form.


def _prototype(traits: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """One take cannot show how people differ, so they are taken to differ mostly in depth."""
    factors = np.zeros((measures.FACTORS, len(traits)))
    factors[0, _CHANGE] = _DEPTH_SPREAD * traits[_CHANGE]
    return traits, (_WIDE + (_NARROW - _WIDE) * weights) ** 2, factors


def _joints_that_move(change: Floats) -> tuple[str, ...]:
    sizes = {
        name: max(np.linalg.norm(change[own + first]) for first in (0, _SIDE))
        for name, own in _COLUMNS.items()
    }
    sizes["trunk"] = np.linalg.norm(change[_TRUNK])
    return tuple(name for name, size in sizes.items() if size >= _MOVES * max(sizes.values()))


def _held_pose(motion: Motion) -> tuple[Floats, Floats]:
    seen = body_status(motion) == Status.SEEN
    values, weights = measures.pose_features(motion.body(), seen).swapaxes(0, 1)
    if min(weights[:, first + _COLUMNS["knee"][0]].mean() for first in (0, _SIDE)) < 0.15:
        raise InputError("a hold is learnt from takes that show both legs")
    columns = zip(values.T, weights.T > 0, strict=True)
    known = [np.median(own[shown]) if shown.any() else 0 for own, shown in columns]
    return np.pad(known, (0, 2 * len(known))), np.pad(weights.mean(axis=0), (0, 2 * len(known)))


def learn_exercise(name: str, takes: Sequence[Motion], *, held: bool = False) -> Exercise:
    """An exercise of your own, for `measure` to name and count.

    Parameters
    ----------
    takes
        One or more, each with at least three repetitions that start from rest, and little else.
    held
        It is a pose that is held, for most of each take.

    Returns
    -------
    Exercise
        It has a prototype for each take.
    """
    check_type("takes", takes, list | tuple, "a list of motions")
    check_type("held", held, bool, "true or false")
    if not 1 <= len(takes) <= MAX_PROTOTYPES:
        raise InputError(
            f"an exercise is learnt from 1 to {MAX_PROTOTYPES} takes, not {len(takes)}"
        )
    found, angles = [], []
    for number, take in enumerate(map(checked, takes), start=1):
        if held:
            found.append(_held_pose(take))
            continue
        signals = Signals(take)
        if not (longest := signals.curves.longest_set(unnamed(), signals.frames_seen, take.cuts)):
            raise InputError(
                f"take {number} shows no repeated movement: it needs three like repetitions"
            )
        angle, traits, weights = longest
        angles.append(angle)
        found.append((traits.astype(float), weights.astype(float)))
    prototypes = Prototypes(*map(np.array, zip(*(_prototype(*one) for one in found), strict=True)))
    if held:
        return Exercise(name, None, ("shoulder", "elbow", "hip", "knee", "trunk"), prototypes)
    joints = _joints_that_move(np.abs(prototypes.means[:, _CHANGE]).mean(axis=0))
    return Exercise(name, max(angles, key=angles.count), joints, prototypes)
