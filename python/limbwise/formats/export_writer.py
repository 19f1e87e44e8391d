"""Each format's writer, and what is asked of it."""

from pathlib import Path

from limbwise._core import InputError
from limbwise.body.motion import Motion, Status
from limbwise.formats.bvh.writer import write_bvh
from limbwise.formats.c3d.writer import write_c3d
from limbwise.formats.csv.writer import write_csv
from limbwise.formats.export_points import known_from
from limbwise.formats.gltf.writer import write_gltf
from limbwise.formats.opensim.folder import SUFFIX, write_opensim
from limbwise.formats.opensim.mot import write_mot
from limbwise.formats.resampling import resampled
from limbwise.formats.trc.writer import write_trc
from limbwise.support.checks import check_number
from limbwise.support.staging import whole_file

_SKELETONS = {".bvh": write_bvh, ".glb": write_gltf, ".gltf": write_gltf}
_TABLES = {".c3d": write_c3d, ".csv": write_csv, ".mot": write_mot, ".trc": write_trc}
WRITTEN = (*_SKELETONS, *_TABLES, SUFFIX)


def check_choices(suffix: str, rate: float | None, rigid: bool, footage: object) -> None:
    if rate is not None:
        check_number("rate, in frames a second,", rate, 0.01, 10_000)
    if rigid and suffix not in _SKELETONS:
        raise InputError(f"only the skeleton of {', '.join(_SKELETONS)} can be rigid, not {suffix}")
    if footage is not None and suffix != ".mp4":
        raise InputError(f"only .mp4 can show footage, not {suffix}")
    if footage is not None and rate is not None:
        raise InputError("a video drawn over footage has the footage's frames, so it takes no rate")


def prepared(motion: Motion, rate: float | None, seen_only: bool) -> Motion:
    if not motion.names:
        raise InputError("the motion has no joints")
    motion = known_from(motion, Status.SEEN if seen_only else Status.INFERRED)
    return motion if rate is None else resampled(motion, float(rate))


def write_export(motion: Motion, path: Path, rigid: bool) -> None:
    """`motion` has been `prepared`."""
    if (suffix := path.suffix.lower()) == SUFFIX:
        write_opensim(motion, path)
        return
    with whole_file(path) as scratch:
        if suffix in _SKELETONS:
            _SKELETONS[suffix](motion, scratch, rigid)
        else:
            _TABLES[suffix](motion, scratch)
