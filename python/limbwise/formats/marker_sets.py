"""Which skin markers give each joint: Plug-in Gait, OpenCap, CMU's set and ISB or CAST labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from limbwise.formats.labels import (
    SIDES,
    LabelMap,
    Vocabulary,
    first_of,
    mapped_by_user,
    require_limbs,
)
from limbwise.formats.options import ReadOptions

#: Virtual markers at a joint's centre, or markers on both sides of it.
_CENTRES = {
    "hip": "hjc hjcstudy fep hipjc",
    "knee": "kjc feo kneejc kneestudy+mkneestudy knee+mknee kne+knm kne+mkne fle+fme",
    "ankle": "ajc tio anklejc anklestudy+manklestudy ankle+mankle ank+med ank+mank fal+tam",
    "toe": "toe toestudy fm1+fm5 fm2 mt1+mt5 fmh+vmh",
    "shoulder": "sjc shoulderjc",
    "elbow": "ejc huo lelbowstudy+melbowstudy lelbow+melbow elbowlat+elbowmed elb+melb hle+hme",
    "wrist": "wjc rao wra+wrb lwriststudy+mwriststudy lwrist+mwrist wristradius+wristulna"
    " rsp+uhe rsp+usp iwr+owr wri+mwri wri wrist",
}
#: Markers that lie beside a joint, from which its centre is estimated.
_BESIDE = {
    "hip": "asi asis asisstudy ias fwt",
    "knee": "kne kneestudy knee fle",
    "ankle": "ank anklestudy ankle fal",
    "shoulder": "sho shoulderstudy shoulder saj sae sat ac acr acromion acromium",
    "elbow": "elb lelbow elbowlat elbow hle",
}
_HEELS = "hee heel cal calc calcstudy fcc"
_SIDED_BACK = ("psi", "psis", "psisstudy", "ips", "bwt")
_BACK = [f"left_{word}+right_{word}" for word in _SIDED_BACK] + ["sacr", "sacrum", "vsacral"]
_CENTRAL = {
    "neck": "c7+clav cv7+snj cv7+sjn neck",
    "head": "left_fhd+right_fhd+left_bhd+right_bhd left_hdf+right_hdf+left_hdb+right_hdb",
}


def _words(texts: Sequence[str]) -> list[str]:
    return " ".join(texts).replace("+", " ").split()


_VOCABULARY = Vocabulary(
    _words([*_CENTRES.values(), *_BESIDE.values(), *_SIDED_BACK, _HEELS, "fhd bhd hdf hdb"]),
    _words([_CENTRAL["neck"], *_BACK]),
)


@dataclass(frozen=True)
class MarkerSet:
    #: Each joint, or at least a marker near it.
    label_map: LabelMap
    #: The joints that have only a marker near them.
    beside: frozenset[str]
    #: The left and right front of the pelvis, and its back.
    pelvis: tuple[tuple[int, ...], ...]
    #: The markers that a motion keeps, by their names in `Motion.landmarks`.
    landmarks: LabelMap


def find_marker_set(labels: Sequence[str], options: ReadOptions) -> MarkerSet | None:
    """None unless there are markers on the front of the pelvis."""
    found = _VOCABULARY.find(labels, options.subject)
    fronts = [first_of(found, _BESIDE["hip"].split(), f"{side}_") for side in SIDES]
    if not all(fronts):
        return None
    back = first_of(found, _BACK)
    label_map = {joint: first_of(found, choices.split()) for joint, choices in _CENTRAL.items()}
    beside = set()
    for side in SIDES:
        for joint, choices in _CENTRES.items():
            places = first_of(found, choices.split(), f"{side}_")
            if not places and joint in _BESIDE and (joint != "hip" or back):
                places = first_of(found, _BESIDE[joint].split(), f"{side}_")
                beside.add(f"{side}_{joint}")
            if places:
                label_map[f"{side}_{joint}"] = places
    own = mapped_by_user(labels, options)
    label_map |= own
    # Gait sets end at the pelvis, or have one leg.
    has_leg = any(all(f"{s}_{j}" in label_map for j in ("hip", "knee", "ankle")) for s in SIDES)
    if not has_leg:
        require_limbs(label_map, labels, found.values())
    estimated = frozenset((beside & label_map.keys()) - own.keys())
    landmarks = {"left_asis": fronts[0], "right_asis": fronts[1], "sacrum": back}
    for side in SIDES:
        landmarks[f"{side}_heel"] = first_of(found, _HEELS.split(), f"{side}_")
        for joint in ("knee", "ankle"):
            # A centre that is estimated from this very marker lies in a guessed direction from it.
            if f"{side}_{joint}" not in beside:
                places = first_of(found, _BESIDE[joint].split(), f"{side}_")
                landmarks[f"{side}_lateral_{joint}"] = places
    landmarks = {name: places for name, places in landmarks.items() if places}
    return MarkerSet(label_map, estimated, (*fronts, back), landmarks)
