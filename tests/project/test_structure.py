"""The shape of the package: no cycles, a light import, and extras that name themselves."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import limbwise as lw

ROOT = Path(__file__).parents[2]
EXTRAS = """av cv2 ai_edge_litert PIL platformdirs matplotlib pandas xarray sklearn scipy ezc3d
trimesh distributed flatbuffers"""
#: The three floors. A package uses only those before it.
PACKAGES = (
    *("support", "body"),
    *("formats", "fuzzy", "segmentation", "faces", "capture"),
    *("search", "gestures", "postures", "measures"),
    *("report", "analysis", "batch_analysis", "cli"),
)
#: What stands beside the house.
BESIDE = {"reference", "version", "__main__"}


def python_imports():
    """Those inside functions and for type checking count too."""
    package = ROOT / "python"
    paths = {
        ".".join(path.relative_to(package).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = {f"{node.module}.{alias.name}" for alias in node.names}
                inner.discard("limbwise._core")
                graph[module] |= {name if name in paths else node.module for name in inner}
    return {module: used & paths.keys() for module, used in graph.items()}


def cpp_includes():
    """The packages that each one's headers, sources and bindings include."""
    cpp = ROOT / "cpp"
    owners = {}
    for path in cpp.rglob("*.hpp"):
        package, folder, *rest = path.relative_to(cpp).parts
        owners["/".join(rest if folder == "include" else [package, folder, *rest])] = package
    graph = {}
    for path in cpp.rglob("*.?pp"):
        used = re.findall(r'#include "(.+)"', path.read_text(encoding="utf-8"))
        graph.setdefault(path.relative_to(cpp).parts[0], set()).update(owners[h] for h in used)
    return graph


def python_packages():
    """Tests may use the reference, but no part of the product does."""
    graph = {}
    for module, used in python_imports().items():
        if (package := part_of(module)) not in BESIDE:
            graph.setdefault(package, set()).update(map(part_of, used))
    return {package: used - {"version"} for package, used in graph.items() if package}


def part_of(module):
    return "".join(module.split(".")[1:2])


@pytest.mark.parametrize("graph_of", [python_packages, cpp_includes])
def test_a_package_uses_only_those_before_it(graph_of):
    for package, used in graph_of().items():
        allowed = set(PACKAGES[: PACKAGES.index(package) + 1])
        assert used - allowed <= ({""} if package == "cli" else set()), package


def test_each_package_has_its_tests_and_its_place_in_the_manual():
    packages = set(PACKAGES) - {"batch_analysis"}
    tested = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    manual = (ROOT / "docs/development/source.md").read_text(encoding="utf-8")
    assert tested == packages | {"project"}
    assert all(f"`{package}`" in manual for package in packages)


def test_no_module_depends_on_itself():
    graph = {module: used - {module} for module, used in python_imports().items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 100


def without_extras(code, folder):
    blocking = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS.split()}))"
    command = [sys.executable, "-c", f"{blocking}\nimport limbwise as lw\n{code}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_only_the_estimators_need_an_extra_to_be_named():
    estimators = {"DRFNNClassifier", "DRFNNRegressor", "SOFNNRegressor", "GestureClassifier"}
    code = f"for name in {sorted(set(lw.__all__) - estimators)}: getattr(lw, name)"
    assert without_extras(f"{code}\nfrom limbwise.cli import main; main(['-h'])", ROOT).stderr == ""


def test_importing_loads_no_part():
    code = "print(*sorted(name for name in sys.modules if name.startswith('limbwise')))"
    assert without_extras(code, ROOT).stdout.split() == ["limbwise", "limbwise.version"]


NEEDING_EXTRAS = {
    "lw.detect('a.mp4')": "video",
    "lw.detect('a.mp4', lw.MarkerOptions())": "video",
    "list(lw.segment('a.mp4'))": "video",
    "lw.write_motion(motion, 'b.mp4')": "video",
    "run('live a.mp4')": "video",
    "run('watch a.mp4')": "video",
    "run('demo')": "video",
    "run('segment a.mp4 -o out')": "video",
    "motion.plot()": "plot|notebook",
    "motion.to_pandas()": "notebook",
    "motion.to_xarray()": "notebook",
    "lw.DRFNNRegressor": "learn",
    "lw.GestureClassifier": "learn",
    "run('analyze a.mp4 --scheduler nowhere')": "dask",
}


def test_a_missing_extra_names_the_command_that_installs_it(tmp_path):
    (tmp_path / "a.mp4").write_text("a video")
    code = f"""
from limbwise import cli
from limbwise.body import mannequin
motion = mannequin.routine()
def run(line):
    args = cli.parser_for(line.split()).parse_args(line.split())
    args.run(args)
for call in {list(NEEDING_EXTRAS)}:
    try:
        eval(call)
    except ImportError as error:
        print(error)
"""
    done = without_extras(code, tmp_path)
    assert done.stderr == ""
    for (call, extra), line in zip(NEEDING_EXTRAS.items(), done.stdout.splitlines(), strict=True):
        assert re.search(rf'pip install "limbwise\[({extra})\]"', line), call
