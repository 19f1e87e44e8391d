"""What `summary.json` and `repetitions.csv` say about a motion. See docs/reference/results.md."""

import csv
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from limbwise.analysis.framing import filming_advice, trunk_is_cut_off
from limbwise.analysis.settings import Settings
from limbwise.body.angles import CLINICAL_ANGLES, angle_status
from limbwise.body.camera import Camera
from limbwise.body.motion import Motion, Status
from limbwise.body.ranges import extreme_rows
from limbwise.capture.detection import Person
from limbwise.measures.results import Measures
from limbwise.postures.form import FormScore
from limbwise.postures.timeline import POSTURES
from limbwise.search.movements import Movement
from limbwise.support.arrays import Floats
from limbwise.support.formatting import counted, in_words

VERSION = 1
_MIN_DISPLACEMENT = 0.6  # metres; less is sway, not travel
_FIELDS = (
    "side",
    "start",
    "turn",
    "end",
    "duration",
    "peak",
    "range",
    "margin",
    "depth",
    "cut_off",
)


class Note(NamedTuple):
    fact: str
    #: For whoever runs the command, and not for the report's reader.
    advice: str = ""


def notes_on_reading(person: Person) -> list[Note]:
    """What was done to one video or keypoint file, or is wrong with it."""
    notes = []
    if person.capture_rate:
        timed = f"Times are those of filming at {person.capture_rate:g} frames/s"
        tagged = Note(f"{timed}, as the file says.", "If that is wrong, give --fps.")
        notes.append(tagged if person.rate_from_tag else Note(f"{timed}."))
    if person.turned:
        turned = f"The picture was turned {person.turned}° clockwise, to stand the person up."
        notes.append(Note(turned, "If they were really lying or upside down, give --rotate 0."))
    if person.smeared_frames:
        damaged = counted(person.smeared_frames, "frame")
        notes.append(Note(f"The video is damaged, so nothing counts as seen in {damaged}."))
    if person.why_no_preview:
        notes.append(Note(f"The report has no footage: {person.why_no_preview}."))
    return notes


def notes_on(
    motion: Motion, person: Person | None, on_views: Sequence[Note] | None = None
) -> list[Note]:
    """What a reader should know before trusting the numbers.

    With several views, the notes `on_views` stand for those on reading a single one.
    """
    notes = []
    if person and person.among > 1:
        who = f"This is person {person.number} of {person.among}, counting from the most prominent."
        notes.append(Note(who, "Choose with --person."))
    if on_views is not None:
        notes += on_views
    elif person:
        notes += notes_on_reading(person)
    if motion.unit_doubt:
        notes.append(Note(motion.unit_doubt))
    if (height := motion.assumed_height) is not None:
        assumed = f"Lengths assume a person {height:.2f} m tall."
        notes.append(Note(assumed, "Give the true one with --height."))
    if motion.camera and motion.camera.moves:
        camera = "The camera" if on_views is None else "The first view's camera"
        notes.append(Note(f"{camera} moves, so travel across the room is not measured."))
    if len(motion.cuts):
        cuts = f"{counted(len(motion.cuts), 'cut')}, the first at {motion.cuts[0]:.1f} s"
        video = "The video" if on_views is None else "The first view"
        notes.append(Note(f"{video} has {cuts}. Nothing is measured across one."))
    missing = motion.status == Status.MISSING
    if (absent := missing.all(axis=1).mean()) > 0.005:
        notes.append(Note(f"The person is out of view in {absent:.0%} of the frames."))
    never = [name for name, gone in zip(motion.names, missing.all(axis=0), strict=True) if gone]
    if never:
        notes.append(Note(f"Never seen: {in_words(never)}."))
    if trunk_is_cut_off(motion):
        against = "shoulder angles are measured against the trunk as far as it shows"
        notes.append(Note(f"With the hips out of view, {against}."))
    if advice := filming_advice(motion):
        notes.append(Note(advice))
    return notes


def describe(
    motion: Motion,
    angles: Mapping[str, Floats],
    margins: Mapping[str, Floats],
    movements: list[Movement],
) -> dict[str, Any]:
    statuses = angle_status(motion, angles)
    ranges: dict[str, Any] = {}
    for name, values in angles.items():
        ranges[name] = None
        if rows := extreme_rows(values, margins.get(name), statuses[name]):
            entry: dict[str, float | None] = {}
            for key, row in zip(("min", "max"), rows, strict=True):
                entry[key] = round(float(values[row]), 1)
                margin = float(margins[name][row]) if margins else np.nan
                entry[f"{key}_margin"] = None if np.isnan(margin) else round(margin, 1)
            ranges[name] = entry | {"seen": round(float(np.mean(statuses[name] == Status.SEEN)), 3)}
    return {
        "frames": len(motion),
        "duration": round(motion.duration, 6),
        "camera": motion.camera and describe_camera(motion.camera),
        "travel": _travel(motion),
        "matches": [_stretch(m) | _match(m) for m in movements if m.matched],
        "unmatched": [
            _stretch(m) | {"nearest": _match(m) or None} for m in movements if not m.matched
        ],
        "angles": ranges,
        "joints": {
            name: {
                status.name.lower(): round(float(np.mean(codes == status)), 3) for status in Status
            }
            for name, codes in zip(motion.names, motion.status.T, strict=True)
        },
    }


def describe_form(form: FormScore) -> dict[str, Any]:
    return {
        **{name: round(getattr(form, name), 3) for name in ("score", "posture", "reach")},
        "mirrored": form.mirrored,
        "unseen": form.unseen,
        "costliest": form.costliest,
        "costs": {name: round(cost, 3) for name, cost in form.costs.items()},
    }


def describe_settings(settings: Settings) -> dict[str, Any]:
    """Of a path, only the name: folders often name the person."""
    stages = asdict(settings)
    for stage, key in (("files", "skeleton"), ("files", "static"), ("detect", "models")):
        if stages[stage][key]:
            stages[stage][key] = Path(stages[stage][key]).name
    return stages


def _stretch(movement: Movement) -> dict[str, Any]:
    return {"start": round(movement.start, 3), "end": round(movement.end, 3)}


def _match(movement: Movement) -> dict[str, Any]:
    if movement.nearest is None:
        return {}
    match = asdict(movement.nearest)
    match |= {f"library_{key}": round(match.pop(key), 3) for key in ("start", "end")}
    return match | {"distance": round(movement.nearest.distance, 1)}


def describe_camera(camera: Camera) -> dict[str, Any]:
    return {
        "image_size": camera.calibration.image_size,
        "focal": round(camera.focal, 1),
        "focal_spread": round(camera.focal_spread, 3),
        "moves": camera.moves,
    }


def _travel(motion: Motion) -> float | None:
    """Metres that the pelvis covers over the floor, in legs long enough that sway adds none."""
    path = motion.body()[:, 6:8].mean(axis=1)[:, [0, 2]]
    known = np.flatnonzero(~np.isnan(path).any(axis=1))
    if (motion.camera and motion.camera.moves) or not len(known):
        return None
    total = 0.0
    times = motion.times[known]
    ends = (np.diff(times) > 2) | (np.diff(motion.cuts.searchsorted(times, "right")) > 0)
    for stay in np.split(known, np.flatnonzero(ends) + 1):
        places, covered = path[stay].tolist(), 0.0
        anchor = places[0]
        for place in places:
            if (moved := math.dist(anchor, place)) >= _MIN_DISPLACEMENT:
                anchor, covered = place, covered + moved
        total += covered and covered + math.dist(anchor, places[-1])
    return round(total, 2)


def write_repetitions(measures: Measures, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        headings = [f"{name}_range" for name in CLINICAL_ANGLES]
        writer.writerow(["set", "repetition", "angle", *_FIELDS, "status", *headings, "exercise"])
        for number, one in enumerate(measures.to_dict()["sets"], start=1):
            for count, done in enumerate(one["repetitions"], start=1):
                own, ranges = map(done.get, _FIELDS), map(done["ranges"].get, CLINICAL_ANGLES)
                status = "inferred" if done["inferred"] else "seen"
                writer.writerow(
                    [number, count, one["angle"], *own, status, *ranges, one["exercise"]]
                )


def with_measured_gait(scores: Floats, times: Floats, measures: Measures) -> Floats:
    """The posture scores. Where steps were measured, they tell walking from running more surely."""
    scores, gaits = scores.copy(), [POSTURES.index("walking"), POSTURES.index("running")]
    for walk in measures.walks:
        rows = slice(*times.searchsorted([walk.start, walk.end]))
        scores[rows, gaits[walk.running]] += scores[rows, gaits[not walk.running]]
        scores[rows, gaits[not walk.running]] *= 0
    return scores
