"""Every angle proposes its own sets. Where they overlap, the one with most movement wins."""

import numpy as np

from limbwise.curves import Flags
from limbwise.measures.excursions import LEADS, Excursions, merged
from limbwise.measures.proposals import Proposal, Proposer
from limbwise.measures.track import Track


def find_sets(track: Track, busy: Flags) -> list[Excursions]:
    """Sets in order of time. `busy` flags the rows that another measure accounts for."""
    # What the arms do is beside the point of an exercise for the legs or trunk.
    of_arms, of_legs = Proposer(track, busy, arms=1), Proposer(track, busy, arms=0.4)
    proposers = {a: of_arms if a.startswith(("shoulder", "elbow")) else of_legs for a in LEADS}
    proposals = [proposal for angle in LEADS for proposal in proposers[angle].propose(angle)]
    # For each row, the set that spans it, and the set that has a repetition in it.
    spanned, held = np.full((2, len(track)), -1)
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
    found = [merged([part.cycles for part in parts]) for parts in sets]
    return sorted(found, key=lambda cycles: cycles.turns[0])
