"""The report's tables of ranges, gestures and matches."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from limbwise.report.angle_groups import Angle, AngleGroup, Extreme
from limbwise.report.table import Cell, Row, joined, marked, section, with_margin
from limbwise.support.formatting import degrees, percent, stretch, words


def _extreme(end: Extreme) -> Cell:
    value = degrees(end.value) + (marked("*", "em") if end.inferred else Markup())
    return Cell(with_margin(value, end.margin), time=end.time)


def _range(angle: Angle | None) -> list[Cell]:
    if angle is None:
        return [Cell("not seen", "quiet", columns=2), Cell("", "optional")]
    whole = Cell(marked(degrees(angle.range), "b"), "optional")
    return [_extreme(angle.lowest), _extreme(angle.highest), whole]


def _titles(side: str) -> list[Cell]:
    looks = {"lowest": side, "highest": side, "range": f"{side} optional"}
    return [Cell(f"{side} {title}".strip().capitalize(), look) for title, look in looks.items()]


def range_table(groups: list[AngleGroup]) -> Markup:
    paired: list[Row] = []
    single = [Row(["", *_titles("")], heading="titles")]
    for group in groups:
        cells = [cell for angle in group.sides.values() for cell in _range(angle)]
        row = Row([Cell(words(group.name).capitalize(), "text"), *cells])
        (paired if "left" in group.sides else single).append(row)
    ends = [end for g in groups for angle in g.known for end in (angle.lowest, angle.highest)]
    help = "Over the whole recording"
    help += ", except frames that are far less sure than the rest" * any(e.margin for e in ends)
    help += "." + " A value with * rests on an inferred joint." * any(e.inferred for e in ends)
    columns = [Cell("Angle"), *_titles("left"), *_titles("right")]
    return section("ranges", "Range of motion", help, columns, paired + single)


def _named(found: Mapping[str, Any], name: str, value: str) -> Row:
    during = found["start"], found["end"]
    return Row([stretch(*during), Cell(name, "text"), value], sum(during) / 2, during)


def gesture_table(summary: Mapping[str, Any]) -> Markup:
    if (events := summary["gestures"]) is None:
        return Markup()
    rows = [_named(event, event["name"], percent(event["confidence"])) for event in events]
    columns = [Cell("Time"), Cell("Gesture", "text"), Cell("Confidence")]
    return section("gestures", "Gestures", "" if rows else "None was found.", columns, rows)


def match_table(summary: Mapping[str, Any]) -> Markup:
    """Only for a user's own library. Without one, the catalogue says what the movement is."""
    if not summary["library"]:
        return Markup()
    rows = []
    for match in summary["matches"]:
        place = f"at {stretch(match['library_start'], match['library_end'])}"
        place += ", mirrored" * match["mirrored"]
        name = joined(marked(match["name"], "b"), marked(place, "span", "quiet"))
        rows.append(_named(match, name, degrees(match["distance"])))
    help = "The movement is unlike any in your library."
    if rows:
        help = joined(
            "The nearest in your library, and how far its limbs point from the person's.",
            "At other times none is near." * bool(summary["unmatched"]),
            marked(
                "It plays in green beside the figure, without limbs that were not compared.",
                "span",
                "screen scripted",
            ),
        )
    columns = [Cell("Time"), Cell("Movement", "text"), Cell("Difference")]
    return section("matches", "Matches", help, columns, rows)
