"""Results as JSON."""

import json
import math
import os
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin


def to_json_data(value: Any) -> Any:
    """Lists and dicts, with numbers to three decimals and None for NaN."""
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 3)
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {name: to_json_data(entry) for name, entry in value.items()}
    return [to_json_data(entry) for entry in value] if isinstance(value, tuple | list) else value


def from_json_data(kind: Any, value: Any) -> Any:
    """`to_json_data` undone. A field that an older file lacks gets its default, or else None."""
    if type(value) not in (list, dict):
        return value
    inner = get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            **{
                own.name: from_json_data(own.type, value.get(own.name))
                for own in fields(kind)
                if own.name in value or own.default is own.default_factory is MISSING
            }
        )
    if get_origin(kind) is tuple:
        return tuple(from_json_data(inner[0], entry) for entry in value)
    if get_origin(kind) is dict:
        return {name: from_json_data(inner[1], entry) for name, entry in value.items()}
    return from_json_data(inner[0], value) if isinstance(kind, UnionType) else value


def write_json(content: dict[str, Any], path: Path) -> None:
    text = json.dumps(content, indent=2, allow_nan=False, default=os.fspath)
    path.write_text(text + "\n", encoding="utf-8")
