"""The argument that names a Python file with the user's own detector.

It runs code, so no settings file, result or library can stand for it.
"""

import argparse
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from limbwise._core import InputError
from limbwise.support.cached_property import cached_property
from limbwise.support.files import require_file


class DetectorFile:
    """Stands for the module, which is run when first needed, in the process that needs it."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path).absolute()
        self.__name__ = self._path.stem

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return DetectorFile, (self._path,)

    @property
    def names(self) -> Any:
        return self._module.names

    @property
    def detect(self) -> Any:
        return self._module.detect

    @cached_property
    def _module(self) -> ModuleType:
        require_file(self._path)
        spec = spec_from_file_location(f"_detector_{self.__name__}", self._path)
        if spec is None or spec.loader is None:
            raise InputError(f"--detector takes a Python file, not {self._path.name}")
        module = sys.modules[spec.name] = module_from_spec(spec)
        if (folder := str(self._path.parent)) not in sys.path:  # for the modules beside it
            sys.path.append(folder)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            raise InputError(f"{self._path}: {type(error).__name__}: {error}") from error
        return module


def add_detector(parser: argparse.ArgumentParser) -> None:
    own = "a Python file with your own pose model, in place of BlazePose; it is run"
    parser.add_argument("--detector", type=DetectorFile, metavar="FILE", help=own)
