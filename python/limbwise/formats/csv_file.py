"""What a CSV file's points are: a 3D motion, or keypoints from DeepLabCut, MediaPipe and others."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from limbwise._core import InputError
from limbwise.arrays import Floats
from limbwise.formats.capture import Capture, frame_times, means, motion_of, recorded
from limbwise.formats.csv_table import PointTable, read_point_table
from limbwise.formats.detections import Detections, keypoint_recipe
from limbwise.formats.labels import layout_choices, listed, named_by_layout, numbers_of
from limbwise.formats.options import UNITS, ReadOptions
from limbwise.motion import JOINTS, Motion, Status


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


def _girdles(table: PointTable, options: ReadOptions) -> tuple[Floats, Floats]:
    """The middle of the hips and the way from it to the shoulders' in some poses, or NaN."""
    try:
        recipe = keypoint_recipe(_labels(table, options) or [], options)
    except InputError:
        recipe = {}
    groups = [
        recipe.get(f"left_{joint}", (-1,)) + recipe.get(f"right_{joint}", (-1,))
        for joint in ("hip", "shoulder")
    ]
    some = slice(None, None, 1 + len(table.stamps) // 1000)
    points = np.stack([table.channels[axis][some] for axis in "xyz"], axis=-1)
    pelvis, chest = means(recorded(points), groups).transpose(1, 0, 2)
    return pelvis, chest - pelvis


def _space(table: PointTable, options: ReadOptions) -> Literal["picture", "camera", "world"]:
    """MediaPipe's landmarks have a depth from the hips, in a picture or in a camera's axes."""
    if "z" in table.channels and "status" in table.channels:
        return "world"
    if "z" not in table.channels or not (np.abs(table.channels["z"]) > 0).any():
        return "picture"
    pelvis, trunk = _girdles(table, options)
    close = 0.05 * _median(np.linalg.norm(trunk, axis=1))
    is_numbered = numbers_of(table.labels) is not None and len(table.labels) == 33
    has_hip_depth = _median(np.abs(pelvis[:, 2])) < close
    has_y_down = _median(trunk[:, 1] + 0.7 * np.abs(trunk[:, 2])) < 0
    in_fractions = all(_median(np.abs(table.channels[axis] - 0.5)) < 0.5 for axis in "xy")
    looks_filmed = has_y_down and (has_hip_depth or (in_fractions and close < 0.02))
    if not (is_numbered or "visibility" in table.channels or looks_filmed):
        return "world"
    return "camera" if _median(np.hypot(pelvis[:, 0], pelvis[:, 1])) < close else "picture"


def _own_motion(table: PointTable, times: Floats, poses: Floats) -> Motion:
    """Limbwise's joints.csv, which needs no working out."""
    words = [word.upper() for word in table.words]
    codes = np.array([*(Status.__members__.get(word, -1) for word in words), Status.SEEN])
    status = codes[np.nan_to_num(table.channels["status"], nan=-1).astype(int)]
    if (status < 0).any():
        word = table.words[int(table.channels["status"][status < 0][0])]
        raise InputError(f"a status must be missing, inferred or seen, not {word[:40]!r}")
    status[np.isnan(poses).any(axis=-1)] = Status.MISSING
    poses[status == Status.MISSING] = np.nan
    spellings = {joint.replace("_", ""): joint for joint in JOINTS}
    names = [
        spellings.get(re.sub(r"[\W_]", "", label.lower()), label.removeprefix("'"))
        for label in table.labels
    ]
    margins = table.channels.get("margin")
    if sorted(names) == sorted(JOINTS):
        order = [names.index(joint) for joint in JOINTS]
        margins = None if margins is None else margins[:, order]
        return Motion(poses[:, order], JOINTS, times, status=status[:, order], margins=margins)
    return Motion(poses, names, times, status=status, margins=margins)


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


def _motion(table: PointTable, options: ReadOptions, height: float | None) -> Motion:
    if (table.people >= 0).any():
        table, options = _one_person(table, options.subject), replace(options, subject=None)
    header, points = table.header, table.stacked("x", "y", "z")
    for (_, label), columns in header.points.items():
        if "z" not in columns:
            raise InputError(f"{label} has no z column")
    times = table.stamps if table.is_timed else frame_times(table.stamps, header.rate, options)
    if "status" in table.channels and not (options.joints or options.units or options.up):
        return _own_motion(table, times, points)
    if (labels := _labels(table, options)) is None:
        choices = layout_choices(len(table.labels))
        raise InputError(f"its points are only numbered; give --layout ({choices}) or --joints")
    if "confidence" in table.channels:
        points[table.channels["confidence"] <= 0] = np.nan
    unit = UNITS.get(header.units[next(iter(header.points.values()))["x"]])
    return motion_of(Capture(labels, times, recorded(points), unit=unit), options, height)


def read_csv(path: Path, options: ReadOptions, height: float | None = None) -> Motion | Detections:
    table = read_point_table(path, options)
    space = _space(table, options)
    if space == "camera":
        options = replace(options, up=options.up or "-y")
    if space != "picture":
        return _motion(table, options, height)
    channels = table.channels
    return Detections(
        labels=_labels(table, options),
        xy=table.stacked("x", "y"),
        confidence=channels.get("visibility", channels.get("confidence")),
        stamps=table.stamps,
        frames=np.unique(table.stamps),
        is_timed=table.is_timed,
    )
