"""A motion in a line of text, and in a small table."""

from html import escape

import numpy as np
from numpy.typing import NDArray

from limbwise.body.interpolation import even_rate
from limbwise.body.palette import BLUE
from limbwise.body.skeleton import MotionData, Status
from limbwise.support.formatting import counted

_MAX_JOINTS = 60
_COLOURS = {Status.SEEN: BLUE, Status.INFERRED: "#e0a030", Status.MISSING: "#8884"}


def _facts(motion: MotionData) -> list[str]:
    times, status = motion.times, motion.status
    facts = [counted(len(times), "frame"), f"{times[-1] - times[0]:.2f} s"]
    facts.append(counted(len(motion.names), "joint"))
    if times[0] != 0:
        facts[1] += f" from {times[0]:.2f} s"
    if len(times) > 1:
        rate = even_rate(times)
        facts.append(f"{rate:.4g} frames/s" if rate else "uneven steps")
    for kind in (Status.INFERRED, Status.MISSING):
        if count := np.count_nonzero(status == kind):
            share = count / status.size
            facts.append(f"{'under 1%' if share < 0.01 else f'{share:.0%}'} {kind.name.lower()}")
    if (cameras := sum(view.camera is not None for view in motion.views)) > 1:
        facts.append(f"from {cameras} cameras")
    elif motion.camera:
        facts.append("from a moving camera" if motion.camera.moves else "from a fixed camera")
    if len(motion.cuts):
        facts.append(counted(len(motion.cuts) + 1, "shot"))
    if motion.assumed_height:
        facts.append(f"height assumed {motion.assumed_height:.2f} m")
    return facts


def as_text(motion: MotionData) -> str:
    return f"<Motion: {', '.join(_facts(motion))}>"


def _row(motion: MotionData, joint: int, status: NDArray[np.uint8]) -> str:
    shares = {kind: float(np.mean(status == kind)) for kind in _COLOURS}
    bar = "".join(
        f'<span style="width:{share:.1%};background:{_COLOURS[kind]}"></span>'
        for kind, share in shares.items()
    )
    cells = [f'<div style="display:flex;width:7em;height:.7em">{bar}</div>']
    cells += [f"{share:.0%}" for share in shares.values()]
    if motion.margins is not None:
        margins = motion.margins[:, joint][~np.isnan(motion.margins[:, joint])]
        cells.append(f"{1000 * np.median(margins):.0f} mm" if len(margins) else "")
    # A notebook would typeset a name between dollar signs as a formula.
    name = escape(motion.names[joint]).replace("$", "<span>$</span>")
    return f"<tr><th>{name}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def as_html(motion: MotionData) -> str:
    headings = ["joint", "", *(kind.name.lower() for kind in _COLOURS)]
    headings += [] if motion.margins is None else ["usual margin"]
    status = motion.status.T[:_MAX_JOINTS]
    rows = "".join(_row(motion, joint, codes) for joint, codes in enumerate(status))
    more = len(motion.names) - len(status)
    return (
        f"<details><summary><b>Motion</b>: {', '.join(_facts(motion))}</summary><table>"
        f"<thead><tr>{''.join(f'<th>{text}</th>' for text in headings)}</tr></thead>"
        f"<tbody>{rows}</tbody></table>{f'and {more} more joints' if more else ''}</details>"
    )
