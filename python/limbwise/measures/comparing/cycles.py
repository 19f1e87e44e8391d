"""Aligning recordings of repetitions or strides, however many each has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from limbwise._core.body import smoothed, turning_points
from limbwise.body.curves import any_between, at_rows
from limbwise.measures.comparing.likeness import MIN_LIKENESS, STILL, Pairing, likeness, shape_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.warping import warp
from limbwise.measures.excursions import swing_ends
from limbwise.measures.results import Measures
from limbwise.measures.signals import RATE
from limbwise.support.arrays import Floats
from limbwise.support.vectors import unit

_POINTS = 61
_SAME_EXERCISE = 0.85  # the likeness from which two sets of one recording are pooled


class _Exercise(NamedTuple):
    kind: Literal["repetition", "stride"]
    #: The angle that leads it, or else "walk" or "run".
    lead: str
    side: str | None


@dataclass(frozen=True)
class _Group:
    """One recording's cycles of one exercise."""

    exercise: _Exercise
    #: (cycle, 3): the rows at which each starts, turns and ends.
    marks: Floats
    #: (point, column): the mean of their postures, with the turn in the middle.
    postures: Floats

    def likeness(self, other: "_Group") -> float:
        """Which angle leads a repetition can be a near thing, so only a gait must be equal."""
        a, b = self.exercise, other.exercise
        fits = a == b or a.kind == b.kind == "repetition"
        return likeness(self.postures, other.postures) if fits else 0


def _spread_out(marks: Floats, turn: float = 0.5) -> Floats:
    """(cycle, point): even steps up to each cycle's turn, which comes at the share `turn`."""
    shares = np.linspace(0, 1, _POINTS)
    return np.array([np.interp(shares, [0, turn, 1], cycle) for cycle in marks])


def _mean(postures: Floats, marks: Floats) -> Floats:
    return np.mean([at_rows(postures, rows) for rows in _spread_out(marks)], axis=0)


def _marked(measures: Measures) -> Iterator[tuple[_Exercise, list[list[float]]]]:
    """The times at which each cycle starts, turns and ends, a set or a walk at a time."""
    for done in measures.sets:
        whole = [repetition for repetition in done.repetitions if not repetition.cut_off]
        for side in (None, "left", "right"):
            times = [[r.start, r.turn, r.end] for r in whole if r.side == side]
            yield _Exercise("repetition", done.angle, side), times
    for walk in measures.walks:
        threes = zip(walk.steps, walk.steps[1:], walk.steps[2:], strict=False)
        strides = [three for three in threes if three[0].side == three[2].side == "left"]
        times = [[step.heel_strike for step in stride] for stride in strides]
        yield _Exercise("stride", "run" if walk.running else "walk", None), times


def _groups(recording: Recording, postures: Floats) -> list[_Group]:
    groups: list[_Group] = []
    clock = recording.signals.times
    found = [(exercise, times) for exercise, times in _marked(recording.measures) if times]
    for exercise, times in sorted(found, key=lambda entry: -len(entry[1])):
        marks = np.interp(times, clock, np.arange(len(clock)))
        new = _Group(exercise, marks, _mean(postures, marks))
        for place, old in enumerate(groups):
            if old.likeness(new) >= _SAME_EXERCISE:
                pooled = np.vstack([old.marks, marks])
                side = exercise.side if exercise.side == old.exercise.side else None
                both = old.exercise._replace(side=side)
                groups[place] = _Group(both, pooled[pooled[:, 0].argsort()], old.postures)
                break
        else:
            groups.append(new)
    return groups


def _found_again(
    group: _Group, recording: Recording, postures: Floats, least: float = MIN_LIKENESS
) -> _Group | None:
    """The group's exercise in a recording where it was too small or odd to be counted."""
    way = group.postures[_POINTS // 2] - group.postures[[0, -1]].mean(axis=0)
    curve = np.full(len(postures), np.nan)
    curve[recording.present] = postures[recording.present] @ unit(way)
    curve = smoothed(curve, 2)
    points = turning_points(curve, max(0.4 * np.ptp(curve[recording.present]), 1.5 * STILL))
    rises, turns, falls = points[:-2], points[1:-1], points[2:]
    whole = (curve[turns] > curve[rises]) & ~any_between(np.isnan(curve), rises, falls)
    starts, ends = (swing_ends(curve, turns[whole], lows[whole]) for lows in (rises, falls))
    marks = np.column_stack([starts, turns[whole], ends])
    alike = [likeness(group.postures, _mean(postures, cycle[None])) for cycle in marks]
    marks = marks[np.greater_equal(alike, least)]
    return replace(group, marks=marks, postures=_mean(postures, marks)) if len(marks) else None


def _filled(group: _Group, recording: Recording, postures: Floats) -> _Group:
    """A few repetitions that were counted in an erratic set must not stand for all of it."""
    if group.exercise.kind == "stride":
        return group
    again = _found_again(group, recording, postures, _SAME_EXERCISE)
    return again if again and len(again.marks) >= 1.5 * len(group.marks) + 1 else group


def _refined(rows: Floats, postures: Floats, template: Floats) -> Floats:
    """The rows of one cycle that match the template's points."""
    path = warp(template, shape_of(at_rows(postures, rows)))
    points = np.bincount(path[:, 0], path[:, 1]) / np.bincount(path[:, 0])
    points[[0, -1]] = 0, _POINTS - 1
    return at_rows(rows, smoothed(points, 3))


def _paired(groups: tuple[_Group, _Group], postures: tuple[Floats, Floats]) -> Pairing:
    durations = [group.marks[:, 2] - group.marks[:, 0] for group in groups]
    outward = [(g.marks[:, 1] - g.marks[:, 0]) / d for g, d in zip(groups, durations, strict=True)]
    turn = float(np.clip(np.mean([shares.mean() for shares in outward]), 0.2, 0.8))
    rough = [_spread_out(group.marks, turn) for group in groups]
    sides = list(zip(rough, postures, strict=True))
    shapes = [np.mean([shape_of(at_rows(own, row)) for row in rows], axis=0) for rows, own in sides]
    template = shape_of(shapes[0] + shapes[1])
    before, after = (
        np.array([_refined(row, own, template) for row in rows]) for rows, own in sides
    )
    kind, lead, side = groups[0].exercise
    lead = f"{side}_{lead}" if side and side == groups[1].exercise.side else lead
    seconds = durations[0] / RATE, durations[1] / RATE
    return Pairing(kind, (before, after), seconds, groups[0].likeness(groups[1]), lead)


def _one_sided(
    recordings: tuple[Recording, Recording],
    postures: tuple[Floats, Floats],
    groups: tuple[list[_Group], list[_Group]],
) -> list[Pairing]:
    """The largest set of either recording, if it can be found in the other."""
    sets = [(g, own) for own in (0, 1) for g in groups[own] if g.exercise.kind == "repetition"]
    for group, own in sorted(sets, key=lambda entry: -len(entry[0].marks))[:2]:
        if twin := _found_again(group, recordings[1 - own], postures[1 - own]):
            return [_paired((twin, group) if own else (group, twin), postures)]
    return []


def pair_cycles(
    recordings: tuple[Recording, Recording], postures: tuple[Floats, Floats]
) -> list[Pairing]:
    """Each exercise that both repeat, the longest first."""
    befores, afters = map(_groups, recordings, postures)
    scores = {
        (i, j): before.likeness(after)
        for (i, before), (j, after) in product(enumerate(befores), enumerate(afters))
    }
    # Of two that fit, a set counts for more than a lone repetition.
    ranks = {
        (i, j): score - 0.1 / min(len(befores[i].marks), len(afters[j].marks))
        for (i, j), score in scores.items()
        if score >= MIN_LIKENESS
    }
    pairs = []
    while ranks:
        i, j = max(ranks, key=ranks.__getitem__)
        pairs.append((befores[i], afters[j]))
        ranks = {pair: rank for pair, rank in ranks.items() if pair[0] != i and pair[1] != j}
    if not pairs:
        return _one_sided(recordings, postures, (befores, afters))
    if len(pairs) == 1:
        before, after = map(_filled, pairs[0], recordings, postures)
        pairs = [(before, after)]
    pairings = [_paired(pair, postures) for pair in pairs]
    return sorted(pairings, key=lambda pairing: -np.concatenate(pairing.durations or []).sum())
