"""One person's 3D joints over time."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise import _core
from limbwise._core import InputError
from limbwise.body import data_frames, description
from limbwise.body.camera import Camera
from limbwise.body.segments import foot_slopes as slopes_of
from limbwise.body.shots import checked_cuts, shot_rows
from limbwise.body.skeleton import CONTACTS, JOINTS, SEGMENTS, Status
from limbwise.body.views import View, checked_views
from limbwise.support.arrays import Floats, distinct_names, floats, timestamps
from limbwise.support.cached_property import cached_property

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame
    from xarray import Dataset

__all__ = ["JOINTS", "Motion", "Status", "checked"]


class SolverSummary(NamedTuple):
    #: "converged", "iteration limit" or "numerical failure": the worst of any stretch.
    stop: str
    iterations: int
    #: Sums of squared deviations: at the start, and before the last step.
    initial_cost: float
    last_cost: float
    #: Metres by which the last step moved a joint, at most.
    last_move: float


class Motion:
    """One person's 3D joints, a row for each frame.

    Parameters
    ----------
    positions : (time, joint, 3)
        Metres, right-handed, Y up. NaN is missing.
    names
        One name for each joint. Angles and search use those in `JOINTS`.
    times : (time,)
        Seconds, increasing. Steps may be uneven.
    status : (time, joint), optional
        A `Status` for each position. By default, whatever is not NaN was seen.
    camera : optional
        The camera that a lifted motion was filmed with.
    margins : (time, joint), optional
        Radius in metres that holds the true joint, relative to the pelvis, nine times in ten.
    link_spreads : (time, 17, 2), optional
        Expected error of each link along and across the line of sight, for `angle_margins`.
    assumed_height : optional
        The height in metres that lengths rest on, where they were not measured: that of a person
        lifted with no height given, or the one to which a file of unknown units was scaled.
    lifted_height : optional
        The height in metres, given or assumed, that it was lifted with or since rescaled to.
    contacts : (time, 4), optional
        Whether the left heel, right heel, left toe and right toe are planted on the floor.
    landmarks : {name: (time, 3)}, optional
        Measured points that are no joint, such as "left_heel", "left_asis" and "sacrum".
    rotations : {segment: (time, 3, 3)}, optional
        Measured axes of segments such as "pelvis" and "left_thigh", as columns: X to the person's
        left, Y up and Z forward when standing with the arms down. NaN is missing.
    foot_slopes : (2,), optional
        The ankles' zero: degrees by which the left and right line from ankle to toe point down
        when the sole is flat. By default the frames show it. An excerpt keeps that of the whole.
    cuts
        The seconds at which new shots of the footage begin. Nothing is measured across one.
    views
        A `View` for each recording, if it was lifted from several. `camera` is the first one's.
    """

    #: How the solver ended, on a motion as `lift` returned it. Files and excerpts do not keep it.
    solver: SolverSummary | None = None
    #: A sentence, on a motion as it was read, if the unit that its file states was overruled.
    unit_doubt: str | None = None

    def __init__(
        self,
        positions: ArrayLike,
        names: Iterable[str],
        times: ArrayLike,
        *,
        status: ArrayLike | None = None,
        camera: Camera | None = None,
        margins: ArrayLike | None = None,
        link_spreads: ArrayLike | None = None,
        assumed_height: float | None = None,
        lifted_height: float | None = None,
        contacts: ArrayLike | None = None,
        landmarks: Mapping[str, ArrayLike] | None = None,
        rotations: Mapping[str, ArrayLike] | None = None,
        foot_slopes: ArrayLike | None = None,
        cuts: ArrayLike = (),
        views: Iterable[View] = (),
    ) -> None:
        self.names = distinct_names(names)
        self.times = timestamps(times)
        shape = (len(self.times), len(self.names))
        self.positions = floats(positions, "positions", (*shape, 3))
        self.camera = camera
        self.views = checked_views(views)
        self.cuts = checked_cuts(cuts, self.times)
        self.margins = None if margins is None else floats(margins, "margins", shape)
        self.link_spreads = None
        if link_spreads is not None:
            self.link_spreads = floats(
                link_spreads, "link_spreads", (shape[0], len(_core.body.LINKS), 2)
            )
        self.assumed_height = _height(assumed_height, "assumed_height")
        self.lifted_height = _height(lifted_height, "lifted_height")
        self._status = None if status is None else self._checked_status(np.asarray(status), shape)
        self.contacts = None if contacts is None else _checked_contacts(contacts, shape[0])
        self.landmarks = _named_arrays(landmarks, "landmarks", (shape[0], 3))
        self.rotations = _checked_rotations(rotations, shape[0])
        self.foot_slopes = None if foot_slopes is None else floats(foot_slopes, "foot_slopes", (2,))
        if self.foot_slopes is not None and (np.abs(self.foot_slopes) >= 90).any():
            raise InputError("foot_slopes must be between -90 and 90 degrees")

    @staticmethod
    def _checked_status(status: NDArray[np.generic], shape: tuple[int, int]) -> NDArray[np.uint8]:
        if status.shape != shape or status.dtype.kind not in "iu":
            raise InputError(f"status must be whole numbers of shape {shape}")
        codes = status.astype(np.uint8, copy=False)
        if ((codes > Status.SEEN) | (codes != status)).any():
            raise InputError("status must be 0 (missing), 1 (inferred) or 2 (seen)")
        return codes

    @property
    def status(self) -> NDArray[np.uint8]:
        """A `Status` for each frame and joint."""
        if self._status is not None:
            return self._status
        missing = np.isnan(self.positions).any(axis=-1)
        return np.where(missing, Status.MISSING, Status.SEEN).astype(np.uint8)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return float(self.times[-1] - self.times[0])

    def joint(self, name: str) -> Floats:
        """Returns one joint's positions in metres, (time, 3)."""
        if name not in self.names:
            raise InputError(f"the motion has no joint {name!r}; it has {', '.join(self.names)}")
        return self.positions[:, self.names.index(name)]

    def body(self) -> Floats:
        """Returns metres, (time, 18, 3), in the order of `JOINTS`; NaN for joints that it lacks."""
        if self.names == JOINTS:
            return self.positions
        if set(JOINTS).isdisjoint(self.names):
            raise InputError(f"the motion has none of the joints {', '.join(JOINTS)}")
        body = np.full((len(self), len(JOINTS), 3), np.nan)
        for column, name in enumerate(JOINTS):
            if name in self.names:
                body[:, column] = self.joint(name)
        return body

    def between(self, start: float, end: float) -> "Motion":
        """Returns the motion from `start` to `end` seconds, both included, on the same clock."""
        rows = slice(*np.searchsorted(self.times, [start - 1e-9, end + 1e-9]))
        if rows.start >= rows.stop:
            raise InputError(f"the motion has no frame from {start:g} to {end:g} s")
        return self._rows(rows)

    def shots(self) -> list["Motion"]:
        """Returns the stretches between the `cuts`, on the same clock. There may be just one."""
        if not len(self.cuts):
            return [self]
        return [self._rows(rows) for rows in shot_rows(self.times, self.cuts)]

    def _fields(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {
            "positions": self.positions,
            "names": self.names,
            "times": self.times,
            "status": self._status,
            "camera": self.camera,
            "margins": self.margins,
            "link_spreads": self.link_spreads,
            "assumed_height": self.assumed_height,
            "lifted_height": self.lifted_height,
            "contacts": self.contacts,
            "landmarks": self.landmarks,
            "rotations": self.rotations,
            "foot_slopes": self.foot_slopes,
            "cuts": self.cuts,
            "views": self.views,
        }

    def _with(self, **changes: Any) -> "Motion":
        return Motion(**self._fields() | changes)

    @cached_property
    def _slopes_for_excerpts(self) -> Floats | None:
        return None if set(JOINTS).isdisjoint(self.names) else slopes_of(self)

    def _rows(self, rows: slice | NDArray[np.intp]) -> "Motion":
        fields = self._fields()
        slopes, _ = fields.pop("foot_slopes"), fields.pop("cuts")
        return self._with(
            **{name: a[rows] for name, a in fields.items() if isinstance(a, np.ndarray)},
            foot_slopes=self._slopes_for_excerpts if slopes is None else slopes,
            landmarks={name: points[rows] for name, points in self.landmarks.items()},
            rotations={name: axes[rows] for name, axes in self.rotations.items()},
        )

    def to_pandas(self, table: Literal["joints", "angles"] = "joints") -> "DataFrame":
        """Returns the columns of `joints.csv` (metres) or `angles.csv` (degrees), by seconds."""
        return data_frames.data_frame(self, table)

    def to_xarray(self, individual: str = "id_0", *, plural: bool | None = None) -> "Dataset":
        """A poses dataset as the `movement` package lays it out, with the true times.

        `confidence` is 1 for seen, 0.5 for inferred and NaN for missing. `plural` names two
        dimensions "keypoints" and "individuals", as `movement` did before version 0.17; by
        default they suit the version that is installed.

        Returns
        -------
        xarray.Dataset
            Its `position` is (time, space, keypoint, individual), in metres.
        """
        return data_frames.dataset(self, individual, plural)

    def plot(
        self,
        angles: str | Iterable[str] | None = None,
        poses: int | Iterable[float] = 8,
        *,
        figure: "Figure | None" = None,
    ) -> "Figure":
        """Returns a figure of poses above angles and their 90% intervals, dotted where inferred.

        Parameters
        ----------
        angles
            Names such as "left_knee_flexion", or "knee_flexion" for both sides, or "all". By
            default, the four kinds that move most.
        poses
            How many poses to draw, or their times in seconds.
        figure
            An empty figure to draw in, such as `pyplot.figure(layout="constrained")`.
        """
        from limbwise.body.plots import plot

        return plot(self, angles, poses, figure)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return description.as_text(self)

    def _repr_html_(self) -> str:
        return description.as_html(self)


def _height(metres: float | None, name: str) -> float | None:
    if metres is not None and not (metres := float(floats(metres, name, ()))) > 0:
        raise InputError(f"{name} must be a positive number of metres")
    return metres


def _checked_contacts(contacts: ArrayLike, frames: int) -> NDArray[np.bool_]:
    flags = floats(contacts, "contacts", (frames, len(CONTACTS)))
    if ((flags != 0) & (flags != 1)).any():
        raise InputError("contacts must be true or false")
    return flags.astype(np.bool_)


def _named_arrays(
    arrays: Mapping[str, ArrayLike] | None, what: str, shape: tuple[int, ...]
) -> dict[str, Floats]:
    if arrays is None:
        return {}
    if not isinstance(arrays, Mapping):
        raise InputError(f"{what} must map each name to an array of shape {shape}")
    return {str(name): floats(array, f"{what}[{name!r}]", shape) for name, array in arrays.items()}


def _checked_rotations(rotations: Mapping[str, ArrayLike] | None, frames: int) -> dict[str, Floats]:
    named = _named_arrays(rotations, "rotations", (frames, 3, 3))
    for name, axes in named.items():
        if name not in SEGMENTS:
            raise InputError(f"{name!r} is no segment; they are {', '.join(SEGMENTS)}")
        if not _core.body.are_rotations(axes):
            raise InputError(f"rotations[{name!r}] holds a matrix that is no rotation")
    return named


def checked(motion: Motion) -> Motion:
    if not isinstance(motion, Motion):
        raise InputError(f"expected a Motion, not {type(motion).__name__}")
    return motion
