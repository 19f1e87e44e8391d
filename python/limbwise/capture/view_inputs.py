"""From several recordings of one take, each with the options that fit it, to motions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from limbwise._core import InputError, capture
from limbwise.body.camera import Calibration
from limbwise.body.motion import Motion
from limbwise.body.views import View
from limbwise.capture.detection import Person
from limbwise.capture.input_options import InputOptions, refuse
from limbwise.capture.inputs import Input, open_input, require_one_rate
from limbwise.capture.lifting import lift
from limbwise.capture.settings import as_tables
from limbwise.support.checks import Progress, check_number, check_type
from limbwise.support.files import reading, require_file

#: Seconds that are read on either side of a stretch, since a stated offset is not exact.
_SPARE = 1.0
_FOR_FILES = ("fps", "rotate", "mirror", "layout", "image_size")


@dataclass(frozen=True)
class ViewInput:
    """A video or keypoint file among several of one take, with what holds for it alone.

    What is None here is taken from the options that hold for all views, or else worked out.
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    #: Seconds to add to its clock to give the first view's, to about a tenth of a second.
    offset: float | None = None
    focal: float | None = None
    calibration: Calibration | None = None
    #: These five are as in `ReadOptions`.
    fps: float | None = None
    rotate: int | None = None
    mirror: bool | None = None
    layout: str | None = None
    image_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        check_type("a view", self.path, str | os.PathLike, "a file's path")
        check_type("calibration", self.calibration, Calibration | None, "a Calibration")
        if self.offset is not None:
            check_number("offset, in seconds,", self.offset, -1e10, 1e10)

    def _own(self) -> dict[str, Any]:
        """By the names that `InputOptions.given` has."""
        own = {f"files.{name}": getattr(self, name) for name in _FOR_FILES}
        own |= {"lift.focal": self.focal, "calibration": self.calibration}
        return {name: value for name, value in own.items() if value is not None}


#: A path, or a path with its own options.
ViewLike = ViewInput | str | os.PathLike[str]


class Contribution(NamedTuple):
    """What one recording gave to one person's motion."""

    #: The file's name, with its number if another view has the same.
    name: str
    #: None if it does not show this person.
    view: View | None
    #: These are None for a motion that was read from a file.
    person: Person | None = None
    options: InputOptions | None = None


def as_view(view: ViewLike) -> ViewInput:
    return view if isinstance(view, ViewInput) else ViewInput(view)


def contributions_of(motion: Motion) -> list[Contribution]:
    """For a saved motion, which does not know its files."""
    return [
        Contribution(f"view {number}", view) for number, view in enumerate(motion.views, start=1)
    ]


def _check_files(paths: Sequence[Path], options: InputOptions) -> None:
    if len(paths) > capture.MAX_VIEWS:
        raise InputError(f"there can be at most {capture.MAX_VIEWS} views, not {len(paths)}")
    if options.settings.lift.method == "paper":
        raise InputError("--method paper is for a single view; leave it out, or leave out --view")
    for path in paths:
        if not path.is_dir():
            require_file(path)
    for one, other in combinations(paths, 2):
        if one.samefile(other):
            raise InputError(f"{other} is given twice; each view must be another camera's")


def _stretch(view: ViewInput, options: InputOptions) -> dict[str, float | None]:
    """What to read of a further view. With no offset, the stretch could lie anywhere in it."""
    start, end = options.settings.files.start, options.settings.files.end
    if view.offset is None:
        return {"files.start": None, "files.end": None}
    start = None if start is None or start - _SPARE <= view.offset else start - view.offset - _SPARE
    if end is not None and end < view.offset:
        raise InputError(f"by its offset it starts at {view.offset:g} s, after --end")
    return {"files.start": start, "files.end": None if end is None else end - view.offset + _SPARE}


def _opened(view: ViewInput, options: InputOptions, is_first: bool) -> Input:
    changes = view._own()
    calibration = changes.pop("calibration", options.calibration)
    with reading(Path(view.path)):
        changes |= {} if is_first else _stretch(view, options)
        settings = options.settings.updated(as_tables(changes))
        if calibration and settings.lift.focal is not None:
            raise InputError("give either a focal length or a calibration, not both")
    person = options.person if is_first else None
    own = replace(options, settings=settings, calibration=calibration, person=person, shared=True)
    source = open_input(view.path, own)
    if isinstance(source.content, Motion):
        raise InputError(f"{view.path} is in 3D already, but a view must be a video or keypoints")
    refuse(view._own().keys() & own.given().keys() - source.options.given().keys(), view.path)
    return source


def _require_applied(
    views: Sequence[ViewInput], sources: Sequence[Input], options: InputOptions
) -> None:
    """An option for all views must fit one that has none of its own."""
    taken = [
        source.options.given().keys() - view._own().keys()
        for view, source in zip(views, sources, strict=True)
    ]
    refuse(set(options.given()).difference(*taken), f"any of the {len(views)} views")
    timed = [one.path for one, own in zip(sources, taken, strict=True) if "files.fps" in own]
    require_one_rate(timed, "give --fps once for each view, with auto for one that needs none")


def _check_poses(sources: Sequence[Input]) -> None:
    posed = [one for one in sources if one.options.calibration and one.options.calibration.pose]
    if len({one.options.settings.files.mirror for one in posed}) > 1:
        raise InputError(
            "a calibration's poses cannot hold if only some of its views are mirror images;"
            " take the rotations and translations out of it"
        )


class Take:
    """Two or more recordings of the same movement. Their files and options are checked at once."""

    def __init__(self, views: Sequence[ViewInput], options: InputOptions) -> None:
        paths = [Path(view.path) for view in views]
        _check_files(paths, options)
        if views[0].offset:
            raise InputError(f"{paths[0]} is the first view and keeps the clock; it has no offset")
        if options.calibration:  # Only one of the cameras can have stood there.
            options = replace(options, calibration=options.calibration.without_pose())
        self.sources = [_opened(view, options, not place) for place, view in enumerate(views)]
        _require_applied(views, self.sources, options)
        _check_poses(self.sources)
        self._offsets = [None, *(view.offset for view in views[1:])]
        names = [Path(os.path.abspath(path)).name for path in paths]
        self._names = [
            name if names.count(name) == 1 else f"{name} (view {number})"
            for number, name in enumerate(names, start=1)
        ]

    def people(
        self, progress: Progress | None = None, preview: bool = False
    ) -> list[tuple[Person, Motion, list[Contribution]]]:
        """As `Input.people`, with what each view gave. Only one who is chosen must be in all."""
        found = [*self._found(progress, preview)]
        faults: dict[int, list[InputError]] = {place: [] for place in range(1, len(found))}
        people = []
        for person in found[0]:
            offered = dict(enumerate([[person], *found[1:]]))
            motion = self._lifted(offered) if len(found[0]) == 1 else self._best(offered, faults)
            people.append((person, motion, self._contributions(offered, motion)))
        for errors in faults.values():
            if len(errors) == len(people):  # It shows none of them, so it is of another take.
                raise errors[0]
        return people

    def _found(self, progress: Progress | None, preview: bool) -> Iterator[list[Person]]:
        """Progress runs on from one video to the next."""
        before = latest = 0

        def count(done: int, expected: int | None) -> None:
            nonlocal latest
            latest = before + done
            if progress:
                progress(latest, expected and before + expected)

        for source in self.sources:
            yield source.found(count, preview)
            before = latest

    def _best(
        self, offered: dict[int, list[Person]], faults: dict[int, list[InputError]]
    ) -> Motion:
        """Lifts from the views that show this person, and takes the others out of `offered`."""
        with suppress(InputError):
            return self._lifted(offered)
        for place in faults:
            try:
                self._lifted({0: offered[0], place: offered[place]})
            except InputError as error:
                faults[place].append(error)
                del offered[place]
        return self._lifted(offered)

    def _lifted(self, offered: dict[int, list[Person]]) -> Motion:
        """`offered` has the people of each view that takes part, by its place."""
        first, (person,) = self.sources[0], offered[0]
        if len(offered) == 1:
            return first.lifted(person.keypoints)
        sources = [self.sources[place] for place in offered]
        lenses = [self.sources[i].calibration_for(own[0].keypoints) for i, own in offered.items()]
        further = [[one.keypoints for one in people] for people in [*offered.values()][1:]]
        return lift(
            [person.keypoints, *further],
            [source.options.settings.lift.focal for source in sources],
            calibration=lenses,
            offsets=[self._offsets[place] for place in offered],
            names=[str(source.path) for source in sources],
            options=replace(first.options.settings.lift, focal=None),
        )

    def _contributions(
        self, offered: dict[int, list[Person]], motion: Motion
    ) -> list[Contribution]:
        alone = View(motion.camera, start=float(motion.times[0]), end=float(motion.times[-1]))
        views = dict(zip(offered, motion.views or [alone], strict=True))
        people = {place: offered[place][view.person] for place, view in views.items()}
        return [
            Contribution(name, views.get(place), people.get(place), source.options)
            for place, (name, source) in enumerate(zip(self._names, self.sources, strict=True))
        ]
