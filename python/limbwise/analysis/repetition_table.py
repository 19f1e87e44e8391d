"""`repetitions.csv`: a row for each repetition. Missing values are empty cells."""

import csv
from pathlib import Path

from limbwise.body.angles import CLINICAL_ANGLES
from limbwise.measures import Measures

_OWN = ("side", "start", "turn", "end", "duration", "peak", "range", "margin", "depth", "cut_off")
_COLUMNS = ("set", "repetition", "angle", *_OWN, "status")


def write_repetitions(measures: Measures, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*_COLUMNS, *(f"{name}_range" for name in CLINICAL_ANGLES)])
        for number, one in enumerate(measures.to_dict()["sets"], start=1):
            for count, done in enumerate(one["repetitions"], start=1):
                own, ranges = map(done.get, _OWN), map(done["ranges"].get, CLINICAL_ANGLES)
                status = "inferred" if done["inferred"] else "seen"
                writer.writerow([number, count, one["angle"], *own, status, *ranges])
