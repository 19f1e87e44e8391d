"""Markers that were worn only in a static trial, carried into another trial by clusters.

This is the calibrated anatomical systems technique of Cappozzo et al. (1995). A cluster is found
from geometry alone: its markers lie nearest to one bone, and keep their distances in the trial.
"""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from limbwise._core import InputError, formats
from limbwise.formats.labels import SIDES
from limbwise.formats.marker_sets import find_marker_set
from limbwise.formats.mocap import Capture, means
from limbwise.formats.options import ReadOptions
from limbwise.formats.proportions import leg_length
from limbwise.formats.recorded import Recorded
from limbwise.support.arrays import Floats

#: Each segment, as lines between joints and landmarks. A * is either side.
_SEGMENTS = {
    "pelvis": "left_asis-right_asis left_asis-sacrum right_asis-sacrum",
    "trunk": "left_shoulder-right_shoulder waist-chest",
    "*thigh": "*below_hip-*knee",
    "*shank": "*knee-*ankle",
    "*foot": "*heel-*toe *ankle-*toe",
    "*upper_arm": "*shoulder-*elbow",
    "*forearm": "*elbow-*wrist",
}
#: By the end of a landmark's name, the segments that may carry it, best first.
_CARRIERS = {
    ("asis", "psis", "sacrum", "hip"): ("pelvis",),
    ("trochanter",): ("*thigh",),
    ("knee",): ("*thigh", "*shank"),
    ("ankle",): ("*shank", "*foot"),
    ("heel", "toe"): ("*foot",),
    ("shoulder", "acromion"): ("trunk", "*upper_arm"),
    ("elbow",): ("*upper_arm", "*forearm"),
    ("wrist",): ("*forearm",),
}
#: In legs: how far from its bone a marker may be, how much nearer to another, and how much its
#: distance from the others of a cluster may change.
_REACH, _SHARED, _GIVE = 0.22, 0.02, 0.03
_MOST_IN_A_CLUSTER = 16


def _distances(points: Floats, start: Floats, end: Floats) -> Floats:
    """To a line between two points. NaN if an end is."""
    line = end - start
    along = ((points - start) @ line / (line @ line or np.nan)).clip(0, 1)
    distances: Floats = np.linalg.norm(points - start - along[:, None] * line, axis=1)
    return distances


def _key(label: str) -> str:
    return label.strip().casefold()


class StaticTrial:
    def __init__(self, static: object, options: ReadOptions) -> None:
        if not isinstance(static, Capture) or static.is_rig or not len(static.times):
            raise InputError("a static trial must hold markers, as C3D, TRC and CSV files do")
        self._static, options = static, static.fitted(options)
        sample = formats.PointSample(static.sample(options))
        self._markers = find_marker_set(static.labels, sample, options)
        self._leg = leg_length(sample, self._markers.label_map)
        poses = self._sample_of(static)
        self._pose = poses[np.isfinite(poses[..., 0]).sum(axis=1).argmax()]

    @staticmethod
    def _sample_of(capture: Capture) -> Floats:
        assert isinstance(capture.locate, Recorded)
        return capture.locate.sample(range(len(capture.labels)))

    def _members(self, shared: list[int]) -> dict[str, list[int]]:
        """For each segment, those of these markers that lie on it."""
        groups = self._markers.label_map | self._markers.landmarks
        ends = dict(
            zip(groups, means(Recorded(self._pose[None]), [*groups.values()])[0], strict=True)
        )

        def at(name: str) -> Floats:
            return ends.get(name, np.full(3, np.nan))

        ends["chest"] = (at("left_shoulder") + at("right_shoulder")) / 2
        ends["waist"] = (at("left_hip") + at("right_hip") + at("chest")) / 3
        for side in SIDES:  # Near the hip, markers are the pelvis's.
            ends[f"{side}_below_hip"] = 0.75 * at(f"{side}_hip") + 0.25 * at(f"{side}_knee")
        distances = {}
        for side in SIDES:
            for segment, lines in _SEGMENTS.items():
                pairs = (line.split("-") for line in lines.replace("*", f"{side}_").split())
                each = [_distances(self._pose[shared], at(a), at(b)) for a, b in pairs]
                distances[segment.replace("*", f"{side}_")] = np.fmin.reduce(each) / self._leg
        furthest = np.minimum(np.fmin.reduce([*distances.values()]) + _SHARED, _REACH)
        return {
            segment: [shared[i] for i in np.flatnonzero(own <= furthest)[:_MOST_IN_A_CLUSTER]]
            for segment, own in distances.items()
        }

    def _rigid(
        self, members: list[int], twins: dict[int, int], sample: formats.PointSample
    ) -> list[int]:
        """Without those that move against the rest, such as a hand that hung beside a thigh."""
        strains = {}
        for a, b in combinations(members, 2):
            length, spread = sample.between([twins[a]], [twins[b]])
            change = abs(length - float(np.linalg.norm(self._pose[a] - self._pose[b])))
            if (strain := change + length * spread) > _GIVE * self._leg:
                strains[a, b] = strain
        while strains:
            worst = max(members, key=lambda m: sum(s for pair, s in strains.items() if m in pair))
            members = [member for member in members if member != worst]
            strains = {pair: strain for pair, strain in strains.items() if worst not in pair}
        return members

    def completed(self, trial: Capture) -> Capture:
        """With the markers that give the static trial's joints, where the trial lacks them."""
        labels = self._static.labels
        scale = trial.unit / self._static.unit if trial.unit and self._static.unit else 1
        poses = self._sample_of(trial)
        seen = np.flatnonzero(np.isfinite(poses).any((0, 2))).tolist()
        worn = {_key(trial.labels[p]): p for p in seen}
        is_known = np.isfinite(self._pose[:, 0])
        lacking = {
            place: name
            for name, places in self._markers.sources.items()
            for place in places
            if is_known[place] and _key(labels[place]) not in worn
        }
        if not lacking or worn.keys().isdisjoint(map(_key, labels)):
            return trial
        counts = Counter(map(_key, labels))
        twins = {
            place: worn[key]
            for place, key in enumerate(map(_key, labels))
            if key in worn and is_known[place] and counts[key] == 1
        }
        members, sample = self._members([*twins]), formats.PointSample(poses * scale)

        @cache
        def cluster_of(segment: str) -> tuple[list[int], Floats]:
            cluster = self._rigid(members[segment], twins, sample)
            return cluster, trial.locate([twins[member] for member in cluster])

        added = {}
        for place, name in lacking.items():
            carriers = next((own for ends, own in _CARRIERS.items() if name.endswith(ends)), ())
            for segment in carriers:
                cluster, tracked = cluster_of(segment.replace("*", f"{name.partition('_')[0]}_"))
                if len(cluster) >= 3:
                    shape, landmark = self._pose[cluster] / scale, self._pose[place] / scale
                    if not np.isnan(track := formats.carried_by(shape, landmark, tracked)).all():
                        added[place] = track
                        break
        if not added:
            raise InputError(
                "no three of its markers lie on a segment as they do in the static trial, which"
                " must be of the same person and session"
            )
        supplied = {_key(labels[place]) for place in added}
        kept = [place for place, label in enumerate(trial.labels) if _key(label) not in supplied]
        points = np.concatenate([trial.locate(kept), np.stack([*added.values()], axis=1)], axis=1)
        return replace(
            trial,
            labels=[*(trial.labels[place] for place in kept), *(labels[place] for place in added)],
            locate=Recorded(points),
            articulate=None,
            has_taken=(*trial.has_taken, "static"),
        )
