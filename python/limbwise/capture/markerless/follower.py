"""Region tracking: each person's last joints say where to look for them next.

The joint model runs only as often as a person's movement needs, and the detector only now and then.
A person's next look begins on a spare thread beside the present one, and stands if the present one
bears its region out.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from limbwise._core.capture import Detection, Track, Tracker, lies_on, pose_distance
from limbwise.capture.markerless.blazepose import (
    Candidate,
    Landmarker,
    PersonDetector,
    PoseEstimate,
    Region,
)
from limbwise.capture.markerless.model_files import model_files
from limbwise.capture.markerless.searching import SearchPlan
from limbwise.capture.options import DetectOptions
from limbwise.formats.video.picture import Picture
from limbwise.segmentation.live import Box
from limbwise.support.tasks import SpareThreads, Task

# Seconds between looks at someone who is much less prominent than the main person.
_BYSTANDER_SKIP = 0.3
_MINOR_SIZE = 0.6
# Seconds between searches: for everyone, for a rival to the main person, and for anyone at all.
_SCAN_FOR_ALL, _SCAN_FOR_RIVAL, _SCAN_WHEN_EMPTY = 0.4, 0.8, 0.1
_LOOK_BACK = 1.5  # seconds of pictures kept, to follow a newcomer back to their entrance
_FAST_SPEED, _FAST_SKIP = 1.5, 0.06  # a walker's feet, and the seconds between looks at them
_LIVE_SKIP = 0.036  # Nothing can be interpolated from a look that is yet to come.
_JITTER = 0.015  # body sizes by which keypoints move though the person does not
_MAX_PEOPLE = 12
_SAME_POSE = 0.06  # body sizes
_LIMB_JOINTS = slice(11, 29)
# The fits that keep someone through blur, that make a newcomer, and that no misreading reaches.
_LEAST_FIT, _CLEAR_FIT, _SURE_FIT = 0.38, 0.52, 0.68
# Radii by which an early look's region may be out: after a sure reading, and after an unsure one.
_SAME_REGION, _SAME_REGION_IF_UNSURE = 0.15, 0.06


class _EarlyLook(NamedTuple):
    picture: Picture
    region: Region
    reading: Task[PoseEstimate]


@dataclass(eq=False)
class _Subject:
    """A person's latest reading, and when the next is due."""

    track: Track
    reading: PoseEstimate
    time: float
    due: float
    speed: float = 0.0  # how fast the fastest limbs moved lately, in body sizes a second
    early: _EarlyLook | None = None

    def region_at(self, time: float) -> Region:
        return self.reading.region.moved(self.track.velocity * (time - self.time))

    def has_looked_at(self, picture: Picture) -> bool:
        """Whether an early look was at this picture, and near enough to where they are now."""
        if self.early is None or self.early.picture is not picture:
            return False
        most = _SAME_REGION if self.reading.fit >= _SURE_FIT else _SAME_REGION_IF_UNSURE
        return self.region_at(picture.time).apart_from(self.early.region) < most

    def speed_until(self, later: "_Subject") -> float:
        before, now, step = self.reading.detection, later.reading.detection, later.time - self.time
        # Left and right changing places counts too: the model is unsure then, and looks are needed.
        moves = np.hypot(*(now.xy - before.xy).T) * before.confidence
        far = np.sort(moves)[len(moves) * 9 // 10] / now.size
        return float(max((far - _JITTER) / step, self.speed * np.exp(-step / 0.15)))


def _standing_in(box: Box) -> Candidate:
    """Someone upright who fills the box."""
    left, top, right, bottom = box
    x, height = (left + right) / 2, bottom - top
    face, hips, above = (np.array([x, top + share * height]) for share in (0.07, 0.5, -0.05))
    return Candidate(face, height / 4, Region(hips, above))


class Follower:
    """Feeds a tracker from pictures. With `everyone`, bystanders get full attention too."""

    def __init__(self, options: DetectOptions, everyone: bool, look_back: bool = True) -> None:
        is_best = options.quality == "best"
        finder, landmarker = model_files(options.models, largest=is_best)
        self._find, self._read = PersonDetector(finder), Landmarker(landmarker, is_best)
        self._options, self._everyone = options, everyone
        self._longest_skip = 0 if is_best else options.longest_skip
        if not look_back:
            self._longest_skip = min(self._longest_skip, _LIVE_SKIP)
        self._spare = SpareThreads()
        self.tracker = Tracker()
        #: Someone who gets full attention however small they look.
        self.favourite: Track | None = None
        self._subjects: list[_Subject] = []
        self._recent: deque[Picture] = deque(maxlen=32 if look_back else 0)
        self._boxes: Iterable[Box] | None = None
        self._plan = SearchPlan()
        self._next_scan, self._last_time, self._last_loss = 0.0, 0.0, -np.inf
        self._skipped: Picture | None = None
        self._has_seen_anyone = False

    @property
    def tracks(self) -> list[Track]:
        """Those of the people now in view."""
        return [subject.track for subject in self._subjects]

    def follow(
        self,
        picture: Picture,
        last: bool = False,
        boxes: Iterable[Box] | None = None,
        coming: Sequence[Picture] = (),
    ) -> None:
        """Takes the next picture. On the `last`, nobody is skipped.

        With `boxes`, newcomers are looked for in those, in place of the detector's search.
        `coming` are the next few pictures, if they are known.
        """
        self._boxes = boxes
        self._look(picture, last, coming)
        if not self._recent or picture.time - self._recent[-1].time > _LOOK_BACK / 32:
            self._recent.append(picture)
        while self._recent and picture.time - self._recent[0].time > _LOOK_BACK:
            self._recent.popleft()

    def cut(self) -> None:
        """Ends the shot: the next picture has nothing to do with the last."""
        if self._skipped and self._subjects:
            self._look(self._skipped, last=True)
        self.tracker.cut()
        self._subjects, self._next_scan, self._plan = [], 0.0, SearchPlan()
        self._recent.clear()

    def _look(self, picture: Picture, last: bool, coming: Sequence[Picture] = ()) -> None:
        # Looking now is right if the next picture would be too late.
        slack = 0.99 * (picture.time - self._last_time)
        self._last_time = picture.time
        due = [s for s in self._subjects if last or s.due <= picture.time + slack]
        waiting = [s for s in self._subjects if s not in due]
        may_scan = bool(due or not waiting)
        searches = (
            self._begin_searches(picture) if may_scan and picture.time >= self._next_scan else None
        )
        were_early = [subject.has_looked_at(picture) for subject in due]
        looks = [self._look_at(picture, subject, is_first=subject is due[0]) for subject in due]
        for subject, was_early in zip(due, were_early, strict=True):
            soon = (
                one
                for one in coming
                if one.time + slack >= picture.time + subject.due - subject.time
            )
            self._begin_early(None if was_early else next(soon, None), subject)
        readings = [reading for look in looks if (reading := self._checked(picture, look.result()))]
        newcomers = []
        if may_scan and picture.time >= self._next_scan:
            known = [r.detection for r in readings] + [s.track.last for s in waiting]
            newcomers = self._scan(picture, known, searches or self._begin_searches(picture))
        self._skipped = None if newcomers or due else picture
        if self._skipped:
            return

        readings += newcomers
        everyone = readings + [subject.reading for subject in waiting]
        readings = [r for r in readings if not any(_doubles(r, other) for other in everyone)]
        tracks = self.tracker.update(picture.time, [reading.detection for reading in readings])
        followed = {subject.track: subject for subject in self._subjects}
        self._subjects = [s for s in waiting if s.track not in tracks]
        in_view = self.tracks + tracks
        for reading, track in zip(readings, tracks, strict=True):
            subject = _Subject(track, reading, picture.time, picture.time)
            if track in followed:
                track.bridge()
                subject.speed = followed[track].speed_until(subject)
                # Interpolation errs with the square of the time between looks.
                skip = _FAST_SKIP * (_FAST_SPEED / max(subject.speed, 1e-3)) ** 0.5
                subject.due += min(skip, self._longest_skip)
                if early := followed[track].early:
                    subject.early, subject.due = early, min(subject.due, early.picture.time)
            minor = any(_outshines(other, track) for other in in_view if other is not track)
            if minor and not self._everyone and track is not self.favourite:
                subject.due = picture.time + _BYSTANDER_SKIP
            elif track.count == 1 and reading in newcomers:
                self._follow_back(track, reading.region)
            self._subjects.append(subject)

    def _look_at(self, picture: Picture, subject: _Subject, is_first: bool) -> Task[PoseEstimate]:
        if early := subject.early:
            if subject.has_looked_at(picture):
                return early.reading
            early.reading.cancel()
        region = subject.region_at(picture.time)
        work = partial(
            self._read, picture, region, subject.track.count % 2 == 1, subject.reading.fit
        )
        return Task(work) if is_first else self._spare.begin(work)

    def _begin_early(self, picture: Picture | None, subject: _Subject) -> None:
        subject.early = None
        if picture:
            region = subject.region_at(picture.time)
            work = partial(
                self._read, picture, region, subject.track.count % 2 == 0, subject.reading.fit
            )
            subject.early = _EarlyLook(picture, region, self._spare.begin(work))

    def _checked(self, picture: Picture, reading: PoseEstimate) -> PoseEstimate | None:
        if not self._is_person(reading):  # a sudden turn may have left the region behind
            reading = self._read(picture, reading.region)
        if self._is_person(reading):
            return reading
        self._next_scan = self._last_loss = picture.time
        self._recent.clear()  # or they might be followed back into their own track
        return None

    def _follow_back(self, track: Track, region: Region) -> None:
        for picture in reversed(self._recent):
            reading = self._read(picture, region)
            if not self._is_person(reading) or pose_distance(track.first, reading.detection) > 0.2:
                return
            track.precede(picture.time, reading.detection)
            region = reading.region

    def _is_person(self, reading: PoseEstimate, least_fit: float = _LEAST_FIT) -> bool:
        confidence = reading.detection.confidence
        return (
            reading.presence >= self._options.min_presence
            and reading.fit >= least_fit
            and reading.region.radius > 8
            and (confidence[_LIMB_JOINTS] > confidence.max() / 2).sum() >= 2
        )

    def _seeks_all(self, picture: Picture) -> bool:
        """It does for a while after someone was lost, who may be the main person."""
        return self._everyone or picture.time - self._last_loss < _LOOK_BACK

    def _begin_searches(self, picture: Picture) -> list[Task[list[Candidate]]]:
        if (boxes := self._boxes) is not None:
            return [Task(lambda: [_standing_in(box) for box in boxes])]
        people = [] if self._seeks_all(picture) else [track.last.xy for track in self.tracks]
        views = self._plan.next_views(picture, people, turned=not self._has_seen_anyone)
        return [
            self._spare.begin(partial(self._find, picture, view, self._options.min_presence))
            for view in views
        ]

    def _scan(
        self, picture: Picture, known: list[Detection], searches: list[Task[list[Candidate]]]
    ) -> list[PoseEstimate]:
        found: list[PoseEstimate] = []
        for candidate in (one for search in searches for one in search.result()):
            others = known + [reading.detection for reading in found]
            if len(others) >= _MAX_PEOPLE or any(_shows(o, candidate) for o in others):
                continue
            # The detector's region is rough; the joint model's own gives better joints.
            reading = self._read(picture, candidate.region)
            if self._is_person(reading, least_fit=0):
                reading = self._read(picture, reading.region)
            if self._is_person(reading, _CLEAR_FIT) and not any(
                pose_distance(other, reading.detection) < 2 * _SAME_POSE for other in others
            ):
                found.append(reading)
        self._has_seen_anyone |= bool(found)
        wait = _SCAN_FOR_ALL if self._seeks_all(picture) else _SCAN_FOR_RIVAL
        self._next_scan = picture.time + (wait if known or found else _SCAN_WHEN_EMPTY)
        return found


def _doubles(reading: PoseEstimate, other: PoseEstimate) -> bool:
    """Whether it is a poorer reading of the other's body, and not someone behind them."""
    return (
        other.fit > reading.fit
        and lies_on(reading.detection, other.detection)
        and (reading.fit < _SURE_FIT or lies_on(other.detection, reading.detection))
    )


def _outshines(one: Track, other: Track) -> bool:
    """Whether one looks much larger, and is not a poster beside someone who moves."""
    area, other_area = (_MINOR_SIZE * one.last.size) ** 2, other.last.size**2
    return area > other_area and area * one.liveliness > other_area * other.liveliness


def _shows(detection: Detection, candidate: Candidate) -> bool:
    """Whether the candidate's face is the detection's."""
    return bool(
        np.hypot(*(detection.xy[:11].mean(axis=0) - candidate.face)) < 0.7 * candidate.face_size
    )
