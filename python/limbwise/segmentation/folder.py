"""The files that `limbwise segment` writes, and which of those in a folder it may replace."""

import json
import re
from functools import cache
from pathlib import Path

from limbwise.support.outputs import Outputs, start_of

MASKS, OVERLAY, PEOPLE, SUMMARY = "masks", "overlay.mp4", "people.csv", "summary.json"
PEOPLE_COLUMNS = ("frame", "time", "person", "left", "top", "right", "bottom")
_ONE_BIT_GREY = re.compile(rb"\x89PNG.{8}IHDR.{8}\x01\x00", re.DOTALL)


def results_in(folder: Path, source: Path, with_overlay: bool) -> Outputs:
    def masks() -> list[Path]:
        return [p for p in (folder / MASKS).glob("*.png") if re.fullmatch("[0-9]{6,}", p.stem)]

    def places() -> list[Path]:
        usual = (SUMMARY, PEOPLE, OVERLAY, f"{MASKS}/000000.png")
        return [*(folder / name for name in usual), *sorted(masks())]

    @cache
    def spare_masks() -> int | None:
        """How many more there are than the summary says. None without a summary of ours."""
        try:
            summary = json.loads(start_of(folder / SUMMARY, 1 << 24))
            is_ours = summary.keys() >= {"input", "tracks", "camera_moves", "causal", "settings"}
            return len(masks()) - summary["frames"] if is_ours else None
        except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
            return None

    def recognises(path: Path) -> bool:
        if (spare := spare_masks()) is None or path.name == SUMMARY:
            return spare is not None
        if path.name == PEOPLE:
            return start_of(path).startswith(f"{','.join(PEOPLE_COLUMNS)}\r\n".encode())
        if path.name == OVERLAY:  # x264 notes its settings after the index of frames.
            return bool(re.search(rb" subme=0 [ -~]* crf=23\.0 ", start_of(path, 1 << 24)))
        return spare <= 0 and bool(_ONE_BIT_GREY.match(start_of(path, 32)))

    unused = [] if with_overlay else [folder / OVERLAY]
    return Outputs(folder, "segment", places, recognises, [source], unused)
