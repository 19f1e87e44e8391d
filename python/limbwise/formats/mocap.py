"""From a file's labelled 3D points to a motion: our joints, in metres, with Y up."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.formats.export_metadata import Marks
from limbwise.formats.export_reader import own_points, restored
from limbwise.formats.labels import mapped_by_user
from limbwise.formats.marker_sets import find_marker_set, is_marker_set
from limbwise.formats.options import AXES, ReadOptions
from limbwise.formats.proportions import require_body
from limbwise.formats.recorded import Recorded, some_frames
from limbwise.formats.rigs import map_rig
from limbwise.formats.vocabulary import find
from limbwise.support.arrays import Floats

#: Gives a new array (time, place, 3) of the labels at these places. A place of -1 is NaN.
Locate = Callable[[list[int]], Floats]
#: For the places of `JOINTS`: their points, and the axes of the rig's nodes that carry segments.
Articulate = Callable[[list[int]], tuple[Floats, Floats]]

MAX_FRAMES = 10_000_000
UNIT_DOUBT = "In the unit that the file states, the body is too small or too large for a person"
_HIGHEST_WAIST = 0.7  # of the trunk
_WAIST, _NECK, _HEAD, _HEAD_TOP = range(JOINTS.index("waist"), len(JOINTS))


@dataclass(frozen=True)
class Capture:
    labels: Sequence[str]
    times: Floats
    locate: Locate
    #: The points are an animation skeleton's, so no markers, and may start in a rest pose.
    is_rig: bool = False
    #: Metres in a unit, as the file says.
    unit: float | None = None
    #: The up axis where the body leaves it open.
    likely_up: str | None = None
    #: The up axis, where the kind of file settles it.
    up: str | None = None
    #: False if the times rest on the user's frame rate.
    is_timed: bool = True
    #: The file only numbers its points, so any names in `labels` are a layout's.
    is_numbered: bool = False
    #: The reader has already left out everyone but the chosen subject.
    is_one_subject: bool = False
    #: The options that its reader has used, such as "skeleton".
    has_taken: tuple[str, ...] = ()
    #: Only in a file that Limbwise wrote.
    marks: Marks | None = None
    #: Only in a file that has rotations.
    articulate: Articulate | None = None

    def takes(self, options: ReadOptions) -> set[str]:
        """The names of the options that have a say in reading it."""
        says = {
            "fps": not self.is_timed,
            "layout": self.is_numbered and not options.joints,
            "subject": self.is_one_subject or not self.marks,
        }
        return {"joints", "units", "up", *self.has_taken, *filter(says.get, says)}

    def fitted(self, options: ReadOptions) -> ReadOptions:
        """With what the reader has settled."""
        if self.up and not options.up:
            options = replace(options, up=self.up)
        return replace(options, subject=None) if self.is_one_subject else options

    def sample(self, options: ReadOptions) -> Floats:
        """Some frames of measured points, in which those that may be the body's are not NaN."""
        assert isinstance(self.locate, Recorded)
        mapped = {place for at in mapped_by_user(self.labels, options).values() for place in at}
        return self.locate.sample(find(self.labels, options.subject).places | mapped)


def check_frame_count(count: int) -> None:
    """A frame takes hundreds of bytes in memory, however few it takes in its file."""
    if count > MAX_FRAMES:
        raise InputError("it has over 10 million frames")


def is_rate(rate: float | None) -> bool:
    return rate is not None and 1e-100 < rate < np.inf


def frame_times(numbers: Floats, rate: float | None, options: ReadOptions) -> Floats:
    """Frame 1 is at 0 s, unless the numbers start lower. The file's `rate` comes first."""
    rate = rate if is_rate(rate) else options.fps
    if rate is None:
        raise InputError("it does not state its frame rate; give it with --fps")
    return (numbers - np.minimum(numbers[:1], 1)) / rate


def means(locate: Locate, groups: Sequence[tuple[int, ...]]) -> Floats:
    return _averaged(locate(_firsts(groups)), locate, groups)


def _firsts(groups: Sequence[tuple[int, ...]]) -> list[int]:
    return [group[0] if group else -1 for group in groups]


def _averaged(points: Floats, locate: Locate, groups: Sequence[tuple[int, ...]]) -> Floats:
    for column, group in enumerate(groups):
        if len(group) > 1:
            points[:, column] = locate(list(group)).mean(axis=1)
    return points


def motion_of(capture: Capture, options: ReadOptions, height: float | None = None) -> Motion:
    if not len(capture.times):
        raise InputError("there are no frames")
    check_frame_count(len(capture.times))
    options = capture.fitted(options)
    if marks := capture.marks:
        names, own = own_points(marks, capture.labels, options)
        positions = means(capture.locate, own)
        return restored(marks, names, own, positions, capture.times, capture.unit, options)
    markers = None
    if not capture.is_rig and is_marker_set(capture.labels, options):
        sample = formats.PointSample(capture.sample(options))
        markers = find_marker_set(capture.labels, sample, options)
    label_map = markers.label_map if markers else map_rig(capture.labels, options, capture.is_rig)
    groups = [label_map.get(joint, ()) for joint in JOINTS]
    firsts = _firsts(groups)
    body, axes = (
        capture.articulate(firsts) if capture.articulate else (capture.locate(firsts), None)
    )
    body, times = _averaged(body, capture.locate, groups), capture.times
    poses = formats.PointSample(some_frames(body))
    require_body(poses, capture.is_rig, options.metres)
    if not capture.is_rig:
        formats.drop_stretched(body)
    if "waist" not in options.joints and _is_waist_too_high(poses):
        groups[_WAIST] = ()
    up, likely_up = AXES.get(options.up or ""), AXES.get(capture.likely_up or "")
    placement = formats.WorldTransform(body, options.metres, up, capture.unit, likely_up, height)
    placement.apply(body)
    if markers and markers.beside:
        pelvis = means(capture.locate, markers.pelvis)
        placement.apply(pelvis)
        formats.move_to_centres(body, pelvis, [joint in markers.beside for joint in JOINTS])
    if capture.is_rig and len(times) > 1:
        first = formats.rest_frames(body, times[1] - times[0])
        body, times = body[first:], times[first:]
    if capture.is_rig and "head_top" not in options.joints and not formats.has_crown(body):
        body[:, _HEAD_TOP] = np.nan
    absent = [joint for joint in (_WAIST, _NECK, _HEAD) if not groups[joint]]
    status = _fill_spine(body, absent) if absent else None
    kept = slice(len(capture.times) - len(times), None)
    # A rig's heel is a handle for animators, and no point on the foot.
    heels = {} if capture.is_rig else {n: p for n, p in label_map.items() if p and "heel" in n}
    landmarks = {}
    for name, places in (markers.landmarks if markers else heels).items():
        placement.apply(points := means(capture.locate, [places]))
        if not np.isnan(points).all():
            landmarks[name] = points[kept, 0]
    motion = Motion(body, JOINTS, times, status=status, assumed_height=placement.assumed_height)
    motion.landmarks = landmarks
    if capture.unit and not options.units and not math.isclose(placement.unit, capture.unit):
        motion.unit_doubt = (
            f"{UNIT_DOUBT}, so its lengths were multiplied by {placement.unit / capture.unit:.4g}."
            " Check that it shows a person, and in which unit."
        )
    if axes is not None:  # Set here, since checking them would take as long as finding them.
        motion.rotations = placement.rig_rotations(body, axes)
    return motion


def _is_waist_too_high(poses: formats.PointSample) -> bool:
    """Some rigs number their spine from the top."""
    shoulders, hips = (0, 1), (6, 7)
    return poses.between(hips, [_WAIST])[0] > _HIGHEST_WAIST * poses.between(hips, shoulders)[0]


def _fill_spine(body: Floats, absent: list[int]) -> NDArray[np.uint8]:
    """Puts the spine's absent joints between their neighbours, and returns every status."""
    chest, pelvis = (body[:, 0] + body[:, 1]) / 2, (body[:, 6] + body[:, 7]) / 2
    between = {
        _WAIST: (pelvis, chest, 1 / 3),
        _NECK: (pelvis, chest, 1.02),
        _HEAD: (body[:, _NECK], body[:, _HEAD_TOP], 0.57),
    }
    known = np.full(len(JOINTS), Status.SEEN, np.uint8)
    for joint in absent:
        low, high, share = between[joint]
        body[:, joint], known[joint] = low + share * (high - low), Status.INFERRED
    return known * ~np.isnan(body[..., 0])
