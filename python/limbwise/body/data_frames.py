"""A motion as a pandas data frame or an xarray dataset."""

from typing import TYPE_CHECKING

import numpy as np

from limbwise._core import InputError
from limbwise.body.angles import clinical_angles, known_margins
from limbwise.body.interpolation import even_rate
from limbwise.body.skeleton import STATUS_WORDS, MotionData, Status
from limbwise.body.tables import angle_columns, joint_columns
from limbwise.support.extras import needs

if TYPE_CHECKING:
    from pandas import DataFrame
    from xarray import Dataset


def data_frame(motion: MotionData, table: str) -> "DataFrame":
    with needs("notebook", "data frames"):
        import pandas as pd

    if table == "joints":
        columns = joint_columns(motion)
    elif table == "angles":
        columns = angle_columns(motion, clinical_angles(motion), known_margins(motion))
    else:
        raise InputError(f'the table must be "joints" or "angles", not {table!r}')
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(values.astype(np.int8), STATUS_WORDS, ordered=True)
            if values.dtype == np.uint8
            else values
            for name, values in columns.items()
        },
        index=pd.Index(motion.times, name="time", copy=True),
    )


def _movement_is_plural() -> bool:
    """Version 0.17 of `movement` renamed two dimensions, and cannot be had on Python 3.11."""
    from importlib import metadata  # It is slow to import.

    try:
        major, minor = metadata.version("movement").split(".")[:2]
    except metadata.PackageNotFoundError:
        return False
    return (int(major), int(minor)) < (0, 17)


def dataset(motion: MotionData, individual: str, plural: bool | None) -> "Dataset":
    with needs("notebook", "datasets"):
        import xarray as xr

    ending = "s" if (_movement_is_plural() if plural is None else plural) else ""
    dims = ("time", f"keypoint{ending}", f"individual{ending}")
    positions = motion.positions.transpose(0, 2, 1)[..., None]
    status = motion.status[..., None]
    flags = {"flag_values": list(map(int, Status)), "flag_meanings": " ".join(STATUS_WORDS)}
    variables = {
        "position": (("time", "space", *dims[1:]), positions, {"units": "m"}),
        "confidence": (dims, np.array([np.nan, 0.5, 1])[status], {}),
        "status": (dims, status, flags),
    }
    if motion.margins is not None:
        variables["margin"] = (dims, motion.margins[..., None], {"units": "m"})
    attributes = {
        "source_software": "Limbwise",
        "ds_type": "poses",
        "time_unit": "seconds",
        "fps": even_rate(motion.times),
        "assumed_height": motion.assumed_height,
    }
    labels = {"space": list("xyz"), dims[1]: list(motion.names), dims[2]: [str(individual)]}
    return xr.Dataset(
        variables,
        coords={"time": motion.times, **labels},
        attrs={name: value for name, value in attributes.items() if value is not None},
    ).copy(deep=True)
