"""Jumps: both feet off the floor while the body falls freely."""

from typing import Any

from limbwise.body.curves import Flags
from limbwise.measures.results import Jump
from limbwise.measures.signals import Signals


def find_jumps(signals: Signals, stepping: Flags) -> list[Jump]:
    """Jumps outside the rows that `stepping` flags."""
    unknown: dict[str, Any] = {} if signals.travels else {"distance": None}
    return [Jump(**fields | unknown) for fields in signals.core.jumps(stepping)]
