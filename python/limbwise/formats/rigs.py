"""Rigs and lists of joint centres, by what they call a limb's joints."""

from collections.abc import Iterable, Sequence
from functools import cache

from limbwise.formats.labels import (
    ARM,
    LEG,
    SIDES,
    LabelMap,
    mapped_by_user,
    refuse_markers,
    require_limbs,
)
from limbwise.formats.options import ReadOptions
from limbwise.formats.vocabulary import find, vocabulary

#: Several ways to a joint or a limb, each with the parts that it needs.
_Choices = list[list[str]]


def sided(parts: Iterable[str], side: str) -> list[str]:
    return [f"{side}_{part}" if side else part for part in parts]


@cache
def _limbs(is_skeleton: bool) -> list[tuple[list[str], _Choices]]:
    limbs = []
    for joints, kind in ((ARM, "arms"), (LEG, "legs")):
        chains = [chain.split() for chain in vocabulary()["rigs"][kind]]
        if is_skeleton:  # With an upper arm of its own, its shoulder is a collarbone.
            chains.sort(key=lambda chain: chain[0] == joints[0])
        limbs += [(sided(joints, side), [sided(c, side) for c in chains]) for side in SIDES]
    return limbs


@cache
def _other_joints() -> dict[str, _Choices]:
    return {
        sided([joint], side)[0]: [sided(choice.split("+"), side) for choice in choices.split()]
        for joint, choices in vocabulary()["rigs"]["joints"].items()
        for side in (SIDES if joint in vocabulary()["sided"] else [""])
    }


@cache
def rig_parts() -> list[str]:
    ways = [*(chains for _, chains in _limbs(False)), *_other_joints().values()]
    return sorted({part for choices in ways for choice in choices for part in choice})


def _fullest(found: dict[str, int], chains: _Choices) -> list[str]:
    """The chain with the most parts in the file, and of those the first."""
    best, most = chains[0], 0
    for chain in chains:
        count = (chain[0] in found) + (chain[1] in found) + (chain[2] in found)
        if count == 3:
            return chain
        if count > most:
            best, most = chain, count
    return best


def _needs_no_more(label_map: LabelMap) -> bool:
    """Whether a limb is whole, and the others are too or end where they join the trunk."""
    limbs = [[joint in label_map for joint in joints] for joints, _ in _limbs(False)]
    return any(map(all, limbs)) and all(all(limb) or not any(limb[1:]) for limb in limbs)


def map_rig(labels: Sequence[str], options: ReadOptions, is_skeleton: bool = True) -> LabelMap:
    """Points that are no skeleton's may leave out whole limbs, whatever else they have."""
    refuse_markers(options)
    named = find(labels, options.subject)
    found = named.sure(labels, rig_parts())
    if "left_big_toe" in found and "head" in found and "head_top" not in found:
        found["head_top"] = found.pop("head")  # as in Halpe and BODY_25B
    label_map: LabelMap = {}
    for joints, chains in _limbs(is_skeleton):
        chain = _fullest(found, chains)
        label_map |= {j: (found.pop(p),) for j, p in zip(joints, chain, strict=True) if p in found}
    for joint, choices in _other_joints().items():
        whole = next((parts for parts in choices if all(map(found.__contains__, parts))), ())
        label_map[joint] = tuple(map(found.__getitem__, whole))
    label_map |= mapped_by_user(labels, options)
    if is_skeleton or not _needs_no_more(label_map):
        require_limbs(label_map, labels, named.unknown)
    return label_map
