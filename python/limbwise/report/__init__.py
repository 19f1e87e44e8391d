"""The HTML report: one file that needs no network and runs no script."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from limbwise.angles import angle_status
from limbwise.arrays import Floats
from limbwise.motion import Motion
from limbwise.report import chart


def write_report(
    motion: Motion,
    angles: Mapping[str, Floats],
    margins: Mapping[str, Floats],
    summary: Mapping[str, Any],
    path: Path,
) -> None:
    statuses = angle_status(motion)
    groups: dict[str, dict[str, str]] = {}
    for name in angles:
        side, _, rest = name.partition("_")
        paired = side in ("left", "right")
        groups.setdefault(rest if paired else name, {})[side] = name
    charts = [
        {
            "title": title.replace("_", " ").capitalize(),
            "ranges": {side: summary["angles"][name] for side, name in members.items()},
            "plot": chart.plot(
                motion.times,
                {
                    s: chart.Curve(angles[n], margins.get(n), statuses[n])
                    for s, n in members.items()
                },
            ),
        }
        for title, members in groups.items()
    ]
    stretches = sorted([*summary["matches"], *summary["unmatched"]], key=lambda s: s["start"])
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("limbwise.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("report.html").render(
        summary=summary,
        charts=charts,
        stretches=stretches,
        frame=chart.FRAME,
        postures=chart.timeline(motion.times, summary["postures"]),
        gestures=chart.timeline(motion.times, summary["gestures"] or []),
    )
    path.write_text(page, encoding="utf-8", errors="replace")
