"""The rows that one recording gives to each of a study's tables. See docs/how-to/studies.md."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from limbwise.analysis.studies.cells import csv_line
from limbwise.body.skeleton import STATUS_WORDS
from limbwise.measures.comparing import text
from limbwise.measures.comparing.bouts import (
    PERCENTS,
    movement_name,
    repetition_marks,
    stride_marks,
    time_normalised,
)
from limbwise.measures.comparing.progress import Course, Since, Visit
from limbwise.measures.comparing.recording import ANGLES, Recording
from limbwise.measures.results import Measures, Walk
from limbwise.report.account import Account, name_of
from limbwise.report.study import Listed

_Row = dict[str, Any]
_SIDES = ("left", "right")
_OF_SIDES = ("step_length", "step_time", "stance_share")
_CYCLE = ["movement", "set", "walk", "cycle", "side", "start", "end"]
_SINCE = ("visit", "change", "margin", "verdict")


def _for_angles(*endings: str) -> list[str]:
    return [angle + ending for angle in ANGLES for ending in endings]


def _of(event: Any, **more: Any) -> _Row:
    """Text is never blank, since pandas would warn of mixed types in a long table."""
    status = "inferred" if event.inferred else "seen"
    return vars(event) | {"side": getattr(event, "side", None) or "both", "status": status} | more


def _gait(walk: Walk) -> str:
    return "running" if walk.running else "walking"


def _repetitions(measures: Measures) -> Iterator[_Row]:
    for number, done in enumerate(measures.sets, start=1):
        shared = {"movement": movement_name(done.exercise, done.angle), "angle": done.angle}
        for count, one in enumerate(done.repetitions, start=1):
            ranges = {f"{angle}_range": size for angle, size in one.ranges.items()}
            ends = {"most": one.most.angle, "least": one.least.angle}
            yield _of(one, set=number, repetition=count, **shared, **ends, **ranges)


def _walks(measures: Measures) -> Iterator[_Row]:
    for number, walk in enumerate(measures.walks, start=1):
        sides = {
            f"{side}_{name}": getattr(getattr(walk, f"{name}s"), side)
            for name in _OF_SIDES
            for side in _SIDES
        }
        yield _of(walk, movement=_gait(walk), walk=number, steps=len(walk.steps), **sides)


def _steps(measures: Measures) -> Iterator[_Row]:
    for number, walk in enumerate(measures.walks, start=1):
        for count, step in enumerate(walk.steps, start=1):
            yield _of(step, movement=_gait(walk), walk=number, step=count)


def _tests(measures: Measures) -> Iterator[_Row]:
    for number, test in enumerate(measures.tests, start=1):
        unit, cut_off = test.unit.replace("°", "deg"), bool(test.details.get("cut_off"))
        yield _of(test, test=test.name, attempt=number, unit=unit, cut_off=cut_off)


def _test_details(measures: Measures) -> Iterator[_Row]:
    for row in _tests(measures):
        phases = {
            f"{p.name} time".replace(" ", "_"): round(p.end - p.start, 3) for p in row["phases"]
        }
        for name, value in (phases | row["details"]).items():
            if name != "cut_off":
                yield row | {"detail": name, "value": value}


def _holds(measures: Measures) -> Iterator[_Row]:
    for number, hold in enumerate(measures.holds, start=1):
        yield _of(hold, hold=number, movement=hold.exercise)


#: Each table's own columns, and its rows.
_EVENTS: dict[str, tuple[str, Callable[[Measures], Iterator[_Row]]]] = {
    "repetitions": (
        "movement set repetition angle side start turn end duration peak range margin most least"
        f" depth cut_off status {' '.join(_for_angles('_range'))}",
        _repetitions,
    ),
    "walks": (
        "movement walk start end steps cadence speed step_length"
        f" {' '.join(f'{side}_{name}' for name in _OF_SIDES for side in _SIDES)}"
        " contact_time flight_time overstride foot_angle foot_strike status",
        _walks,
    ),
    "steps": (
        "movement walk step side toe_off heel_strike duration length contact_time flight_time"
        " overstride foot_angle status",
        _steps,
    ),
    "rises": (
        "number start seat_off end duration rise rest status",
        lambda measures: (_of(one, number=n) for n, one in enumerate(measures.sit_to_stands, 1)),
    ),
    "jumps": (
        "number take_off landing flight_time jump_height jump_distance dip drop status",
        lambda measures: (
            _of(one, number=n, jump_height=one.height, jump_distance=one.distance)
            for n, one in enumerate(measures.jumps, 1)
        ),
    ),
    "holds": ("movement hold side start end duration cut_off status", _holds),
    "tests": ("test attempt side start end duration score unit margin cut_off status", _tests),
    "test_details": ("test attempt side detail value", _test_details),
}
_MEASURED = [
    *("movement", "count", "frames", "duration", "people", "cameras", "assumed_height"),
    *_for_angles("_min", "_max"),
]
#: The columns of each table, after those of the manifest.
TABLES = {
    "recordings": ["status", "problem", "report", *_MEASURED],
    **{name: columns.split() for name, (columns, _) in _EVENTS.items()},
    "cycles": [*_CYCLE, "percent", *ANGLES, *_for_angles("_status")],
    "progress": [
        *("movement", "angle", "measure", "unit", "value", "status", "trials"),
        *(f"{which}_{name}" for which in ("first", "previous") for name in _SINCE),
    ],
}


def line_of(table: str, row: Mapping[str, Any]) -> str:
    return csv_line(map(row.get, TABLES[table]))


def _cycles(measures: Measures) -> Iterator[tuple[_Row, list[float]]]:
    """A repetition has the number that it has in its own table."""
    for row in _repetitions(measures):
        done = measures.sets[row["set"] - 1].repetitions[row["repetition"] - 1]
        for marks in repetition_marks([done]).tolist():
            yield row | {"cycle": row["repetition"]}, marks
    for number, walk in enumerate(measures.walks, start=1):
        for side in _SIDES:
            for count, marks in enumerate(stride_marks(walk, side).tolist(), start=1):
                row = {"movement": _gait(walk), "walk": number, "cycle": count, "side": side}
                yield row | {"start": marks[0], "end": marks[2]}, marks


def _cycle_lines(recording: Recording, measures: Measures) -> Iterator[str]:
    cycles = list(_cycles(measures))
    values, status = time_normalised(recording, np.reshape([marks for _, marks in cycles], (-1, 3)))
    numbers = ",".join(["%.2f"] * len(ANGLES))
    for (row, _), angles, words in zip(cycles, values, np.array(STATUS_WORDS)[status], strict=True):
        start = csv_line(map(row.get, _CYCLE))
        for percent, own, seen in zip(
            PERCENTS.tolist(), angles.tolist(), words.tolist(), strict=True
        ):
            yield f"{start},{percent},{(numbers % tuple(own)).replace('nan', '')},{','.join(seen)}"


def lines_of(recording: Recording, measures: Measures) -> dict[str, list[str]]:
    """By table, without the manifest's columns."""
    lines = {
        name: [line_of(name, row) for row in rows(measures)] for name, (_, rows) in _EVENTS.items()
    }
    return lines | {"cycles": list(_cycle_lines(recording, measures))}


def measured_cells(summary: Mapping[str, Any], account: Account) -> str:
    """Of `recordings.csv`. The movement is the one that was done longest."""
    row = {
        "frames": summary["frames"],
        "duration": round(summary["duration"], 3),
        "people": summary["person"]["among"] if summary["person"] else 1,
        "cameras": len(summary["views"]) or int(summary["camera"] is not None),
        "assumed_height": account.measures.assumed_height,
    }
    for main in account.exercises()[:1]:
        count = sum(bout.count for bout in main.bouts) if main.bouts[0].unit else None
        row |= {"movement": name_of(main.bouts[0]), "count": count}
    for angle, ends in summary["angles"].items():
        row |= {f"{angle}_{end}": ends[end] for end in ("min", "max")} if ends else {}
    return csv_line(map(row.get, _MEASURED))


def recording_line(listed: Listed, measured: str) -> str:
    told = csv_line([listed.status, " ".join(listed.problems), listed.report])
    return f"{told},{measured or ',' * (len(_MEASURED) - 1)}"


def _since(which: str, since: Since | None) -> _Row:
    if since is None:
        return {}
    label, change = since
    margin = change.margin and round(change.margin, 3)
    values = label, round(change.difference, 3), margin, text.judgement(change)
    return {f"{which}_{name}": value for name, value in zip(_SINCE, values, strict=True)}


def progress_rows(course: Course, visit: Visit) -> Iterator[_Row]:
    for measure, point in visit.points.items():
        status = "at least" if point.is_lower_bound else "inferred" if point.inferred else "seen"
        yield {
            "movement": course.bout.movement,
            "angle": measure.angle,
            "measure": measure.name,
            "unit": measure.unit.replace("°", "deg"),
            "value": round(point.value, 3),
            "status": status,
            "trials": len(visit.recordings),
            **_since("first", point.since_first),
            **_since("previous", point.since_previous),
        }
