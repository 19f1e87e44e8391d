"""Reading other detectors' keypoints. docs/reference/formats.md lists the formats."""

import os
from pathlib import Path

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints
from limbwise.body.orientation import Orientation
from limbwise.capture.keypoint_people import people_in
from limbwise.capture.turning import turn_to_upright, turned_keypoints
from limbwise.formats.detections import Detections
from limbwise.formats.keypoint_json import read_frame_files, read_keypoint_json
from limbwise.formats.kinds import POINTS
from limbwise.formats.motion_file import read_content
from limbwise.formats.options import DEFAULTS, JointMap, ReadOptions, require_taken
from limbwise.support.checks import check_number
from limbwise.support.files import check_file, reading


def read_scenes(path: Path, options: ReadOptions) -> list[Detections]:
    if path.is_dir():
        return [read_frame_files(path, options)]
    if (suffix := path.suffix.lower()) in POINTS:
        if isinstance(found := read_content(path, options), Detections):
            return [found]
        raise InputError("it holds a 3D motion, not keypoints in a picture; use read_motion")
    if suffix != ".json":
        check_file(path)
        raise InputError("keypoints must be a .json or .csv file, or a folder from OpenPose")
    return read_keypoint_json(path, options)


def people_from(scenes: list[Detections], options: ReadOptions) -> tuple[list[Keypoints], set[str]]:
    """Everyone in them, and the names of the options that had a say."""
    if not options.image_size:
        options = options.given(image_size=scenes[0].likely_size)
    people = [person for scene in scenes for person in people_in(scene, options)]
    rotate = turn_to_upright(people[0]) if options.rotate is None else options.rotate
    people = [turned_keypoints(person, Orientation(rotate, options.mirror)) for person in people]
    return people, {"start", "end"}.union(*(scene.takes(options) for scene in scenes))


def read_people(
    path: str | os.PathLike[str],
    layout: str | None = None,
    fps: float | None = None,
    image_size: tuple[int, int] | None = None,
    *,
    joints: JointMap | None = None,
    options: ReadOptions = DEFAULTS,
) -> list[Keypoints]:
    """Returns everyone's `Keypoints` in a file, most prominent first. See `read_keypoints`."""
    options = options.given(layout=layout, fps=fps, image_size=image_size, joints=joints)
    with reading(path := Path(path)):
        people, taken = people_from(read_scenes(path, options), options)
        require_taken(options, taken)
    return people


def read_keypoints(
    path: str | os.PathLike[str],
    layout: str | None = None,
    fps: float | None = None,
    image_size: tuple[int, int] | None = None,
    *,
    person: int = 1,
    joints: JointMap | None = None,
    options: ReadOptions = DEFAULTS,
) -> Keypoints:
    """One person's 2D joints from an OpenPose folder, a JSON or CSV file, or a flat TRC file.

    Parameters
    ----------
    layout, fps, image_size
        The order of the points (a key of `LAYOUTS`), frames a second, and width and height in
        pixels. Each is needed, and used, only if the file does not state it.
    person
        1 is the most prominent person, 2 the next, and so on.
    joints
        The file's name for each of Limbwise's that is not recognised: {"left_knee": "kneeA"}.
    options
        Further settings, such as `rotate` and `mirror`. The arguments above replace those in it.

    Returns
    -------
    Keypoints
        `xy` is (time, joint, 2) in pixels, NaN where unseen, and `times` are seconds.
    """
    people = read_people(path, layout, fps, image_size, joints=joints, options=options)
    return people[place_of(person, len(people), path)]


def place_of(person: int, among: int, path: str | os.PathLike[str]) -> int:
    check_number("person", person, 1, 1e9, whole=True)
    if person > among:
        raise InputError(f"there is no person {person} in {path}, which shows {among}")
    return person - 1
