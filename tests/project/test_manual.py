"""Every example in the README and the manual runs, and every link leads somewhere."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from limbwise.cli import main
from limbwise.formats.video.reader import Video
from manual_inputs import make_files, variables

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def examples_of(page):
    """Each one's kind and text, in order."""
    for language, text in _BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in ("python", "toml"):
            yield language, text
        else:
            for line in re.findall(r"^(?:\$ )?limbwise (.*)", text.replace("\\\n", ""), re.M):
                yield "command", line


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples_of(p))], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch, request, capsys):
    examples = list(examples_of(page))
    words = {word for _, text in examples for word in re.findall(r"[\w.-]+", text)}
    if any(word.endswith(".mp4") for word in words):
        request.getfixturevalue("models")
    make_files(words | ({"clip.mp4"} if words & {"live", "--live", "watch"} else set()), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Video, "open_live", lambda _: Video.open("clip.mp4"))  # for a camera
    scope = variables()
    for kind, text in examples:
        if kind == "python":
            exec(compile(text, page.name, "exec"), scope)
        elif kind == "toml":
            assert tomllib.loads(text)
        else:
            status = main(shlex.split(text, comments=True))
            assert status == 0, f"limbwise {text}: {capsys.readouterr().err}"


def _anchors(page):
    text = _BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", _BLOCK.sub("", page.read_text(encoding="utf-8")))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in _anchors(target), link


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8")))
    assert listed == {page.name for page in PAGES[2:]}
