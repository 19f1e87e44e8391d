"""The measures in a summary, as lines for a terminal."""

from collections.abc import Callable, Iterator, Mapping
from statistics import fmean
from typing import Any

Entry = Mapping[str, Any]
_MOST_OF_A_KIND = 6


def _set(entry: Entry) -> str:
    peak, duration = (fmean(r[key] for r in entry["repetitions"]) for key in ("peak", "duration"))
    angle = entry["angle"].replace("_", " ")
    return f"{entry['count']} x {angle} to {peak:.0f} degrees, {duration:.1f} s each"


def _walk(entry: Entry) -> str:
    line = f"{len(entry['steps'])} steps, {entry['cadence']:.0f} a minute"
    if entry["step_length"] is not None:
        line += f", {entry['step_length']:.2f} m long"
    return line if entry["speed"] is None else f"{line}, {entry['speed']:.2f} m/s"


def _asymmetry(entry: Entry) -> str:
    angle = entry["angle"].replace("_", " ")
    return (
        f"{angle} spans {entry['left']:.0f} degrees on the left, {entry['right']:.0f} on the right"
    )


def measure_lines(measures: Entry) -> Iterator[str]:
    kinds: list[tuple[str, list[Entry], Callable[[Entry], str]]] = [
        ("Repetitions", measures["sets"], _set),
        ("Walk", measures["walks"], _walk),
        ("Asymmetry", [entry for entry in measures["symmetry"] if entry["exceeds"]], _asymmetry),
        ("Sit to stand", measures["sit_to_stands"], lambda entry: f"{entry['duration']:.2f} s"),
        ("Jump", measures["jumps"], lambda entry: f"{100 * entry['height']:.0f} cm high"),
    ]
    for title, entries, describe in kinds:
        for entry in entries[:_MOST_OF_A_KIND]:
            start = entry["start" if "start" in entry else "take_off"]
            inferred = any(part["inferred"] for part in entry.get("repetitions", [entry]))
            yield f"{title} at {start:.1f} s: {describe(entry)}{' (partly inferred)' * inferred}"
        if (more := len(entries) - _MOST_OF_A_KIND) > 0:
            yield f"and {more} more in the report"
