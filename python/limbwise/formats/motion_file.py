"""Reading and writing a motion, in the format that its file's suffix names."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from limbwise._core import InputError, capture
from limbwise.body.motion import Motion, Status, checked
from limbwise.body.rescaling import at_height, rests_on_height
from limbwise.formats.acclaim.amc import read_amc
from limbwise.formats.bvh.reader import read_bvh
from limbwise.formats.bvh.writer import write_bvh
from limbwise.formats.c3d.reader import read_c3d
from limbwise.formats.c3d.writer import write_c3d
from limbwise.formats.counted import Counted, check_counted
from limbwise.formats.csv.reader import read_points
from limbwise.formats.csv.writer import write_csv
from limbwise.formats.detections import Detections
from limbwise.formats.export_points import known_from
from limbwise.formats.flat import flat_keypoints
from limbwise.formats.gltf.character import Character, check_onto
from limbwise.formats.gltf.reader import read_gltf
from limbwise.formats.gltf.writer import write_gltf
from limbwise.formats.kinds import (
    MOTIONS,
    RESULT_MOTION,
    TABLES,
    is_result,
    refuse_near_miss,
    source_of,
)
from limbwise.formats.labels import listed
from limbwise.formats.mocap import Capture, motion_of
from limbwise.formats.npz import read_npz, write_npz
from limbwise.formats.opensim import folder as opensim
from limbwise.formats.opensim.mot import write_mot
from limbwise.formats.options import DEFAULTS, JointMap, ReadOptions, require_taken, rows_in_stretch
from limbwise.formats.resampling import resampled
from limbwise.formats.result_height import with_result_height
from limbwise.formats.static_trial import StaticTrial
from limbwise.formats.trc.reader import read_trc
from limbwise.formats.trc.writer import write_trc
from limbwise.support.checks import Progress, check_number
from limbwise.support.extras import needs
from limbwise.support.files import reading
from limbwise.support.staging import whole_file

_READERS: dict[str, Callable[[Path, ReadOptions], Capture | Detections]] = {
    **{".bvh": read_bvh, ".amc": read_amc, ".c3d": read_c3d, ".trc": read_trc},
    **{".glb": read_gltf, ".gltf": read_gltf},
    **dict.fromkeys(TABLES, read_points),
}
_SKELETONS = {".bvh": write_bvh, ".glb": write_gltf, ".gltf": write_gltf}
_TABLES = {".c3d": write_c3d, ".csv": write_csv, ".mot": write_mot, ".trc": write_trc}
SUFFIXES = tuple(sorted([*_SKELETONS, *_TABLES, opensim.SUFFIX, ".mp4", ".npz"]))


def check_choices(suffix: str, rate: float | None, rigid: bool, footage: object) -> None:
    if rate is not None:
        check_number("rate, in frames a second,", rate, 0.01, 10_000)
    if rigid and suffix not in _SKELETONS:
        raise InputError(f"only the skeleton of {', '.join(_SKELETONS)} can be rigid, not {suffix}")
    if footage is not None and suffix != ".mp4":
        raise InputError(f"only .mp4 can show footage, not {suffix}")
    if footage is not None and rate is not None:
        raise InputError("a video drawn over footage has the footage's frames, so it takes no rate")


def suffix_to_write(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"{path}: a motion can be written as {', '.join(SUFFIXES)}")
    return suffix


def write_motion(
    motion: Motion,
    path: str | os.PathLike[str],
    *,
    rate: float | None = None,
    seen_only: bool = False,
    rigid: bool = False,
    onto: str | os.PathLike[str] | None = None,
    bones: Mapping[str, str] | None = None,
    footage: str | os.PathLike[str] | None = None,
    footage_view: int | None = None,
    fps: float | None = None,
    activities: Sequence[Counted] | None = None,
    replace: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write a motion in the format that the suffix names, whole or not at all.

    `.npz` keeps everything. The manual describes `.bvh`, `.c3d`, `.csv`, `.glb`, `.gltf`,
    `.mot`, `.mp4` and `.trc`.

    Parameters
    ----------
    rate
        Resample to this many frames a second. By default the frames keep their times if they can.
    seen_only
        Write inferred positions as missing.
    rigid
        For BVH and glTF, give the bones rotations alone, even if joints then miss their places.
    onto
        For `.glb`, a file with a humanoid character. The output is that character with the motion
        as one more animation; see docs/how-to/character.md. `onto` is never overwritten.
    bones
        The character's name for each bone that is not recognised: {"left_knee": "Bone.012"}.
    footage
        For `.mp4`, the video that the motion was lifted from. Without it the figure stands alone.
    footage_view
        Which of the motion's `views` `footage` is, counting from 1. It is needed if there are any.
    fps
        The rate at which `footage` was filmed, if one was given when it was analysed.
    activities
        For `.mp4`, what to name and count on it: `lw.activities(lw.measure(motion))`.
    replace
        For `.mp4`, overwrite a video that Limbwise did not draw. `footage` is never overwritten.
    progress
        For `.mp4`, called with the frames done and expected.
    """
    motion, path = checked(motion), Path(path)
    suffix = suffix_to_write(path)
    check_choices(suffix, rate, rigid, footage)
    check_onto(path, onto, bones, rigid)
    if fps is not None and footage is None:
        raise InputError("fps is the rate at which footage was filmed, and there is none")
    if footage_view is not None and footage is None:
        raise InputError("--footage-view says which view the footage is, and there is none")
    if activities is not None:
        check_counted(activities, suffix)
    if suffix != ".npz" or seen_only or rate is not None:
        if not motion.names:
            raise InputError("the motion has no joints")
        motion = known_from(motion, Status.SEEN if seen_only else Status.INFERRED)
        motion = motion if rate is None else resampled(motion, float(rate))
    if onto is not None:
        Character(Path(onto), bones).write(motion, path)
    elif suffix == opensim.SUFFIX:
        opensim.write_opensim(motion, path)
    elif suffix == ".npz":
        write_npz(motion, path)
    elif suffix == ".mp4":
        with needs("video", "MP4 files"):
            from limbwise.formats.video.overlay import may_be_footage, write_overlay
        if not replace and may_be_footage(path):
            raise InputError(
                f"{path} exists, and may be footage; name another file or give replace=True"
            )
        write_overlay(
            motion,
            path,
            footage,
            fps=fps,
            footage_view=footage_view,
            activities=activities or (),
            progress=progress,
        )
    else:
        with whole_file(path) as scratch:
            if suffix in _SKELETONS:
                _SKELETONS[suffix](motion, scratch, rigid)
            else:
                _TABLES[suffix](motion, scratch)


def _motion_in(folder: Path) -> Path:
    if is_result(folder):
        return folder / RESULT_MOTION
    if people := sorted(path for path in folder.glob("person_*") if is_result(path)):
        names = listed([path.name for path in people])
        raise InputError(
            f"{folder} holds a result for each person ({names}); read one, such as {people[0]}"
        )
    raise InputError(
        f"{folder} is a folder, but neither a result of `limbwise analyze` ({RESULT_MOTION} and"
        " summary.json) nor OpenPose's numbered JSON files; name the files in it"
    )


def read_motion(
    path: str | os.PathLike[str],
    fps: float | None = None,
    *,
    joints: JointMap | None = None,
    units: str | float | None = None,
    up: str | None = None,
    height: float | None = None,
    options: ReadOptions = DEFAULTS,
) -> Motion:
    """Read a BVH, AMC, C3D, TRC, CSV, glTF or Limbwise `.npz` file, in metres and with Y up.

    A result folder of `analyze` gives its motion.

    Parameters
    ----------
    fps
        Frames a second, used only if the file has no timing.
    joints
        The file's name for each joint that is not recognised: {"left_knee": "Bone.012"}.
    units, up
        Such as "cm" and "z". By default they are worked out from the body.
    height
        The person's height in metres. Lengths that were not measured are scaled to it: those of a
        lifted motion, and of a file that states no unit.
    options
        Further settings. The arguments above replace those in it.

    Returns
    -------
    Motion
        `positions` is (time, joint, 3) in metres, NaN where missing, and `times` are seconds.
    """
    path, options = Path(path), options.given(fps=fps, joints=joints, units=units, up=up)
    if height is not None:
        capture.OPTIONS.check({"height": height})
    with reading(path):
        if isinstance(stored := read_content(path, options), Detections):
            raise InputError(
                "it holds keypoints in a picture, with no measured depth, and not a 3D motion;"
                " use read_keypoints"
            )
        motion, taken = motion_from(stored, source_of(path), options, height)
        require_taken(options, taken)
    if motion.unit_doubt:
        warnings.warn(f"{path}: {motion.unit_doubt}", stacklevel=2)
    return motion


def _read_file(path: Path, options: ReadOptions) -> Motion | Capture | Detections:
    if (suffix := path.suffix.lower()) in _READERS:
        return _READERS[suffix](path, options)
    if suffix != ".npz":
        refuse_near_miss(path)
        raise InputError(f"a motion file must end in {', '.join(MOTIONS)} or .csv")
    return read_npz(path)


def read_content(path: Path, options: ReadOptions) -> Motion | Capture | Detections:
    """What a motion file or a table holds. Points with no depth are keypoints."""
    stored = _read_file(_motion_in(path) if os.path.isdir(path) else path, options)
    if not isinstance(stored, Capture) or stored.is_rig or stored.marks:
        return stored
    if flat := flat_keypoints(stored, options):
        return flat
    if options.static is None:
        return stored
    with reading(static_path := Path(options.static)):
        static = StaticTrial(_read_file(static_path, options), options)
    return static.completed(stored)


def motion_from(
    stored: Motion | Capture, path: Path, options: ReadOptions, height: float | None
) -> tuple[Motion, set[str]]:
    """The motion, and the names of the options that had a say, with "height" if that had."""
    taken, may_be_paper = {"start", "end"}, False
    unit_doubt = None
    if isinstance(stored, Capture):
        motion, taken = motion_of(stored, options, height), taken | stored.takes(options)
        unit_doubt = motion.unit_doubt
        if height is not None:
            motion = with_result_height(motion, path)
            may_be_paper = bool(stored.marks and stored.marks.has_empty_margins)
    else:
        motion = with_result_height(stored, path)
    if height is not None and rests_on_height(motion):
        motion, taken = at_height(motion, height, may_be_paper), taken | {"height"}
    if (options.start, options.end) != (None, None):
        motion = motion._rows(rows_in_stretch(motion.times, options))
    motion.unit_doubt = unit_doubt
    return motion, taken
