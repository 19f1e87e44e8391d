"""Every angle proposes its own sets. Where they overlap, the one with most movement wins."""

import numpy as np

from limbwise.body.curves import Flags
from limbwise.measures.excursions import LEADS, Excursions, curves_of, merged, of_curve
from limbwise.measures.proposals import Proposal, Proposer
from limbwise.measures.rhythm import completed, extra_channels
from limbwise.measures.signals import Signals


def find_sets(signals: Signals, busy: Flags) -> list[Excursions]:
    """Sets in order of time. `busy` flags the rows that another measure accounts for."""
    # What the arms do is beside the point of an exercise for the legs or trunk.
    of_arms, of_legs = Proposer(signals, busy, arms=1), Proposer(signals, busy, arms=0.4)
    proposers = {a: of_arms if a.startswith(("shoulder", "elbow")) else of_legs for a in LEADS}
    sides = {angle: [*map(of_curve, curves_of(signals, angle))] for angle in LEADS}
    proposals = [one for a in LEADS for one in proposers[a].propose(a, merged(sides[a]))]
    chosen = _chosen(proposals, proposers, len(signals))
    arms, legs = (
        [cycles for angle, cycles in chosen if proposers[angle] is proposer]
        for proposer in (of_arms, of_legs)
    )
    taken = np.zeros(len(signals), bool)
    for cycles in legs:
        taken[cycles.firsts.min() : cycles.lasts.max()] = True
    angles = [angle for angle in LEADS if proposers[angle] is of_arms]
    channels = [side for angle in angles for side in sides[angle]]
    channels += extra_channels(signals, angles)
    arms = completed(signals, arms, channels, of_arms.breaks + np.cumsum(taken))
    return sorted(arms + legs, key=lambda cycles: cycles.turns[0])


def _chosen(
    proposals: list[Proposal], proposers: dict[str, Proposer], rows: int
) -> list[tuple[str, Excursions]]:
    """The sets that win, each with the angle that first proposed it."""
    # For each row, the set that spans it, and the set that has a repetition in it.
    spanned, held = np.full((2, rows), -1)
    sets: list[list[Proposal]] = []
    for proposal in sorted(proposals, key=Proposal.merit, reverse=True):
        cycles, proposer = proposal.cycles, proposers[proposal.angle]
        parts = np.linspace(cycles.starts, cycles.ends, 11)[2:-2].round().astype(int)
        owners = held[cycles.turns]
        owner = int(np.sort(owners)[len(owners) // 2])
        if owner >= 0 and np.mean(owners == owner) >= 0.5:
            if proposer is not proposers[sets[owner][0].angle]:
                continue
            # The same set, told by another angle, which may know of one done differently.
            free = (held[parts] < 0).all(axis=0) & np.isin(spanned[cycles.turns], [-1, owner])
            if (
                not free.any()
                or not (free := free & proposer.belong(proposal, sets[owner][0])).any()
            ):
                continue
        else:
            owner, free = len(sets), (spanned[parts] < 0).all(axis=0)
            if not (free.all() or (free.sum() > 2 and proposer.is_exercise(proposal[free]))):
                continue
            sets.append([])
        sets[owner].append(proposal[free])
        firsts, lasts = cycles.firsts[free], cycles.lasts[free]
        spanned[firsts.min() : lasts.max() + 1] = owner
        for first, last in zip(firsts, lasts, strict=True):
            held[first : last + 1] = owner
    return [(parts[0].angle, merged([part.cycles for part in parts])) for parts in sets]
