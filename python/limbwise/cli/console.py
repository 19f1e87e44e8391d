"""What the commands print."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from limbwise._core import InputError
from limbwise.cli.measure_lines import measure_lines
from limbwise.options import Progress
from limbwise.summary import seconds_in

if TYPE_CHECKING:
    from limbwise.analysis import Result

#: Errors that a user can mend, and so sees as one line.
USER_ERRORS = (InputError, OSError, ImportError)
_MOST_MATCHES = 12


def plain(text: object) -> str:
    """File names may hold line breaks and terminal codes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def report_error(error: Exception) -> None:
    print(f"limbwise: {plain(error)}", file=sys.stderr)


@contextmanager
def progress_bar(label: str, unit: str = "frames") -> Iterator[Progress]:
    """A bar on a terminal; nothing in a log."""
    from tqdm import tqdm

    with tqdm(desc=plain(label), unit=f" {unit}", leave=False, disable=None) as bar:

        def update(done: int, expected: int | None) -> None:
            bar.total = expected and max(expected, done)
            bar.update(done - bar.n)

        yield update


def report_result(result: "Result") -> None:
    summary = result.summary
    lines = [f"{summary['input']}: {summary['frames']} frames, {summary['duration']:.1f} s"]
    lines += [f"  {note}" for note in summary["notes"]]
    for match in summary["matches"][:_MOST_MATCHES]:
        when = f"{match['start']:.1f} to {match['end']:.1f} s"
        lines.append(f"  {when}: {match['name']} ({match['distance']:.0f} degrees apart)")
    if (more := len(summary["matches"]) - _MOST_MATCHES) > 0:
        lines.append(f"  and {more} more matches")
    if not summary["matches"]:
        lines.append("  Unmatched: the movement is unlike any in the library.")
    lines += [f"  {line}" for line in measure_lines(summary["measures"])]
    if seconds := seconds_in(summary["postures"]):
        lines.append("  Postures: " + ", ".join(f"{n} {s:.1f} s" for n, s in seconds.items()))
    if events := summary["gestures"]:
        counts = Counter(event["name"] for event in events)
        lines.append("  Gestures: " + ", ".join(f"{name} ({n})" for name, n in counts.items()))
    if form := summary["form"]:
        cause = f"; {form['costliest'].replace('_', ' ')} cost most" if form["costliest"] else ""
        lines.append(f"  Form: {form['score']:.2f}{cause}")
    lines.append(f"  Report: {result.folder / 'report.html'}")
    print("\n".join(map(plain, lines)), flush=True)
