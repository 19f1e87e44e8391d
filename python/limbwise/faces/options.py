"""Options of cleaning a scan."""

from dataclasses import dataclass

from limbwise._core import faces


@dataclass(frozen=True, kw_only=True)
class FaceOptions:
    """Cleaning a 3D scan."""

    #: A spike stands further from its neighbours' plane than this many times their spread.
    spike_height: float = faces.OPTIONS["spike_height"]
    #: An axis is filtered if its noise is over this share of the distance between vertices.
    noise_threshold: float = faces.OPTIONS["noise_threshold"]
    #: The widest hole that is filled, as a share of the scan's diagonal.
    widest_hole: float = faces.OPTIONS["widest_hole"]
    #: How many measured vertices set the height of a new one.
    hole_neighbours: int = faces.OPTIONS["hole_neighbours"]

    def __post_init__(self) -> None:
        faces.OPTIONS.check(vars(self))
