"""The public gesture sets that the gesture benchmarks read, and the peers' input.

A set is an .npz file with `frames` (all clips end to end), `lengths`, `labels`, and `train`, one
mask for each split. docs/methods/gestures.md names their sources.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NAMES = ("utd_mhad", "utkinect", "jhmdb_2d")


@dataclass
class Clips:
    clips: list
    labels: np.ndarray
    #: Who did each clip. JHMDB does not say, so there it is a quarter of each class, in order.
    people: np.ndarray

    def __getitem__(self, chosen):
        rows = np.arange(len(self.clips))[chosen]
        return Clips([self.clips[i] for i in rows], self.labels[rows], self.people[rows])


def _people(name, labels, train):
    if name == "utkinect":  # Each person has two rounds, and each round starts with a walk.
        return (np.cumsum(labels == "walk") - 1) // 2
    people = np.zeros(len(labels), int)
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)
        if name == "utd_mhad":  # People follow each other, and every other one is for training.
            people[own] = np.r_[0, np.cumsum(train[own][1:] != train[own][:-1])]
        else:
            for part in (own[train[own]], own[~train[own]]):
                people[part] = np.arange(len(part)) * 4 // len(part)
    return people


def splits(folder, name, validate):
    """Pairs of training and test clips. To validate, each training person of the first split is
    left out in turn, and its test clips stay unseen."""
    data = np.load(folder / f"{name}.npz")
    clips = np.split(data["frames"].astype(float), np.cumsum(data["lengths"])[:-1])
    everything = Clips(clips, data["labels"], _people(name, data["labels"], data["train"][0]))
    if not validate:
        return [(everything[train], everything[~train]) for train in data["train"]]
    known = everything[data["train"][0]]
    return [(known[known.people != p], known[known.people == p]) for p in np.unique(known.people)]


def parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with the sets")
    parser.add_argument("--validate", action="store_true", help="stay inside the training people")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def for_peers(clips, steps=32):
    """(clip, channel, step): centred on the body, scaled by its size, and equally long."""
    prepared = []
    for clip in clips:
        offsets = clip - clip.mean(axis=1, keepdims=True)
        channels = offsets.reshape(len(clip), -1).T / np.sqrt(np.mean(offsets**2))
        at = np.linspace(0, len(clip) - 1, steps)
        prepared.append([np.interp(at, np.arange(len(clip)), channel) for channel in channels])
    return np.array(prepared)
