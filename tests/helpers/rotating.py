"""An exercise that the mannequin has no angle for."""

import numpy as np

import scenes
from exercises import pulses
from limbwise.body import mannequin


def rotations(degrees):
    """Both forearms swing outwards and back, with the elbows bent at the sides."""
    times = scenes.clock(10)
    turn = np.radians(degrees) * pulses(times, 4)[0]
    motion = mannequin.pose(times, {"elbow_flexion": 90})
    for elbow, outwards in ((2, 1), (3, -1)):
        way = np.transpose([outwards * np.sin(turn), 0 * turn, np.cos(turn)])
        motion.positions[:, elbow + 2] = motion.positions[:, elbow] + 0.26 * way
    return motion
