"""The motion of a skeleton in an animated glTF file."""

import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS, Status
from limbwise.body.skeleton import CONTACTS
from limbwise.formats.export_metadata import BODY_BONES, Marks, height_in
from limbwise.formats.gltf.humanoid import bone_names
from limbwise.formats.gltf.scene_file import buffer_of, parents_of, read_container, transform_of
from limbwise.formats.gltf.tracks import Track, Tracks, entry
from limbwise.formats.labels import listed
from limbwise.formats.mocap import Capture, check_frame_count
from limbwise.formats.options import ReadOptions
from limbwise.support.arrays import Floats, is_within

_PATHS = ("translation", "rotation", "scale")
#: Keys that are further apart than this many seconds were set by hand, and are sampled at a rate.
_WIDEST_STEP, _RATE = 0.11, 30
_SAME_TIME = 1e-4
#: Keys that are thinned out could otherwise stand for any number of frames.
_FRAMES_FOR_A_KEY = 3000
_MOST_POSES = 1_000_000_000
_OWN_ANIMATION = re.compile(r"Motion( \d+)?")

_Animated = dict[tuple[int, str], Track]


def _chosen(animations: list[dict[str, Any]], wanted: str | None) -> dict[str, Any]:
    names = [str(one.get("name", number + 1)) for number, one in enumerate(animations)]
    if not animations:
        raise InputError("it has no animation; to put a motion on it, give it as --onto")
    if wanted in names:
        return animations[names.index(wanted)]
    if wanted is not None:
        if wanted not in (numbers := [str(number + 1) for number in range(len(names))]):
            raise InputError(f"no animation {wanted!r}; it has {listed(names)}")
        return animations[numbers.index(wanted)]
    is_ours = _OWN_ANIMATION.fullmatch(names[-1]) and "start" in _extras(animations[-1])
    if len(animations) > 1 and not is_ours:
        raise InputError(f"it has several animations ({listed(names)}); choose with --animation")
    return animations[-1]


def _extras(item: dict[str, Any]) -> dict[str, Any]:
    return extras if isinstance(extras := item.get("extras"), dict) else {}


def _channels(animation: dict[str, Any], tracks: Tracks, nodes: list[dict[str, Any]]) -> _Animated:
    animated: _Animated = {}
    channels = animation.get("channels")
    for index in range(len(channels) if isinstance(channels, list) else 0):
        channel = entry(channels, index, "channel")
        target = channel.get("target")
        if (
            isinstance(target, dict)
            and "node" in target
            and target.get("path") in (*_PATHS, "weights")
        ):
            entry(nodes, target["node"], "node")
            animated[target["node"], target["path"]] = tracks.of(animation, channel)
    return animated


def _frame_times(tracks: Iterable[Track], is_export: bool) -> Floats:
    """Those of the keys, unless they are few or out of step with each other."""
    clocks = {track.times.tobytes(): track.times for track in tracks}
    if not clocks:
        raise InputError("its animation moves no bone")
    keys = np.unique(np.concatenate([*clocks.values()]))
    if is_export or len(keys) == 1:
        return keys
    keys = keys[np.r_[True, np.diff(keys) > _SAME_TIME]]
    steps = np.diff(keys)
    if len(keys) == 1 or steps.max() < min(_WIDEST_STEP, 1.5 * steps.min()):
        return keys
    rate = np.clip(round(1 / np.quantile(steps, 0.25)), _RATE, 240)
    if (count := (keys[-1] - keys[0]) * rate) > _FRAMES_FOR_A_KEY * len(keys):
        raise InputError("its keys are minutes apart, so they are no recording of a movement")
    check_frame_count(int(count))
    times: Floats = keys[0] + np.arange(round(count) + 1) / rate
    return times


def _morph_weights(scene: dict[str, Any], animated: _Animated, times: Floats) -> dict[str, Floats]:
    """By their names, in each frame."""
    weights = {}
    for (node, what), (keys, values, _) in animated.items():
        if what == "weights" and "mesh" in scene["nodes"][node]:
            mesh = entry(scene.get("meshes"), scene["nodes"][node]["mesh"], "mesh")
            names = _extras(mesh).get("targetNames")
            if isinstance(names, list) and 0 < len(names) * len(keys) == values.size:
                rows = np.searchsorted(keys, times + _SAME_TIME / 100, side="right").clip(1) - 1
                table = values.reshape(len(keys), -1)
                for column, name in enumerate(map(str, names)):
                    if name.endswith((" unseen", " planted")):
                        weights[name] = table[rows, column]
    return weights


def _marks(
    labels: list[str], weights: dict[str, Floats], about: dict[str, Any], frames: int
) -> Marks:
    """An export shows what was not seen, and which foot is planted, by morph targets."""
    status = np.full((frames, len(labels)), Status.SEEN, np.uint8)
    absent = about.get("absent")
    for place, label in enumerate(labels):
        if isinstance(absent, list) and label in absent:
            status[:, place] = Status.MISSING
        elif (weight := weights.get(f"{label} unseen")) is not None:
            status[:, place] = np.rint(Status.SEEN * (1 - weight.clip(0, 1)))
    body = {BODY_BONES[name]: place for place, name in enumerate(labels) if BODY_BONES.get(name)}
    others = {name: place for place, name in enumerate(labels) if name and name not in BODY_BONES}
    places = {joint: body.get(joint, -1) for joint in JOINTS if body} | others
    planted = [weights.get(f"{end.title().replace('_', '')} planted") for end in CONTACTS]
    contacts = [np.zeros(frames) if one is None else one for one in planted]
    mark = str(about.get("lifted", "lifted"))  # A file that does not say may be.
    return Marks(
        names=[*places],
        places=[*places.values()],
        lifted=bool(mark),
        height=height_in(mark),
        status=status,
        contacts=None if all(one is None for one in planted) else np.column_stack(contacts) > 0.5,
    )


def read_gltf(path: Path, options: ReadOptions) -> Capture:
    scene, chunk, _ = read_container(path)
    animation, nodes = (
        _chosen(scene.get("animations", []), options.animation),
        scene.get("nodes", []),
    )
    tracks = Tracks(scene, cache(partial(buffer_of, scene, chunk, path.parent)))
    animated, parents = _channels(animation, tracks, nodes), parents_of(nodes)
    bones = bone_names(scene, [str(node.get("name", "")) for node in nodes])
    order = {node: place for place, node in enumerate(parents)} | {-1: -1}
    labels = [bones.get(node, "") for node in parents]

    is_export = str(scene["asset"].get("generator")).startswith("Limbwise")
    is_export = is_export and "Hips" in labels and "start" in _extras(animation)
    times = _frame_times((t for (_, what), t in animated.items() if what in _PATHS), is_export)
    if len(times) * len(nodes) > _MOST_POSES:
        raise InputError("it has over a billion poses of nodes; cut the animation")
    keyed = formats.KeyedScene(
        [order[parent] for parent in parents.values()],
        [
            [
                animated.get((node, what), ([0], rest, 0))
                for what, rest in zip(_PATHS, transform_of(nodes[node]), strict=True)
            ]
            for node in parents
        ],
        times,
    )
    marks, weights = None, _morph_weights(scene, animated, times)
    if is_export or (weights and "Hips" in labels):
        marks = _marks(labels, weights, _extras(animation), len(times))
    if is_within(start := _extras(animation).get("start"), -1e15, 1e15):
        times = times - times[0] + start
    return Capture(
        labels,
        times,
        keyed.locate,
        is_rig=True,
        has_taken=("animation",),
        unit=1,
        likely_up="y",
        marks=marks,
        articulate=keyed.articulate,
    )
