"""The options of all stages together. docs/reference/settings.md describes them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from limbwise.capture.settings import InputSettings
from limbwise.faces.options import FaceOptions
from limbwise.search.options import MatchOptions
from limbwise.segmentation.options import SegmentOptions
from limbwise.support.checks import error_prefix
from limbwise.support.files import read_toml


@dataclass(frozen=True, kw_only=True)
class Settings(InputSettings):
    """All stages' options: the tables of a `--config` file."""

    match: MatchOptions = field(default_factory=MatchOptions)
    face: FaceOptions = field(default_factory=FaceOptions)
    segment: SegmentOptions = field(default_factory=SegmentOptions)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Returns the settings in a TOML file. An unknown key is an error."""
        tables = read_toml(Path(path))
        with error_prefix(path):
            return cls().updated(tables)
