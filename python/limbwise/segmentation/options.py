"""Options of segmentation."""

from dataclasses import dataclass

from limbwise._core import segmentation


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    """Cutting moving people out of fixed-camera video."""

    #: A change counts as foreground from this many standard deviations of the noise.
    threshold: float = segmentation.OPTIONS["threshold"]
    #: Larger frames are shrunk by a whole factor; their outlines are then redrawn at full size.
    working_pixels: int = segmentation.OPTIONS["working_pixels"]
    #: Leave shadows out of the masks.
    shadows: bool = segmentation.OPTIONS["shadows"]
    #: Filter noise along x and y.
    denoise: bool = segmentation.OPTIONS["denoise"]
    #: Let the previous frame's mask count as evidence.
    previous_frame: bool = segmentation.OPTIONS["previous_frame"]
    #: Let the skeletons of people who stay on one spot count as evidence.
    skeletons: bool = segmentation.OPTIONS["skeletons"]
    #: What is labelled: merged "regions", unmerged "pieces", or single "pixels".
    unit: str = segmentation.OPTIONS["unit"]

    def __post_init__(self) -> None:
        segmentation.OPTIONS.check(vars(self))
