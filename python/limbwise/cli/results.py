"""What `analyze` and `demo` print about a result: the top of its report."""

from collections.abc import Iterator, Mapping
from typing import Any

from limbwise.analysis.pipeline import Result
from limbwise.cli.console import plain
from limbwise.measures.results import Measures
from limbwise.report.account import Account
from limbwise.report.findings import seconds_in
from limbwise.report.headlines import headlines
from limbwise.support.formatting import typed
from limbwise.support.json_data import from_json_data

_MAX_LINES = 12  # of exercises, and of matches


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _MAX_LINES
    return lines[:_MAX_LINES] + [f"and {more} more in the report"] * (more > 0)


def _matches(summary: Mapping[str, Any]) -> list[str]:
    return [
        f"Match at {m['start']:.1f} to {m['end']:.1f} s: {m['name']}"
        f" (limb directions differ by {m['distance']:.0f}° on average)"
        for m in summary["matches"]
    ] or ["Unmatched: the movement is unlike any in the library."]


def _details(account: Account, summary: Mapping[str, Any]) -> Iterator[str]:
    if not account.main and account.measures.why_none:
        yield account.measures.why_none
    yield f"{summary['input']}: {summary['frames']} frames, {summary['duration']:.1f} s"
    for lead in headlines(account, summary, most=2 * _MAX_LINES):
        remarks = ", ".join(filter(None, [lead.detail, "partly inferred" * lead.inferred]))
        yield f"{lead.title}: {lead.value} {lead.after}".strip() + f" ({remarks})" * bool(remarks)
    if summary["library"]:
        yield from _some(_matches(summary))
    if seconds := seconds_in(account.postures(summary["postures"])):
        title = "At other times" if any(one.name for one in account.main) else "Postures"
        yield f"{title}: " + ", ".join(f"{name} {time:.1f} s" for name, time in seconds.items())
    yield from summary["notes"]


def print_result(result: Result) -> None:
    account = Account(from_json_data(Measures, result.summary["measures"]))
    details = (f"  {typed(line)}" for line in _details(account, result.summary))
    lines = [*map(typed, _some(account.sentences())), *details]
    lines.append(f"  Report: {result.folder / 'report.html'}")
    print("\n".join(map(plain, lines)), flush=True)
