"""The manifest that a tree of folders amounts to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.comparison import analysed_name
from limbwise.analysis.result_names import place_below
from limbwise.analysis.studies.manifest import Row, Sheet, roles_of
from limbwise.analysis.studies.visits import moment_of
from limbwise.formats.folders import inputs_in
from limbwise.formats.kinds import RESULT_MOTION
from limbwise.formats.labels import listed

#: The hidden folder that marks a study's output, and holds its notes.
NOTES = ".study"
_USUAL = ("participant", "visit", "condition")
_MAX_FIELDS = 8
#: What cameras and laboratories call any recording.
_NO_CONDITION = {
    *("trial", "take", "rep", "attempt", "try", "set", "t", "clip", "rec", "recording", "copy"),
    *("img", "vid", "video", "mov", "mvi", "dsc", "pxl", "gopr", "gx", "gh", "whatsapp", "at"),
}
#: A quantity, such as 60_kg or speed1.2, which is no trial's number; or any other word.
_WORD = re.compile(
    r"([^\W\d_]*(?<![\d.])\d+"
    r"(?:\.\d(?![\d.])[^\W\d_]*|[ _-](?:kg|lbs?|cm|kmh|kph|mph|deg|bpm|rpm|percent)(?![^\W_])))"
    r"|([^\W_]+)",
    re.IGNORECASE,
)


def recordings_in(root: Path, notes: list[str]) -> list[Path]:
    """Not the results of a study, or those of `analyze` whose input is there too."""

    @cache
    def is_output(folder: Path) -> bool:
        return folder != root and ((folder / NOTES).is_dir() or is_output(folder.parent))

    def fail(folder: Path, error: Exception) -> None:
        notes.append(f"Passed over, as it cannot be listed: {folder.relative_to(root)}.")

    others: list[Path] = []
    found = [
        p for p in inputs_in(root, fail, others.append) if p == root or not is_output(p.parent)
    ]
    names = {path.name for path in found} - {RESULT_MOTION}
    again = {path for path in found if path.name == RESULT_MOTION and analysed_name(path) in names}
    # By kind, so that a hundred photos do not hide one recording.
    kinds = defaultdict(list)
    for path in sorted(again):
        kinds["the results of a recording that is there too", ""].append(path.parent)
    for path in others:
        is_expected = path.suffix.lower() == ".asf" or path.stem.casefold() == "manifest"
        if path != root and not (is_expected or is_output(path.parent)):
            cause = "a library or a link" if path.is_dir() else "not taken for a recording"
            kinds[cause, path.suffix.lower()].append(path)
    for (cause, _), paths in kinds.items():
        notes.append(f"Passed over, as {cause}: {listed([_below(root, p) for p in paths])}.")
    return [path for path in found if path not in again]


def _below(root: Path, path: Path) -> str:
    return (path.parent if path.name == RESULT_MOTION else path).relative_to(root).as_posix()


def _loads(name: str) -> Iterator[tuple[str, str]]:
    """The word and number of "load20" in load20_1, where a trial's number follows."""
    if match := re.search(r"(?<![^\W_])([^\W\d_]+)(\d+)[\W_]\D*\d+$", name.casefold()):
        yield match[1], match[2]


def _varied(places: list[list[str]]) -> set[str]:
    """The words whose number differs within a folder, and so tells neither who nor when."""
    numbers = defaultdict(set)
    for *folders, name in places:
        for word, number in _loads(name):
            numbers[word, *folders].add(number)
    return {key[0] for key, own in numbers.items() if len(own) > 1} - _NO_CONDITION


def _condition(name: str, known: list[str], varied: set[str]) -> str:
    """What a file's name says besides who, when and which try: "fast" of P01_fast_trial2."""
    for label in known:
        name = re.sub(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", " ", name, flags=re.IGNORECASE)
    words = []
    for quantity, word in _WORD.findall(name):
        stem = word.rstrip("0123456789")
        words.append(quantity.replace("_", " ") or (word if stem.casefold() in varied else stem))
    return " ".join(word for word in words if word and word.casefold() not in _NO_CONDITION)


def _by_level(place: list[str], varied: set[str]) -> dict[str, str]:
    """Recordings of one visit are averaged, so files whose names differ in kind are kept apart."""
    *folders, name = place
    cells = dict(zip(_USUAL[:2], folders, strict=False))
    if len(folders) > 1:
        own = _condition(name, folders, varied)
        cells["condition"] = " ".join(filter(None, [*folders[2:], own]))
    return cells


def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    parts = re.split(r"(\{[^{}/]+\}|\*)", pattern.replace("\\", "/").strip("/"))
    fields = [part[1:-1].strip() for part in parts[1::2] if part != "*"]
    problem = None
    if not fields or any(set("{}") & set(part) for part in parts[::2]):
        problem = "must name its parts in braces"
    elif len(set(fields)) < len(fields) or "file" in roles_of(fields):
        problem = "can name each part once, and none of them file"
    elif not all(parts[2:-1:2]) or len(parts) // 2 > _MAX_FIELDS:
        problem = f"needs something between its parts, of which there may be {_MAX_FIELDS}"
    if problem:
        raise InputError(f"the pattern {pattern!r} {problem}, as in {{participant}}/{{visit}}")
    forms = [
        re.escape(part) if place % 2 == 0 else "[^/]*?" if part == "*" else "([^/]+?)"
        for place, part in enumerate(parts)
    ]
    return re.compile("".join(forms) + "(?:/|$)", re.IGNORECASE), fields


def _by_pattern(
    root: Path, paths: list[Path], pattern: str, notes: list[str]
) -> Iterator[dict[str, str]]:
    """Files that differ only in their {view} are one recording."""
    form, fields = _compiled(pattern)
    takes: dict[str, dict[str, str]] = {}
    misfits = []
    for path in paths:
        text, file = "/".join(place_below(root, path)), _below(root, path)
        if not (match := form.match(text) or form.match(text + path.suffix)):
            misfits.append(file)
            continue
        cells, take = dict(zip(fields, match.groups(), strict=True)), file
        if cells.pop("view", None):
            start, end = match.span(fields.index("view") + 1)
            take = f"{text[:start]}/{text[end:]}"
        if (first := takes.setdefault(take, cells | {"file": file}))["file"] != file:
            first[f"view_{2 + sum(name.startswith('view_') for name in first)}"] = file
    if not takes:
        raise InputError(f"the pattern {pattern!r} fits no recording, such as {misfits[0]}")
    if misfits:
        notes.append(f"Passed over, as they do not fit the pattern: {listed(misfits)}.")
    yield from takes.values()


def read_tree(root: Path, pattern: str | None, notes: list[str]) -> Sheet:
    """What is passed over is told in `notes`."""
    if not (paths := recordings_in(root, notes)):
        raise InputError(f"{root} holds no videos, motion files or keypoints")
    if pattern is not None:
        rows = list(_by_pattern(root, paths, pattern, notes))
    else:
        varied = _varied(places := [place_below(root, path) for path in paths])
        rows = [
            _by_level(place, varied) | {"file": _below(root, path)}
            for path, place in zip(paths, places, strict=True)
        ]
    # The best guess at the visits' order, for where their names leave it open.
    people = {name: i for i, name in enumerate(dict.fromkeys(r.get("participant") for r in rows))}
    rows.sort(key=lambda row: (people[row.get("participant")], moment_of(row.get("visit", ""))))
    headings = list(dict.fromkeys(["file", *(name for row in rows for name in row)]))
    return Sheet(
        root, headings, [Row("", [row.get(name, "") for name in headings]) for row in rows]
    )
