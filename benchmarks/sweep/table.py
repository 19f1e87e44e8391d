"""A pytest plugin that makes the benchmarks' best times the table in docs/methods/speed.md."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/methods/speed.md"
BEGIN, END = "<!-- make bench writes from here -->\n", "<!-- to here -->\n"
HEAD = f"| task | sizes | Python | C++ | command | reference | best peer | of peak |\n{'|---' * 8}|"
PARTS = """test_peaks test_video test_lifting test_analysis test_notebooks test_reading test_writing
test_libraries test_search test_fuzzy test_gestures test_segmentation test_faces"""


def _rounded(value):
    """To two significant digits, or three where that needs no decimals."""
    value = float(f"{value:.{3 if value >= 100 else 2}g}")
    return f"{value:,.0f}" if value >= 10 else f"{value:g}"


def _count(size):
    large = [(size / scale, mark) for scale, mark in ((1e6, "M"), (1e3, "k")) if size >= scale]
    return "{:.3g}{}".format(*large[0]) if large else str(size)


def _label(task):
    return task.title + ", all cores" * task.all_cores


def _rate(benchmark):
    return benchmark.extra_info["work"] / benchmark.stats["min"]


def _row(task, benchmarks, peaks):
    """`benchmarks` are by size and way. Those that were skipped have no `stats`."""
    ms = {case: 1e3 * one.stats["min"] for case, one in benchmarks.items() if one.stats}

    def cell(way, size):
        if way not in ("reference", "peer") or (size, "python") not in ms:
            return _rounded(ms[size, way])
        ratio = ms[size, way] / ms[size, "python"]
        return f"{_rounded(ms[size, way])} ({_rounded(ratio)}\N{MULTIPLICATION SIGN})"

    *times, peer = (
        " / ".join(cell(way, size) for size in task.sizes if (size, way) in ms)
        for way in ("python", "cpp", "command", "reference", "peer")
    )
    share = ""
    for (size, _), one in benchmarks.items():
        if name := one.extra_info.get("peer"):
            peer = f"{name}: {peer or 'not installed'}"
        if size == "large" and (peak := one.extra_info.get("peak")) in peaks:
            share = f"{_rate(one) / peaks[peak]:.0%} of {peak}"
    timed = {size for size, _ in ms}
    sizes = " / ".join(_count(count) for size, count in task.sizes.items() if size in timed)
    return f"| {' | '.join([_label(task), f'{sizes} {task.unit}', *times, peer, share])} |"


def _processor():
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = re.sub(r"\((R|TM)\)| Processor| CPU", "", name[1]) if name else "unnamed processor"
    return model.replace("@", "at").strip()


def _heading(peaks, clock):
    unit = "Milliseconds of processor time" if "process" in clock else "Milliseconds"
    line = f"{unit} on one of {len(os.sched_getaffinity(0))} cores of an {_processor()}.\n"
    if len(peaks) == 3:
        line += (
            "That core's peaks are {} billion float and {} billion double operations a second,\n"
            "and {} GB a second from memory.\n"
        ).format(*(_rounded(peaks[kind] / 1e9) for kind in ("float", "double", "memory")))
    return f"{line}\n{HEAD}"


def _write(heading, rows, tasks):
    """A row that did not run stays, and names its processor if that is not the heading's."""
    before, old, after = re.split(f"{BEGIN}|{END}", PAGE.read_text("utf-8"))
    earlier, kept = re.search(r"cores of an (.*)\.", old)[1], {}
    for line in old.splitlines():
        if len(cells := line.split(" | ")) > 1:
            if earlier != _processor() and ", on an " not in cells[1]:
                cells[1] += f", on an {earlier}"
            kept[cells[0][2:]] = " | ".join(cells)
    lines = filter(None, (rows.get(task) or kept.get(_label(task)) for task in tasks))
    table = "\n".join([heading, *lines])
    PAGE.write_text(f"{before}{BEGIN}\n{table}\n\n{END}{after}", "utf-8")


class Table:
    def __init__(self, config):
        self.options, self.peaks = config.option, {}
        #: By task: the number of its cases, and the benchmarks of those that ran and did not fail.
        self.cases, self.ran = Counter(), defaultdict(dict)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items):
        order = {name: place for place, name in enumerate(PARTS.split())}
        items.sort(key=lambda item: order.get(item.path.stem, len(order)))
        if self.options.write and not order.keys() <= {item.path.stem for item in items}:
            raise pytest.UsageError("--write needs the whole folder; choose its rows with -k")
        self.cases.update(mark.args[0] for item in items for mark in item.iter_markers("task"))
        peaks = [item for item in items if item.path.stem == "test_peaks"]
        yield
        if self.options.write:  # The heading and the last column need them, whatever -k says.
            items[:0] = [item for item in peaks if item not in items]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        report = yield
        if report.when == "call" and not report.failed:
            benchmark = item.funcargs.get("benchmark")
            if mark := item.get_closest_marker("task"):
                self.ran[mark.args[0]][tuple(item.callspec.id.split("-"))] = benchmark
            elif item.path.stem == "test_peaks" and benchmark.stats:
                self.peaks[benchmark.extra_info["peak"]] = _rate(benchmark)
        return report

    def pytest_terminal_summary(self, terminalreporter):
        peaks = self.peaks | ({"double": self.peaks["float"] / 2} if "float" in self.peaks else {})
        timed = {task: own for task, own in self.ran.items() if any(b.stats for b in own.values())}
        rows = {task: _row(task, benchmarks, peaks) for task, benchmarks in timed.items()}
        if not rows:
            return
        heading = _heading(peaks, str(self.options.benchmark_timer))
        terminalreporter.write_line("\n".join([heading, *rows.values()]))
        if self.options.write:
            whole = {task: rows[task] for task in rows if len(timed[task]) == self.cases[task]}
            if whole:
                _write(heading, whole, self.cases)
            terminalreporter.write_line(f"\nRows that ran whole, and were written: {len(whole)}.")
