"""The sets that one angle proposes: runs of like excursions that look like exercise.

An exercise goes straight out and back, stays on the spot, and is most of what the body does for a
while. Fidgeting and dancing have excursions too, but wander, and are a small part of the movement.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from limbwise.body.curves import Flags, Rows
from limbwise.measures.excursions import LEADS, Excursions
from limbwise.measures.signals import OTHER_SIDE, RATE, Signals
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, length, level, unit

_DURATIONS = 0.5, 20.0  # Seconds.
_LONGEST_REST = 8.0
_CONTEXT = 3 * RATE
_ALIKE = 0.45, 0.85  # Cosines between two repetitions' changes of posture: loose, then strict.
_ALIKE_APART = 0.75  # For those that are not back to back.
_STRIDE = 4  # Rows between the postures that a path is measured over, so that jitter adds little.


@dataclass(frozen=True)
class Proposal:
    angle: str
    cycles: Excursions
    #: (cycle, 27): the bones' directions at the turn, less those at rest.
    changes: Floats
    #: How far the posture at the end is from that at the start, as a share of the change.
    misses: Floats

    def __getitem__(self, chosen: Rows | Flags) -> Self:
        return type(self)(
            self.angle, self.cycles[chosen], self.changes[chosen], self.misses[chosen]
        )

    @property
    def outwards(self) -> bool:
        """Whether rest is the end that is nearer to standing straight."""
        cycles = self.cycles
        straighter = abs(cycles.bases + cycles.sizes).sum() > abs(cycles.bases).sum()
        return bool(straighter) or self.angle == "shoulder_rotation"  # Neither end is straight.

    def merit(self) -> float:
        """n squats beat the n - 1 stands between them. Between n of each, `outwards` decides."""
        sizes = np.sqrt(length(self.changes)) * LEADS[self.angle] * abs(self.cycles.sizes)
        extra = self.outwards * (0.55 if self.cycles.cuts.any() else 0.3)
        return float((np.sum(self.cycles.cuts == 0) + extra) * sizes.mean())


class Proposer:
    """`busy` flags the rows that another measure accounts for, and `arms` weighs their bones."""

    def __init__(self, signals: Signals, busy: Flags, arms: float) -> None:
        self.signals, self.busy = signals, busy
        self.bones = signals.bones.reshape(len(signals), -1) * np.repeat([arms, 1], [12, 15])
        moves = self.bones[_STRIDE:] - self.bones[:-_STRIDE]
        moves[np.isnan(moves)] = 0
        speeds = np.zeros(len(signals))
        speeds[_STRIDE // 2 :][: len(moves)] = length(moves) / _STRIDE
        # Running totals. The effort's squares let a resting limb's tremor count for little.
        self.path, self.effort = np.cumsum(speeds + 1e-9), np.cumsum(speeds**2 * ~busy)
        self.breaks = np.cumsum(busy | np.isnan(self.bones[:, :24:3]).all(axis=1))

    def propose(self, angle: str, found: Excursions) -> Iterator[Proposal]:
        for rising in (True, False):
            if not (chosen := (found.sizes > 0) == rising).any():
                continue
            candidates = self._candidates(angle, found[chosen])
            if not len(cycles := candidates.cycles):
                continue
            for chain in self._exercise_chains(candidates):
                whole = chain[cycles.cuts[chain] == 0]
                if not len(whole):
                    continue
                if (proposal := candidates[chain]).outwards:
                    yield proposal
                elif not (cycles.flanked[whole[0], 0] or cycles.flanked[whole[-1], 1]):
                    yield candidates[whole]  # From a bent rest, as on a seat or under a bar.

    def _exercise_chains(self, found: Proposal) -> Iterator[Rows]:
        """Loosely linked chains allow for poor form. One that fails may be several exercises."""
        left = np.arange(len(found.cycles))
        for alike in _ALIKE:
            if not len(left):
                return
            chains = self._chains(found[left], alike)
            passed = self._exercises(found[left], chains)
            order, ends = (
                np.argsort(chains, kind="stable"),
                np.r_[0, np.cumsum(np.bincount(chains))],
            )
            yield from (left[order[ends[i] : ends[i + 1]]] for i in np.flatnonzero(passed))
            left = left[(~passed & (np.diff(ends) > 2))[chains]]

    def _candidates(self, angle: str, found: Excursions) -> Proposal:
        """Those that bring the body back to how and where it was, both sides counting as one."""
        signals, firsts, lasts = self.signals, found.firsts, found.lasts
        start, turn, end = (self.bones[rows] for rows in (firsts, found.turns, lasts))
        out, back = np.nan_to_num([turn - start, turn - end])
        cuts = found.cuts[:, None]
        out, back = np.where(cuts < 0, back, out), np.where(cuts > 0, out, back)
        changes = (out + back) / 2
        misses = length(out - back) / (length(changes) + 1e-9)
        seconds = found.lengths / RATE
        travel = (signals.pelvis[lasts] - signals.pelvis[firsts]) / signals.leg
        fits = (
            (misses < 0.9)
            & (seconds * (1 + abs(found.cuts)) >= _DURATIONS[0])
            & (seconds <= _DURATIONS[1])
            & ~(length(level(travel)) > 0.6 * seconds)
            & (length(signals.left[lasts] - signals.left[firsts]) < 0.85)  # A turn of 50 degrees.
            & ~self.busy[found.turns]
        )
        kept = Proposal(angle, found, changes, misses)[fits]
        cycles = kept.cycles
        # The other side's excursion is the same repetition if they mostly overlap.
        sizes, lengths = abs(cycles.sizes), cycles.lengths
        shared = np.minimum(cycles.ends[1:], cycles.ends[:-1])
        shared -= np.maximum(cycles.starts[1:], cycles.starts[:-1])
        same = shared > 0.7 * np.minimum(lengths[1:], lengths[:-1])
        lesser = np.zeros(len(cycles), bool)
        lesser[1:] |= same & (sizes[1:] <= sizes[:-1])
        lesser[:-1] |= same & (sizes[1:] > sizes[:-1])
        return kept[~lesser]

    def _likeness(self, found: Proposal, now: Rows, then: Rows) -> Floats:
        """Cosines between changes of posture, as they are or with left and right exchanged."""
        ways, others = unit(found.changes[now]), unit(found.changes[then])
        bones = ways.reshape(-1, 9, 3)[:, OTHER_SIDE]
        left = self.signals.left[found.cycles.firsts[now], None]
        mirrored = bones - 2 * dot(bones, left)[..., None] * left
        return np.maximum(dot(ways, others), dot(mirrored.reshape(-1, 27), others))

    def _chains(self, found: Proposal, least: float) -> Rows:
        """A number for each candidate, which it shares with the like ones that it follows."""
        cycles = found.cycles
        now = np.arange(len(cycles))
        parents = now
        for back in (2, 1):  # One outlier may come between two repetitions.
            then = np.maximum(now - back, 0)
            rest = cycles.starts - cycles.ends[then]
            adjoin = (rest > -0.2 * cycles.lengths) & (rest < 0.5 * cycles.lengths)
            alike = np.where(adjoin, least, max(least, _ALIKE_APART))
            linked = (
                (self._likeness(found, now, then) > alike)
                & (abs(np.log(cycles.sizes / cycles.sizes[then])) < np.log(3))
                & (rest < _LONGEST_REST * RATE)
                & (self.breaks[cycles.turns] == self.breaks[cycles.turns[then]])
            )
            parents = np.where(linked, then, parents)
        while not np.array_equal(parents, roots := parents[parents]):
            parents = roots
        return np.asarray(np.unique(parents, return_inverse=True)[1])

    def _exercises(self, found: Proposal, chains: Rows) -> Flags:
        """For each chain, whether it is exercise."""
        cycles, counts = found.cycles, np.bincount(chains)
        firsts, lasts = cycles.firsts, cycles.lasts
        order, ends = np.argsort(chains, kind="stable"), np.cumsum(counts)
        first, last = firsts[order[ends - counts]], lasts[order[ends - 1]]

        def total(values: Floats | Flags) -> Floats:
            return np.asarray(np.bincount(chains, values), float)

        # The shortest way out and back, as a share of the way that the bones went.
        arcs = length(2 * np.arcsin((length(found.changes.reshape(-1, 9, 3)) / 2).clip(max=1)))
        direct = total(arcs * (2 - abs(cycles.cuts))) / total(self.path[lasts] - self.path[firsts])
        pairs = chains[order[1:]] == chains[order[:-1]]
        now, then = order[1:][pairs], order[:-1][pairs]
        likenesses = np.bincount(chains[now], self._likeness(found, now, then), len(counts))
        alike = likenesses / np.maximum(counts - 1, 1)
        around = self.effort[np.clip([first - _CONTEXT, last + _CONTEXT], 0, len(self.effort) - 1)]
        share = total(self.effort[lasts] - self.effort[firsts]) / (around[1] - around[0] + 1e-9)
        size, rows = total(abs(cycles.sizes)) / counts, total(cycles.lengths)

        miss = total(found.misses) / np.maximum(total(cycles.cuts == 0), 1)

        # Either plainly one movement done again, or orderly and nearly all that happens.
        plain = (
            (alike > 0.9)
            & (direct > 0.7)
            & (size > 30)
            & (alike - miss > np.where(counts > 2, 0.6, 0.72))
        )
        alone = (share > 0.7) & (rows < 1.2 * (last - first)) & (rows > 0.8 * RATE * counts)
        orderly = np.where(
            counts > 1, direct + alike - miss > 1.22, (direct - miss > 0.35) & (share > 0.8)
        )
        orderly &= (direct > 0.5) & (miss < 0.45)
        # Many alike outweigh the wandering that a noisy detector adds to a small movement.
        orderly |= (counts > 4) & (alike > 0.88) & (direct > 0.4) & (miss < 0.6)
        # A few gestures with long waits between them are fidgeting, unless crisp and undisturbed.
        idle = (rows < 0.5 * (last - first)) & (counts < 5)
        idle &= (direct - miss < 0.65) | (share < 0.5)
        return np.asarray((plain | (alone & orderly)) & ~idle)

    def is_exercise(self, found: Proposal) -> bool:
        return bool(self._exercises(found, np.zeros(len(found.cycles), int))[0])

    def belong(self, others: Proposal, found: Proposal) -> Flags:
        """Which of the others are as large and as long as the set's own, from the same rest."""
        size, rows = np.median(length(found.changes)), np.median(found.cycles.lengths)
        rest = np.median(np.nan_to_num(self.bones[found.cycles.rests]), axis=0)
        cycles = others.cycles
        return np.asarray(
            (length(others.changes) > 0.5 * size)
            & (length(np.nan_to_num(self.bones[cycles.rests]) - rest) < 0.7 * size)
            & (abs(np.log2(cycles.lengths * (1 + 0.5 * abs(cycles.cuts)) / rows)) < 0.8)
        )
