"""Which of one person's recordings show the same movement.

Names mostly tell. But poor form may get no name, and a stooped squat may pass for a deadlift. Shape
alone cannot overrule a name, since abduction and scaption are alike too; the file's own name can.
"""

from collections import defaultdict
from collections.abc import Sequence

from limbwise.measures.comparing.alignment import align
from limbwise.measures.comparing.bout_changes import Trial
from limbwise.measures.comparing.text import CLOSE_LIKENESS
from limbwise.support.arrays import Floats


def _is_called(trial: Trial, after: Trial) -> bool:
    """Whether the recording's name holds that of the other's exercise."""
    name, exercise = (
        "".join(filter(str.isalpha, text.casefold()))
        for text in (trial.name.rpartition("/")[2], after.bout.movement.partition(",")[0])
    )
    return exercise in name


def _overlaps(trial: Trial, rows: Floats) -> bool:
    times, (done,) = trial.load().signals.time(rows), trial.bout.measures.sets
    return bool(((done.start <= times) & (times <= done.end)).mean() > 0.5)


def _likeness(series: Sequence[Trial], trial: Trial) -> float:
    """To the one that is nearest in time; 0 if it must be another exercise."""
    first, bout = series[0].bout, trial.bout
    if first.side != bout.side or not first.unit == bout.unit == "repetition":
        return 0
    is_named_otherwise = bout.is_named and not _is_called(trial, series[0])
    if is_named_otherwise or any(one.name == trial.name for one in series):
        return 0
    pair = min(series, key=lambda one: abs(one.visit - trial.visit)), trial
    pairings, _ = align(pair[0].load(), pair[1].load())
    return max((p.likeness for p in pairings if all(map(_overlaps, pair, p.rows))), default=0)


def series_of(trials: Sequence[Trial]) -> list[list[Trial]]:
    """The first trial of each series has the name that it goes by."""
    found: dict[object, list[Trial]] = defaultdict(list)
    # Those whose names are surest come first, for the others to join.
    for trial in sorted(trials, key=lambda one: (not one.bout.is_named, not _is_called(one, one))):
        bout = trial.bout
        key: object = (bout.movement, bout.unit == "attempt") if bout.is_named else object()
        if not _is_called(trial, trial):
            scores = {name: _likeness(series, trial) for name, series in found.items()}
            if max(scores.values(), default=0) >= CLOSE_LIKENESS:
                key = max(scores, key=scores.__getitem__)
        found[key].append(trial)
    return list(found.values())
