"""Forward kinematics and its derivatives, as in cpp/body/src/forward_kinematics.cpp."""

import numpy as np

from limbwise import _core
from limbwise.support.arrays import Floats

ANKLE_HEIGHT, TOE_HEIGHT, HEEL_BEHIND_ANKLE = 0.07, 0.015, 0.04

PARENTS, STARTS, ENDS, BONES = (np.array(c) for c in zip(*_core.capture.SEGMENTS, strict=True))
HIPS, WAIST = [6, 7], 14
FEET, MOVED_SEGMENTS = [12, 13], 14  # segments
# A step shifts the pelvis, then makes these turns, each of a segment about one of its own axes.
TURNED, TURN_AXES = np.transpose(
    [(s, axis) for s in range(MOVED_SEGMENTS) for axis in range(3) if s == 0 or not BONES[s, axis]]
)
COORDINATES = 3 + len(TURNED)


def cross_matrices(vectors: Floats) -> Floats:
    """The matrices that take u to `vector` x u."""
    return np.asarray(np.cross(np.eye(3), vectors[..., None, :]), float)


class Postures:
    """The body in each frame. Derivatives have a last axis for the coordinates of a step.

    `lengths` starts with each segment's bone and the hips' width, `pelvis` is (time, 3), and
    `frames` (time, segment, 3, 3) has each segment's axes as columns.
    """

    def __init__(self, lengths: Floats, pelvis: Floats, frames: Floats) -> None:
        self.lengths, self.pelvis, self.frames = lengths, pelvis, frames
        self.pelvis_jacobian = np.tile(np.eye(3, COORDINATES), (len(pelvis), 1, 1))
        self.joints = np.empty((len(pelvis), 18, 3))
        self.jacobian = np.empty((*self.joints.shape, COORDINATES))
        for hip, outward in zip(HIPS, (0.5, -0.5), strict=True):
            offset = np.array([outward * lengths[len(BONES)], 0, 0])
            self.joints[:, hip], self.jacobian[:, hip] = self.point(0, offset)
        for segment, end in enumerate(ENDS):
            offset = lengths[segment] * BONES[segment]
            self.joints[:, end], self.jacobian[:, end] = self.point(segment, offset)

    def direction(self, segment: int, own: Floats) -> tuple[Floats, Floats]:
        """A vector that is fixed in a segment's axes, and its derivative."""
        vector = self.frames[:, segment] @ own
        jacobian = np.zeros((*vector.shape, COORDINATES))
        turns = np.flatnonzero(segment == TURNED)
        jacobian[..., 3 + turns] = (
            self.frames[:, segment] @ -cross_matrices(own)[:, TURN_AXES[turns]]
        )
        return vector, jacobian

    def point(self, segment: int, offset: Floats) -> tuple[Floats, Floats]:
        """A point that is fixed on a segment, and its derivative."""
        vector, jacobian = self.direction(segment, offset)
        if segment == 0:
            return self.pelvis + vector, self.pelvis_jacobian + jacobian
        start = STARTS[segment]
        return self.joints[:, start] + vector, self.jacobian[:, start] + jacobian

    def heel(self, foot: int) -> tuple[Floats, Floats]:
        sine = min((ANKLE_HEIGHT - TOE_HEIGHT) / self.lengths[foot], 0.7)
        cosine = np.sqrt(1 - sine**2)
        up, forward = np.array([[0, cosine, -sine], [0, sine, cosine]])
        return self.point(foot, -ANKLE_HEIGHT * up - HEEL_BEHIND_ANKLE * forward)

    def moved(self, step: Floats) -> "Postures":
        """After a step (time, coordinate). A turn w is the quaternion (1, w / 2), normalised."""
        half = np.zeros(self.frames.shape[:3])
        half[:, TURNED, TURN_AXES] = step[:, 3:] / 2
        skew = cross_matrices(half)
        turns = np.eye(3) + 2 * (skew + skew @ skew) / (1 + (half**2).sum(axis=-1))[..., None, None]
        return Postures(self.lengths, self.pelvis + step[:, :3], self.frames @ turns)


def postures_like(times: Floats, joints: Floats, lengths: Floats) -> Postures:
    """A body of these lengths whose bones point as those between `joints` do."""
    frames = _core.body.MotionView(times, joints, {}, {}, None).frames()
    return Postures(lengths, joints[:, HIPS].mean(axis=1), frames)
