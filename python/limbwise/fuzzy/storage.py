"""A network as the arrays of a model file. docs/reference/models.md lists them."""

from collections.abc import Mapping
from typing import Any

from limbwise._core.fuzzy import Network

KIND, VERSION = "fuzzy", 1
_PARTS = ["centres", "widths", "weights", "extremes"]
_PARTS += ["input_means", "input_scales", "output_means", "output_scales"]


def network_from(arrays: Mapping[str, Any]) -> Network:
    """The inverse of `Network.arrays`."""
    parts = {name: arrays[name] for name in _PARTS}
    return Network(**parts, classes=bool(arrays["classes"]))
