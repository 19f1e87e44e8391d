"""Rises from a seat."""

from limbwise.measures.results import SitToStand
from limbwise.measures.signals import Signals


def find_sit_to_stands(signals: Signals, has_seat: bool = False) -> list[SitToStand]:
    """With `has_seat` the user vouches for one, so that touching it is enough."""
    return [SitToStand(**fields) for fields in signals.core.sit_to_stands(has_seat)]
