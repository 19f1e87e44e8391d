"""A motion on the user's own character. The core's formats/retargeting.hpp says how it moves."""

import itertools
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from limbwise._core import InputError, formats
from limbwise.body.motion import Motion
from limbwise.formats.export_points import FLOAT32_RANGE, require_within
from limbwise.formats.export_rig import bones_of
from limbwise.formats.gltf.humanoid import find_humanoid
from limbwise.formats.gltf.scene_file import Extended, parents_of, read_scene, transform_of
from limbwise.formats.gltf.writer import Animation, key_times
from limbwise.formats.resampling import with_pauses
from limbwise.support.files import reading
from limbwise.support.outputs import require_no_input
from limbwise.support.staging import whole_file

#: Bones times frames. At up to 28 bytes each, they leave room in 4 GB for the character.
MAX_KEYS = 100_000_000


def check_onto(
    output: Path, onto: str | os.PathLike[str] | None, bones: object, rigid: bool
) -> None:
    if onto is None:
        if bones is not None:
            raise InputError("bones are those of a character, and there is none; name it with onto")
        return
    if not isinstance(onto, str | os.PathLike):
        raise InputError(f"onto must be a file, not {type(onto).__name__}")
    if (suffix := output.suffix.lower()) != ".glb":
        raise InputError(f"a motion on a character is written as .glb, not {suffix}")
    if rigid:
        raise InputError("a character's bones always keep their lengths, so it takes no rigid")
    require_no_input(output, [onto])


class Character:
    """A humanoid rig in a glTF file. `bones` names any that are not recognised."""

    def __init__(self, path: Path, bones: Mapping[str, str] | None = None) -> None:
        with reading(path):
            self._file = read_scene(path)
            nodes = self._file.scene.get("nodes", [])
            names, parents = [str(node.get("name", "")) for node in nodes], parents_of(nodes)
            humanoid = find_humanoid(
                self._file.scene, names, parents, {} if bones is None else bones
            )
            # The core takes only the nodes that matter, with parents first.
            self._nodes = [node for node in parents if node in humanoid.nodes]
            place = {node: index for index, node in enumerate(self._nodes)} | {-1: -1}

            def places(some: list[int]) -> list[int]:
                return [place[node] for node in some]

            self._retargeter = formats.Retargeter(
                [f"{names[node]!r:.60}" for node in self._nodes],
                places([parents[node] for node in self._nodes]),
                [transform_of(nodes[node]) for node in self._nodes],
                hips=place[humanoid.hips],
                spine=places(humanoid.spine),
                neck=places(humanoid.neck),
                head=place[humanoid.head],
                arms=[*map(places, humanoid.arms)],
                legs=[*map(places, humanoid.legs)],
                loose=places(humanoid.loose),
            )

    def write(self, motion: Motion, path: Path) -> None:
        """`motion` has been `prepared`."""
        require_within(motion, FLOAT32_RANGE)
        motion = with_pauses(motion)
        if len(motion) * self._retargeter.bone_count > MAX_KEYS:
            raise InputError(
                f"{len(motion):,} frames of {self._retargeter.bone_count} bones are over"
                f" {MAX_KEYS:,} keys; cut the motion, or give a lower rate"
            )
        motion.body()  # Other points alone are no body.
        source = {b.name: (b.offset, b.shifts, b.turns) for b in bones_of(motion, False, ())}
        contacts = np.empty((0, 4), np.bool_) if motion.contacts is None else motion.contacts

        scene, arrays = self._file.scene, Extended(self._file)
        nodes, animation = [*scene["nodes"]], Animation(arrays)
        keys = arrays.add(key_times(motion.times), bounded=True)
        for place, shifts, turns in self._retargeter.keys(motion.times, source, contacts):
            node = self._nodes[place]
            if not (np.isfinite(turns).all() and np.isfinite(shifts).all()):
                raise InputError("the character's scales are too extreme to animate; apply them")
            animation.add(node, "rotation", keys, turns)
            if len(shifts):
                animation.add(node, "translation", keys, shifts)
            if "matrix" in nodes[node]:  # glTF animates no such node.
                nodes[node] = nodes[node] | transform_of(nodes[node])._asdict()
                del nodes[node]["matrix"]

        earlier = scene.get("animations", [])
        taken = {str(other.get("name")) for other in earlier}
        names = itertools.chain(["Motion"], (f"Motion {n}" for n in itertools.count(2)))
        name = next(name for name in names if name not in taken)
        added = animation.content | {"name": name, "extras": {"start": float(motion.times[0])}}
        with whole_file(path) as scratch:
            arrays.write(scene | {"nodes": nodes, "animations": [*earlier, added]}, scratch)
