"""From whatever a user names, a video or a file, to motions."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from limbwise._core import InputError
from limbwise.body.camera import Calibration
from limbwise.body.keypoints import Keypoints
from limbwise.body.motion import Motion, checked
from limbwise.capture.detection import Person, find_people
from limbwise.capture.input_options import InputOptions, for_lifting, for_video, refuse
from limbwise.capture.keypoint_file import people_from, place_of, read_scenes
from limbwise.capture.lifting import lift
from limbwise.capture.turning import turned_calibration
from limbwise.formats.detections import Detections
from limbwise.formats.kinds import (
    MOTIONS,
    POINTS,
    is_video,
    refuse_near_miss,
    source_of,
)
from limbwise.formats.mocap import Capture
from limbwise.formats.motion_file import motion_from, read_content
from limbwise.formats.openpose import frame_files
from limbwise.support.checks import Progress
from limbwise.support.files import reading

#: A motion, or any file that `limbwise analyze` takes.
Example = Motion | str | os.PathLike[str]


@dataclass(frozen=True)
class Input:
    """A file that has been read, or a video that is yet to be."""

    path: Path
    #: None for a video.
    content: Motion | list[Keypoints] | None
    #: Those of the options given that apply to it.
    options: InputOptions

    def people(
        self, progress: Progress | None = None, preview: bool = False
    ) -> list[tuple[Person | None, Motion]]:
        """Each chosen person's motion, with the keypoints that it was lifted from, if it was.

        With `preview`, the people of a video come with a small copy of it.
        """
        if isinstance(self.content, Motion):
            place_of(self.options.person or 1, 1, self.path)
            return [(None, self.content)]
        return [(one, self.lifted(one.keypoints)) for one in self.found(progress, preview)]

    def found(self, progress: Progress | None, preview: bool) -> list[Person]:
        """The chosen people of a video or of keypoints, before they are lifted."""
        path, content, options = self.path, self.content, self.options
        settings, files, number = options.settings, options.settings.files, options.person
        if not isinstance(content, list):
            built_in = settings.markers if options.markers else settings.detect
            finding = built_in if options.detector is None else options.detector
            given = {n: getattr(files, n) for n in ("fps", "start", "end", "rotate", "mirror")}
            return find_people(path, number, finding, progress, preview, **given)
        turned = content[0].orientation.rotate if files.rotate is None else 0
        people = [
            Person(i + 1, len(content), points, turned=turned) for i, points in enumerate(content)
        ]
        return people if number is None else [people[place_of(number, len(people), path)]]

    def calibration_for(self, points: Keypoints) -> Calibration | None:
        return turned_calibration(self.options.calibration, points.orientation, points.image_size)

    def lifted(self, points: Keypoints) -> Motion:
        with reading(self.path):
            lens = self.calibration_for(points)
            return lift(points, calibration=lens, options=self.options.settings.lift)


def _read(path: Path, options: InputOptions) -> tuple[Motion | list[Keypoints] | None, set[str]]:
    """What it holds, and the names of the options that it takes."""
    if is_video(path):
        refuse_near_miss(path)
        return None, for_video(options)
    files, suffix = options.settings.files, path.suffix.lower()
    if options.calibration and not files.image_size:
        files = files.given(image_size=options.calibration.image_size)
    stored: Motion | Capture | Detections | list[Detections]
    if frame_files(path) if path.is_dir() else suffix == ".json":
        stored = read_scenes(path, files)
    else:
        stored = read_content(path, files)
    if isinstance(stored, Motion | Capture):
        motion, taken = motion_from(stored, path, files, options.settings.lift.height)
        return motion, {
            "person",
            *("lift.height" if n == "height" else f"files.{n}" for n in taken),
        }
    people, taken = people_from(stored if isinstance(stored, list) else [stored], files)
    return people, for_lifting(options) | {f"files.{name}" for name in taken}


def open_input(path: str | os.PathLike[str], options: InputOptions) -> Input:
    path = source_of(path)
    with reading(path):
        content, taken = _read(path, options)
    if not options.shared:
        refuse(options.given().keys() - taken, path)
    return Input(path, content, options.only(taken))


def applying_to(path: str | os.PathLike[str], options: InputOptions) -> InputOptions:
    """Those of the options that an input takes; all, if it cannot be read and so cannot tell."""
    try:
        return open_input(path, replace(options, shared=True)).options
    except InputError:
        return options


def shared_among(paths: Collection[str | os.PathLike[str]], options: InputOptions) -> InputOptions:
    """The options for reading each of several inputs. Every option must fit one of them."""
    if len(paths) == 1:  # It is checked as it is read, which saves reading it twice.
        return options
    require_applied(paths, options)
    return replace(options, shared=True)


def require_applied(paths: Collection[str | os.PathLike[str]], options: InputOptions) -> None:
    unused = set(options.given())
    timed = [Path(path) for path in paths if is_video(Path(path))]
    guards_videos = bool(timed) and "files.fps" in unused
    if timed:
        unused -= for_video(options)
    for path in paths:
        if (unused or guards_videos) and not is_video(Path(path)):
            taken = applying_to(path, options).given()
            timed += [Path(path)] * ("files.fps" in taken)
            unused -= taken.keys()
    if guards_videos:
        require_one_rate(timed)
    if paths:
        refuse(unused, next(iter(paths)) if len(paths) == 1 else f"any of the {len(paths)} inputs")


def require_one_rate(paths: Collection[Path], advice: str = "") -> None:
    """For the inputs that take one --fps. `advice` says what to do if they cannot share it."""
    videos = [path for path in paths if is_video(path)]
    files = [path for path in paths if path not in videos]
    # A rate that is meant for some files would put every video beside them in slow motion.
    if videos and files:
        raise InputError(
            f"--fps would be both the frame rate of {files[0]} and the rate at which {videos[0]}"
            f" was filmed; {advice or 'give the videos in a command of their own'}"
        )
    if len(videos) > 1:
        from limbwise.formats.video.capture_rate import require_filmed_alike

        require_filmed_alike(videos, advice or "analyse each in a command of its own")


def holds_motion(path: Path, options: InputOptions) -> bool:
    """Whether it is in 3D already. Only a file of points must be read to tell."""
    if path.suffix.lower() not in POINTS:
        return path.suffix.lower() in MOTIONS
    try:
        return isinstance(_read(path, options)[0], Motion)
    except (InputError, OSError):
        return False


def load_motion(
    path: str | os.PathLike[str],
    options: InputOptions | None = None,
    progress: Progress | None = None,
) -> Motion:
    """One person's motion from any input that `limbwise analyze` takes."""
    return open_input(path, options or InputOptions()).people(progress)[0][1]


def as_motion(example: Example) -> Motion:
    return load_motion(example) if isinstance(example, str | os.PathLike) else checked(example)
