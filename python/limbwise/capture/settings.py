"""The options of every stage that reads an input, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from limbwise._core import InputError
from limbwise.capture.options import DetectOptions, LiftOptions, MarkerOptions
from limbwise.formats.options import ReadOptions
from limbwise.support.checks import check_type


@dataclass(frozen=True, kw_only=True)
class InputSettings:
    files: ReadOptions = field(default_factory=ReadOptions)
    detect: DetectOptions = field(default_factory=DetectOptions)
    markers: MarkerOptions = field(default_factory=MarkerOptions)
    lift: LiftOptions = field(default_factory=LiftOptions)

    def updated(self, tables: Mapping[str, Any]) -> Self:
        """Returns a copy with the values in `tables`, such as {"lift": {"height": 1.8}}."""
        _check_keys(tables, self, "table")
        stages = {}
        for name, table in tables.items():
            check_type(name, table, Mapping, f"a table, [{name}]")
            _check_keys(table, getattr(self, name), f"[{name}] setting")
            stages[name] = replace(getattr(self, name), **table)
        return replace(self, **stages)


def _check_keys(table: Mapping[str, Any], options: Any, noun: str) -> None:
    known = [entry.name for entry in fields(options)]
    for key in table:
        if key not in known:
            raise InputError(f"unknown {noun} {key!r}; there are {', '.join(known)}")


def changes_in(settings: InputSettings, usual: InputSettings) -> dict[str, Any]:
    """The values that differ from those in `usual`, by names such as "lift.height"."""
    return {
        f"{table}.{name}": value
        for table, defaults in vars(usual).items()
        for name, value in vars(getattr(settings, table)).items()
        if value != getattr(defaults, name)
    }


def as_tables(changes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """From what `changes_in` gives to what `updated` takes."""
    tables: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        table, _, name = key.partition(".")
        tables.setdefault(table, {})[name] = value
    return tables
