"""Which skin markers give each joint: what their labels suggest and their geometry bears out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise, product
from math import isnan
from typing import NamedTuple

from limbwise._core import formats
from limbwise.formats.labels import (
    ARM,
    LEG,
    LIMB_JOINTS,
    SIDES,
    LabelMap,
    asking_for,
    mapped_by_user,
    unexplained,
    unmapped,
)
from limbwise.formats.options import MARKERS, ReadOptions
from limbwise.formats.proportions import LIMB_BONES, Group, Link, fault_of, leg_length
from limbwise.formats.rigs import rig_parts, sided
from limbwise.formats.vocabulary import Found, find, vocabulary

#: A bone is within this factor of its usual length.
_FACTOR = 1.5
#: The spread of its length, by the joint that it starts at. An arm swings about below its acromion.
_SPREADS = {"hip": 0.35, "knee": 0.16, "shoulder": 0.5, "elbow": 0.16}
#: The least and the most of other distances, in legs.
_ACROSS_A_JOINT, _PELVIS_WIDTH, _PELVIS_DEPTH = (0.02, 0.25), (0.15, 0.55), (0.08, 0.5)
_BESIDE_A_JOINT = (0.01, 0.15)
_FLANK = (0.42, 0.85)
_FROM_ANKLE = {"toe": (0.05, 0.36), "heel": (0.02, 0.2)}
_FROM_CHEST = {"neck": (0, 0.3), "head": (0.1, 0.6), "head_top": (0.15, 0.8)}
#: Hips that are further apart than this many legs are on the skin.
_WIDEST_HIPS = 0.32
#: A marker that is seen less than this share of another's frames gives way to it.
_FAIR_COVERAGE = 0.8
_MOST_TRIED = 4
_BONES = {(link.start, link.end): link for link in LIMB_BONES}
_FRONTS = ("left_asis", "right_asis")


@dataclass(frozen=True)
class MarkerSet:
    #: Each joint, or at least a marker near it.
    label_map: LabelMap
    #: The joints that have only a marker near them.
    beside: frozenset[str]
    #: The left and right front of the pelvis, and its back.
    pelvis: tuple[Group, ...]
    #: The markers that a motion keeps, by their names in `Motion.landmarks`.
    landmarks: LabelMap
    #: The labels behind each joint and landmark, by the names that a user's mapping has for them.
    sources: LabelMap


class _Way(NamedTuple):
    """One way to a joint: the parts, and the places of the labels taken for them."""

    parts: tuple[str, ...]
    places: Group
    is_beside: bool = False
    is_doubtful: bool = False


_ABSENT = _Way((), ())


@cache
def _recipes() -> dict[str, list[tuple[tuple[str, ...], bool]]]:
    """For each joint, the parts that may give it, and whether they lie beside it."""
    return {
        sided([joint], side)[0]: [
            (tuple(sided(way.lstrip("~").split("+"), side)), way[0] == "~") for way in ways.split()
        ]
        for joint, ways in vocabulary()["markers"].items()
        for side in (SIDES if joint in vocabulary()["sided"] else [""])
    }


def is_marker_set(labels: Sequence[str], options: ReadOptions) -> bool:
    """Whether a label says that it is on the skin or computed, which no list of joints does."""
    guesses = find(labels, options.subject).guesses
    in_rigs = {guess.place for part in rig_parts() for guess in guesses.get(part, ())}
    telling = {
        joint.partition("_")[2]
        for joint in LIMB_JOINTS
        for parts, _ in _recipes()[joint]
        for part in parts
        for guess in guesses.get(part, ())
        if not guess.is_doubtful and guess.place not in in_rigs
    }
    if "left_shoulder" in guesses:  # Some detectors have an acromion besides.
        telling.discard("shoulder")
    return bool(telling) or not options.joints.keys().isdisjoint(MARKERS)


def _holds(fits: bool | None, is_doubtful: bool) -> bool:
    """Where no frame shows whether a guess fits, only a sure one stands."""
    return not is_doubtful if fits is None else fits


class _Choice:
    """Chooses among the ways to each joint. `chosen` has the outcome."""

    def __init__(
        self, labels: Sequence[str], found: Found, own: LabelMap, sample: formats.PointSample
    ) -> None:
        self._labels, self._found, self._own, self._sample = labels, found, own, sample
        self.chosen: dict[str, _Way] = {}
        self.fault: tuple[str, list[str]] | None = None
        self._ways = {joint: self._ways_to(joint) for joint in _recipes()}
        first = {joint: ways[0].places for joint, ways in self._ways.items() if ways}
        self.leg = leg_length(sample, first)

    def _guesses(self, part: str) -> list[tuple[Group, bool]]:
        if part in self._own:
            return [(self._own[part], False)] if self._own[part] else []
        guesses = self._found.guesses.get(part, ())[:_MOST_TRIED]
        return [((guess.place,), guess.is_doubtful) for guess in guesses]

    def _ways_from(self, parts: tuple[str, ...], is_beside: bool) -> Iterator[_Way]:
        for picks in product(*map(self._guesses, parts)):
            places = tuple(place for group, _ in picks for place in group)
            if len(set(places)) == len(places):
                yield _Way(parts, places, is_beside, any(doubt for _, doubt in picks))
        if len(parts) == 2:  # Labels that were cut short are the same on both sides of a joint.
            for (a, doubt), (b, _) in combinations(self._guesses(parts[0]), 2):
                if self._labels[a[0]] == self._labels[b[0]]:
                    yield _Way((parts[0], parts[0]), a + b, is_beside, doubt)

    def _seen_first(self, ways: list[_Way]) -> list[_Way]:
        """Inner markers are often taken off after the static trial, and their labels stay."""
        if len(ways) > 1:
            coverage = {way: self._sample.coverage(way.places) for way in ways}
            fair = _FAIR_COVERAGE * max(coverage.values())
            seen = [way for way in ways if coverage[way] > 0] or ways
            return sorted(seen, key=lambda way: coverage[way] < fair)
        return ways

    def _ways_of(self, part: str) -> list[_Way]:
        return self._seen_first([*self._ways_from((part,), False)])

    def _ways_to(self, joint: str) -> list[_Way]:
        if joint in self._own:
            return [_Way((joint,), self._own[joint])]
        recipes = [r for r in _recipes()[joint] if r[0][0] in self._found.guesses or self._own]
        ways = [way for recipe in recipes for way in self._ways_from(*recipe)]
        by_user = [way for way in ways if self._own.keys() & way.parts] if self._own else []
        return self._seen_first(by_user or ways)

    def lies_within(self, a: Group, b: Group, legs: tuple[float, float]) -> bool | None:
        """None if no frame shows it."""
        length = self._sample.between(a, b)[0] / self.leg
        return None if isnan(length) else legs[0] <= length <= legs[1]

    def _is_narrow(self, way: _Way) -> bool:
        """Whether two markers are as close as those on both sides of one joint."""
        if len(way.parts) != 2:
            return True
        fits = self.lies_within(way.places[:1], way.places[-1:], _ACROSS_A_JOINT)
        return _holds(fits, way.is_doubtful)

    def _first_fitting(self, joint: str, anchor: Group, legs: tuple[float, float]) -> None:
        """For what a motion can do without."""
        for way in self._ways[joint]:
            fits = joint in self._own or self.lies_within(way.places, anchor, legs)
            is_pair = joint not in _FROM_CHEST and joint != "sacrum"
            if _holds(fits, way.is_doubtful) and (not is_pair or self._is_narrow(way)):
                self.chosen[joint] = way
                return

    def choose_pelvis(self) -> None:
        left, right = ([*self._ways_of(part), _ABSENT][0] for part in _FRONTS)
        fits = self.lies_within(left.places, right.places, _PELVIS_WIDTH)
        is_doubtful = left.is_doubtful or right.is_doubtful
        if left.places and right.places and _holds(fits, is_doubtful):
            self.chosen |= dict(zip(_FRONTS, (left, right), strict=True))
            self._first_fitting("sacrum", left.places + right.places, _PELVIS_DEPTH)
        if not self.chosen.get("sacrum", _ABSENT).places:
            for hip in ("left_hip", "right_hip"):
                self._ways[hip] = [way for way in self._ways[hip] if not way.is_beside]

    def _site(self, joint: str, way: _Way) -> Group:
        """Halfway to the back of the pelvis, a marker at its front is above the hip."""
        if not (way.is_beside and joint.endswith("hip")):
            return way.places
        back = self.chosen["sacrum"].places
        return way.places * len(back) + back * len(way.places)

    def _misfit(self, joints: list[str], ways: Sequence[_Way]) -> tuple[Link, str] | None:
        """The first bone that is none, and what is wrong with it."""
        for (start, above), (end, below) in pairwise(zip(joints, ways, strict=True)):
            link = _BONES[start, end]
            length, spread = self._sample.between(self._site(start, above), below.places)
            slack = _SPREADS[start.partition("_")[2]]
            is_given = all(part in self._own for part in (*above.parts, *below.parts))
            if not is_given and (
                fault := fault_of(length, spread, link.share * self.leg, _FACTOR, slack)
            ):
                return link, fault
        return None

    def _bears_out(self, joints: list[str], ways: Sequence[_Way]) -> bool:
        """Whether each doubtful guess has a neighbour to be checked against."""
        places = [way.places for way in ways]
        bones = [not isnan(self._sample.between(*ends)[0]) for ends in pairwise(places)]
        on_trunk = None
        if joints[0].endswith("shoulder"):
            hip = self.places(joints[0].replace("shoulder", "hip"))
            on_trunk = self.lies_within(places[0], hip, _FLANK)
        checked = (bones[0] if on_trunk is None else on_trunk, any(bones), bones[1])
        return all(is_so or not way.is_doubtful for is_so, way in zip(checked, ways, strict=True))

    def choose_limb(self, joints: list[str]) -> None:
        taken = {place for way in self.chosen.values() for place in way.places}
        choices = []
        for joint in joints:
            free = [w for w in self._ways[joint] if not (w.is_doubtful and taken & {*w.places})]
            ways = list(filter(self._is_narrow, free))[:_MOST_TRIED]
            choices.append(ways + [_ABSENT] * all(way.is_doubtful for way in ways))
        limbs = sorted(product(*choices), key=lambda ways: ways.count(_ABSENT))
        for limb in limbs:
            misfit = self._misfit(joints, limb)
            if not misfit and (
                not any(w.is_doubtful for w in limb) or self._bears_out(joints, limb)
            ):
                self.chosen |= {j: w for j, w in zip(joints, limb, strict=True) if w != _ABSENT}
                return
        # Sure guesses fail only by their bones.
        limb = next(limb for limb in limbs if not any(way.is_doubtful for way in limb))
        misfit, tried = self._misfit(joints, limb), dict(zip(joints, limb, strict=True))
        assert misfit is not None
        link, fault = misfit
        ends = [link.start, link.end]
        start, end = (" and ".join(self._labels[p] for p in tried[joint].places) for joint in ends)
        self.fault = self.fault or (f"the {link.name}, from {start} to {end}, {fault}", ends)
        self.chosen |= {joint: way for joint, way in tried.items() if way != _ABSENT}

    def places(self, *joints: str) -> Group:
        return tuple(place for joint in joints for place in self.chosen.get(joint, _ABSENT).places)

    def choose_ends(self) -> None:
        for side in SIDES:
            for end, legs in _FROM_ANKLE.items():
                self._first_fitting(f"{side}_{end}", self.places(f"{side}_ankle"), legs)
        for joint, legs in _FROM_CHEST.items():
            self._first_fitting(joint, self.places("left_shoulder", "right_shoulder"), legs)

    def outer_marker(self, side: str, joint: str) -> Group:
        """One that shows the joint's axis. A centre that is estimated from it shows none."""
        way = self.chosen.get(f"{side}_{joint}", _ABSENT)
        if way.is_beside or not way.places or len(set(way.parts)) < len(way.parts):
            return ()
        twin = self.places(f"{SIDES[side == 'left']}_{joint}")
        inner = self._sample.between(way.places, twin)[0]
        for outer in self._ways_of(f"{side}_lateral_{joint}"):
            is_near = self.lies_within(outer.places, way.places, _BESIDE_A_JOINT)
            if is_near and not self._sample.between(outer.places, twin)[0] < 0.9 * inner:
                return outer.places
        return ()


def _sources(chosen: Mapping[str, _Way]) -> LabelMap:
    sources: LabelMap = {}
    for name, way in chosen.items():
        is_named = len(way.parts) == len(set(way.parts)) == len(way.places)
        if is_named and set(way.parts) <= set(MARKERS):
            sources |= {part: (at,) for part, at in zip(way.parts, way.places, strict=True)}
        else:
            sources[way.parts[0] if way.is_beside else name] = way.places
    return sources


def _require_limb(choice: _Choice, labels: Sequence[str], found: Found, sources: LabelMap) -> None:
    """Gait sets end at the pelvis or have one leg, and sets for the arms have no leg."""

    def has_whole(limb: Sequence[str]) -> bool:
        return any(all(joint in choice.chosen for joint in sided(limb, side)) for side in SIDES)

    legs = [joint for side in SIDES for joint in sided(LEG, side)]
    below_hips = [joint for side in SIDES for joint in sided(("knee", "ankle", *_FROM_ANKLE), side)]
    has_legs = bool(choice.places(*below_hips))
    if has_whole(LEG) or (has_whole(ARM) and not has_legs):
        return
    unknown = unexplained(labels, found.unknown, sources)
    lacking = [joint for joint in (legs if has_legs else LIMB_JOINTS) if joint not in choice.chosen]
    if lacking and (unknown or not choice.places(*LIMB_JOINTS)):
        hint = (
            " If markers were taken off after a static trial, give that with --static FILE."
            " A marker on the skin is mapped as left_lateral_knee, left_asis, sacrum and so on."
        )
        raise unmapped(labels, sources, lacking, unknown, hint)


def find_marker_set(
    labels: Sequence[str], sample: formats.PointSample, options: ReadOptions
) -> MarkerSet:
    found, own = find(labels, options.subject), mapped_by_user(labels, options)
    choice = _Choice(labels, found, own, sample)
    choice.choose_pelvis()
    for limb, side in product((LEG, ARM), SIDES):
        choice.choose_limb(sided(limb, side))
    choice.choose_ends()
    sources = _sources(choice.chosen)
    if choice.fault:
        cause, joints = choice.fault
        kept = _sources({j: way for j, way in choice.chosen.items() if j not in joints})
        message = f"its markers, as they are named, form no body: {cause}."
        raise asking_for(joints, labels, kept, cause, message)
    _require_limb(choice, labels, found, sources)

    label_map = own | {joint: way.places for joint, way in choice.chosen.items()}
    hips = [choice.chosen.get(f"{side}_hip", _ABSENT) for side in SIDES]
    left, right = (hip.places for hip in hips)
    on_skin = choice.lies_within(left, right, (_WIDEST_HIPS, 1))
    if on_skin and len(left) == len(right) and not any(hip.is_beside for hip in hips):
        # A quarter of the way from one trochanter to the other (Weinhandl and O'Connor, 2010).
        label_map |= {"left_hip": 3 * left + right, "right_hip": 3 * right + left}
    landmarks = {name: choice.places(name) for name in (*_FRONTS, "sacrum")}
    pelvis = tuple(landmarks.values())
    for side in SIDES:
        landmarks[f"{side}_heel"] = choice.places(f"{side}_heel")
        for joint in ("knee", "ankle"):
            landmarks[f"{side}_lateral_{joint}"] = choice.outer_marker(side, joint)
    landmarks = {name: places for name, places in landmarks.items() if places}
    beside = frozenset(joint for joint, way in choice.chosen.items() if way.is_beside)
    return MarkerSet(label_map, beside, pelvis, landmarks, landmarks | sources)
