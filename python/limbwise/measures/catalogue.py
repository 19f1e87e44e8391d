"""The exercises that can be named: the built-in ones, and the user's own."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from limbwise._core import InputError, measures
from limbwise.body.angles import CLINICAL_ANGLES
from limbwise.body.skeleton import side_and_kind
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import Floats, floats
from limbwise.support.checks import check_type

KIND, VERSION = "exercise", 1
_BUILT_IN = Path(__file__).parents[1] / "data" / "exercises.npz"
JOINT_KINDS = ("shoulder", "elbow", "hip", "knee", "ankle", "trunk")
TRAITS = 3 * measures.FEATURES
MAX_PROTOTYPES = 64
_MAX_NAME = 80


class Prototypes(NamedTuple):
    """Each is one way of doing it. Columns are the rest pose, the change to the turn, the bow."""

    means: Floats
    variances: Floats
    #: (prototype, factor, column): how people differ, beyond the variances.
    factors: Floats


@dataclass(frozen=True, eq=False)
class Exercise:
    """An entry of the catalogue. `lw.learn_exercise` makes one from your own takes."""

    name: str
    #: The angle that leads it, without its side; None for a hold.
    angle: str | None
    #: Those that matter to its form: some of shoulder, elbow, hip, knee, ankle and trunk.
    joints: tuple[str, ...]
    prototypes: Prototypes
    #: Reaching the turn completes a repetition, as in rising from a seat.
    one_way: bool = False

    def __post_init__(self) -> None:
        check_type("an exercise's name", self.name, str, "text")
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= _MAX_NAME):
            raise InputError(f"an exercise's name must be one line of 1 to {_MAX_NAME} characters")
        if self.angle not in [None, *(side_and_kind(name)[1] for name in CLINICAL_ANGLES)]:
            raise InputError(f"there is no angle {self.angle!r}")
        check_type("joints", self.joints, tuple, "a tuple of names")
        check_type("prototypes", self.prototypes, Prototypes, "Prototypes")
        if not set(map(str, self.joints)) <= set(JOINT_KINDS):
            raise InputError(f"an exercise's joints are among {', '.join(JOINT_KINDS)}")
        means = floats(self.prototypes.means, "means", ("prototype", TRAITS))
        if len(means) > MAX_PROTOTYPES:
            raise InputError(f"an exercise has at most {MAX_PROTOTYPES} prototypes")
        variances = floats(self.prototypes.variances, "variances", means.shape)
        factors = floats(self.prototypes.factors, "factors", (len(means), measures.FACTORS, TRAITS))
        object.__setattr__(self, "prototypes", Prototypes(means, variances, factors))
        _core_catalogue([self], {})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a versioned file. It holds mean poses, and no frame of the takes."""
        facts = {"name": self.name, "angle": self.angle, "joints": np.array(self.joints, str)}
        arrays = facts | {"one_way": self.one_way} | self.prototypes._asdict()
        write_archive(Path(path), KIND, VERSION, arrays)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Exercise":
        """Returns the exercise in a file that `save` wrote."""
        with read_archive(Path(path), KIND, VERSION) as arrays:
            return Exercise(
                str(arrays["name"].item()),
                str(arrays["angle"].item()) if "angle" in arrays else None,
                tuple(map(str, arrays["joints"])),
                Prototypes(*(arrays[part] for part in Prototypes._fields)),
                bool(arrays["one_way"].item()),
            )


def _core_catalogue(
    exercises: Sequence[Exercise],
    others: Mapping[tuple[int, bool], Prototypes],
    stated: int = measures.UNNAMED,
    own: Sequence[Exercise] = (),
) -> measures.Catalogue:
    groups = {(i, one.angle is None): one.prototypes for i, one in enumerate(exercises)}
    groups |= others
    owners, held = np.repeat(list(groups), [len(one.means) for one in groups.values()], axis=0).T
    means, variances, factors = map(np.concatenate, zip(*groups.values(), strict=True))
    names, leads = [one.name for one in exercises], [one.angle or "" for one in exercises]
    flags = np.reshape([(one.one_way, one in own) for one in exercises], (-1, 2))
    return measures.Catalogue(names, leads, flags, owners, held, means, variances, factors, stated)


@cache
def _shipped() -> tuple[dict[str, Exercise], dict[tuple[int, bool], Prototypes]]:
    """The exercises, and the prototypes of what is none, by owner and whether they are held."""
    with read_archive(_BUILT_IN, "catalogue", 1) as file:
        arrays = dict(file)
    groups = list(zip(arrays["owners"].tolist(), arrays["held"].tolist(), strict=True))

    def prototypes(group: tuple[int, bool]) -> Prototypes:
        rows = [row for row, own in enumerate(groups) if own == group]
        return Prototypes(*(arrays[part][rows] for part in Prototypes._fields))

    facts = zip(
        *(arrays[key].tolist() for key in ("names", "angles", "joints", "one_way")), strict=True
    )
    exercises = {
        name: Exercise(
            name, angle or None, tuple(joints.split()), prototypes((place, not angle)), one_way
        )
        for place, (name, angle, joints, one_way) in enumerate(facts)
    }
    return exercises, {group: prototypes(group) for group in dict.fromkeys(groups) if group[0] < 0}


class _BuiltIn(Mapping[str, Exercise]):
    """Read on first use."""

    def __getitem__(self, name: str) -> Exercise:
        return _shipped()[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter(_shipped()[0])

    def __len__(self) -> int:
        return len(_shipped()[0])


#: The built-in exercises, by name.
EXERCISES: Mapping[str, Exercise] = _BuiltIn()


def spelt(name: str, known: Iterable[str]) -> str | None:
    """The one of `known` that `name` means, whatever its case, spaces and hyphens."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    return next((one for one in known if letters(one) == letters(name)), None)


class Catalogue:
    """The built-in exercises and some of the user's, which replace any of the same name."""

    def __init__(
        self, stated: str | Exercise | None, own: tuple[Exercise, ...], tests: tuple[str, ...]
    ) -> None:
        own = (*own, stated) if isinstance(stated, Exercise) else own
        named = dict(EXERCISES) | {one.name: one for one in own}
        self.exercises = list(named.values())
        self.stated: Exercise | None = None
        if stated is not None:
            wanted = stated.name if isinstance(stated, Exercise) else stated
            if (name := wanted if wanted in named else spelt(wanted, named)) is None:
                choices = ", ".join(dict.fromkeys([*named, *tests]))
                raise InputError(f"there is no exercise {wanted!r}; there are {choices}")
            self.stated = named[name]
            if any(one is not self.stated for one in own):
                raise InputError(
                    f"with {name} stated, no other exercise is looked for; leave out the catalogue"
                )
        place = self.exercises.index(self.stated) if self.stated else measures.UNNAMED
        self.core = _core_catalogue(self.exercises, _shipped()[1], place, own)

    def name(self, place: int) -> str | None:
        return self.exercises[place].name if place >= 0 else None


#: A job asks for the same one when it is checked, and again for each person of each input.
_recent = lru_cache(maxsize=4)(Catalogue)


def catalogue_for(
    stated: str | Exercise | None = None, own: Sequence[Exercise] = (), tests: tuple[str, ...] = ()
) -> Catalogue:
    """`tests` are further names to suggest for a wrong one."""
    check_type("exercise", stated, str | Exercise | None, "a name or an Exercise")
    check_type("catalogue", own, list | tuple, "a list of exercises")
    for one in own:
        check_type("each entry of the catalogue", one, Exercise, "an Exercise")
    return _recent(stated, tuple(own), tests)


def unnamed() -> measures.Catalogue:
    """With it the counter finds whatever is repeated, and names nothing."""
    return _core_catalogue([], _shipped()[1])
