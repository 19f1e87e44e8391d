"""From users' clips and labels to what the core takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints, other_side, twin_columns
from limbwise.body.motion import Motion
from limbwise.gestures.options import GestureOptions
from limbwise.support.arrays import Floats, floats

#: An array is (time, joint, 2 or 3), with NaN where a joint is missing.
Clip = Motion | Keypoints | ArrayLike
#: Times and positions.
Frames = tuple[Floats, Floats]


def listed(clips: Iterable[Clip]) -> list[Clip]:
    if isinstance(clips, list):
        return clips
    if isinstance(clips, str) or not isinstance(clips, Iterable):
        raise InputError(f"expected a list of clips, not one {type(clips).__name__}")
    return list(clips)


def numbered(values: ArrayLike, name: str, count: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct labels or groups, sorted, and each clip's place among them."""
    array = np.asarray(values)
    if array.dtype == object and len({isinstance(value, str) for value in array.flat}) == 1:
        array = np.asarray(array.tolist())
    if array.shape != (count,):
        raise InputError(f"{name} has shape {array.shape}, but there are {count} clips")
    if array.dtype.kind not in "Uiubf" or (
        array.dtype.kind == "f" and (array != np.trunc(array)).any()
    ):
        raise InputError(f"{name} must be all text or all whole numbers")
    distinct, places = np.unique(array, return_inverse=True)
    return distinct, places


@dataclass(frozen=True)
class ClipLayout:
    """What a model's clips look like."""

    #: None if they are bare arrays.
    names: tuple[str, ...] | None
    #: The rate of bare arrays, if known.
    fps: float | None = None

    @classmethod
    def of(cls, clips: Sequence[Clip], options: GestureOptions) -> Self:
        named = [clip.names for clip in clips if isinstance(clip, Motion | Keypoints)]
        if not named:
            if clips and options.joints is not None:
                raise InputError("joints can be chosen by name only in clips that have names")
            return cls(None, options.fps)
        if options.joints is not None:
            return cls(tuple(options.joints))
        shared = set(named[0]).intersection(*named)
        if 2 * len(shared) < min(map(len, named)):
            raise InputError(f"the clips' skeletons differ: they share {len(shared)} joint names")
        return cls(tuple(name for name in named[0] if name in shared))

    def twins(self) -> list[int]:
        """Each joint's place with left and right exchanged; empty if the names do not tell."""
        names = [name.lower() for name in self.names or ()]
        return twin_columns(names) if any(other_side(name) != name for name in names) else []

    def columns_in(self, names: Sequence[str], needed: Iterable[int]) -> list[int]:
        """Where each joint is among `names`. One that is not needed may point anywhere."""
        if self.names is None:
            raise InputError("the model was trained on bare arrays, so it cannot match joint names")
        if lacking := [self.names[i] for i in sorted(needed) if self.names[i] not in names]:
            raise InputError(f"the skeleton lacks joints that the model uses: {', '.join(lacking)}")
        return [names.index(name) if name in names else 0 for name in self.names]

    def frames(self, clip: Clip, used: Sequence[int] | None = None) -> Frames:
        """`used` are the joints that a named clip must have; by default all."""
        if not isinstance(clip, (Motion, Keypoints)):
            if self.names is not None:
                raise InputError("the model's joints go by name, so a bare array cannot be matched")
            # The core checks the values, and a second check would take a tenth of the time.
            if type(clip) is np.ndarray and clip.dtype == np.float64 and clip.ndim == 3:
                positions = clip
            else:
                positions = floats(clip, "the clip", ("time", "joint", "axis"))
            times = np.arange(len(positions), dtype=np.float64)
            return times / self.fps if self.fps else times, positions
        positions = clip.positions if isinstance(clip, Motion) else clip.xy
        if clip.names == self.names:
            return clip.times, positions
        columns = self.columns_in(clip.names, used or range(len(self.names or ())))
        picked = positions[:, columns]
        picked[:, [name not in clip.names for name in self.names or ()]] = np.nan
        return clip.times, picked

    def all_frames(self, clips: Sequence[Clip], used: Sequence[int] | None = None) -> list[Frames]:
        frames: list[Frames] = []
        try:
            frames.extend(self.frames(clip, used) for clip in clips)
        except InputError as error:
            raise InputError(f"clip {len(frames)}: {error}") from None
        return frames
