"""The speed sweep runs, and keeps its table whole."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import limbwise as lw

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sweep needs Linux")


def test_a_subset_replaces_only_its_own_row(tmp_path, monkeypatch):
    for folder in ("benchmarks", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    monkeypatch.setenv("PYTHONPATH", str(Path(lw.__file__).parents[1]))
    line = [sys.executable, "-m", "benchmarks.sweep", "--write", "lifting.solver"]
    printed = subprocess.check_output(line, cwd=tmp_path, encoding="utf-8")

    def rows(text):
        return [row for row in text.splitlines() if row.startswith("| ")]

    old, new = (rows((root / "docs/speed.md").read_text("utf-8")) for root in (ROOT, tmp_path))
    own = rows(printed)[-1]
    assert own.startswith("| its bone-length solver |")
    assert new == [own if row.startswith("| its bone-length") else row for row in old]
