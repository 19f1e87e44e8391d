"""The timeline's lanes and its legend as HTML. `scripts/lanes.js` moves them."""

from collections.abc import Mapping

from markupsafe import Markup, escape

from limbwise.report.lanes import Bar, posture_look
from limbwise.support.formatting import length_of_time


def _bar(bar: Bar, first: float, length: float) -> str:
    left, width = 100 * (bar.start - first) / length, 100 * (bar.end - bar.start) / length
    look = bar.look + " unsure" * bar.unsure + " thin" * (width < 1)
    return (
        f'<i class="{look}" data-start="{bar.start:.3f}" data-end="{bar.end:.3f}"'
        f' style="left:{left:.5f}%;width:{width:.5f}%" title="{escape(bar.detail)}">'
        f"<span>{escape(bar.label)}</span></i>\n"
    )


def timeline(
    lanes: Mapping[str, list[Bar]], postures: Mapping[str, float], first: float, length: float
) -> Markup:
    """`postures` are the seconds spent in each. The recording lasts `length` from `first`."""
    if not lanes:
        return Markup()
    rows = "".join(
        f'<div class="lane"><h3>{title}<output aria-live="off"></output></h3><div>'
        f'<div class="bars">{"".join(_bar(bar, first, length or 0.01) for bar in bars)}</div>'
        "</div></div>"
        for title, bars in lanes.items()
    )
    keys = {posture_look(name): f"{name} {length_of_time(s)}" for name, s in postures.items()}
    if "View" in lanes:
        keys["inferred"] = "partly hidden"
    if any(bar.unsure for bars in lanes.values() for bar in bars):
        keys["unsure"] = "unsure or inferred"
    legend = " ".join(
        f'<span><i class="key band {k}"></i>{text}</span>' for k, text in keys.items()
    )
    return Markup(
        f'<div class="timeline"><div class="track">{rows}<div class="axis"></div>'
        f'<div class="needle"></div></div></div><p class="help legend">{legend}</p>'
    )
