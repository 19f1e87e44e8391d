"""Every benchmark runs, and `make bench` keeps its table whole."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import limbwise as lw

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sweep needs Linux")


def python(folder, *arguments):
    found = os.pathsep.join([str(Path(lw.__file__).parents[1]), os.getenv("PYTHONPATH", "")])
    own = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    how = {"cwd": folder, "env": own | {"PYTHONPATH": found}, "encoding": "utf-8"}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bench(folder, *arguments):
    return python(folder, "-m", "pytest", "-p", "no:cacheprovider", "benchmarks", *arguments)


def rows(text):
    """Each one's cells, by its task."""
    found = [line.split(" | ") for line in text.splitlines() if line.count(" | ") == 7]
    return {cells[0][2:]: cells[1:] for cells in found}


def test_every_benchmark_gives_the_right_answer_at_its_least_size():
    # Peers that are installed would compile for a minute.
    printed = bench(ROOT, "--benchmark-disable", "-k", "tiny and not peer", "-rs")
    assert int(re.search(r"(\d+) passed", printed)[1]) >= 85
    assert all(re.search("--clip|core_sweep", why) for why in re.findall("SKIPPED.*", printed))


def test_only_rows_that_ran_whole_are_replaced_and_the_rest_keep_their_processor(tmp_path):
    shutil.copytree(ROOT / "benchmarks", tmp_path / "benchmarks")
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    (page := tmp_path / "docs/methods/speed.md").parent.mkdir(parents=True)
    text = re.sub(", on an [^|]*(?= )", "", (ROOT / "docs/methods/speed.md").read_text("utf-8"))
    page.write_text(text := re.sub("cores of an .*", "cores of an Abacus.", text, count=1), "utf-8")
    chosen = "disturbance_pruning or (ebf_layer and tiny)"
    printed = rows(bench(tmp_path, "--write", "--benchmark-max-time=0.001", "-k", chosen))
    old, new = rows(text), rows(page.read_text("utf-8"))
    own = "its disturbances, for pruning"
    assert new[own] == printed[own] and new[own][4].count(" / ") == 2
    assert "cores of an Abacus" not in page.read_text("utf-8")
    assert list(new) == list(old) and "EBF layer, 16 inputs, 30 rules" in printed
    for task in old.keys() - {own, "task"}:
        assert new[task] == [old[task][0] + ", on an Abacus", *old[task][1:]]
