"""Recognising a file's labels however they are spelt: LeftUpLeg, upleg_l, mixamorig:LeftUpLeg."""

import os
import re
from collections.abc import Collection, Iterable, Sequence

from limbwise._core import InputError
from limbwise.body.motion import JOINTS
from limbwise.formats.options import ALL_LAYOUTS, ReadOptions

SIDES = ("left", "right")
LIMB_JOINTS = JOINTS[:12]

#: For each of Limbwise's names, the places of the labels whose mean it is.
LabelMap = dict[str, tuple[int, ...]]

_PUNCTUATION = b" _.-'\"|"
_NUMBERED = re.compile(r"(\D*)(\d{1,6})(?:\.0+)?")
_MAX_LISTED = 40


class LabelError(InputError):
    """Labels that do not tell the joints. `cause` leaves out the advice, which is for motions."""

    def __init__(self, message: str, cause: str = "", lacking: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.cause, self.lacking = cause or message, lacking


def _normalised(labels: Sequence[str]) -> list[str]:
    text = "\0".join(labels).lower().encode(errors="replace").translate(None, _PUNCTUATION)
    return text.decode().split("\0")[: len(labels)]


class Vocabulary:
    """Words for parts of the body. `find` writes a sided one as "left_word"."""

    def __init__(self, sided: Iterable[str], central: Iterable[str]) -> None:
        self._meanings = {word: word for word in central}
        for word in sided:
            for side in SIDES:
                for spelling in (word + side[0], word + side, side[0] + word, side + word):
                    self._meanings[spelling] = f"{side}_{word}"

    def find(self, labels: Sequence[str], subject: str | None = None) -> dict[str, int]:
        """The place of each word that is among the labels."""
        words = _normalised(labels)
        if subject is not None:
            owners = [label.rpartition(":")[0] for label in labels]
            if subject not in owners:
                raise InputError(f"no subject {subject!r}; it has {listed(set(owners) - {''})}")
            words = [word * (owner == subject) for word, owner in zip(words, owners, strict=True)]
        words = [word.rpartition(":")[2] for word in words]
        found = self._look_up(words, labels)
        if len(found) < 4 and (ordered := sorted(filter(None, words))):
            # Most labels may start with the character's name, though seldom the root's.
            fifth = len(ordered) // 5
            prefix = os.path.commonprefix([ordered[fifth], ordered[-1 - fifth]])  # noqa: RUF071
            bare = [word.removeprefix(prefix) for word in words]
            return max(found, self._look_up(bare, labels), key=len)
        return found

    def _look_up(self, words: Sequence[str], labels: Sequence[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for place, meaning in enumerate(map(self._meanings.get, words)):
            if meaning and (earlier := found.setdefault(meaning, place)) != place:
                first, second = labels[earlier], labels[place]
                if ":" in first + second and first != second:
                    cause = f"it has both {first} and {second}"
                    raise LabelError(f"{cause}; choose with --subject", cause)
                if "_" in meaning:
                    raise LabelError(f"{first!r} and {second!r} name the same point")
        return found


def listed(labels: Collection[str]) -> str:
    shown = [label[:60] for label in (sorted(labels) if isinstance(labels, set) else labels)]
    more = f" and {len(shown) - _MAX_LISTED} more" * (len(shown) > _MAX_LISTED)
    return (", ".join(shown[:_MAX_LISTED]) or "none") + more


def first_of(found: dict[str, int], choices: Iterable[str], side: str = "") -> tuple[int, ...]:
    """The places of the first choice, such as "bigtoe+smalltoe", whose words are all there."""
    for choice in choices:
        words = [side + word for word in choice.split("+")]
        if all(map(found.__contains__, words)):
            return tuple(map(found.__getitem__, words))
    return ()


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


def require_limbs(label_map: LabelMap, labels: Sequence[str], known: Iterable[int]) -> None:
    """A file may lack joints, but not while it has labels that may be those joints."""
    if lacking := [joint for joint in LIMB_JOINTS if joint not in label_map]:
        understood = {*known, *(place for places in label_map.values() for place in places)}
        unknown = [label for i, label in enumerate(labels) if label and i not in understood]
        if unknown or len(lacking) == len(LIMB_JOINTS):
            cause = f"nothing maps to {', '.join(lacking)}"
            message = (
                f"unknown rig or marker set: {cause}. Names not recognised: {listed(unknown)}."
                f' Give a mapping with --joints FILE, in lines such as {lacking[0]} = "NAME",'
                f" or {lacking[0]} = [] if it is absent"
            )
            raise LabelError(message, cause, lacking)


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
