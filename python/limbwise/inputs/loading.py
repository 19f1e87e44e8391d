"""From whatever a user names, a video or a file, to motions."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from limbwise._core import InputError
from limbwise.camera import Calibration
from limbwise.detection.people import Person, find_people
from limbwise.formats.csv_file import read_csv
from limbwise.formats.detections import people_in
from limbwise.formats.kinds import (
    MOTIONS,
    RESULT_MOTION,
    TABLES,
    is_input,
    is_result,
    refuse_near_miss,
)
from limbwise.formats.openpose import frame_files
from limbwise.formats.text import reading
from limbwise.keypoint_file import place_of, read_people
from limbwise.keypoints import Keypoints
from limbwise.lifting import lift
from limbwise.motion import Motion, checked
from limbwise.motion_file import read_motion
from limbwise.options import Progress, Settings

__all__ = [
    "Example",
    "InputOptions",
    "as_motion",
    "is_input",
    "is_video",
    "load_motion",
    "load_people",
    "name_of",
    "source_of",
]

#: A motion, or any file that `limbwise analyze` takes.
Example = Motion | str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How an input becomes a motion."""

    settings: Settings = field(default_factory=Settings)
    markers: bool = False
    #: The person's number, or None for everyone.
    person: int | None = 1
    calibration: Calibration | None = None


def source_of(path: str | os.PathLike[str]) -> Path:
    """What is really read: the motion in a result folder of `analyze`, or else the path itself."""
    path = Path(path)
    return path / RESULT_MOTION if is_result(path) else path


def name_of(path: Path) -> str:
    """What to call an input: a file by its stem, a folder or a result's motion by the folder."""
    whole = Path(os.path.abspath(path))
    if whole.name == RESULT_MOTION:
        return whole.parent.name
    return whole.name if whole.is_dir() else whole.stem


def is_video(path: Path) -> bool:
    """Whether this input is read as one, which all that is not known as anything else is."""
    return not path.is_dir() and path.suffix.lower() not in (".json", *MOTIONS, *TABLES)


def _read(path: Path, options: InputOptions) -> Motion | list[Keypoints] | None:
    """None for what can only be a video."""
    files, height = options.settings.files, options.settings.lift.height
    if options.calibration and not files.image_size:
        files = files.given(image_size=options.calibration.image_size)
    suffix = path.suffix.lower()
    if path.is_dir() and not frame_files(path):
        raise InputError(
            f"{path} is a folder, but neither a result of `limbwise analyze` ({RESULT_MOTION} and"
            " summary.json) nor OpenPose's numbered JSON files; name the files in it"
        )
    if path.is_dir() or suffix == ".json":
        return read_people(path, options=files)
    if suffix in MOTIONS:
        return read_motion(path, height=height, options=files)
    with reading(path):
        if is_video(path):
            refuse_near_miss(path)
            return None
        content = read_csv(path, files, height)
        return content if isinstance(content, Motion) else people_in(content, files)


def holds_motion(path: Path, options: InputOptions) -> bool:
    """Whether it is in 3D already. Only a table must be read to tell."""
    if path.suffix.lower() not in TABLES:
        return path.suffix.lower() in MOTIONS
    try:
        return isinstance(_read(path, options), Motion)
    except InputError:
        return False


def load_people(
    path: Path, options: InputOptions, progress: Progress | None = None, preview: bool = False
) -> list[tuple[Person | None, Motion]]:
    """Each chosen person's motion, with the keypoints that it was lifted from, if it was.

    With `preview`, the people of a video come with a small copy of it.
    """
    path = source_of(path)
    settings, content = options.settings, _read(path, options)
    if isinstance(content, Motion):
        place_of(options.person or 1, 1, path)
        return [(None, content)]
    if content is None:
        finding = settings.markers if options.markers else settings.detect
        people = find_people(path, options.person, finding, progress, preview)
    else:
        people = [Person(i + 1, len(content), keypoints) for i, keypoints in enumerate(content)]
        if options.person is not None:
            people = [people[place_of(options.person, len(people), path)]]
    with reading(path):
        return [
            (person, lift(person.keypoints, calibration=options.calibration, options=settings.lift))
            for person in people
        ]


def load_motion(
    path: str | os.PathLike[str],
    options: InputOptions | None = None,
    progress: Progress | None = None,
) -> Motion:
    """One person's motion from any input that `limbwise analyze` takes."""
    return load_people(Path(path), options or InputOptions(), progress)[0][1]


def as_motion(example: Example) -> Motion:
    return load_motion(example) if isinstance(example, str | os.PathLike) else checked(example)
