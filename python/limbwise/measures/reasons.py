"""Why nothing was measured."""

import numpy as np

from limbwise._core.measures import LEAST_RANGE
from limbwise.body.angles import BASIC_ANGLES
from limbwise.measures.catalogue import Exercise
from limbwise.measures.results import Measures
from limbwise.measures.signals import Signals

_SHORTEST = 1  # seconds
_STILL = 2 * LEAST_RANGE


def why_none(signals: Signals, found: Measures, stated: Exercise | None) -> str | None:
    """A sentence, if there is no measure at all, or none of the stated exercise."""
    done = {one.exercise for one in found.sets} | {one.exercise for one in found.holds}
    if found.tests or (
        stated.name in done if stated else done or found.walks or found.jumps or found.sit_to_stands
    ):
        return None
    lead = f"No {stated.name} was found" if stated else "Nothing was measured"
    if done and stated:
        return f"{lead}: what is done does not look like it."
    curves = signals.angle_table[: len(BASIC_ANGLES)]
    if signals.motion.duration < _SHORTEST:
        return f"{lead}: the recording is shorter than a second."
    if np.isfinite(curves).sum(axis=1).max() < len(signals) / 2:
        return f"{lead}: the limbs are out of view for most of the time."
    if stated and stated.angle is None:
        return f"{lead}: the pose must be held for 3 s, with the legs in view."
    if np.fmax.reduce(np.fmax.reduce(curves, axis=1) - np.fmin.reduce(curves, axis=1)) < _STILL:
        return f"{lead}: the person keeps still, in no pose that is a known hold."
    return f"{lead}: no movement is seen to go out and come back, often and alike enough to count."
