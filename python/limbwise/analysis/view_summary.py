"""How the views of a take were joined, as `summary.json` holds it and in plain words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from limbwise.analysis.settings import Settings
from limbwise.analysis.summary import Note, describe_camera, describe_settings, notes_on_reading
from limbwise.body.motion import Motion
from limbwise.body.views import View
from limbwise.capture.view_inputs import Contribution
from limbwise.support.formatting import listing

#: The standing of a view that does not show the person, and so is not among the motion's.
UNMATCHED = "unmatched"
_FIRM = "Stand the camera on something firm, and leave it alone while it films."
_APART = "Stand the cameras 60° to 120° apart, as the person sees them."
# The drift multiplies times that may count from 1970.
_DECIMALS = {"offset": 4, "drift": 13, "start": 3, "end": 3, "angle": 1}
_BRIEF = 0.5  # seconds; no note is worth making of less


def _rounded(value: float, decimals: int) -> float | None:
    return None if np.isnan(value) else round(float(value), decimals)


def _described(one: Contribution) -> dict[str, Any]:
    view, person, camera = one.view, one.person, one.view and one.view.camera
    settings = one.options and describe_settings(Settings(**vars(one.options.settings)))
    place = camera and {"position": camera.position.round(3).tolist()}
    counts = view is not None and view.standing != "unsteady"
    return {
        "input": one.name,
        "standing": view.standing if view else UNMATCHED,
        "person": person and {"number": person.number, "among": person.among},
        **{
            name: _rounded(getattr(view, name), decimals) if counts else None
            for name, decimals in _DECIMALS.items()
        },
        "camera": camera and place and describe_camera(camera) | place,
        "settings": settings and settings["files"] | {"focal": settings["lift"]["focal"]},
    }


def describe_views(views: Sequence[Contribution]) -> list[dict[str, Any]]:
    return [_described(one) for one in views]


def _clock(view: View) -> str:
    if (offset := round(view.starting_offset, 2)) == 0:
        return "its clock starts at the same moment"
    return f"its clock starts {abs(offset):.2f} s {'later' if offset > 0 else 'earlier'}"


def how_joined(views: Sequence[Contribution]) -> list[Note]:
    """A sentence for each further view that counts."""
    notes = []
    for one in views[1:]:
        if (view := one.view) and view.standing != "unsteady":
            fact = f"{one.name} is joined to {views[0].name}: it looks from {view.angle:.0f}° away"
            fact += f", and {_clock(view)}."
            if one.person and one.person.among > 1:
                fact += f" It shows them as person {one.person.number} of {one.person.among}."
            notes.append(Note(fact))
    return notes


def _faults(one: Contribution, motion: Motion) -> Iterator[Note]:
    name, view = one.name, one.view
    if view is None:
        fact = f"This person was not found in {name}, so it is left out."
        yield Note(fact, "Keep everyone's whole body in every picture.")
        return
    counts = f"counts only from {view.start:.1f} to {view.end:.1f} s"
    if view.standing == "unsteady":
        yield Note(f"The camera of {name} moves throughout, so it is left out.", _FIRM)
    elif np.isnan(view.start):
        fact = f"{name} shares no time with the first view, so it adds nothing."
        yield Note(fact, "Put first the video that shows the whole take.")
    elif view.standing == "moved":
        # From the person alone, it cannot be told which of two cameras it was.
        yield Note(f"The camera of {name}, or another, was moved, so it {counts}.", _FIRM)
    elif view.standing == "too close":
        yield Note(f"{name} was filmed almost in line with another view, and adds little.", _APART)
    elif view is not motion.views[0] and (
        view.start - motion.times[0] > _BRIEF or motion.times[-1] - view.end > _BRIEF
    ):
        yield Note(f"{name} {counts}.")


def notes_on_views(views: Sequence[Contribution], motion: Motion) -> list[Note]:
    """What to know of each view before trusting the numbers."""
    notes = [
        Note(f"{one.name}: {note.fact}", note.advice)
        for one in views
        if one.person
        for note in notes_on_reading(one.person)
    ]
    if motion.views and motion.views[0].standing == "unsteady":
        others = listing([one.name for one in views[1:]])
        fact = f"The camera of {views[0].name} moves throughout, so {others} could not be joined."
        return [*notes, Note(fact, f"Put a steady view first. {_FIRM}")]
    given = views[0].options.settings.lift.height if views[0].options else motion.lifted_height
    if motion.lifted_height and given is None and motion.assumed_height is None:
        notes.append(
            Note("Lengths are measured by the calibration.", "--height would replace that.")
        )
    usable = views if motion.views else views[1:]
    return notes + [note for one in usable for note in _faults(one, motion)]
