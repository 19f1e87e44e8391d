"""Repetitions, symmetry, gait, rises from a seat and jumps. docs/measures.md defines each."""

from limbwise.measures.results import (
    Jump,
    Measures,
    Repetition,
    RepetitionSet,
    Sides,
    SitToStand,
    Step,
    Symmetry,
    Walk,
)

__all__ = [
    "Jump",
    "Measures",
    "Repetition",
    "RepetitionSet",
    "Sides",
    "SitToStand",
    "Step",
    "Symmetry",
    "Walk",
]
