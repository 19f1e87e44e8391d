"""Bouts of walking and running, with each angle's course over the gait cycle."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from limbwise.body.angles import CLINICAL_ANGLES
from limbwise.body.curves import Flags
from limbwise.measures.results import AngleCycle, Band, FootStrike, Sides, Step, Walk
from limbwise.measures.signals import SIDES, TOE, Signals, joints_of
from limbwise.support.vectors import level, unit

BANDS = Path(__file__).parents[1] / "data" / "gait_bands.json"
_AROUND = 0.25  # Seconds before a bout's first event and after its last that belong to it.
_END_ON = np.cos(np.radians(30))
#: Degrees of the foot at landing, between which Altman and Davis (2012) found a midfoot strike.
_MIDFOOT = -1.6, 8.0
_UNSURE_FOOT = 5.0  # Degrees from either limit, within which video does not tell the side.
#: The angles that go by the left foot's strides, and those that go by the right's.
_ANGLES_OF = [
    [i for i, name in enumerate(CLINICAL_ANGLES) if name.startswith("right_") == right]
    for right in (False, True)
]


def find_walks(signals: Signals) -> tuple[list[Walk], Flags]:
    """The bouts, and the rows in which the person is taking steps."""
    walks = [_walk(signals, fields) for fields in signals.core.walks(signals.travels)]
    stepping = np.zeros(len(signals), bool)
    for walk in walks:
        stepping[signals.rows(walk.start - _AROUND, walk.end + _AROUND)] = True
    return walks, stepping


def _walk(signals: Signals, fields: dict[str, Any]) -> Walk:
    rows = signals.rows(fields["start"], fields["end"])
    end_on = _seen_end_on(signals, (rows.start + rows.stop) // 2)
    if end_on == {True}:
        fields["steps"] = [step[:-2] for step in fields["steps"]]
        fields["overstride"] = fields["foot_angle"] = None
    steps = fields["steps"] = tuple(Step(*step) for step in fields["steps"])
    for name in ("step_lengths", "step_times", "stance_shares"):
        fields[name] = Sides(*fields[name])
    source, bands = _normal(fields["running"])
    if end_on:
        # A camera guesses the angles out of its picture's plane, so it must not judge them.
        bands = {name: band for name, band in bands.items() if ("abduction" in name) in end_on}
    cycles, span = {}, (rows.start, rows.stop - 1)
    any_hidden = signals.core.inferred(*span, range(TOE + 2))
    for side, chosen in zip(SIDES, _ANGLES_OF, strict=True):
        strikes = [step.heel_strike for step in steps if step.side == side]
        for i, mean, spread, strides in signals.curves.cycles(chosen, strikes):
            name = CLINICAL_ANGLES[i]
            inferred = any_hidden and signals.core.inferred(*span, joints_of(name))
            cycles[name] = AngleCycle(mean, spread, strides, bands.get(name), inferred)
    return Walk(
        **fields,
        foot_strike=_foot_strike(signals, fields["foot_angle"]) if fields["running"] else None,
        cycles=cycles,
        normal_source=None if cycles.keys().isdisjoint(bands) else source,
    )


def _seen_end_on(signals: Signals, row: int) -> set[bool]:
    """For each camera, whether the person faces to or from it, so that it cannot see a reach."""
    motion, time = signals.motion, float(signals.times[row])
    filming = [(v.camera, v.own_time(time)) for v in motion.views if v.start <= time <= v.end]
    found = set()
    for camera in (one.at(own) for one, own in filming or [(motion.camera, time)] if one):
        ray = camera.view(signals.pelvis[row]) if camera.is_placed else np.array([0.0, 0, 1])
        found.add(bool(abs(unit(level(ray @ camera.rotation)) @ signals.core.ahead[row]) > _END_ON))
    return found


def _foot_strike(signals: Signals, angle: float | None) -> FootStrike | None:
    doubt = 0 if signals.motion.camera is None else _UNSURE_FOOT
    if angle is None or any(abs(angle - limit) < doubt for limit in _MIDFOOT):
        return None
    return "forefoot" if angle < _MIDFOOT[0] else "rearfoot" if angle > _MIDFOOT[1] else "midfoot"


@cache
def _normal(running: bool) -> tuple[str, dict[str, Band]]:
    """The bands' source, and the band of each full name that has one."""
    gait = json.loads(BANDS.read_text(encoding="utf-8"))["run" if running else "walk"]
    return gait["source"], {
        name: Band(tuple(band["mean"]), tuple(band["spread"]))
        for name in CLINICAL_ANGLES
        if (band := gait["bands"].get(name.removeprefix("left_").removeprefix("right_")))
    }
