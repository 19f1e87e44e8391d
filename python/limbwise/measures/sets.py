"""Which excursions are repetitions: those of the same movement, done again on the spot.

Every angle proposes its own sets. Where they overlap, the one that explains most movement wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from limbwise.arrays import Floats
from limbwise.curves import Flags, Rows, any_between
from limbwise.measures.excursions import ELEVATION, Excursions, find_excursions, merged
from limbwise.measures.track import RATE, Track, dot, length, level, unit

#: The angles that may lead an exercise, with a weight for how much of the body each moves.
LEADS = {
    "knee_flexion": 2.6,
    "hip_flexion": 1.8,
    "hip_abduction": 1.8,
    "trunk_forward_lean": 1.8,
    "trunk_side_lean": 2.4,
    "shoulder_flexion": 1.0,
    "shoulder_abduction": 1.0,
    ELEVATION: 1.0,
    "shoulder_rotation": 0.7,
    "elbow_flexion": 0.8,
    "ankle_flexion": 0.8,
}
_DURATIONS = 0.5, 20.0  # Seconds.
_LONGEST_REST = 8.0
_ALIKE = 0.4  # Cosine between two repetitions' changes of posture.
_STRIDE = 4  # Rows between the postures that a path is measured over, so that jitter adds little.
_MIRROR = [1, 0, 3, 2, 5, 4, 7, 6, 8]


@dataclass(frozen=True)
class _Proposal:
    angle: str
    cycles: Excursions
    #: (cycle, 27): the posture at the turn, less that at rest.
    changes: Floats

    def __getitem__(self, chosen: Rows | Flags) -> "_Proposal":
        return _Proposal(self.angle, self.cycles[chosen], self.changes[chosen])

    @property
    def outwards(self) -> bool:
        """Whether rest is the end that is nearer to standing straight."""
        cycles = self.cycles
        straighter = abs(cycles.bases + cycles.sizes).sum() > abs(cycles.bases).sum()
        return bool(straighter) or self.angle == "shoulder_rotation"  # Neither end is straight.

    def merit(self) -> float:
        """n squats beat the n - 1 stands between them. Between n of each, `outwards` decides."""
        sizes = length(self.changes) * np.sqrt(LEADS[self.angle] * abs(self.cycles.sizes))
        extra = self.outwards * (0.55 if self.cycles.cuts.any() else 0.3)
        return float((np.sum(self.cycles.cuts == 0) + extra) * sizes.mean())


def find_sets(track: Track, busy: Flags) -> list[Excursions]:
    """Sets in order of time. `busy` flags the rows that another measure accounts for."""
    judge = _Judge(track, busy)
    proposals = [p for angle in LEADS for p in judge.chains(angle) if judge.is_exercise(p)]
    # For each row, the set that spans it, and the set that has a repetition in it.
    spanned, held = np.full((2, len(track)), -1)
    sets: list[list[_Proposal]] = []
    for proposal in sorted(proposals, key=_Proposal.merit, reverse=True):
        cycles = proposal.cycles
        parts = np.linspace(cycles.starts, cycles.ends, 11)[2:-2].round().astype(int)
        owners = held[cycles.turns]
        owner = int(np.sort(owners)[len(owners) // 2])
        if owner >= 0 and np.mean(owners == owner) >= 0.5:
            # The same set, told by another angle, which may know of one done differently.
            free = (held[parts] < 0).all(axis=0) & np.isin(spanned[cycles.turns], [-1, owner])
            if not free.any() or not (free := free & judge.belong(proposal, sets[owner][0])).any():
                continue
        else:
            owner, free = len(sets), (spanned[parts] < 0).all(axis=0)
            if not (free.all() or (free.sum() > 2 and judge.is_exercise(proposal[free]))):
                continue
            sets.append([])
        sets[owner].append(proposal[free])
        firsts, lasts = cycles.firsts[free], cycles.lasts[free]
        spanned[firsts.min() : lasts.max() + 1] = owner
        for first, last in zip(firsts, lasts, strict=True):
            held[first : last + 1] = owner
    found = [merged([part.cycles for part in parts]) for parts in sets]
    return sorted(found, key=lambda cycles: cycles.turns[0])


class _Judge:
    def __init__(self, track: Track, busy: Flags) -> None:
        self.track, self.busy = track, busy
        self.posture = track.posture.reshape(len(track), -1)
        moves = np.nan_to_num(self.posture[_STRIDE:] - self.posture[:-_STRIDE])
        moves[busy[_STRIDE:]] = 0
        #: Running total of squared speed. Squares let a wobbling limb count for little.
        self.effort = np.r_[np.zeros(_STRIDE // 2), np.cumsum(dot(moves, moves))]
        self.moves = moves
        self.gaps = np.isnan(track.joints[:, :, 0]).all(axis=1)

    def chains(self, angle: str) -> Iterator[_Proposal]:
        """Runs of excursions that are alike, or alike but for the side."""
        found = find_excursions(self.track, angle)
        for rising in (True, False):
            candidates = self._candidates(angle, found[(found.sizes > 0) == rising])
            cycles, ways = candidates.cycles, unit(candidates.changes)
            mirrored = (ways.reshape(-1, 9, 3)[:, _MIRROR] * [1, -1, 1]).reshape(-1, 27)
            chain_of = np.arange(len(cycles))
            links = []
            for back in (1, 2):  # One stray excursion may come between two repetitions.
                now, then = np.arange(back, len(cycles)), np.arange(max(len(cycles) - back, 0))
                alike = np.maximum(dot(ways[now], ways[then]), dot(mirrored[now], ways[then]))
                ratio = cycles.sizes[now] / cycles.sizes[then]
                linked = (
                    (alike > _ALIKE)
                    & (np.maximum(ratio, 1 / ratio) < 3)
                    & (cycles.starts[now] - cycles.ends[then] < _LONGEST_REST * RATE)
                    & ~any_between(self.gaps | self.busy, cycles.turns[then], cycles.turns[now])
                )
                links.append([False] * back + linked.tolist())
            for i in range(len(cycles)):
                if links[0][i] or links[1][i]:
                    chain_of[i] = chain_of[i - (1 if links[0][i] else 2)]
            order = np.argsort(chain_of, kind="stable")
            for chain in np.split(order, np.flatnonzero(np.diff(chain_of[order])) + 1):
                whole = chain[cycles.cuts[chain] == 0]
                if not len(whole):
                    continue
                if (proposal := candidates[chain]).outwards:
                    yield proposal
                elif not (cycles.flanked[whole[0], 0] or cycles.flanked[whole[-1], 1]):
                    yield candidates[whole]  # From a bent rest, as on a seat or under a bar.

    def _candidates(self, angle: str, found: Excursions) -> _Proposal:
        """Those that bring the body back to how and where it was, both sides counting as one."""
        track, firsts, lasts = self.track, found.firsts, found.lasts
        start, turn, end = (self.posture[rows] for rows in (firsts, found.turns, lasts))
        out, back = np.nan_to_num(turn - start), np.nan_to_num(turn - end)
        cuts = found.cuts[:, None]
        out, back = np.where(cuts < 0, back, out), np.where(cuts > 0, out, back)
        seconds = found.lengths / RATE
        travel = length(level(track.pelvis[lasts] - track.pelvis[firsts])) / track.leg
        fits = (
            (dot(unit(out), unit(back)) > 0.3)
            & (seconds * (1 + abs(found.cuts)) >= _DURATIONS[0])
            & (seconds <= _DURATIONS[1])
            & ~(travel > 0.6 * seconds)
            & ~(dot(track.left[firsts], track.left[lasts]) < np.cos(np.radians(40)))
            & ~self.busy[found.turns]
        )
        kept = _Proposal(angle, found, (out + back) / 2)[fits]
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

    def belong(self, others: _Proposal, found: _Proposal) -> Flags:
        """Which of the others are as large and as long as the set's own, from the same rest."""
        size, seconds = np.median(length(found.changes)), np.median(found.cycles.lengths)
        rest = np.median(np.nan_to_num(self.posture[found.cycles.lasts]), axis=0)
        cycles = others.cycles
        ends = np.nan_to_num(self.posture[np.where(cycles.cuts > 0, cycles.firsts, cycles.lasts)])
        return np.asarray(
            (length(others.changes) > 0.5 * size)
            & (length(ends - rest) < 0.7 * size)
            & (abs(np.log2(cycles.lengths * (1 + 0.5 * abs(cycles.cuts)) / seconds)) < 0.8)
        )

    def figures(self, proposal: _Proposal) -> dict[str, float]:
        cycles = proposal.cycles
        count = len(cycles)
        ways = unit(proposal.changes)
        mirrored = (ways.reshape(-1, 9, 3)[:, _MIRROR] * [1, -1, 1]).reshape(-1, 27)
        alike = np.maximum(dot(ways[1:], ways[:-1]), dot(mirrored[1:], ways[:-1]))
        along = 0.0
        for first, last, way in zip(cycles.firsts, cycles.lasts, ways, strict=True):
            along += np.sum((self.moves[max(first - 2, 0) : last - 2] @ way) ** 2)
        first, last = cycles.firsts.min(), cycles.lasts.max()

        def effort(pad):
            a, b = np.clip([first - pad, last + pad], 0, len(self.effort) - 1)
            return self.effort[b] - self.effort[a] + 1e-9

        path = (
            sum(
                length(self.moves[max(a - 2, 0) : b - 2]).sum()
                for a, b in zip(cycles.firsts, cycles.lasts)
            )
            / _STRIDE
        )
        return dict(
            n=count,
            size=np.median(abs(cycles.sizes)),
            change=np.median(length(proposal.changes)),
            alike=alike.mean() if count > 1 else np.nan,
            pure=along / effort(0),
            context=along / effort(3 * RATE),
            direct=2 * length(proposal.changes).sum() / (path + 1e-9),
            dur=np.median(cycles.lengths) / RATE,
        )

    def is_exercise(self, proposal: _Proposal) -> bool:
        f = self.figures(proposal)
        return (
            f["direct"] > 0.55
            and f["pure"] > 0.4
            and (f["context"] > 0.5 or f["n"] > 2 and f["alike"] > 0.9)
        )
