"""Frames from an array, a video file or a folder of pictures, read as often as needed."""

import os
import re
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise._core.support import MOST_PIXELS
from limbwise.segmentation.live import Image, checked_frame
from limbwise.support.extras import needs
from limbwise.support.files import check_file, reading

if TYPE_CHECKING:
    from limbwise.formats.video.picture import Picture

Source = str | os.PathLike[str] | Iterable[ArrayLike]

_PICTURES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")


@dataclass(frozen=True)
class SourceFrame:
    #: Makes the pixels. Learning the background needs those of a few frames only.
    read: Callable[[], Image]
    time: float | None = None
    #: How many frames the source expects to have.
    among: int | None = None
    #: A video's own, which a detector reads without making all of the pixels.
    picture: "Picture | None" = None

    def size(self) -> tuple[int, ...]:
        return self.picture.size if self.picture else self.read().shape[1::-1]


def numbered_pictures(folder: Path) -> dict[int, Path]:
    """A folder's pictures by the last number in their names, in order."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of pictures")
    found: dict[int, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in _PICTURES or path.name.startswith("."):
            continue
        if not (numbers := re.findall("[0-9]+", path.stem)):
            raise InputError(f"{path} has no frame number in its name")
        if (other := found.setdefault(int(numbers[-1]), path)) != path:
            raise InputError(f"{other} and {path.name} have the same frame number")
    if not found:
        raise InputError(f"{folder} holds no pictures")
    return dict(sorted(found.items()))


def _check_header(path: Path) -> None:
    """OpenCV would decode a thousand million pixels before it told their number."""
    with needs("video", "pictures"):
        from PIL import Image as Pillow

    pixels = 0
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(path, formats=_FORMATS) as image:
            pixels = image.width * image.height
    except Pillow.DecompressionBombError:
        pixels = MOST_PIXELS + 1
    except (OSError, SyntaxError, ValueError):
        pass  # OpenCV judges damage.
    if pixels > MOST_PIXELS:
        raise InputError("it has over 8192x8192 pixels")


def read_picture(path: Path, grey: bool = False) -> Image:
    import limbwise.formats.video  # noqa: F401, I001  (It names the extra to install.)
    import cv2

    with reading(path):
        check_file(path)
        _check_header(path)
        data = np.fromfile(path, np.uint8)
    try:
        image = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR)
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"{path} is not a picture, or is damaged")
    return checked_frame(image if grey else cv2.cvtColor(image, cv2.COLOR_BGR2RGB))


def can_repeat(source: Source) -> bool:
    return isinstance(source, str | os.PathLike | np.ndarray | Sequence)


def check_source(source: Source) -> None:
    """What can be told without reading a frame."""
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source):
            raise InputError(f"{os.fspath(source)} does not exist")
    elif isinstance(source, np.ndarray):
        if source.ndim not in (3, 4) or source.shape[2] <= 4:
            raise InputError(
                f"frames has shape {source.shape}, expected (time, height, width, 3) "
                "or (time, height, width)"
            )
    elif not isinstance(source, Iterable):
        raise InputError(f"frames must be arrays or a path, not {type(source).__name__}")


def frames_of(source: Source) -> Generator[SourceFrame, None, None]:
    if not isinstance(source, str | os.PathLike):
        count = len(source) if isinstance(source, np.ndarray | Sequence) else None
        for frame in source:
            yield SourceFrame(partial(checked_frame, frame), among=count)
    elif os.path.isdir(source):
        paths = numbered_pictures(Path(source)).values()
        for path in paths:
            yield SourceFrame(partial(read_picture, path), among=len(paths))
    else:
        from limbwise.formats.video.reader import Video

        with Video.open(source) as video:
            count = video.expected_frames
            for picture in video.pictures():
                yield SourceFrame(picture.whole, picture.time, count, picture)
