"""Commands take `--person`, and say whom they took."""

import json

import numpy as np
import pytest

import gesturing
import limbwise as lw
import recordings
from limbwise.cli import main

OPTIONS = ["--fps", "30", "--image-size", "1920x1080", "--layout", "body25"]


@pytest.fixture
def pair(tmp_path):
    near = recordings.filmed("body25", 1)
    far = near[::-1] * [0.5, 0.5, 1]
    recordings.openpose(tmp_path / "pair", np.stack([near, far], axis=1))
    return str(tmp_path / "pair")


def test_index_and_search(pair, tmp_path, capsys):
    library = str(tmp_path / "library")
    assert main(["index", library, pair, *OPTIONS, "--person", "2"]) == 0
    assert "shows 2 people; using person 2" in capsys.readouterr().err
    for person, choice in [(1, []), (2, ["--person", "2"])]:
        assert main(["search", library, pair, *OPTIONS, *choice, "--json"]) == 0
        output = capsys.readouterr()
        assert f"using person {person}" in output.err
        assert (json.loads(output.out)[0]["distance"] < 0.1) == (person == 2)
    assert lw.Library(library).names == ["pair"]


def test_recognize(pair, tmp_path, capsys):
    gesturing.trained().save(tmp_path / "model")
    command = ["recognize", str(tmp_path / "model"), pair, *OPTIONS, "--person"]
    assert main([*command, "2"]) == 0
    assert "using person 2" in capsys.readouterr().err
    assert main([*command, "3"]) == 1
    assert "no person 3" in capsys.readouterr().err
    assert main([*command, "2", "--live"]) == 1
    assert "does not apply to a live stream" in capsys.readouterr().err
