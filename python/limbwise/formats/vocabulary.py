"""Which parts of the body a file's labels may name. The words are in data/vocabulary.toml."""

import os
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from limbwise._core import InputError
from limbwise.formats.labels import SIDES, LabelError, listed

_LONGEST_LABEL = 48
_PUNCTUATION = re.compile(r"[\W_]+")
_BEFORE_A_BREAK = re.compile(r"[ _.|\-]+")
#: So many labels with one beginning may be a person's, and so many beginnings are tried.
_FEWEST_OF_A_PERSON, _MOST_PREFIXES = 4, 24
#: The side that a first letter stands for, and the other side's letter.
_INITIALS = {"l": ("left", "r"), "r": ("right", "l")}
#: A part, whether it is doubtful, and its rank.
_Meaning = tuple[str, bool, tuple[int, int]]


@cache
def vocabulary() -> dict[str, Any]:
    text = (Path(__file__).parents[1] / "data/vocabulary.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)


class Guess(NamedTuple):
    """That a label names a part. Better ones sort first."""

    #: Its label has another prefix than most.
    is_stray: bool
    #: It counts only if the geometry bears it out.
    is_doubtful: bool
    rank: tuple[int, int]
    place: int


class _Grammar:
    """A set of words is a whole number, with a bit for each."""

    def __init__(self, words: dict[str, Any]) -> None:
        self._bits = {side: 1 << i for i, side in enumerate(SIDES)}
        #: By their words, with the side: each part, whether it is doubtful, and its phrase's rank.
        self._phrases: dict[int, list[tuple[str, bool, int]]] = {}
        self._beginnings = {0}
        for table, sides in (("sided", SIDES), ("central", [""])):
            for part, phrases in words[table].items():
                for rank, phrase in enumerate(phrases.split()):
                    own = sum(map(self._bit, phrase.rstrip("?").split("+")))
                    self._add_beginnings(own)
                    for side in sides:
                        meaning = (f"{side}_{part}" if side else part, phrase[-1] == "?", rank)
                        self._phrases.setdefault(own | self._bits.get(side, 0), []).append(meaning)
        #: Each spelling's words, and how unusual it is for them.
        self._spellings: dict[str, list[tuple[int, int]]] = {}
        for word, bit in self._bits.items():
            for cost, spelling in enumerate([word, *words["words"].get(word, "").split()]):
                self._spellings.setdefault(spelling, []).append((bit, cost * (word not in SIDES)))
        self._stems = {word[:end] for word in self._spellings for end in range(1, len(word) + 1)}
        fillers = {word: 100 + i for i, word in enumerate(words["filler"].split())}
        self._tails = {"": 0, words["preferred"]: -100} | fillers
        self._heads = {"": 0} | fillers | dict.fromkeys(words["initials"].split(), 100)

    def _bit(self, word: str) -> int:
        return self._bits.setdefault(word, 1 << len(self._bits))

    def _add_beginnings(self, phrase: int) -> None:
        subset = phrase
        while subset:
            self._beginnings.add(subset >> len(SIDES))
            subset = (subset - 1) & phrase

    def _readings(self, text: str, words: int, cost: int) -> Iterator[tuple[int, int]]:
        if text in self._tails and words in self._phrases:
            yield words, cost + self._tails[text]
        for end in range(1, len(text) + 1):
            if text[:end] not in self._stems:
                return
            for bit, more in self._spellings.get(text[:end], ()):
                if not words & bit and (words | bit) >> len(SIDES) in self._beginnings:
                    yield from self._readings(text[end:], words | bit, cost + more)

    def meanings(self, text: str, ends_in_side: bool) -> list[_Meaning]:
        readings = [
            reading
            for head, cost in self._heads.items()
            if text.startswith(head)
            for reading in self._readings(text[len(head) :], 0, cost)
        ]
        # "Heel" is no HEE on the left.
        if len(text) > 3 and text in self._spellings and not ends_in_side:
            whole = {bit for bit, _ in self._spellings[text]}
            readings = [reading for reading in readings if reading[0] in whole]
        return [
            (part, is_doubtful, (rank, cost))
            for words, cost in readings
            for part, is_doubtful, rank in self._phrases[words]
        ]


@cache
def _grammar() -> _Grammar:
    return _Grammar(vocabulary())


@lru_cache(maxsize=4096)
def _meanings(label: str, ends_in_side: bool = False) -> Sequence[_Meaning]:
    text = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", label[:200])).lower()
    ends_in_side = ends_in_side or bool(_PUNCTUATION.fullmatch(label[-2:-1]))
    return _grammar().meanings(text, ends_in_side) if len(text) <= _LONGEST_LABEL else ()


@dataclass(frozen=True)
class Found:
    #: For each part, such as "left_knee" or "neck".
    guesses: Mapping[str, Sequence[Guess]]
    #: The places of the labels that are nobody else's and mean nothing.
    unknown: Sequence[int]
    #: Those of all the guesses.
    places: frozenset[int]

    def sure(self, labels: Sequence[str], parts: Sequence[str]) -> dict[str, int]:
        """The best place of each of these parts that is named beyond doubt."""
        places = {}
        for part in parts:
            if not (guesses := self.guesses.get(part)) or guesses[0].is_doubtful:
                continue
            best, places[part] = guesses[0], guesses[0].place
            if len(guesses) > 1 and guesses[1][:3] == best[:3] and part.startswith(SIDES):
                first, second = labels[best.place], labels[guesses[1].place]
                raise LabelError(f"{first!r} and {second!r} name the same point")
        return places


def _prefixes(labels: Sequence[str]) -> list[str]:
    """What may be a person's or a character's name: Anna:, Anna_, Bip01 or mixamorig."""
    counts = Counter(
        prefix
        for label in labels
        for prefix in {
            label[: label.rfind(":") + 1],
            *(label[: cut.end()] for cut in _BEFORE_A_BREAK.finditer(label, 0, 80)),
        }
    )
    prefixes = [p for p, count in counts.most_common(_MOST_PREFIXES) if count >= 3]
    if ordered := sorted(filter(None, labels)):  # The root seldom has it.
        fifth = len(ordered) // 5
        prefixes.append(os.path.commonprefix([ordered[fifth], ordered[-1 - fifth]]))  # noqa: RUF071
    return sorted({"", *prefixes}, key=lambda prefix: (len(prefix), prefix))


def _sided_parts(labels: Sequence[str], prefix: str) -> dict[int, set[str]]:
    """By the place of each label with this prefix, what the rest of it surely names."""
    own = {}
    for place, label in enumerate(labels):
        if label.startswith(prefix) and ":" not in (rest := label[len(prefix) :]):
            meanings = _meanings(rest)
            if parts := {p for p, doubt, _ in meanings if not doubt and p.startswith(SIDES)}:
                own[place] = parts
    return own


def _name_in(prefix: str) -> str:
    return prefix.rstrip(" _.|-:")


def _prefix_of(labels: Sequence[str], subject: str | None) -> str:
    owned = {prefix: _sided_parts(labels, prefix) for prefix in _prefixes(labels)}
    if subject is not None:
        if colon := next((f"{subject}:" for x in labels if x.startswith(f"{subject}:")), None):
            return colon
        if not (named := [p for p in owned if p and _name_in(p) == subject]):
            people = {_name_in(p) for p, own in owned.items() if own or p.endswith(":")} - {""}
            raise InputError(f"no subject {subject!r}; it has {listed(people)}")
        return named[0]
    best = max(owned, key=lambda prefix: len(owned[prefix]))
    parts = set().union(*owned[best].values())
    for prefix, own in owned.items():
        if not best and not prefix.endswith(":"):  # such as a rig's controls, IK_Foot_L
            continue
        twins = [place for place in own if place not in owned[best] and own[place] & parts]
        if len(twins) >= max(_FEWEST_OF_A_PERSON, len(owned[best]) / 3):
            first = next(place for place, its in owned[best].items() if its & own[twins[0]])
            cause = f"it has both {labels[first]} and {labels[twins[0]]}"
            raise LabelError(f"{cause}; choose with --subject", cause)
    return best


def _on_own_side(label: str, others: Collection[str]) -> Sequence[_Meaning]:
    """Its twin among the `others` shows which letter is its side: LAOL for RAOL, ANKR for ANKL."""
    text = label.lower()
    side, twin = _INITIALS.get(text[:1], ("", ""))
    if side and twin + text[1:] in others:
        return [meaning for meaning in _meanings(label) if meaning[0].startswith(side)]
    side, twin = _INITIALS.get(text[-1:], ("", ""))
    return _meanings(label, bool(side) and text[:-1] + twin in others)


@lru_cache(maxsize=8)
def _found(labels: tuple[str, ...], subject: str | None) -> Found:
    prefix = _prefix_of(labels, subject)
    guesses: dict[str, list[Guess]] = {}
    unknown, bare = [], {label.removeprefix(prefix).rpartition(":")[2].lower() for label in labels}
    for place, label in enumerate(labels):
        is_stray = not label.startswith(prefix) or ":" in label[len(prefix) :]
        if is_stray and subject is not None:
            continue
        own = label.rpartition(":")[2] if is_stray else label[len(prefix) :]
        meanings = _on_own_side(own, bare)
        for part, is_doubtful, rank in meanings:
            guesses.setdefault(part, []).append(Guess(is_stray, is_doubtful, rank, place))
        if all(is_doubtful for _, is_doubtful, _ in meanings):
            unknown.append(place)
    best = {
        part: sorted({guess.place: guess for guess in sorted(its, reverse=True)}.values())
        for part, its in guesses.items()
    }
    return Found(best, unknown, frozenset(g.place for its in best.values() for g in its))


def find(labels: Sequence[str], subject: str | None = None) -> Found:
    return _found(tuple(labels), subject)


def body_labels(labels: Sequence[str]) -> int:
    """How many surely name a part of a limb, whoever's it is."""
    return len({place for prefix in _prefixes(labels) for place in _sided_parts(labels, prefix)})
