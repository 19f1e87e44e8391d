"""What a CSV file's points are: a 3D motion, or keypoints from DeepLabCut, MediaPipe and others."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS, Status
from limbwise.formats.csv.header import Header
from limbwise.formats.csv.producers import with_proximal_ends
from limbwise.formats.csv.table import PointTable, read_point_table
from limbwise.formats.detections import Detections, map_keypoints
from limbwise.formats.export_metadata import Marks, point_names
from limbwise.formats.labels import LabelMap, layout_choices, listed, named_by_layout, numbers_of
from limbwise.formats.mocap import Capture, frame_times, is_rate, means
from limbwise.formats.options import UNITS, ReadOptions
from limbwise.formats.proportions import LIMB_BONES, implied_legs
from limbwise.formats.recorded import Recorded
from limbwise.support.arrays import Floats

_AS_WRITTEN = re.compile(r"-?\d+\.\d{6},")
_SHORTEST_TRUNK = 0.35  # metres
#: No foreshortening makes one bone look so many times as long as the others.
_LONGEST_IN_A_PICTURE = 6


def _labels(table: PointTable, options: ReadOptions) -> list[str] | None:
    """The labels, with names for those that are numbers; None if nothing names them."""
    if (numbers := numbers_of(table.labels)) is None or options.joints:
        return table.labels
    # Numbered landmarks with a depth or a visibility are MediaPipe's own words.
    says_landmark = "landmark" in table.labels[0].lower() or "visibility" in table.channels
    layout = options.layout or ("blazepose33" if says_landmark and len(numbers) == 33 else None)
    return named_by_layout(numbers, layout) if layout else None


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _some_poses(table: PointTable, options: ReadOptions) -> tuple[Floats, LabelMap]:
    try:
        label_map = map_keypoints(_labels(table, options) or [], options)
    except InputError:
        label_map = {}
    some = slice(None, None, 1 + len(table.stamps) // 200)
    return np.stack([table.channels[axis][some] for axis in "xyz"], axis=-1), label_map


def _girdles(poses: Floats, label_map: LabelMap) -> tuple[Floats, Floats]:
    """The middle of the hips and the way from it to the shoulders', or NaN."""
    groups = [
        label_map.get(f"left_{joint}", (-1,)) + label_map.get(f"right_{joint}", (-1,))
        for joint in ("hip", "shoulder")
    ]
    pelvis, chest = means(Recorded(poses), groups).transpose(1, 0, 2)
    return pelvis, chest - pelvis


def _space(table: PointTable, options: ReadOptions) -> Literal["picture", "camera", "world"]:
    """MediaPipe's landmarks have a depth from the hips, in a picture or in a camera's axes."""
    header = table.header
    if "z" not in table.channels:
        return "picture"
    if header.is_export or header.likely_up:
        return "world"
    poses, label_map = _some_poses(table, options)
    pelvis, trunk = _girdles(poses, label_map)
    size, has_unit = _median(np.linalg.norm(trunk, axis=1)), bool(_unit_of(header, *"xy"))
    if not (np.abs(table.channels["z"]) > 0).any():
        stands_in_metres = _median(trunk[:, 1]) > _SHORTEST_TRUNK and size < 1
        return "world" if has_unit or stands_in_metres else "picture"
    close = 0.05 * size
    is_numbered = numbers_of(table.labels) is not None and len(table.labels) == 33
    is_mediapipe = is_numbered or "visibility" in table.channels
    has_hip_depth = not _median(np.abs(pelvis[:, 2])) >= close
    has_y_down = _median(trunk[:, 1] + 0.7 * np.abs(trunk[:, 2])) < 0
    if has_hip_depth and _median(np.hypot(pelvis[:, 0], pelvis[:, 1])) < close:
        return "camera" if is_mediapipe or has_y_down else "world"
    in_fractions = all(_median(np.abs(poses[..., axis] - 0.5)) < 0.5 for axis in (0, 1))
    in_pixels = has_hip_depth and all(_median(poses[..., axis]) > 2 for axis in (0, 1))
    looks_filmed = has_y_down and not options.units
    legs = implied_legs(formats.PointSample(poses), label_map, LIMB_BONES)
    if has_unit or (legs and max(legs) > _LONGEST_IN_A_PICTURE * np.median(legs)):
        return "world"
    in_picture = in_pixels or (in_fractions and (has_hip_depth or close < 0.02))
    return "picture" if in_picture and (is_mediapipe or looks_filmed) else "world"


def _unit_of(header: Header, *channels: str) -> float | None:
    """Metres in the unit that the headings of these channels name."""
    columns = (
        point[name] for point in header.points.values() for name in channels if name in point
    )
    if len(units := {header.units[column] for column in columns} & UNITS.keys()) > 1:
        raise InputError(f"its columns have different units ({listed(units)}); convert them to one")
    return UNITS[units.pop()] if units else None


def _status(table: PointTable) -> NDArray[np.uint8] | None:
    if "status" not in table.channels:
        return None
    words = [word.upper() for word in table.words]
    unstated = Status.INFERRED if table.header.has("margin") else Status.SEEN
    codes = np.array([*(Status.__members__.get(word, -1) for word in words), unstated], np.int8)
    status = codes[np.nan_to_num(table.channels["status"], nan=-1).astype(int)]
    if (status < 0).any():
        word = table.words[int(table.channels["status"][status < 0][0])]
        raise InputError(f"a status must be missing, inferred or seen, not {word[:40]!r}")
    return status.view(np.uint8)


def _export(table: PointTable, times: Floats, points: Floats) -> Capture:
    """Limbwise's joints.csv, in whatever order its columns now are."""
    header, names = table.header, point_names([label.removeprefix("'") for label in table.labels])
    places = list(range(len(names)))
    if sorted(names) == sorted(JOINTS):
        names, places = list(JOINTS), [names.index(joint) for joint in JOINTS]
    marks = Marks(
        names=names,
        places=places,
        lifted=header.has("margin"),
        status=_status(table),
        margins=table.channels.get("margin"),
        contacts=table.channels["contact"] > 0.5 if "contact" in table.channels else None,
        margin_unit=_unit_of(header, "margin"),
        ambiguous_time_unit=table.is_timed and not header.units[header.roles["time"]],
        times_rewritten=not _AS_WRITTEN.match(header.first_row),
    )
    # Its statuses say what is missing, so a joint may well be at the origin.
    locate = Recorded(points, zero_is_gap=marks.status is None)
    return Capture(table.labels, times, locate, unit=_unit_of(header, *"xyz") or 1, marks=marks)


def _one_person(table: PointTable, subject: str | None) -> PointTable:
    names = [table.words[int(code)] for code in np.unique(table.people) if code >= 0]
    if len(names) < 2:
        rows = np.argsort(table.stamps, kind="stable")
    elif subject in names:
        rows = np.flatnonzero(table.people == table.words.index(subject))
        rows = rows[np.argsort(table.stamps[rows], kind="stable")]
    else:
        raise InputError(f"it has several people ({listed(names)}); choose with --subject")
    channels = {name: values[rows] for name, values in table.channels.items()}
    return replace(table, channels=channels, stamps=table.stamps[rows])


def _capture(table: PointTable, options: ReadOptions, up: str | None) -> Capture:
    if has_people := bool((table.people >= 0).any()):
        table = _one_person(table, options.subject)
    header, points, times = table.header, table.stacked("x", "y", "z"), table.stamps
    for (_, label), columns in header.points.items():
        if "z" not in columns:
            raise InputError(f"{label} has no z column")
    if not table.is_timed:
        # Vicon, whose tables state their rate, counts from 1. Others may count from anywhere.
        times = frame_times(times if header.rate else times - times[0], header.rate, options)
    if header.is_export:
        capture = _export(table, times, points)
    elif (labels := _labels(table, options)) is None:
        choices = layout_choices(len(table.labels))
        raise InputError(f"its points are only numbered; give --layout ({choices}) or --joints")
    else:
        if "confidence" in table.channels:
            points[table.channels["confidence"] <= 0] = np.nan
        if "length" in table.channels:
            labels, points = with_proximal_ends(labels, points, table.channels)
        unit = UNITS.get(header.units[next(iter(header.points.values()))["x"]])
        is_numbered = numbers_of(table.labels) is not None
        capture = Capture(labels, times, Recorded(points), unit=unit, is_numbered=is_numbered)
    is_timed = table.is_timed or is_rate(header.rate)
    return replace(
        capture, up=up, likely_up=header.likely_up, is_timed=is_timed, is_one_subject=has_people
    )


def read_points(path: Path, options: ReadOptions) -> Capture | Detections:
    table = read_point_table(path, options)
    if (space := _space(table, options)) != "picture":
        return _capture(table, options, "-y" if space == "camera" else None)
    channels = table.channels
    return Detections(
        labels=_labels(table, options),
        xy=table.stacked("x", "y"),
        confidence=channels.get("visibility", channels.get("confidence")),
        stamps=table.stamps,
        frames=np.unique(table.stamps),
        is_timed=table.is_timed,
        is_numbered=numbers_of(table.labels) is not None,
    )
