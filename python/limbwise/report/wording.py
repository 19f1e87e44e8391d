"""The words for an angle's two ends, and for the figures of a named test."""

from limbwise.measures.comparing.numbers import SCORE_DECIMALS
from limbwise.measures.results import ClinicalTest, Phase
from limbwise.support.formatting import (
    capitalised,
    centimetres,
    degrees,
    metres,
    number,
    seconds,
    words,
)

_BENDS = ("knee_flexion", "hip_flexion", "hip_flexion_pelvis", "elbow_flexion")
#: By the end of a detail's name.
_DETAILS = {
    ("_time", "_take_off"): lambda value: seconds(value, 2),
    ("distance",): metres,
    ("dip", "drop"): centimetres,
    ("rises", "steps", "repetitions"): number,
    ("cadence",): lambda value: number(value, 0, " steps/min"),
    ("_index",): lambda value: number(value, 2, " m/s"),
}


def ends_of(angle: str | None) -> tuple[str, str]:
    """What to call the angle's most and least."""
    return ("most bent", "least bent") if angle in _BENDS else ("highest", "lowest")


def score_of(test: ClinicalTest) -> tuple[str, str]:
    """The score, and what follows it: its unit and margin."""
    decimals = SCORE_DECIMALS.get(test.unit, 0)
    value, unit = number(test.score, decimals), test.unit
    if unit == "°":
        value, unit = f"{value}°", ""
    margin = "" if test.margin is None else f"±{max(test.margin, 10**-decimals):.{decimals}f}"
    return "\N{GREATER-THAN OR EQUAL TO}" * is_cut_off(test) + value, f"{unit} {margin}".strip()


def is_cut_off(test: ClinicalTest) -> bool:
    return bool(test.details.get("cut_off"))


def title_of(name: str, side: str | None) -> str:
    return capitalised(name) + (f", {side}" if side else "")


def phases_of(test: ClinicalTest) -> list[Phase]:
    """Without the rises of a chair test, which have a lane and a table of their own."""
    return [phase for phase in test.phases if not phase.name.startswith("rise ")]


def details_of(test: ClinicalTest) -> list[tuple[str, str]]:
    """Labels and values. Those that are no time, length or count are angles."""
    found = []
    for name, value in test.details.items():
        if name != "cut_off":
            written = next((own for ends, own in _DETAILS.items() if name.endswith(ends)), degrees)
            found.append((words(name).replace("take off", "take-off"), written(value)))
    return found


def meaning_of(test: ClinicalTest) -> str:
    """What the score is, where its name does not say."""
    if test.name == "single-leg squat":
        return "knee valgus at the deepest point"
    return "jump height" if test.unit == "cm" else ""
