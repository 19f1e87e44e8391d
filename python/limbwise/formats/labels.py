"""A file's labels: the user's mapping of them, numbers in place of names, and asking for more."""

import json
import re
from collections.abc import Collection, Iterable, Sequence

from limbwise._core import InputError
from limbwise.body.motion import JOINTS
from limbwise.formats.options import ALL_LAYOUTS, MARKERS, ReadOptions

SIDES = ("left", "right")
LIMB_JOINTS = JOINTS[:12]
ARM, LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")

#: For each of Limbwise's names, the places of the labels whose mean it is.
LabelMap = dict[str, tuple[int, ...]]

_NUMBERED = re.compile(r"(\D*)(\d{1,6})(?:\.0+)?")
#: What capture programs call a marker that nobody has named.
_UNNAMED = re.compile(r"\s*(\*\d*|unlabell?ed.*|unnamed.*|new \d+|)\s*", re.IGNORECASE)
_MAX_LISTED = 40


class LabelError(InputError):
    """Labels that do not tell the joints. `cause` leaves out the advice, which is for motions."""

    def __init__(self, message: str, cause: str = "", lacking: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.cause, self.lacking = cause or message, lacking


def listed(labels: Collection[str]) -> str:
    shown = [label[:60] for label in (sorted(labels) if isinstance(labels, set) else labels)]
    more = f" and {len(shown) - _MAX_LISTED} more" * (len(shown) > _MAX_LISTED)
    return (", ".join(shown[:_MAX_LISTED]) or "none") + more


def mapped_by_user(labels: Sequence[str], options: ReadOptions) -> LabelMap:
    if not options.joints:
        return {}
    places = {label.casefold(): i for i, label in enumerate(labels)}
    places |= {label: i for i, label in enumerate(labels)}
    label_map = {}
    for name, wanted in options.joints.items():
        keys = [label if label in places else label.casefold() for label in wanted]
        for label, key in zip(wanted, keys, strict=True):
            if key not in places:
                raise InputError(f"{name} is mapped to {label!r}, but it has {listed(labels)}")
        label_map[name] = tuple(places[key] for key in keys)
    return label_map


def refuse_markers(options: ReadOptions) -> None:
    """For a rig or keypoints."""
    if markers := [name for name in options.joints if name in MARKERS]:
        raise InputError(f"{markers[0]} is a skin marker, and it has none; map joints instead")


def unexplained(labels: Sequence[str], unknown: Iterable[int], used: LabelMap) -> list[str]:
    taken = {place for places in used.values() for place in places}
    left = (labels[place] for place in unknown if place not in taken)
    return [label for label in left if not _UNNAMED.fullmatch(label)]


def asking_for(
    wanted: Sequence[str], labels: Sequence[str], known: LabelMap, cause: str, message: str
) -> LabelError:
    """The error's note is a mapping to edit: first the lines to fill in, then what was found."""

    def value(places: tuple[int, ...]) -> str:
        texts = [json.dumps(labels[place][:200], ensure_ascii=False) for place in places]
        return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"

    error = LabelError(
        f"{message} Give a mapping with --joints FILE, in lines such as"
        f' {wanted[0]} = "NAME", or {wanted[0]} = [] if it is absent',
        cause,
        wanted,
    )
    lines = ['# For --joints. Put "NAME" in place of [], or ["NAME", "NAME"] for their midpoint.']
    lines += [f"{name} = []" for name in wanted]
    lines += [f"{name} = {value(at)}" for name, at in known.items() if at and name not in wanted]
    for line in lines:
        error.add_note(line)
    return error


def unmapped(
    labels: Sequence[str],
    known: LabelMap,
    lacking: Sequence[str],
    unknown: list[str],
    hint: str = "",
) -> LabelError:
    cause = f"nothing maps to {', '.join(lacking)}"
    message = f"unknown rig or marker set: {cause}. Names not recognised: {listed(unknown)}.{hint}"
    return asking_for(lacking, labels, known, cause, message)


def require_limbs(label_map: LabelMap, labels: Sequence[str], unknown: Iterable[int]) -> None:
    """A file may lack joints, but not while it has labels that may be those joints."""
    if lacking := [joint for joint in LIMB_JOINTS if joint not in label_map]:
        others = unexplained(labels, unknown, label_map)
        if others or len(lacking) == len(LIMB_JOINTS):
            limbs = {joint: label_map[joint] for joint in LIMB_JOINTS if joint in label_map}
            raise unmapped(labels, limbs, lacking, others)


def numbers_of(labels: Sequence[str]) -> list[int] | None:
    """The numbers of labels that are nothing more, such as landmark_0 to landmark_32."""
    matches = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    if len(matches) < len(labels) or len({match[1] for match in matches}) != 1:
        return None
    return [int(match[2]) for match in matches]


def layout_choices(count: int) -> str:
    fitting = [name for name, (size, _) in ALL_LAYOUTS.items() if size == count]
    return " or ".join(fitting) if fitting else f"one of {', '.join(ALL_LAYOUTS)}"


def named_by_layout(numbers: Sequence[int], layout: str) -> list[str]:
    """Points with no name, those of face and hands, get an empty one."""
    size, names = ALL_LAYOUTS[layout]
    first = min(numbers)
    is_whole = first <= 1 and max(numbers) - first + 1 == len(numbers)
    if max(numbers) - first * is_whole >= size or (is_whole and len(numbers) != size):
        raise InputError(
            f"the layout {layout} has {size} points, but the file has {len(numbers)};"
            f" --layout can be {layout_choices(len(numbers))}"
        )
    places = [number - first * is_whole for number in numbers]
    return [names[place] if place < len(names) else "" for place in places]
