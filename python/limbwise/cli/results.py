"""What `analyze` and `demo` print about a result."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from statistics import fmean
from typing import Any

from limbwise.analysis.pipeline import Result
from limbwise.cli.console import plain
from limbwise.report.findings import seconds_in
from limbwise.report.headlines import peak_tells
from limbwise.support.formatting import words

Entry = Mapping[str, Any]
_MAX_MATCHES, _MAX_PER_KIND = 12, 6


def _set(entry: Entry) -> str:
    peak, extent = (fmean(r[key] for r in entry["repetitions"]) for key in ("peak", "range"))
    whole = [r["duration"] for r in entry["repetitions"] if not r["cut_off"]]
    each = f", {fmean(whole):.1f} s each" if whole else ""
    angle = words(entry["angle"])
    reach = f"to {peak:.0f} degrees, range {extent:.0f}"
    if not peak_tells(peak, extent):
        reach = f"through {extent:.0f} degrees, turning at {peak:z.0f}"
    return f"{entry['count']} x {angle} {reach}{each}"


def _walk(entry: Entry) -> str:
    line = f"{len(entry['steps'])} steps, {entry['cadence']:.0f} a minute"
    if entry["step_length"] is not None:
        line += f", {entry['step_length']:.2f} m long"
    return line if entry["speed"] is None else f"{line}, {entry['speed']:.2f} m/s"


def _asymmetry(entry: Entry) -> str:
    angle = words(entry["angle"])
    return (
        f"{angle} spans {entry['left']:.0f} degrees on the left, {entry['right']:.0f} on the right"
    )


def _measure_lines(measures: Entry) -> Iterator[str]:
    kinds: list[tuple[str, list[Entry], Callable[[Entry], str]]] = [
        ("Repetitions", measures["sets"], _set),
        ("Walk", [walk for walk in measures["walks"] if not walk["running"]], _walk),
        ("Run", [walk for walk in measures["walks"] if walk["running"]], _walk),
        ("Asymmetry", [entry for entry in measures["symmetry"] if entry["exceeds"]], _asymmetry),
        ("Sit to stand", measures["sit_to_stands"], lambda entry: f"{entry['duration']:.2f} s"),
        ("Jump", measures["jumps"], lambda entry: f"{100 * entry['height']:.0f} cm high"),
    ]
    for title, entries, describe in kinds:
        for entry in entries[:_MAX_PER_KIND]:
            start = entry["start" if "start" in entry else "take_off"]
            inferred = any(part["inferred"] for part in entry.get("repetitions", [entry]))
            yield f"{title} at {start:.1f} s: {describe(entry)}{' (partly inferred)' * inferred}"
        if (more := len(entries) - _MAX_PER_KIND) > 0:
            yield f"and {more} more in the report"


def print_result(result: Result) -> None:
    summary = result.summary
    lines = [f"{summary['input']}: {summary['frames']} frames, {summary['duration']:.1f} s"]
    lines += [f"  {note}" for note in summary["notes"]]
    for match in summary["matches"][:_MAX_MATCHES]:
        when = f"{match['start']:.1f} to {match['end']:.1f} s"
        lines.append(f"  {when}: {match['name']} ({match['distance']:.0f} degrees apart)")
    if (more := len(summary["matches"]) - _MAX_MATCHES) > 0:
        lines.append(f"  and {more} more matches")
    if not summary["matches"]:
        lines.append("  Unmatched: the movement is unlike any in the library.")
    lines += [f"  {line}" for line in _measure_lines(summary["measures"])]
    if seconds := seconds_in(summary["postures"]):
        lines.append("  Postures: " + ", ".join(f"{n} {s:.1f} s" for n, s in seconds.items()))
    if events := summary["gestures"]:
        counts = Counter(event["name"] for event in events)
        lines.append("  Gestures: " + ", ".join(f"{name} ({n})" for name, n in counts.items()))
    if form := summary["form"]:
        cause = f"; {words(form['costliest'])} cost most" if form["costliest"] else ""
        lines.append(f"  Form: {form['score']:.2f}{cause}")
    lines.append(f"  Report: {result.folder / 'report.html'}")
    print("\n".join(map(plain, lines)), flush=True)
