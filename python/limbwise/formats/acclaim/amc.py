"""Acclaim motion files, each with the skeleton that it was recorded on."""

import os
import re
from pathlib import Path, PureWindowsPath

import numpy as np

from limbwise._core import InputError, formats
from limbwise.formats.acclaim.asf import read_asf
from limbwise.formats.labels import listed
from limbwise.formats.mocap import Capture, frame_times, is_rate
from limbwise.formats.options import ReadOptions
from limbwise.formats.text_reader import read_text
from limbwise.support.arrays import Floats
from limbwise.support.files import reading


def _skeletons_in(folder: Path) -> dict[str, Path]:
    names = (name for name in os.listdir(folder) if name[-4:].lower() == ".asf")
    return {name[:-4].lower(): folder / name for name in names if name[0] != "."}


def skeleton_beside(path: Path, header: str) -> Path:
    """02_01.amc goes with 02_01.asf, the one that it names, 02.asf, or else the only one."""
    if (twin := path.with_suffix(".asf")).is_file():
        return twin
    files, stem = _skeletons_in(path.parent), path.stem.lower()
    named = re.findall(r"#!oml:asf +([^\r\n]*\.asf)", header)
    shorter = [stem[: cut.start()] for cut in re.finditer(r"[_\-. ]", stem)][::-1]
    for choice in (stem, *(PureWindowsPath(name).stem for name in named), *shorter):
        if choice in files:
            return files[choice]
    # With a number in its name, it is some other subject's.
    if len(files) == 1 and not re.search(r"\d", only := next(iter(files))):
        return files[only]
    others = listed([file.name for file in files.values()])
    raise InputError(f"no ASF skeleton of its name is beside it ({others}); give --skeleton")


def read_amc(path: Path, options: ReadOptions) -> Capture:
    text = read_text(path)
    header = text[:4096].decode(errors="replace").lower()
    skeleton_path = Path(options.skeleton or skeleton_beside(path, header))
    with reading(skeleton_path):
        skeleton = read_asf(skeleton_path)
    numbers, values = formats.read_amc(text, skeleton.bones)
    values = values.reshape(len(numbers), len(skeleton.turns))
    if ":radians" in header or (skeleton.in_radians and ":degrees" not in header):
        values[:, np.array(skeleton.turns, bool)] *= 180 / np.pi
    stated = re.search(r":samples-per-second\s+(\d+\.?\d*)", header)
    rate = float(stated[1]) if stated else None
    times = frame_times(numbers, rate, options)

    def locate(places: list[int]) -> Floats:
        kinematics = formats.Kinematics(skeleton.nodes, places)
        return kinematics.pose(values[:, kinematics.columns])

    return Capture(
        skeleton.names,
        times,
        locate,
        is_rig=True,
        has_taken=("skeleton",),
        unit=skeleton.unit,
        likely_up="y",
        is_timed=is_rate(rate),
        articulate=lambda joints: formats.articulate(skeleton.nodes, joints, values),
    )
