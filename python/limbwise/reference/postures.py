"""What the posture model sees of each frame; posture/features.hpp names the columns."""

import numpy as np

from limbwise import _core
from limbwise._core.postures import FEATURES
from limbwise.body.motion import Motion
from limbwise.support.arrays import Floats

RATE = 30
ARMS_AT_REST = (20.0, 150.0)  # stand in for arms that were not seen
_LONGEST_GAP = 0.5 + 1e-9  # seconds


def around(values: Floats, seconds: float) -> Floats:
    """(tick, ..., neighbour): each tick's values within `seconds`. Ends repeat as in a mirror."""
    reach = round(seconds * RATE)
    padding = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, padding, mode="symmetric")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)


def rate_of(values: Floats) -> Floats:
    """Change a second, over a fifth of a second."""
    ticks = np.arange(len(values))
    before, after = np.maximum(ticks - 3, 0), np.minimum(ticks + 3, len(values) - 1)
    return ((values[after] - values[before]).T * RATE / np.maximum(after - before, 1)).T


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...x,...x->...", vectors, vectors))


def leg_length(body: Floats) -> float:
    return float(np.median(length(body[:, 6:10] - body[:, 8:12]).sum(axis=1)) / 2)


def _features(body: Floats) -> Floats:
    """For an unbroken stretch at `RATE` that shows the trunk and legs."""
    body = body / max(leg_length(body), 1e-9)
    shoulders, elbows, hips, knees = (
        _core.body.limb_angles(body).reshape(-1, 4, 2).transpose(1, 0, 2)
    )
    arms = [
        np.where(np.isnan(pair), np.nan_to_num(pair[:, ::-1], nan=rest), pair).mean(axis=1)
        for pair, rest in zip((shoulders, elbows), ARMS_AT_REST, strict=True)
    ]
    pelvis, ankles = body[:, 6:8].mean(axis=1), body[:, 10:12]
    trunk = body[:, :2].mean(axis=1) - pelvis
    left = (body[:, 6] - body[:, 7] + body[:, 0] - body[:, 1])[:, ::2]
    forward = left[:, ::-1] * [-1, 1] / np.maximum(length(left), 1e-9)[:, None]
    feet = (ankles - pelvis[:, None])[..., ::2]
    lowest, raised = ankles[..., 1].min(axis=1), ankles[:, 0, 1] - ankles[:, 1, 1]

    # A squat keeps the centre of mass over the feet; a seat lets it fall behind them.
    weight = 0.4 * pelvis + 0.42 * (pelvis + trunk) + 0.18 * body[:, 8:10].mean(axis=1)
    # The body passes over the lower foot at the speed of travel.
    left_bears = np.clip(0.5 - raised / 0.04, 0, 1)[:, None]
    passing = left_bears * rate_of(feet[:, 0]) + (1 - left_bears) * rate_of(feet[:, 1])
    clearance = lowest - around(lowest, 0.6).min(axis=-1)

    def vigour(speeds: Floats) -> Floats:
        return np.sqrt(around(np.abs(speeds), 0.3).mean(axis=-1))

    return np.column_stack(
        [
            *arms,
            *np.sort(hips).T[::-1],
            *np.sort(knees).T[::-1],
            np.degrees(np.arctan2(length(trunk[:, ::2]), trunk[:, 1])),
            pelvis[:, 1] - lowest,
            np.einsum("tx,tx->t", feet.mean(axis=1), forward),
            np.einsum("tx,tx->t", (ankles.mean(axis=1) - weight)[:, ::2], forward),
            length(feet[:, 0] - feet[:, 1]),
            np.abs(raised),
            vigour(np.abs(rate_of(knees)).mean(axis=1)),
            vigour(length(rate_of(feet[:, 0] - feet[:, 1]))),
            np.sqrt(
                around(length(rate_of(ankles - pelvis[:, None])).max(axis=1), 0.2).mean(axis=-1)
            ),
            np.sqrt(length(around(passing, 0.3).mean(axis=-1))),
            vigour(rate_of(pelvis[:, 1])),
            np.sqrt(clearance),
            np.sqrt(around(clearance, 0.3).max(axis=-1)),
        ]
    )


def _resampled(values: Floats, times: Floats, at: Floats) -> Floats:
    place = np.interp(at, times, np.arange(len(times)))
    before = place.astype(int)
    after = np.minimum(before + (place - before > 1e-6), len(times) - 1)
    share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] + share * (values[after] - values[before])


def posture_features(motion: Motion) -> Floats:
    """(time, feature). Rows are NaN where the trunk or a leg is missing."""
    body, found = motion.body(), np.full((len(motion), len(FEATURES)), np.nan)
    known = np.flatnonzero(~np.isnan(body[:, [0, 1, *range(6, 12)]]).any(axis=(1, 2)))
    for rows in np.split(known, np.flatnonzero(np.diff(motion.times[known]) > _LONGEST_GAP) + 1):
        if len(rows):
            times = motion.times[rows]
            ticks = times[0] + np.arange(round((times[-1] - times[0]) * RATE) + 1) / RATE
            found[rows] = _resampled(_features(_resampled(body[rows], times, ticks)), ticks, times)
    return found
