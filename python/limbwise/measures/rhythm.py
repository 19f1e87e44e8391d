"""Repetitions of an arm, found as periodic peaks.

One camera may flatten an arm's swing or flip it in depth, and poor form changes it, so that it no
longer looks like its neighbours. Some curve still goes out and back periodically, often the arm's
place in the picture. Only excursions that are there are counted: the period never makes one up.
"""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from limbwise._core.body import smoothed
from limbwise.body.curves import Flags, Rows, spans
from limbwise.measures.excursions import Excursions, curves_of, merged, of_curve
from limbwise.measures.signals import RATE, Signals, mean_known
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, length, level, unit

_MIN_RUN = 6  # Excursions, to complete a set.
_MIN_SET = 7  # To make one alone.
_TREND_WINDOW = 35  # Rows each way: about one period in all.
_MIN_AMPLITUDE = 8.0  # Degrees.
_MIN_MOVEMENT = 0.2  # Of the arms' usual movement.
_MIN_COSINE = 0.1  # The least cosine with it.
_MIN_PERIOD = 0.8 * RATE
_MAX_PERIOD_RATIO = 1.6  # A period this many times its neighbour ends a run.
_MAX_VARIATION = 0.14  # Standard deviation of a run's periods, as a share.
_MAX_SET_VARIATION = 0.1
_ALIKE = 0.6  # The mean cosine between neighbours' changes of posture.


def extra_channels(signals: Signals, angles: list[str]) -> list[Excursions]:
    """More channels for a lifted motion: the arms in the picture, and detrended curves."""
    if signals.motion.camera is None:
        return []
    arms = (signals.bones[:, :2] + signals.bones[:, 2:4]) / 2
    pictured = np.degrees(_in_picture(signals, arms)).reshape(-1, 4).T
    curves = [*pictured, *(curve for angle in angles for curve in curves_of(signals, angle))]
    return [*map(of_curve, pictured), *map(_detrended, curves)]


def completed(
    signals: Signals, sets: list[Excursions], channels: list[Excursions], breaks: Rows
) -> list[Excursions]:
    """The arms' sets, corrected by the most salient periodic run in their time.

    Each channel holds one curve's excursions. No run goes on where `breaks` counts up.
    """
    runs = [run for found in channels for run in _periodic_runs(signals, found, breaks)]
    settled = np.zeros(len(signals), bool)
    for run in sorted(runs, key=_salience, reverse=True):
        if settled[run.turns[len(run) // 2]]:
            continue
        span = _middles(run)[[0, -1]] + np.array([-0.7, 0.7]) * _period(run)
        near = [_during(found, span).any() for found in sets]
        others = [found for found, is_near in zip(sets, near, strict=True) if not is_near]
        known = merged([run[:0], *compress(sets, near)])
        during = _during(known, span)
        if len(known) > 1 and _period(known) > 1.4 * _period(run):
            continue  # It counts each half.
        if _agree(known, during, run):
            # One that adds much must be as even as a set of its own.
            trusted = len(run) <= 1.5 * during.sum() or _variation(run) < _MAX_SET_VARIATION
            if trusted and len(run) > during.sum():
                sets = [*others, merged([run, known[~during]])]
        elif during.all() and len(run) > len(known) + 1 and _is_exercise(signals, run):
            sets = [*others, run]
        else:
            continue
        settled[run.firsts[0] : run.lasts[-1]] = True
    return sets


def _in_picture(signals: Signals, vectors: Floats) -> Floats:
    """Along the picture's two axes, which a wrong depth leaves alone. All three if not lifted."""
    camera = signals.motion.camera
    return vectors if camera is None else vectors @ camera.rotation[:2].T


def _detrended(degrees: Floats) -> Excursions:
    """With the drift taken out and the swings' sizes evened, small ones show beside large ones."""
    curve = smoothed(degrees, 3)
    swings = curve - smoothed(degrees, _TREND_WINDOW)
    sizes = np.sqrt(smoothed(swings**2, RATE).clip(1e-12))
    found = of_curve(swings * np.sqrt(mean_known(sizes) / sizes))
    # Detrending also makes a bump of a pause, so the curve itself must go out and back.
    legs = (curve[found.turns] - curve[[found.firsts, found.lasts]]) * np.sign(found.sizes)
    return found[(found.cuts == 0) & (legs.min(axis=0) > _MIN_AMPLITUDE)]


def _middles(cycles: Excursions) -> Floats:
    """Steadier than the turns, which may lie anywhere in a hold."""
    return np.where(cycles.cuts == 0, (cycles.starts + cycles.ends) / 2, cycles.turns)


def _period(cycles: Excursions) -> float:
    return float(np.median(np.diff(_middles(cycles))))


def _variation(run: Excursions) -> float:
    return float(np.log(np.diff(_middles(run))).std())


def _salience(run: Excursions) -> float:
    """Long, large and even runs are the least likely to be noise."""
    return float(0.03 * len(run) + 0.04 * np.log(np.median(abs(run.sizes))) - _variation(run))


def _moving(signals: Signals, cycles: Excursions) -> Excursions:
    """Those in which the arms go out the usual way and come back. The rest may be pauses."""
    arms = signals.bones[:, :4]
    moves = np.nan_to_num(arms[cycles.turns] - arms[[cycles.firsts, cycles.lasts]])
    out, back = length(moves.reshape(2, len(cycles), -1))
    least = np.choose(cycles.cuts + 1, [back, np.minimum(out, back), out])
    ways = unit(_in_picture(signals, moves).reshape(2, len(cycles), -1))
    against = (dot(ways, unit(ways.sum(axis=(0, 1)))) < _MIN_COSINE).any(axis=0) & (
        cycles.cuts == 0
    )
    return cycles[(least > _MIN_MOVEMENT * np.median(least)) & ~against]


def _periodic_runs(signals: Signals, found: Excursions, breaks: Rows) -> Iterator[Excursions]:
    for rising in (True, False):
        if (chosen := (found.sizes > 0) == rising).sum() < _MIN_RUN:
            continue
        cycles = _moving(signals, found[chosen])
        periods = np.diff(_middles(cycles)).clip(1)
        fit = (periods > _MIN_PERIOD) & (breaks[cycles.firsts[:-1]] == breaks[cycles.lasts[1:]])
        steady = fit[1:] & fit[:-1] & (abs(np.diff(np.log(periods))) < np.log(_MAX_PERIOD_RATIO))
        steady &= cycles.lengths[1:-1] > periods[1:] / 2  # Not gestures with long waits between.
        for first, end in spans(steady):
            run = cycles[np.arange(first, end + 2)]
            if len(run) >= _MIN_RUN and _variation(run) < _MAX_VARIATION:
                yield run


def _during(cycles: Excursions, span: Floats) -> Flags:
    return np.asarray(np.searchsorted(span, _middles(cycles)) == 1)


def _agree(known: Excursions, during: Flags, run: Excursions) -> bool:
    """Whether the run holds the same repetitions, and not of the rests between them."""
    if len(known) < 2:
        return False
    middles, own = _middles(run), _middles(known)[during]
    nearest = middles[np.searchsorted((middles[1:] + middles[:-1]) / 2, own)]
    in_step = np.mean(abs(own - nearest) < _period(run) / 4) > 0.5
    # With one between each two of the run's, it is the known ones that are the rests.
    between = np.array_equal(np.searchsorted(middles, _middles(known)), np.arange(1, len(run)))
    return bool(in_step or (between and not run.cuts.any()))


def _is_exercise(signals: Signals, run: Excursions) -> bool:
    """Whether the arms go up much alike and very evenly, on the spot, while the legs do less."""
    changes = np.nan_to_num(signals.bones[run.turns] - signals.bones[run.rests])
    moves = np.median(length(changes), axis=0)
    ways = unit(_in_picture(signals, changes).reshape(len(run), -1))
    places = level(signals.pelvis[run.turns] - signals.pelvis[run.turns[0]])
    return bool(
        len(run) >= _MIN_SET
        and _variation(run) < _MAX_SET_VARIATION
        and dot(ways[1:], ways[:-1]).mean() > _ALIKE
        and changes[:, :4, 1].sum() > 0
        and moves[:4].max() > 1.5 * moves[4:8].max()
        and not (length(places) > 0.5 * signals.leg).any()
    )
