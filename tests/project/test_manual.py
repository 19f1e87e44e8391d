"""Every example in the README and the manual runs, and every link leads somewhere.

`make docs` checks the site's own links, and that it lists every page.
"""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from limbwise.cli import main
from limbwise.formats.video.reader import Video
from manual_inputs import make_files, variables

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples_of(page):
    """Each one's kind and text, in order. A `text` block shows the output of the one before."""
    is_runnable = False
    for language, text in _BLOCK.findall(page.read_text(encoding="utf-8")):
        lines = re.findall(r"^(?:\$ )?limbwise (.*)", text.replace("\\\n", ""), re.M)
        if language in ("python", "toml"):
            yield language, text
        elif language == "text" and is_runnable and not text.startswith("samples/clinic/"):
            yield "output", text
        yield from (("command", line) for line in lines if language != "python")
        is_runnable = language == "python" or bool(lines)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    assert main(["demo", "--samples", "-o", str(folder)]) == 0
    return folder


def _without_measurements(output):
    """Whole numbers before a word are counts, which must hold on any processor."""
    lines = [line for line in output.splitlines() if not line.startswith("  ")]
    return [re.sub(r" *\d+\.\d+", " #", line) for line in lines]


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples_of(p))], ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch, request, capsys):
    examples = list(examples_of(page))
    words = {word for _, text in examples for word in re.findall(r"[\w.-]+", text)}
    if "demo" in words or any(word.endswith(".mp4") for word in words):
        request.getfixturevalue("models")
    if "--samples" not in words:
        live = {"clip.mp4"} if words & {"live", "--live", "watch"} else set()
        make_files(words | live, tmp_path)
        monkeypatch.setattr(Video, "open_live", lambda _: Video.open("clip.mp4"))  # for a camera
    monkeypatch.chdir(tmp_path)
    scope = variables()
    for kind, text in examples:
        printed = capsys.readouterr().out
        if kind == "output":
            assert _without_measurements(printed) == _without_measurements(text)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), scope)
        elif kind == "toml":
            assert tomllib.loads(text)
        elif text == "demo --samples":
            shutil.copytree(request.getfixturevalue("samples"), "samples")
        else:
            status = main(shlex.split(text, comments=True))
            assert status == 0, f"limbwise {text}: {capsys.readouterr().err}"


def _anchors(page):
    text = _BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", _BLOCK.sub("", page.read_text(encoding="utf-8")))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in _anchors(target), link
