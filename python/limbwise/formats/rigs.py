"""Rigs and joint lists, by what they call a limb's joints. Words are normalised by `labels`."""

from collections.abc import Sequence

from limbwise.formats.labels import (
    SIDES,
    LabelMap,
    Vocabulary,
    first_of,
    mapped_by_user,
    require_limbs,
)
from limbwise.formats.options import ReadOptions

# A limb is matched as a whole, since one word means different things: Mixamo's "shoulder" is the
# collarbone and its "foot" the ankle, where SMPL's are the shoulder and the toes.
_LIMBS = {
    ("shoulder", "elbow", "wrist"): [
        ("shoulder", "elbow", "wrist"),  # SMPL, Kinect, Xsens, pose detectors
        ("arm", "forearm", "hand"),  # Mixamo, MotionBuilder, Rokoko
        ("upperarm", "lowerarm", "hand"),  # Unreal, Unity
        ("upperarm", "forearm", "hand"),  # Blender, 3ds Max, Character Creator, Genesis 9
        ("shldr", "forearm", "hand"),  # Daz, Poser
        ("shldrbend", "forearmbend", "hand"),  # Genesis 3 and 8
        ("humerus", "radius", "hand"),  # CMU's Acclaim skeletons, whose "wrist" is mid-forearm
        ("humerus", "radius", "wrist"),
        ("uarm", "farm", "hand"),  # Motive
        ("uparm", "lowarm", "hand"),
        ("shoulder", "elbow", "hand"),  # OpenNI
    ],
    ("hip", "knee", "ankle"): [
        ("hip", "knee", "ankle"),
        ("upleg", "leg", "foot"),
        ("thigh", "calf", "foot"),
        ("thigh", "shin", "foot"),
        ("thighbend", "shin", "foot"),
        ("upperleg", "lowerleg", "foot"),
        ("femur", "tibia", "foot"),
        ("upleg", "lowleg", "foot"),
        ("leg", "shin", "foot"),
        ("hip", "knee", "foot"),
    ],
}
_TOES = (
    *("toebase", "toe", "toes", "ball", "toe0", "footindex", "bigtoe+smalltoe", "bigtoe"),
    *("foot", "footend", "ankleend"),
)
_CENTRAL = {
    "waist": "waist spine spine1 spine01 abdomen abdomenupper upperback spinenavel spinemid chest",
    "neck": "neck neck1 neck01 necklower lowerneck necktwist01 shouldercenter",
    "head": "head left_ear+right_ear",
    "head_top": "headtop headtopend headend headtip headnub",
}
_CENTRAL_CHOICES = {joint: words.split() for joint, words in _CENTRAL.items()}
_OTHER_SIDED = "ear eye eyeinner eyeouter mouth heel smalltoe thumb index pinky collar clavicle"
_OTHER_CENTRAL = "nose pelvis hip hips midhip root thorax upperneck"

_VOCABULARY = Vocabulary(
    [word for chains in _LIMBS.values() for chain in chains for word in chain]
    + [*_TOES, *_OTHER_SIDED.split()],
    " ".join([*_CENTRAL.values(), _OTHER_CENTRAL]).split(),
)
_SIDED_LIMBS = [
    ([f"{side}_{joint}" for joint in joints], [[f"{side}_{w}" for w in chain] for chain in chains])
    for side in SIDES
    for joints, chains in _LIMBS.items()
]


def _limb(found: dict[str, int], chains: list[list[str]]) -> list[str]:
    """The chain with the most words in the file, and of those the first."""
    best, most = chains[0], 0
    for chain in chains:
        count = (chain[0] in found) + (chain[1] in found) + (chain[2] in found)
        if count == 3:
            return chain
        if count > most:
            best, most = chain, count
    return best


def map_rig(labels: Sequence[str], options: ReadOptions) -> LabelMap:
    found = _VOCABULARY.find(labels, options.subject)
    known = list(found.values())
    if "left_bigtoe" in found and "head" in found and "headtop" not in found:
        found["headtop"] = found.pop("head")  # as in Halpe and BODY_25B
    label_map: LabelMap = {}
    for joints, chains in _SIDED_LIMBS:
        chain = _limb(found, chains)
        label_map |= {j: (found.pop(w),) for j, w in zip(joints, chain, strict=True) if w in found}
    for side in SIDES:
        label_map[f"{side}_toe"] = first_of(found, _TOES, f"{side}_")
    for joint, choices in _CENTRAL_CHOICES.items():
        label_map[joint] = first_of(found, choices)
    label_map |= {f"{side}_heel": first_of(found, ["heel"], f"{side}_") for side in SIDES}
    label_map |= mapped_by_user(labels, options)
    require_limbs(label_map, labels, known)
    return label_map
