"""How a video was filmed: where it is cut, and how the camera moves in each shot."""

from typing import TypedDict

import numpy as np

from limbwise.capture.camera_motion import CameraFollower
from limbwise.capture.cuts import CutDetector
from limbwise.formats.video.picture import Picture
from limbwise.support.arrays import Floats


class Filming(TypedDict, total=False):
    """Arguments of `Keypoints`."""

    cuts: list[float]
    camera_moves: bool
    camera_path: Floats | None


class CameraWatcher:
    """Give each picture to `starts_shot`, find the people in it, and then give it to `watch`."""

    def __init__(self) -> None:
        self._detector, self._followers = CutDetector(), [CameraFollower()]
        self._cuts: list[float] = []
        self._people: list[Floats] = []

    @property
    def moves(self) -> bool:
        return any(follower.moves for follower in self._followers)

    def starts_shot(self, picture: Picture, following: Picture | None) -> bool:
        """Whether there is a cut just before the picture."""
        if is_cut := self._detector.is_cut(picture, following, self._people):
            self._cuts.append(picture.time)
            self._followers.append(CameraFollower())
        return is_cut

    def watch(self, picture: Picture, people: list[Floats]) -> None:
        """`people` are the points of everyone in view."""
        self._people = people
        self._followers[-1].watch(picture, people)

    def filming(self, times: Floats, image_size: tuple[int, int]) -> Filming:
        path = None
        if self.moves:
            shots = zip(
                self._followers, np.split(times, times.searchsorted(self._cuts)), strict=True
            )
            path = np.concatenate([follower.path(own, image_size) for follower, own in shots])
        return Filming(cuts=self._cuts, camera_moves=self.moves, camera_path=path)
