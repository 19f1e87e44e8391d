"""One side of a comparison: a motion at an even rate, with what alignment and judging read."""

import numpy as np
from numpy.typing import NDArray

from limbwise import _core
from limbwise.body.angles import ANGLE_JOINTS, BASIC_ANGLES, CLINICAL_ANGLES
from limbwise.body.camera import Camera, rescaled
from limbwise.body.keypoints import other_side
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import is_lifted
from limbwise.body.views import View, rescaled_views
from limbwise.measures import measures_of, what_is_done
from limbwise.measures.results import Measures
from limbwise.measures.signals import Signals
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property

ANGLES = CLINICAL_ANGLES
#: (joint, angle): 1 where the angle rests on the joint.
_RESTS_ON = np.array([[joint in ANGLE_JOINTS[name] for name in ANGLES] for joint in JOINTS], float)
_ENDS = [{JOINTS[joint] for joint in link} for link in _core.body.LINKS]
_TWIN_LINKS = [_ENDS.index(set(map(other_side, ends))) for ends in _ENDS]


def _places(camera: Camera, times: Floats) -> Floats:
    """(time, 3): where it stood."""
    if (path := camera.viewpoints) is None:
        return np.tile(-camera.translation @ camera.rotation, (len(times), 1))
    places = -np.einsum("ti,tij->tj", path.translations, path.rotations)
    return places[path.times.searchsorted(times).clip(max=len(places) - 1)]


class Recording:
    """Arrays have a row for each of `signals.times`. In memory, each angle's curve is whole."""

    def __init__(self, motion: Motion, capture_margin: float, mirror: bool = False) -> None:
        motion, self.mirrored = mirror_image(motion) if mirror else motion, mirror
        self.motion, self.signals, self._capture_margin = motion, Signals(motion), capture_margin
        self.angles = self.signals.angle_table.T
        #: The rows in which an angle is known.
        self.present = np.flatnonzero(~np.isnan(self.angles[:, : len(BASIC_ANGLES)]).all(axis=1))

    @property
    def captured(self) -> bool:
        """Whether nothing marks the motion as lifted from one camera."""
        return not is_lifted(self.motion)

    @cached_property
    def measures(self) -> Measures:
        return measures_of(self.signals, *what_is_done(None, (), None))

    @cached_property
    def margins(self) -> Floats:
        """(row, angle); NaN where a lifted motion does not state its uncertainty."""
        if self.captured:
            return _core.measures.capture_margins(self.signals.joints, self._capture_margin).T
        return np.asfortranarray(self.signals.curves.margins(np.arange(len(self.signals))))

    @cached_property
    def cameras(self) -> list[Floats]:
        """(row, 3) for each: its place, or NaN while it does not count.

        A mirrored recording has none, since the two sides of a body are not misread alike.
        """
        motion, times = self.motion, self.signals.times
        if self.mirrored or motion.link_spreads is None:
            return []
        places = []
        for view in motion.views or [View(motion.camera, start=-np.inf, end=np.inf)]:
            if view.camera and view.camera.is_placed:
                counts = (view.start <= times) & (times <= view.end)
                own = _places(view.camera, times - view.offset)
                places.append(np.where(counts[:, None], own, np.nan))
        return places

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        """(row, angle)."""
        filled_in = ~self.signals.seen & ~np.isnan(self.signals.joints[..., 0])
        return (_RESTS_ON.T @ filled_in.T == 0).T & ~np.isnan(self.angles)


def mirror_image(motion: Motion) -> Motion:
    """The motion and its camera as a mirror shows them: left is right."""
    flip, camera, spreads = np.array([-1.0, 1, 1]), motion.camera, motion.link_spreads
    both = np.outer(flip, flip)
    return motion._with(
        positions=motion.positions * flip,
        names=map(other_side, motion.names),
        camera=camera and rescaled(camera, flip),
        views=rescaled_views(motion.views, flip),
        link_spreads=None if spreads is None else spreads[:, _TWIN_LINKS],
        contacts=None if motion.contacts is None else motion.contacts[:, [1, 0, 3, 2]],
        landmarks={other_side(name): points * flip for name, points in motion.landmarks.items()},
        rotations={other_side(name): axes * both for name, axes in motion.rotations.items()},
        foot_slopes=None if motion.foot_slopes is None else motion.foot_slopes[::-1],
    )
