"""One person's measures over their visits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from limbwise.body.skeleton import Status
from limbwise.measures.comparing.bout_changes import (
    Changes,
    Measure,
    Trial,
    changes_between,
    is_lower_bound,
)
from limbwise.measures.comparing.bouts import Bout, time_normalised
from limbwise.measures.comparing.recording import ANGLES
from limbwise.measures.comparing.results import Change, change_of
from limbwise.support.arrays import Floats

_ENOUGH_TRIALS = 3


class Since(NamedTuple):
    """A change, and the label of the earlier visit."""

    visit: str
    change: Change


@dataclass(frozen=True)
class Point:
    """A measure at one visit: the mean over its recordings."""

    value: float
    inferred: bool
    #: A recording stopped during the hold, which therefore lasted at least this long.
    is_lower_bound: bool
    #: Against the first and the last of the earlier visits that have this measure.
    since_first: Since | None
    since_previous: Since | None


class MeanCurve(NamedTuple):
    """An angle at `PERCENTS` of the cycle, over the cycles of one visit."""

    mean: Floats
    #: The standard deviation; None if there is only one cycle.
    spread: Floats | None
    inferred: bool


@dataclass(frozen=True)
class Visit:
    label: str
    #: The recordings' names.
    recordings: list[str]
    #: Of repetitions, steps or attempts, in all of them.
    count: int
    points: dict[Measure, Point]
    curves: dict[str, MeanCurve]
    #: Degrees between the camera's line of sight and that of the first visit, if both are known.
    view: float | None
    #: What the recordings themselves call the movement.
    names: list[str]
    #: Whether any of it was captured and not lifted, and the height that its lengths assume.
    captured: bool
    assumed_height: float | None


@dataclass(frozen=True)
class Course:
    """One movement under one condition, from visit to visit."""

    condition: str
    #: One of its bouts, which says what the movement is.
    bout: Bout
    visits: list[Visit]

    @property
    def measures(self) -> list[Measure]:
        """The angles come last, in their usual order."""
        found = dict.fromkeys(measure for visit in self.visits for measure in visit.points)
        return sorted(found, key=lambda one: ANGLES.index(one.angle) if one.angle else -1)


class _Session:
    """The trials of one visit."""

    def __init__(self, label: str, trials: Sequence[Trial]) -> None:
        self.label, self.trials = label, trials
        self.own = [changes_between(trial, trial) for trial in trials]
        #: For each measure, the value in each trial that counts, by the trial's place.
        self.values: dict[Measure, dict[int, float]] = {}
        for measure in dict.fromkeys(measure for own in self.own for measure in own.found):
            found = {
                i: own.found[measure] for i, own in enumerate(self.own) if measure in own.found
            }
            # A peak that was hidden in one trial must not cost the others their margin.
            sure = {
                i: own for i, own in found.items() if own.margin is not None or not measure.angle
            }
            self.values[measure] = {i: own.after for i, own in (sure or found).items()}
        self._pairs: dict[tuple[str, int, int, bool], Changes] = {}

    def pairs(
        self, earlier: "_Session", measure: Measure | None = None, scatter: bool = True
    ) -> Iterator[Changes]:
        """Each trial that counts is in one at least."""
        theirs, ours = (
            list(own.values[measure] if measure else range(len(own.trials)))
            for own in (earlier, self)
        )
        for turn in range(max(len(theirs), len(ours))):
            i, j = theirs[turn % len(theirs)], ours[turn % len(ours)]
            if (key := (earlier.label, i, j, scatter)) not in self._pairs:
                self._pairs[key] = changes_between(earlier.trials[i], self.trials[j], scatter)
            yield self._pairs[key]

    def _margin(self, earlier: "_Session", measure: Measure, scatter: bool) -> float:
        """A visit's trials share their camera and its errors, so their margins are averaged."""
        found = (pair.found.get(measure) for pair in self.pairs(earlier, measure, scatter))
        return fmean(one.margin if one and one.margin else np.nan for one in found)

    def since(self, earlier: "_Session", measure: Measure) -> Since:
        """How much the person varies shows between trials, or with too few between their cycles."""
        before, after = (list(own.values[measure].values()) for own in (earlier, self))
        are_single = all(trial.bout.count == 1 for trial in (*earlier.trials, *self.trials))
        if are_single or min(len(before), len(after)) >= _ENOUGH_TRIALS:
            change = change_of(before, after, self._margin(earlier, measure, are_single))
            if change.margin is not None:
                return Since(earlier.label, change)
        margin = self._margin(earlier, measure, scatter=True)
        return Since(earlier.label, change_of(fmean(before), fmean(after), margin))

    def point(self, measure: Measure, earlier: Sequence["_Session"]) -> Point:
        counted = [(self.trials[i].bout, self.own[i]) for i in self.values[measure]]
        tests = [test for bout, _ in counted for test in bout.measures.tests]
        first, previous = (self.since(one, measure) for one in earlier) if earlier else (None, None)
        return Point(
            fmean(self.values[measure].values()),
            any(
                measure.angle in own.inferred if measure.angle else b.inferred for b, own in counted
            ),
            any(map(is_lower_bound, tests)),
            first,
            previous,
        )

    def curves(self) -> Iterator[tuple[str, MeanCurve]]:
        """Of the angles that are measured, over the cycles that show them throughout."""
        cycles = [
            {key: time_normalised(trial.load(), marks) for key, marks in trial.bout.cycles.items()}
            for trial in self.trials
        ]
        for angle in dict.fromkeys(measure.angle for measure in self.values if measure.angle):
            key, column = self.trials[0].bout.cycles_for(angle), ANGLES.index(angle)
            values, status = (
                np.concatenate([own[key][part][..., column] for own in cycles if key in own])
                for part in (0, 1)
            )
            seen = (status == Status.SEEN).mean(axis=1)
            if (whole := ~np.isnan(values).any(axis=1) & (seen >= 0.5)).any():
                spread = values[whole].std(axis=0, ddof=1) if whole.sum() > 1 else None
                yield (
                    angle,
                    MeanCurve(values[whole].mean(axis=0), spread, bool(seen[whole].mean() < 0.9)),
                )


def course_of(condition: str, series: Sequence[Trial]) -> Course:
    """`series` is one of `series_of`."""
    trials: dict[str, list[Trial]] = {}
    for trial in sorted(series, key=lambda trial: (trial.visit, trial.name)):
        trials.setdefault(trial.label, []).append(trial)
    visits = []
    start: _Session | None = None
    #: For each measure, the first and the latest visit that has it.
    ends: dict[Measure, tuple[_Session, _Session]] = {}
    for label, own in trials.items():
        session, points = _Session(label, own), {}
        for measure in session.values:
            points[measure] = session.point(measure, ends.get(measure, ()))
            ends[measure] = ends[measure][0] if measure in ends else session, session
        pairs = list(session.pairs(start)) if start else []
        views = [pair.view for pair in pairs if pair.view is not None]
        visits.append(
            Visit(
                label,
                [trial.name for trial in own],
                sum(trial.bout.count for trial in own),
                points,
                dict(session.curves()),
                max(views, default=None),
                list(dict.fromkeys(trial.bout.movement for trial in own)),
                any(trial.load().captured for trial in own),
                next(filter(None, (trial.load().motion.assumed_height for trial in own)), None),
            )
        )
        start = start or session
    return Course(condition, series[0].bout, visits)
