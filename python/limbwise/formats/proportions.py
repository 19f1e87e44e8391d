"""A person's proportions, against which labels and 3D points are checked."""

import math
from collections.abc import Iterable, Mapping
from statistics import median
from typing import NamedTuple

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS
from limbwise.formats.labels import SIDES

Group = tuple[int, ...]


class Link(NamedTuple):
    name: str
    start: str
    end: str
    #: Its usual length, as a share of thigh and shank together.
    share: float


def _both(name: str, start: str, end: str, share: float) -> list[Link]:
    return [Link(f"{s} {name}", f"{s}_{start}", f"{s}_{end}", share) for s in SIDES]


#: After Drillis and Contini (1966).
LIMB_BONES = (
    *_both("thigh", "hip", "knee", 0.5),
    *_both("shank", "knee", "ankle", 0.5),
    *_both("upper arm", "shoulder", "elbow", 0.37),
    *_both("forearm", "elbow", "wrist", 0.3),
)
FLANKS = _both("side of the trunk", "hip", "shoulder", 0.6)
#: Metres, for every height that can be given.
SHORTEST_LEG, LONGEST_LEG = 0.12, 1.65
#: How far a detector's bones may be from the usual, and a drawn character's.
_FACTOR, _SPREAD, _CARTOON_FACTOR = 2.5, 0.6, 4
_OWN_PLACES = {joint: (place,) for place, joint in enumerate(JOINTS)}


def implied_legs(
    sample: formats.PointSample, places: Mapping[str, Group], links: Iterable[Link]
) -> list[float]:
    """The leg's length by each link that the sample shows, in its unit."""
    legs = [
        sample.between(places.get(link.start, ()), places.get(link.end, ()))[0] / link.share
        for link in links
    ]
    return [leg for leg in legs if leg > 0]


def leg_length(
    sample: formats.PointSample, places: Mapping[str, Group], links: Iterable[Link] = LIMB_BONES
) -> float:
    """NaN if no link shows it."""
    return median(implied_legs(sample, places, links) or [math.nan])


def fault_of(length: float, spread: float, usual: float, factor: float, slack: float) -> str | None:
    """What is wrong with a bone that should be within `factor` of `usual`. NaN is no fault."""
    if length > usual * factor or length * factor < usual:
        return f"is {length / usual:.2g} times the length that the rest of the body calls for"
    return f"changes its length by {spread:.0%}" if spread > slack else None


def require_body(sample: formats.PointSample, is_rig: bool, metres: float | None) -> None:
    """For a sample of `JOINTS`. `metres` is the unit, if the user gave it."""
    links = (*LIMB_BONES, *FLANKS)
    leg = leg_length(sample, _OWN_PLACES, links)
    factor, slack = (_CARTOON_FACTOR, math.inf) if is_rig else (_FACTOR, _SPREAD)
    for link in links:
        length, spread = sample.between(_OWN_PLACES[link.start], _OWN_PLACES[link.end])
        if fault := fault_of(length, spread, link.share * leg, factor, slack):
            size = f", of {length * metres:.2g} m," if metres else ""
            raise InputError(
                "the joints, as they are named, do not have the proportions of a person:"
                f" the {link.name}{size} {fault}"
            )
    if metres and not is_rig and (leg * metres < SHORTEST_LEG or leg * metres > LONGEST_LEG):
        raise InputError(
            f"in the unit given, its legs are {leg * metres:.2g} m long, as nobody's are"
        )
