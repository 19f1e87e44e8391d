"""Each swing of one foot past the other, with its toe off, heel strike and footprint.

Feet are read relative to the body, after Zeni, Richards and Higginson (2008), so a treadmill or a
moving camera makes no difference to the events.
"""

import numpy as np

from limbwise._core.body import crossings, smoothed, turning_points
from limbwise.body.curves import Flags, Rows, any_between, at_rows
from limbwise.measures.signals import ANKLE, RATE, TOE, Signals
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot

_MIN_SWING = 0.25  # Of a leg's length, from behind the other foot to ahead of it.
_SLOWEST_RUN = 0.5  # Seconds a step.
_SETTLING = 0.15  # Seconds from a walker's heel strike until the foot lies flat.


class Swings:
    """Arrays with an entry for each swing. Events are fractional rows, or NaN if out of view."""

    def __init__(self, signals: Signals) -> None:
        self.signals = signals
        ankles = signals.joints[:, ANKLE:TOE]
        apart = smoothed(dot(ankles[:, 0] - ankles[:, 1], signals.ahead), 1)
        turns = turning_points(apart, _MIN_SWING * signals.leg)
        whole = ~any_between(np.isnan(apart), turns[:-1], turns[1:])
        self.firsts, self.lasts = turns[:-1][whole], turns[1:][whole]
        behind, ahead = apart[self.firsts], apart[self.lasts]
        #: 0 for the left foot and 1 for the right.
        self.sides = (ahead < behind).astype(int)
        self.sizes = np.abs(ahead - behind)
        #: Whether the swing starts where the one before it ended.
        self.follows = self.firsts == np.r_[-1, self.lasts[:-1]]
        #: Halfway, when the other foot is flat on the floor.
        self.middles = crossings(apart, self.lasts, self.firsts, (behind + ahead) / 2)
        self.passes = np.rint(self.middles).astype(int)
        # A foot that comes to a halt may creep on to its extreme for a long while.
        self.firsts = np.maximum(self.firsts, self.passes - RATE)
        self.lasts = np.minimum(self.lasts, self.passes + RATE)
        self.running = self._running()
        self.toe_offs, self.heel_strikes = self._events()

    def __len__(self) -> int:
        return len(self.sides)

    def swinging(self, joint: int, rows: Rows) -> Floats:
        return np.asarray(self.signals.joints[rows, joint + self.sides])

    def standing(self, joint: int, rows: Rows) -> Floats:
        return np.asarray(self.signals.joints[rows, joint + 1 - self.sides])

    def footprints(self) -> tuple[Floats, Floats]:
        """Where the other foot stands, and where this one comes to stand. NaN if out of view."""
        ankles = self.signals.joints[:, ANKLE], self.signals.joints[:, ANKLE + 1]

        def place(sides: Rows, rows: Floats) -> Floats:
            return np.where(sides[:, None], at_rows(ankles[1], rows), at_rows(ankles[0], rows))

        # The middle of a swing that is mostly cut off comes before the other foot lies flat.
        beside = np.maximum(np.roll(self.sizes, 1), np.roll(self.sizes, -1))
        cut = np.isnan(self.toe_offs + self.heel_strikes) & (self.sizes < 0.6 * beside)
        flat = np.where(cut, np.nan, self.middles)
        next_flat = np.roll(np.where(self.follows, flat, np.nan), -1)
        settled = self.heel_strikes + RATE * np.where(self.running, _SETTLING / 2, _SETTLING)
        landed = np.where(next_flat < settled + RATE, next_flat, settled)
        return place(1 - self.sides, flat), place(self.sides, landed)

    def _running(self) -> Flags:
        """A walker vaults over the standing leg, and is highest there. A runner is lowest."""
        height = self.signals.pelvis[:, 1]
        sinks = 2 * height[self.passes] < height[self.firsts] + height[self.lasts]
        votes = (sinks & (self.lasts - self.firsts <= _SLOWEST_RUN * RATE)).astype(float)
        # The swings on either side break a tie, so that one odd step does not split a bout.
        before = np.where(self.follows, np.roll(votes, 1), np.roll(votes, -2))
        after = np.where(np.roll(self.follows, -1), np.roll(votes, -1), np.roll(votes, 2))
        return np.asarray(before + votes + after >= 2)

    def _speed(self, joint: int) -> Floats:
        """Metres a row forwards, relative to the pelvis."""
        signals = self.signals
        return dot(np.gradient(signals.joints[:, joint] - signals.pelvis, axis=0), signals.ahead)

    def _events(self) -> tuple[Floats, Floats]:
        ankles = np.array([self._speed(ANKLE), self._speed(ANKLE + 1)])
        toes = np.array([self._speed(TOE), self._speed(TOE + 1)])
        toes = np.where(np.isnan(toes), ankles, toes)
        # A foot is down while it goes back half as fast as the floor. But a walker's toe drags
        # until it stops going back at all.
        down = np.minimum(ankles[1 - self.sides, self.passes], 0) / 2
        up = np.where(self.running, down, 0)
        earliest = np.maximum(self.firsts - RATE // 4, 0)
        latest = np.minimum(self.lasts + RATE // 4, len(self.signals) - 1)
        offs, strikes = np.full((2, len(self)), np.nan)
        for side in (0, 1):
            own = self.sides == side
            offs[own] = crossings(toes[side], self.passes[own], earliest[own], up[own])
            strikes[own] = crossings(ankles[side], self.passes[own], latest[own], down[own])
        return offs, strikes
