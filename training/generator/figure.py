"""The core's articulated body, posed by a clinician's angles. Everything works on many at once."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from captures import STATURE, Floats
from limbwise import JOINTS, _core

PARENTS, STARTS, ENDS, BONES = (np.array(c) for c in zip(*_core.capture.SEGMENTS, strict=True))
PELVIS, TRUNK, GIRDLE, ARM, FOREARM, THIGH, SHANK, FOOT, NECK, HEAD = 0, 1, *range(2, 15, 2), 15
X, Y, Z = np.eye(3)


class Hinge(NamedTuple):
    """One angle, in degrees from standing with the arms down."""

    name: str
    segment: int
    axis: Floats
    least: float
    most: float
    #: How far people stray from a declared angle, by habit or to reach a support.
    spread: float


# A segment turns about its hinges in this order. Limbs are the left ones.
_HINGES = [
    Hinge("heading", PELVIS, Y, -999, 999, 4),
    Hinge("tilt", PELVIS, Z, -999, 999, 4),  # right side down
    Hinge("pitch", PELVIS, X, -999, 999, 7),  # 90 is face down, -90 on the back
    Hinge("turn", PELVIS, Y, -999, 999, 4),  # to the left, about the spine
    Hinge("spine", TRUNK, X, -55, 65, 7),
    Hinge("bend", TRUNK, Z, -35, 35, 3),
    Hinge("twist", TRUNK, Y, -60, 60, 4),
    Hinge("shrug", GIRDLE, Z, -15, 35, 4),
    Hinge("reach", GIRDLE, -Y, -25, 30, 5),
    Hinge("shoulder", ARM, -X, -75, 215, 9),
    Hinge("arm_out", ARM, Z, -40, 180, 7),
    Hinge("arm_turn", ARM, Y, -110, 130, 14),  # outwards
    Hinge("elbow", FOREARM, -X, 0, 150, 8),
    Hinge("hip", THIGH, -X, -45, 145, 6),
    Hinge("leg_out", THIGH, Z, -25, 75, 4),
    Hinge("leg_turn", THIGH, Y, -45, 90, 8),  # outwards
    Hinge("knee", SHANK, X, -3, 158, 5),
    Hinge("valgus", SHANK, Z, -8, 10, 1.5),
    Hinge("toe_out", FOOT, Y, -25, 30, 6),
    Hinge("ankle", FOOT, -X, -65, 42, 9),  # dorsiflexion
    Hinge("neck", NECK, X, -45, 50, 9),
    Hinge("neck_bend", NECK, Z, -30, 30, 4),
    Hinge("nod", HEAD, X, -40, 35, 8),
]
_RIGHT = [
    hinge._replace(segment=hinge.segment + 1, axis=hinge.axis * [1, -1, -1])
    for hinge in _HINGES
    if GIRDLE <= hinge.segment <= FOOT
]
HINGES = sorted(_HINGES + _RIGHT, key=lambda hinge: hinge.segment)
NAMES, SEGMENTS, AXES, LEAST, MOST, SPREADS = map(np.array, zip(*HINGES, strict=True))
#: For each hinge, the one that a mirror shows in its place, and with which sign.
TWINS = np.array([np.flatnonzero(name == NAMES).sum() for name in NAMES])
TWINS -= np.arange(len(NAMES)) * (np.isin(NAMES, [hinge.name for hinge in _RIGHT]))
MIRROR_SIGNS = np.where((np.arange(len(NAMES)) == TWINS) & (AXES[:, 0] == 0), -1, 1)

POINTS = (*JOINTS, "left_heel", "right_heel")
#: Metres from each point to the skin that it lies on.
FLESH = np.r_[np.repeat([7, 4.5, 4, 9, 5.5, 4.5, 1.5], 2), 8, 6, 9, 2, 0, 0] / 100
MASSES = np.r_[np.repeat([10, 2.2, 1.4, 13, 7, 3, 0.5], 2), 14, 4, 7, 0.8, 0, 0] / 100

_OWNERS = np.zeros(len(POINTS), int)
_OWNERS[ENDS], _OWNERS[18:] = np.arange(len(ENDS)), (FOOT, FOOT + 1)
_CARRIES = np.eye(len(PARENTS), dtype=bool)
for _segment in range(1, len(PARENTS)):
    _CARRIES[_segment] |= _CARRIES[PARENTS[_segment]]
_MOVES = _CARRIES[_OWNERS][:, SEGMENTS]  # (point, hinge)


def draw_builds(rng: Generator, count: int) -> Floats:
    """People `STATURE` tall: (person, point, 3), from the start of each point's segment."""
    usual: list[tuple[float, float, float]]
    usual = [(0.18, 0, 0), (0, -0.295, 0), (0, -0.26, 0), (0.09, 0, 0), (0, -0.41, 0)]
    usual += [(0, -0.425, 0), (0, -0.055, 0.125), (0, 0.17, -0.025), (0, 0.35, 0.015)]
    usual += [(0, 0.155, 0.015), (0, 0.118, 0.01), (0, -0.07, -0.045)]
    spreads = np.array([8, 5, 7, 11, 6, 4, 9, 6, 6, 7, 7, 0])[:, None] / 100
    builds = np.array(usual) * np.exp(spreads * rng.standard_normal((count, len(usual), 1)))
    builds[:, 0, 1:] = rng.normal([-0.025, 0.01], [0.03, 0.015], (count, 2))
    builds[:, 7:11, 2] += rng.normal(0, 0.015, (count, 4))
    upright = np.abs(builds[:, [4, 5, 7, 8, 9, 10], 1]).sum(axis=1)
    builds *= ((STATURE - 0.07) / upright)[:, None, None]
    builds = builds[:, [*np.repeat(range(7), 2), 7, 8, 9, 10, 11, 11]]
    builds[:, [1, 7], 0] *= -1
    return builds * np.exp(rng.normal(0, 0.012, (count, len(POINTS), 1)))


def place(builds: Floats, states: Floats, derive: bool = False) -> tuple[Floats, Floats]:
    """The points (n, point, 3) of `states`, which hold the pelvis's place and then the angles.

    With `derive`, also their derivatives in the state: (n, point, 3, state).
    """
    # The figures are the last axis here, so that each operation is one long loop.
    offsets, radians = builds.transpose(1, 2, 0), np.radians(states[:, 3:].T)
    cosines, sines = np.cos(radians), np.sin(radians)
    points = np.empty((len(POINTS), 3, len(states)), states.dtype)
    axes, pivots = np.empty((2, len(HINGES), 3, len(states)), states.dtype)
    frames: list[list[Floats]] = []
    for segment, parent in enumerate(PARENTS):
        columns = list(frames[parent] if segment else np.eye(3, dtype=states.dtype)[..., None])
        start = points[STARTS[segment]] if segment else states[:, :3].T
        for hinge in np.flatnonzero(segment == SEGMENTS):
            about, sign = int(np.abs(AXES[hinge]).argmax()), float(AXES[hinge].sum())
            axes[hinge], pivots[hinge] = sign * columns[about], start
            a, b, cosine, sine = (about + 1) % 3, (about + 2) % 3, cosines[hinge], sines[hinge]
            columns[a], columns[b] = (
                cosine * columns[a] + sign * sine * columns[b],
                cosine * columns[b] - sign * sine * columns[a],
            )
        frames.append(columns)
        for point in np.flatnonzero(segment == _OWNERS):
            points[point] = start + sum(map(np.multiply, columns, offsets[point]))
    slopes = np.zeros((len(POINTS) * derive, 3, states.shape[1], len(states)), states.dtype)
    for row, slope in enumerate(slopes):
        moving = np.flatnonzero(_MOVES[row])
        turned = np.cross(axes[moving], points[row] - pivots[moving], axis=1)
        slope[:, :3], slope[:, 3 + moving] = np.eye(3)[..., None], np.radians(turned.swapaxes(0, 1))
    return points.transpose(2, 0, 1), np.ascontiguousarray(slopes.transpose(3, 0, 1, 2))
