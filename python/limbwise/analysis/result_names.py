"""The folders in which several inputs' results go."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from limbwise.formats.kinds import RESULT_MOTION, name_of


def _folded(name: str) -> str:
    """As file systems that ignore case and accents' spelling see it."""
    return unicodedata.normalize("NFC", name).casefold()


def distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets -2, -3 and so on."""
    found, counts = [], Counter[str]()
    for name in names:
        own = name
        while counts[_folded(own)]:
            counts[_folded(name)] += 1
            own = f"{name}-{counts[_folded(name)]}"
        counts[_folded(own)] += 1
        found.append(own)
    return found


def place_below(root: Path, path: Path) -> list[str]:
    """The folders from `root` down to an input, and its name. Steps upwards are left out."""
    whole = Path(os.path.abspath(path))
    folder = (whole.parent if whole.name == RESULT_MOTION else whole).parent
    try:
        folders = Path(os.path.relpath(folder, root)).parts
    except ValueError:  # another drive
        folders = folder.parts[1:]
    return [*(name for name in folders if name != ".."), name_of(path)]


def names_below(root: Path, paths: Sequence[Path]) -> list[str]:
    """A relative path for each, such as P01/week1/squat; or squat_mp4 beside squat_c3d."""
    names = ["/".join(own.lstrip(".") or "_" for own in place_below(root, path)) for path in paths]
    kinds = Counter(
        name for name, _ in {(_folded(n), p.suffix) for n, p in zip(names, paths, strict=True)}
    )
    return distinct(
        name + path.suffix.replace(".", "_") * (kinds[_folded(name)] > 1)
        for name, path in zip(names, paths, strict=True)
    )
