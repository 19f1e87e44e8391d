"""Fits declared angles to what holds the body up: supports, the floor and balance."""

import numpy as np

from captures import Floats
from generator.figure import FLESH, LEAST, MASSES, MOST, SPREADS, place

_CONTACT = 0.008  # metres by which a support gives
_BALANCE = 0.03  # metres by which the centre of mass strays from over a narrow support
_AT_LIMIT = 1.0  # degrees
_LARGEST_TURN = 20  # degrees in one step


def clearance(points: Floats) -> Floats:
    """How far each body is over the floor."""
    return (points[..., 1] - FLESH).min(axis=-1)


def settle(builds: Floats, wanted: Floats, supports: Floats, steps: int, balance: bool) -> Floats:
    """The states nearest to `wanted` that keep out of the floor and meet `supports`.

    `supports` is (n, point, 3): where points must be, with NaN for what is free.
    """
    builds, wanted, supports = (x.astype(np.float32) for x in (builds, wanted, supports))
    states, diagonal = wanted.copy(), np.arange(wanted.shape[1])
    least, most = np.r_[[-np.inf] * 3, LEAST], np.r_[[np.inf] * 3, MOST]
    give = np.r_[1, 1, 1, SPREADS]
    bearing = ~np.isnan(supports[..., 1])
    shares = bearing / np.maximum(bearing.sum(axis=1, keepdims=True), 1)
    for _ in range(steps):
        points, slopes = place(builds, states, derive=True)
        goals = supports.copy()
        goals[..., 1] = np.where(~bearing & (points[..., 1] < FLESH), FLESH, goals[..., 1])
        slopes_used = slopes * (~np.isnan(goals) / np.float32(_CONTACT))[..., None]
        rows = slopes_used.reshape(len(states), -1, len(diagonal))
        misses = np.nan_to_num(goals - points).reshape(len(states), -1) / _CONTACT
        if balance:
            # The wider the supports lie, the less it matters where the weight is among them.
            level = points[..., ::2]
            middle = np.einsum("np,npx->nx", shares, level)
            width = np.einsum("np,npx->nx", shares, (level - middle[:, None]) ** 2) ** 0.5
            weight = bearing.any(axis=1, keepdims=True) / (_BALANCE + 3 * width**2)
            lever = np.einsum("np,npxs->nxs", MASSES - shares, slopes[:, :, ::2])
            rows = np.concatenate([rows, weight[..., None] * lever], axis=1)
            misses = np.c_[misses, weight * (middle - MASSES @ level)]
        past = states.clip(least, most) - states
        normal = (rows.swapaxes(1, 2) @ rows).astype(float)
        normal[:, diagonal, diagonal] += give**-2 + (past != 0) / _AT_LIMIT**2
        pull = (misses[:, None] @ rows)[:, 0] + (wanted - states) / give**2 + past / _AT_LIMIT**2
        step = np.linalg.solve(normal, pull[..., None])[..., 0]
        states += step / np.maximum(np.abs(step[:, 3:]).max(axis=1) / _LARGEST_TURN, 1)[:, None]
    return states.clip(least, most)
