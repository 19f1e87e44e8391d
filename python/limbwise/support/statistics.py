"""Student's t distribution."""

import numpy as np


def student_quantile(share: float, freedom: float) -> float:
    """The value that `share` of it lies under, for a share from 0.5 and any freedom from 1.

    With t = sqrt(freedom) tan(a), the density of the angle a is cos(a) ** (freedom - 1). Series
    in 1 / freedom are far too small for two or three samples.
    """
    angles = np.linspace(0, min(np.pi / 2, 8 / freedom**0.5), 257)
    areas = np.r_[0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))]
    return float(freedom**0.5 * np.tan(np.interp((2 * share - 1) * areas[-1], areas, angles)))
