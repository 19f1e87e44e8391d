"""The figures as a Markdown table, and its place in docs/speed.md."""

import re
from pathlib import Path

from . import ROOT
from .tasks import TASKS

PAGE = ROOT / "docs" / "speed.md"
BEGIN, END = "<!-- make bench writes from here -->\n", "<!-- to here -->\n"
HEAD = (
    "| task | sizes | Python | C++ | command | reference | best peer | of peak |\n"
    + "|---" * 8
    + "|\n"
)


def rounded(value):
    """To two significant digits, or three where that needs no decimals."""
    value = float(f"{value:.{3 if value >= 100 else 2}g}")
    return f"{value:,.0f}" if value >= 10 else f"{value:g}"


def _count(size):
    large = [(size / scale, mark) for scale, mark in ((1e6, "M"), (1e3, "k")) if size >= scale]
    return "{:.3g}{}".format(*large[0]) if large else str(size)


def _label(task):
    return task.title + ", all cores" * task.all_cores


def row(task, figures, peaks):
    """`figures` holds those of each size that ran, by its name."""

    def times(way):
        each = [one.seconds.get(way) for one in figures.values()]
        return " / ".join(rounded(1e3 * s) if s else "-" for s in each) if any(each) else ""

    def rival(way):
        seconds, ours = usual.seconds[way], usual.seconds["python"]
        return f"{rounded(1e3 * seconds)} ({rounded(seconds / ours)}\N{MULTIPLICATION SIGN})"

    reference = peer = share = ""
    if usual := figures.get("usual"):
        reference = rival("reference") if "reference" in usual.seconds else ""
        if usual.peer_name:
            found = rival("peer") if "peer" in usual.seconds else "not installed"
            peer = f"{usual.peer_name}: {found}"
    if peaks and (large := figures.get("large")) and large.work and large.work[0] in large.seconds:
        way, peak, amount = large.work
        share = f"{amount / large.seconds[way] / peaks[peak]:.0%} of {peak}"
    sizes = f"{' / '.join(map(_count, task.sizes))} {task.unit}"
    cells = [_label(task), sizes, *map(times, ("python", "cpp", "command")), reference, peer, share]
    return f"| {' | '.join(cells)} |\n"


def machine(peaks, cores, is_processor_time):
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = re.sub(r"\((R|TM)\)| Processor| CPU", "", name[1]) if name else "unnamed processor"
    unit = "Milliseconds of processor time" if is_processor_time else "Milliseconds"
    line = f"{unit} on one of {cores} cores of an {model.replace('@', 'at')}."
    if peaks:
        line += (
            "\nThat core's peaks are {} billion float and {} billion double operations a second,\n"
            "and {} GB a second from memory."
        ).format(*(rounded(peaks[kind] / 1e9) for kind in ("float", "double", "memory")))
    return line + "\n"


def write(rows, heading):
    """Replaces the rows of the tasks that ran, and keeps the others."""
    before, rest = PAGE.read_text("utf-8").split(BEGIN)
    old, after = rest.split(END)
    kept = {line.split(" | ")[0][2:]: line for line in old.splitlines(keepends=True)}
    lines = [rows.get(task.name) or kept.get(_label(task), "") for task in TASKS]
    PAGE.write_text(f"{before}{BEGIN}\n{heading}\n{HEAD}{''.join(lines)}\n{END}{after}", "utf-8")
