"""Following the people whom a user's own detector finds, by their places and their clothes."""

from array import array
from itertools import chain, pairwise

import numpy as np

from limbwise._core import InputError
from limbwise._core.capture import Detection, Track, Tracker, appearance_of
from limbwise.body.keypoints import LAYOUTS, Keypoints
from limbwise.capture.detector import Detector, detector_name, joint_names, poses_in
from limbwise.capture.filming import CameraWatcher
from limbwise.capture.tracking import keypoints_of, min_track_duration
from limbwise.formats.video.picture import Picture
from limbwise.formats.video.reader import Video
from limbwise.support.arrays import Floats
from limbwise.support.checks import Progress, error_prefix

_CROP_SIDE = 256  # pixels, as `appearance_of` takes
_APPEARANCE_NAMES = LAYOUTS["blazepose33"]
#: A confidence so low that no colour is taken from anywhere between this joint and another.
_MISSING = -1e3


class DetectorFollower:
    """Feeds a tracker from pictures, as `Follower` does, but looks at everyone in each."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self.names = detector, joint_names(detector)
        self.tracker = Tracker()
        #: Those of the people now in view.
        self.tracks: list[Track] = []
        self.favourite: Track | None = None
        shared = [name for name in self.names if name in _APPEARANCE_NAMES]
        self._own_columns = [self.names.index(name) for name in shared]
        self._appearance_columns = [_APPEARANCE_NAMES.index(name) for name in shared]

    def follow(self, picture: Picture) -> None:
        # A copy, since the detector may draw on it.
        poses = poses_in(picture.whole().copy(), picture.time, self._detector, len(self.names))
        found = [Detection(pose, appearance=self._appearance(picture, pose)) for pose in poses]
        self.tracks = self.tracker.update(picture.time, found)

    def _appearance(self, picture: Picture, pose: Floats) -> Floats:
        seen = pose[pose[:, 2] > 0, :2]
        corner, scale = seen.min(axis=0), max(np.ptp(seen, axis=0).max(), 1) / _CROP_SIDE
        window = np.array([[scale, 0, corner[0]], [0, scale, corner[1]], [0, 0, 1]])
        points = np.zeros((len(_APPEARANCE_NAMES), 3))
        points[self._appearance_columns] = pose[self._own_columns]
        points[:, :2] = (points[:, :2] - corner) / scale
        points[points[:, 2] == 0, 2] = _MISSING
        return appearance_of(picture.rgb(window, (_CROP_SIDE, _CROP_SIDE)), points)


class DetectorScene:
    """Everyone whom the detector finds in a video file, most prominent first."""

    def __init__(self, video: Video, detector: Detector, progress: Progress | None) -> None:
        follower, camera, times = DetectorFollower(detector), CameraWatcher(), array("d")
        for picture, following in pairwise(chain(video.pictures(progress), [None])):
            assert picture is not None
            if camera.starts_shot(picture, following):
                follower.tracker.cut()
            with error_prefix(video.name):
                follower.follow(picture)
            people = [track.last for track in follower.tracks]
            camera.watch(picture, [one.xy[one.confidence > 0] for one in people])
            times.append(picture.time)
            self._size = picture.size
        self._names, self._times = follower.names, np.asarray(times)
        self._filming = camera.filming(self._times, self._size)
        self._tracks = follower.tracker.people(min_track_duration(self._times))
        if not self._tracks:
            raise InputError(f"no person was found in {video.name} by {detector_name(detector)}")

    def __len__(self) -> int:
        return len(self._tracks)

    def keypoints(self, index: int) -> Keypoints:
        track = self._tracks[index]
        return keypoints_of(track, self._names, self._times, self._size, self._filming)
