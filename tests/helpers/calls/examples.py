"""Small inputs and models, each made once a process."""

import itertools
from functools import cache

import numpy as np

import gesturing
import heads
import limbwise as lw
import scenes


@cache
def motion():
    return scenes.squat(scenes.clock(2.5, fps=15))


@cache
def keypoints():
    return scenes.film(scenes.walk(scenes.clock(0.5)))


@cache
def lifted():
    return lw.lift(keypoints(), scenes.FOCAL)


def library(path=None):
    made = lw.Library(path)
    made.add(motion(), "squat", tags="legs")
    return made


def frames(count=4):
    """A bright block that crosses a noisy scene."""
    scene = np.random.default_rng(0).integers(60, 120, (48, 64, 3), np.uint8)
    clip = np.repeat(scene[None], count, axis=0)
    for number, frame in enumerate(clip):
        frame[10:34, 4 * number % 52 :][:, :12] = 250
    return clip


@cache
def samples(count=60):
    inputs = np.random.default_rng(0).normal(size=(count, 2))
    return inputs, np.sin(inputs.sum(axis=1))


@cache
def gestures():
    return gesturing.examples(2, seed=0, names=("bow", "squat"), fps=10)


@cache
def gesture_model():
    return lw.GestureModel.train(*gestures(), lw.GestureOptions(effort=0.02))


@cache
def form_model():
    return lw.FormModel.train([motion()])


@cache
def scan():
    return heads.head()[0]


@cache
def face():
    return lw.analyze_face(heads.head(actions=("jawOpen",))[0], neutral=scan())


_numbers = itertools.count()


def new_name(suffix=""):
    return f"{next(_numbers)}{suffix}"
