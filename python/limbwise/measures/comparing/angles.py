"""What changed in each angle of an aligned movement."""

from itertools import compress, starmap

from limbwise import _core
from limbwise.body.angles import BASIC_ANGLES
from limbwise.body.curves import Flags
from limbwise.body.segments import foot_slopes
from limbwise.body.skeleton import side_and_kind
from limbwise.measures.comparing.alignment import Pairing
from limbwise.measures.comparing.recording import ANGLES, Recording
from limbwise.measures.comparing.results import FIGURES, Aligned, AngleChange, Change, SharedError
from limbwise.support.arrays import Floats


def _is_listed(name: str, verdict: str, lead: str) -> bool:
    """An angle that only some frames show is no loss. A free arm's rotation is no finding."""
    kind = side_and_kind(name)[1]
    if name in BASIC_ANGLES or lead in (name, kind):
        return True
    return verdict != "not seen" and kind != "shoulder_rotation"


def _reliability(own: Recording) -> tuple[Floats, Flags, bool, float, Floats, bool, list[Floats]]:
    slopes, rigged = foot_slopes(own.motion), "pelvis" in own.motion.rotations
    return own.margins.T, own.seen.T, own.captured, own.signals.step, slopes, rigged, own.cameras


def _aligned(
    recording: Recording, rows: Floats, parts: tuple[Floats, Floats, Floats, int]
) -> Aligned:
    angles, margins, seen = (dict(zip(ANGLES, table, strict=True)) for table in parts[:3])
    return Aligned(recording.signals.time(rows), angles, margins, seen, parts[3])


def compare_angles(
    recordings: tuple[Recording, Recording], pairing: Pairing
) -> tuple[dict[str, AngleChange], Aligned, Aligned, SharedError | None]:
    found, aligned, shared = _core.measures.compare_angles(
        [(r.signals.joints, r.angles.T) for r in recordings],
        [_reliability(r) for r in recordings],
        pairing.kind,
        pairing.rows,
    )
    changes = {
        name: AngleChange(
            verdict,
            **dict(zip(FIGURES, starmap(Change, figures), strict=False)),
            unseen=tuple(compress(("before", "after"), unseen)),
            inferred=inferred,
            between_planes=between_planes,
        )
        for name, (verdict, figures, unseen, inferred, between_planes) in zip(
            ANGLES, found, strict=True
        )
        if _is_listed(name, verdict, pairing.lead)
    }
    before, after = map(_aligned, recordings, pairing.rows, aligned)
    return changes, before, after, SharedError(*shared) if shared else None
