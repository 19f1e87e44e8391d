"""Bouts of walking and running, made from the swings of the feet."""

from collections.abc import Iterator

import numpy as np

from limbwise.body.curves import Flags, Rows
from limbwise.measures.results import Sides, Step, Walk
from limbwise.measures.signals import ANKLE, RATE, SIDES, Signals, known, mean_known
from limbwise.measures.steps import Swings
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, level, unit

_MIN_STEPS = 3
_MIN_ON_THE_SPOT = 4  # With no travel to go by, more steps are needed.
_CERTAIN_STEPS = 8  # Steps. Fewer may be part of a dance.
_AROUND = 0.25  # Seconds before a bout's first event and after its last that belong to it.
_STEP_TIMES = 0.18, 2.0  # Seconds.
_LONGEST_SWING = 1.3
_SHARPEST_TURN = np.cos(np.radians(50))  # In one step.
_LOWEST_HIPS = 0.65  # Of a leg's length above the ankles. A lunge goes lower.
_STAIR = 0.16  # Of a leg's length, between footprints.


def find_walks(signals: Signals) -> tuple[list[Walk], Flags]:
    """The bouts, and the rows in which the person is taking steps."""
    swings = Swings(signals)
    stepping = np.zeros(len(signals), bool)
    if not len(swings):
        return [], stepping
    evidence = _Evidence(swings)
    walks = []
    for bout in evidence.bouts():
        overground = signals.travels and evidence.advances[bout].mean() > 0.75
        sure = len(bout) >= _CERTAIN_STEPS or (evidence.is_even(bout) and evidence.is_alone(bout))
        sure = sure and (overground or evidence.on_the_spot(bout))
        if sure and (walk := _walk(evidence, bout, overground)):
            stepping[signals.rows(walk.start - _AROUND, walk.end + _AROUND)] = True
            walks.append(walk)
    return walks, stepping


class _Evidence:
    """What tells a step from a kick, a lunge or a dancer's rocking, for each swing."""

    def __init__(self, swings: Swings) -> None:
        self.swings, signals = swings, swings.signals
        firsts, lasts, passes = swings.firsts, swings.lasts, swings.passes
        carried = level(swings.swinging(ANKLE, lasts) - swings.swinging(ANKLE, firsts))
        #: The foot's own share of the swing: 1 over the floor, a half on a belt, 0 going backwards.
        self.advances = dot(carried, signals.ahead[passes]) / swings.sizes
        self.lifts = (swings.swinging(ANKLE, passes) - swings.standing(ANKLE, passes))[:, 1]
        self.gaps = np.diff(swings.middles, prepend=np.nan) / RATE
        stands, lands = swings.footprints()
        steps = lands - stands
        self.lengths = dot(steps, unit(carried))

        hips = signals.pelvis[:, 1] - signals.middle(ANKLE)[:, 1]
        lowest = np.where(swings.running, 0.7, 1) * _LOWEST_HIPS * signals.leg
        self.fits = (
            (self.advances > 0.25)
            & (signals.trunk[passes, 1] > 0.6)
            & (hips[lasts] > lowest)
            & ~(swings.heel_strikes - swings.toe_offs > _LONGEST_SWING * RATE)
            & (dot(signals.ahead[firsts], signals.ahead[lasts]) > _SHARPEST_TURN)
            & ~(np.abs(steps[:, 1]) > _STAIR * signals.leg)
        )

    def bouts(self) -> Iterator[Rows]:
        swings, gaps = self.swings, self.gaps
        beside = np.fmax(np.roll(gaps, 1), np.roll(gaps, -1))
        joined = (
            swings.follows
            & np.roll(self.fits, 1)
            & self.fits
            & (swings.running == np.roll(swings.running, 1))
            & (gaps > _STEP_TIMES[0])
            & (gaps < _STEP_TIMES[1])
            & ~(gaps > 2 * beside)  # A pause. A limp is less uneven than this.
        )
        for bout in np.split(np.arange(len(swings)), np.flatnonzero(~joined)):
            if len(bout) >= _MIN_STEPS:
                yield bout

    def is_even(self, bout: Rows) -> bool:
        """Whether the steps are more than a stumble or a shuffle on the spot."""
        strides = self.gaps[bout[1:-1]] + self.gaps[bout[2:]]
        large = np.median(self.swings.sizes[bout]) > 0.6 * self.swings.signals.leg
        return bool(strides.std() < 0.15 * strides.mean() and (large or len(bout) > 4))

    def is_alone(self, bout: Rows) -> bool:
        """Whether the feet do little but go forwards in the seconds around, unlike a dancer's."""
        passes, sizes = self.swings.passes, self.swings.sizes
        near = slice(*np.searchsorted(passes, passes[bout[[0, -1]]] + [-3 * RATE, 3 * RATE]))
        forwards = self.fits[near] | (self.advances[near] > 0.7)
        return bool(np.average(forwards, weights=sizes[near]) > 0.85)

    def on_the_spot(self, bout: Rows) -> bool:
        """Whether the steps are those of a treadmill: alike, with the forward foot lifted."""
        if len(bout) < _MIN_ON_THE_SPOT:
            return False
        gaps, sizes = self.gaps[bout[1:]], self.swings.sizes[bout[1:-1]]
        strides = gaps[1:] + gaps[:-1]
        return bool(
            strides.std() < 0.15 * strides.mean()
            and sizes.std() < 0.25 * sizes.mean()
            and sizes.mean() > 0.5 * self.swings.signals.leg
            and np.mean(self.lifts[bout] > 0) > 0.7
        )


def _walk(evidence: _Evidence, bout: Rows, overground: bool) -> Walk | None:
    swings, signals = evidence.swings, evidence.swings.signals
    sides = swings.sides[bout]
    offs, strikes = signals.time(swings.toe_offs[bout]), signals.time(swings.heel_strikes[bout])
    durations = np.diff(strikes, prepend=np.nan)
    strides = np.r_[strikes[2:] - strikes[:-2], offs[2:] - offs[:-2]]
    stride = mean_known(strides)
    if np.isnan(stride) or np.isfinite(strikes).sum() < 2:
        return None
    lengths = evidence.lengths[bout] if overground else np.full(len(bout), np.nan)
    stances = np.r_[offs[2:] - strikes[:-2], np.nan, np.nan]

    def by_side(values: Floats) -> Sides:
        return Sides(*(known(mean_known(values[sides == side])) for side in (0, 1)))

    # Each side counts alike, however many of its steps were seen.
    step_length = mean_known([mean_known(lengths[sides == side]) for side in (0, 1)])
    feet = [ANKLE, ANKLE + 1]
    steps = tuple(
        Step(
            side=SIDES[sides[i]],
            toe_off=known(offs[i]),
            heel_strike=float(strikes[i]),
            duration=known(durations[i]),
            length=known(lengths[i]),
            inferred=signals.inferred(slice(swings.firsts[swing], swings.lasts[swing] + 1), feet),
        )
        for i, swing in enumerate(bout)
        if not np.isnan(strikes[i])
    )
    start, end = float(np.nanmin([offs, strikes])), float(np.nanmax([offs, strikes]))
    return Walk(
        start=start,
        end=end,
        running=bool(swings.running[bout[0]]),
        steps=steps,
        cadence=120 / stride,
        step_length=known(step_length),
        speed=known(2 * step_length / stride),
        step_lengths=by_side(lengths),
        step_times=by_side(durations),
        stance_shares=by_side(stances / stride),
        inferred=signals.inferred(signals.rows(start, end), feet),
    )
