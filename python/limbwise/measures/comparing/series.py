"""Which of one person's recordings show the same movement.

Names mostly tell. But a squat that is shallow at first may pass for a deadlift, or get no name, so
repetitions also go together if their shapes are closely alike.
"""

from collections import defaultdict
from collections.abc import Sequence

from limbwise.measures.comparing.alignment import align
from limbwise.measures.comparing.bout_changes import Trial
from limbwise.measures.comparing.text import CLOSE_LIKENESS
from limbwise.support.arrays import Floats


def _overlaps(trial: Trial, rows: Floats) -> bool:
    times, (done,) = trial.load().signals.time(rows), trial.bout.measures.sets
    return bool(((done.start <= times) & (times <= done.end)).mean() > 0.5)


def likeness(one: Trial, other: Trial) -> float:
    pairings, _ = align(one.load(), other.load())
    own = (p.likeness for p in pairings if all(map(_overlaps, (one, other), p.rows)))
    return max(own, default=0)


def _likeness_of(series: Sequence[Trial], others: Sequence[Trial]) -> float:
    """Of the two that are nearest in time; 0 if they must be different exercises."""
    first, second = series[0].bout, others[0].bout
    if first.side != second.side or not first.unit == second.unit == "repetition":
        return 0
    if {trial.name for trial in series} & {trial.name for trial in others}:
        return 0
    visits = [{trial.visit for trial in own} for own in (series, others)]
    if second.is_named and 2 * len(visits[0] & visits[1]) > min(map(len, visits)):
        return 0  # The person does both.
    pairs = ((one, other) for one in series for other in others)
    return likeness(*min(pairs, key=lambda pair: abs(pair[0].visit - pair[1].visit)))


def series_of(trials: Sequence[Trial]) -> list[list[Trial]]:
    """The first trial of each series has the name that it goes by."""
    named: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.bout.is_named:
            named[trial.bout.movement, "test" if trial.bout.measures.tests else ""].append(trial)
    # The most usual name counts; and of two, the later, since people get better.
    ranked = sorted(named.values(), key=lambda own: (-len(own), -own[-1].visit))
    found: list[list[Trial]] = []
    for own in ranked + [[trial] for trial in trials if not trial.bout.is_named]:
        scores = [_likeness_of(series, own) for series in found]
        if (best := max(scores, default=0)) >= CLOSE_LIKENESS:
            found[scores.index(best)] += own
        else:
            found.append(own)
    return found
