"""Student's t distribution."""

from limbwise._core.support import student_quantile

__all__ = ["student_quantile"]
