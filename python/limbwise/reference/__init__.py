"""The core's algorithms in plain NumPy: the tests' oracle and the benchmarks' baseline."""

from limbwise.reference.bone_solver import solve_body
from limbwise.reference.drfnn import OnlineDRFNN
from limbwise.reference.dtw import best_matches, search_steps, subsequence_dtw
from limbwise.reference.fuzzy import OrthogonalLeastSquares, disturbances, ebf_layer
from limbwise.reference.gestures import fit_ridge, warped_distance
from limbwise.reference.postures import posture_features
from limbwise.reference.regions import merge_regions, oversegment

__all__ = [
    "OnlineDRFNN",
    "OrthogonalLeastSquares",
    "best_matches",
    "disturbances",
    "ebf_layer",
    "fit_ridge",
    "merge_regions",
    "oversegment",
    "posture_features",
    "search_steps",
    "solve_body",
    "subsequence_dtw",
    "warped_distance",
]
