"""Results as JSON."""

import json
import math
import os
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any


def to_json_data(value: Any) -> Any:
    """Lists and dicts, with numbers to three decimals and None for NaN."""
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 3)
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {name: to_json_data(entry) for name, entry in value.items()}
    return [to_json_data(entry) for entry in value] if isinstance(value, tuple | list) else value


def write_json(content: dict[str, Any], path: Path) -> None:
    text = json.dumps(content, indent=2, allow_nan=False, default=os.fspath)
    path.write_text(text + "\n", encoding="utf-8")
