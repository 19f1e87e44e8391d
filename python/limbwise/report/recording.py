"""The report on one recording. docs/how-to/report.md describes it."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from limbwise.measures.results import Measures
from limbwise.report.account import Account
from limbwise.report.angle_groups import angle_groups
from limbwise.report.cameras import camera_section
from limbwise.report.cautions import cautions
from limbwise.report.curves import stride_of
from limbwise.report.figure import scene
from limbwise.report.findings import Findings, seconds_in
from limbwise.report.footage import panes_of
from limbwise.report.headlines import distance_is_stated, headlines
from limbwise.report.lanes import lanes, timeline
from limbwise.report.matches import companions
from limbwise.report.measure_tables import measure_tables
from limbwise.report.page import write_page
from limbwise.report.summary_tables import gesture_table, match_table, range_table
from limbwise.support.formatting import counted, length_of_time, number, words
from limbwise.support.json_data import from_json_data

_TEMPLATE = Path(__file__).parent / "templates" / "recording.html"


def write_report(found: Findings, path: Path) -> None:
    motion, summary, measures, person = found.motion, found.summary, found.measures, found.person
    groups = angle_groups(motion, found.angles, found.margins, measures)
    major = [group for group in groups if not group.minor]
    # From the summary's rounded numbers, so that the terminal prints the very same.
    account = Account(from_json_data(Measures, summary["measures"]))
    leads, stride = headlines(account, summary, major), stride_of(motion.times)
    panes = panes_of(motion, person, found.views)
    data = {
        "times": motion.times[::stride],
        "opening": next((lead.time for lead in leads if lead.time is not None), None),
        "figure": _figure(found, account),
        "charts": [group.chart(stride) for group in major if group.known],
        "footage": [pane.data for pane in panes],
    }
    context = {
        "summary": summary,
        "done": account.sentences(),
        "why_none": None if account.main else measures.why_none,
        "facts": _facts(summary, measures),
        "headlines": leads,
        "cautions": [*found.notes, *cautions(motion, groups, bool(found.views))],
        "panes": panes,
        "cameras": camera_section(motion, found.views),
        "timeline": timeline(
            lanes(motion, summary, account),
            seconds_in(account.postures(summary["postures"])),
            float(motion.times[0]),
            motion.duration,
        ),
        "charts": [words(group.name).capitalize() for group in major if group.known],
        "has_margins": bool(found.margins),
        "tables": Markup().join([*measure_tables(account), range_table(groups)]),
        "last_tables": gesture_table(summary) + match_table(summary),
    }
    write_page(path, _TEMPLATE, data, context, [pane.mp4 for pane in panes])


def _figure(found: Findings, account: Account) -> dict[str, Any]:
    """A built-in movement plays beside the person only where the measures bear it out."""
    if found.library is not None:
        return scene(found.motion, "Person", companions(found.movements, found.library), "No match")
    confirmed = [
        m for m in found.movements if m.nearest and account.confirms(m.nearest.name, m.start, m.end)
    ]
    return scene(found.motion, "Person", companions(confirmed, None))


def _facts(summary: dict[str, Any], measures: Measures) -> str:
    facts = [length_of_time(summary["duration"]), counted(summary["frames"], "frame")]
    if summary["views"]:
        facts.append(counted(len(summary["views"]), "view"))
    if (person := summary["person"]) and person["among"] > 1:
        facts.append(f"person {person['number']} of {person['among']}")
    if summary["travel"] and not distance_is_stated(measures):
        facts.append(f"{number(summary['travel'], 1)}\N{NO-BREAK SPACE}m travelled")
    return " · ".join(facts)
